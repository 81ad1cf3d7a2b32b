"""Runs every block of code in the docs, as a reader would: a page from top to bottom, in an empty folder.

Python runs as in a notebook, and a comment of numbers, True or False must match its line's value.
A TOML block starts with its file's name, under which an example on the page must use it.
"""

import ast
import re
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.logs.demo.course import simulate_course

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC_FILES = {
    "simulated_roles.csv": "book",
    "LMS_data_wide.xlsx": "book",
    "dublin_log.csv.gz": "courses",
    "dublin_grades.csv": "courses",
}

# By language and a pattern for a line of shell, or for any other block.
NOT_RUN = {
    ("sh", r"^make "): "It installs from the network, and runs these very tests.",
    ("sh", r"^pip install "): "It installs from the network. test_wheel.py uses the wheel.",
    ("sh", r"^dask "): "It needs other machines.",
    ("sh", r"--cluster tcp://"): "It needs a remote scheduler. The models' tests run a local one.",
    ("python", r'cluster="tcp://'): "The same.",
    ("sh", r"^learnmap play "): "It needs a live class. test_live_class.py plays into one.",
    ("python", r"^import uuid"): "It needs a live class. test_live_class.py runs this very client.",
    ("json", r'^{"learner"'): "It shows an event or its answer.",
    ("ini", r"^\[Service\]"): "It needs systemd.",
    ("nginx", r"^(location|auth_basic) "): "It needs nginx.",
    ("r", r"TraMineR::"): "It needs R.",
    ("math", r"."): "It is a formula. GitHub would read Markdown's escapes in one between dollar signs.",
    ("", r"^web: gunicorn "): "It quotes the Procfile, which the hosting tests start.",
    ("", r"^files --"): "It is a diagram.",
    ("", r"^project\.json"): "It lists a folder.",
}


def examples(page):
    """Each line of shell and each other block, with its language."""
    blocks = re.findall(r"^ *(```+|~~~+)([^\n]*)\n(.*?)^ *\1$", page.read_text(encoding="utf-8"), re.M | re.S)
    for _, language, code in blocks:
        for piece in code.replace("\\\n", " ").splitlines() if language == "sh" else [code]:
            if piece.strip():
                yield language, piece


def excuses(language, code):
    return {(kind, pattern) for kind, pattern in NOT_RUN if kind == language and re.search(pattern, code)}


def to_run(page):
    return [example for example in examples(page) if not excuses(*example)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A few learners of each simulated demo, under the names that the docs use."""
    folder = tmp_path_factory.mktemp("examples")
    log, grades = simulate_course()
    people = [*grades["Full name"][:12], "Teacher 1"]
    early = pd.to_datetime(log["Time"], format="%d/%m/%y, %H:%M:%S") < "2025-10-06"
    log[log["User full name"].isin(people) & early].to_csv(folder / "moodle.csv", index=False)
    grades = grades[:12].rename(columns={"Final grade": "Course total (Real)"})
    grades.to_excel(folder / "grades.xlsx", index=False)

    def events(demo, first, last):
        chosen = demo.filter(learners=list(demo.learners.index.sort_values()[first:last]))
        return chosen.events[["learner", "time", "action"]]

    robot, essay = events(lm.demo_camp(), 0, 4), lm.demo_essay()
    robot.to_csv(folder / "robot.csv", index=False)
    actions = np.resize(["addblock", "runscript", "gotostorylineitem"], len(robot))
    robot.assign(action=actions).to_csv(folder / "blocks.csv", index=False)
    events(essay, 0, 5).to_csv(folder / "trace.csv", index=False)
    events(essay, 5, 7).to_csv(folder / "next-year.csv", index=False)
    essay.learners.rename_axis("learner").to_csv(folder / "scores.csv")
    return folder


@pytest.fixture
def nothing_waits(monkeypatch):
    """Two commands run until Ctrl+C. The dashboard's own tests start its server."""

    def interrupt(_):
        raise KeyboardInterrupt

    def read_only(given, **_):
        assert given is None or len(
            lm.read_log(given.logs, learners=given.learners, recipe=given.recipe).events
        )

    monkeypatch.setattr("learnmap.pipelines.activity.following.time", SimpleNamespace(sleep=interrupt))
    monkeypatch.setattr("learnmap.dashboard.server.serving.serve", read_only)


def run_cell(code, names):
    for statement in ast.parse(code).body:
        if not isinstance(statement, ast.Expr):
            exec(ast.unparse(statement), names)
            continue
        value = eval(ast.unparse(statement), names)
        if type(value).__module__.startswith("learnmap"):
            assert getattr(value, "_repr_html_", value.__repr__)()
        line = code.splitlines()[statement.end_lineno - 1]
        if claim := re.search(r"  # (-?[\d.]+(, -?[\d.]+)*|True|False)$", line):
            assert np.array(value, float).round(3).tolist() == np.array(ast.literal_eval(claim[1])).tolist()


@pytest.mark.usefixtures("nothing_waits", "compiled_engine")
@pytest.mark.parametrize("page", [page for page in PAGES if to_run(page)], ids=lambda page: page.name)
def test_examples_run(page, files, cli, request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "reader"))
    steps = [(language, code) for language, code in to_run(page) if language != "toml"]
    script = "\n".join(code for _, code in steps)
    for name in (name for name in PUBLIC_FILES if name in script):
        shutil.copy(request.getfixturevalue("shared") / "data" / PUBLIC_FILES[name] / name, name)
    for code in (code for language, code in to_run(page) if language == "toml"):
        name = re.match(r"# ([\w-]+\.toml)\n", code)
        assert name and name[1] in script, f"Name this file in its first line, and use it:\n{code}"
        Path(name[1]).write_text(code, encoding="utf-8")
    names = {}
    for language, code in steps:
        if language == "python":
            run_cell(code, names)
        else:
            assert (language, code.split()[0]) == ("sh", "learnmap"), f"Run or excuse this:\n{code}"
            status, _, errors = cli(*shlex.split(code, comments=True)[1:])
            assert status == 0, f"{code}\n{errors}"


def test_every_excuse_is_needed():
    used = {excuse for page in PAGES for example in examples(page) for excuse in excuses(*example)}
    assert used == set(NOT_RUN)
