"""What the commands and the library save by themselves names nobody either."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import learnmap as lm
from learnmap.cli import main

PEOPLE = [f"Anzq{letter} Bozq{letter}" for letter in "abcdefghijkl"]
ACTIONS = ["Read", "Quiz", f"User: {PEOPLE[1]}", "Read", "Read", "Quiz", "Quiz"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    rows = [(who, ACTIONS[(at * step) % 7], step) for at, who in enumerate(PEOPLE) for step in range(14)]
    rows += [(PEOPLE[0], "sicknotezq.pdf", 14), (PEOPLE[0], "Read", 15)]
    pd.DataFrame(rows, columns=["student", "action", "step"]).to_csv(folder / "log.csv", index=False)
    grades = {"student": PEOPLE, "Led by": ["Dr Xzq", "Dr Yzq"] * 6, "Grade": range(12)}
    pd.DataFrame(grades).to_csv(folder / "grades.csv", index=False)
    return [str(folder / "log.csv"), "--learners", str(folder / "grades.csv")]


@pytest.fixture(scope="module")
def sessions(files):
    return lm.read_log(files[0], learners=files[2]).sessions()


def test_the_map_command_masks_its_figure_unless_asked(files, tmp_path):
    for options, named in (([], False), (["--names"], True)):
        with pytest.raises(SystemExit, match="0"):
            main(["map", *files, "-o", str(tmp_path / "map.svg"), *options])
        text = (tmp_path / "map.svg").read_text()
        assert "Quiz" in text
        assert ("Bozqb" in text, "sicknotezq" in text) == (named, named)


def test_maps_of_groups_name_no_level(sessions, tmp_path):
    found = lm.compare(sessions, by="Led by", draws=100)
    found.save(tmp_path / "difference.svg", positions={ACTIONS[2]: (0, 900)})
    found.group_map(1).save(tmp_path / "group.svg")
    lm.markov(sessions).save_graphml(tmp_path / "map.graphml")
    assert "Led by Group A" in (tmp_path / "difference.svg").read_text()
    assert [
        path.name for path in tmp_path.iterdir() if re.search("[nXYo]zq[a-l <]|notezq", path.read_text())
    ] == []


def test_a_saved_model_names_nobody_and_still_scores_its_own_class(sessions, tmp_path):
    fit = lm.fit(sessions, clusters=2, covariates="`Led by`", starts=2)
    fit.model.save(path := tmp_path / "model.json")
    assert "zq" not in path.read_text()
    assert "Group B" in path.read_text()
    lm.load_model(path).save(path)
    assert lm.load_model(path).score(sessions).loglik == pytest.approx(fit.loglik)

    # There the other teacher has the first learner, and so would be “Group A”.
    log = sessions.log
    other = replace(log, learners=log.learners.assign(**{"Led by": ["Dr Yzq", "Dr Xzq"] * 6})).sessions()
    with pytest.raises(lm.LearnmapError, match="names=True"):
        lm.load_model(path).score(other)
    fit.model.save(path, names=True)
    assert lm.load_model(path).score(other).loglik == pytest.approx(fit.model.score(other).loglik)
