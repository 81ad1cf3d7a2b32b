"""Nothing private leaves through any analysis of the catalogue, and masking changes none of its numbers.

A new analysis or page joins by being listed in its catalogue.
"""

import re
from datetime import date
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest
import tomli_w
from plotly.io.json import to_json_plotly

from learnmap.dashboard.address import query_of
from learnmap.dashboard.analyses import analysis_of, job_of
from learnmap.dashboard.pages import PAGES
from learnmap.dashboard.pages.export.current import ShownChoices
from learnmap.dashboard.pages.export.files import Pseudonyms, file_content, shown_analysis
from learnmap.dashboard.pages.learners.conversations import Conversation, Conversations
from learnmap.dashboard.pages.learners.who import learner_link
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.projects.sharing import SharedProject
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.server.serving import Given, project_of
from learnmap.pipelines.analyses.core.definition import definitions
from learnmap.pipelines.analyses.core.plan import read_recipe
from learnmap.pipelines.privacy.disclosure import Disclosure
from learnmap.pipelines.privacy.pseudonyms import pseudonyms
from tests.dashboard.test_every_page import drawn
from tests.reports.terms import leaks, readable
from tests.reports.test_agreement import RECIPE, finish, write_class

# Whatever is private holds "zq", or one of these.
NAMES = {f"s{at}": f"An{letter}zq Bo{letter}zq" for at, letter in enumerate("abcdefghijklmn")}
NOTE, SEAT, LOWEST, HIGHEST = "Her fatherzq is ill", 86_420, "39.375", "93.875"
EXTREMES = rf"(?<!\d)({re.escape(LOWEST)}|{re.escape(HIGHEST)})(?!\d)"
FILES = ("report.html", "tables.zip", "methods.txt", "map.graphml", "sequences.csv")


def write_secrets(folder):
    """The class of the test of agreement, with names, a rare title, and attributes that nobody chose."""
    events, grades = (pd.read_csv(path).replace({"learner": NAMES}) for path in write_class(folder))
    events["item"] = "Sheet " + (events.index // 14 % 6).astype("str")
    events.loc[3, "item"], events.loc[events.index % 40 == 7, "item"] = "Sick notezq", f"Ask {NAMES['s2']}"
    grades["Grade"] = [float(LOWEST), *grades["Grade"][1:-1], float(HIGHEST)]
    grades = grades.assign(Seatzq=SEAT + grades.index, Tutorzq=["Dr Xzq", "Dr Yzq"] * 7)
    halves = folder / "earlyzq.csv", folder / "latezq.csv"
    for path, (_, half) in zip(halves, events.groupby(events.index // (len(events) // 2)), strict=True):
        half.to_csv(path, index=False)
    grades.to_csv(folder / "gradeszq.csv", index=False)
    return list(halves), [folder / "gradeszq.csv"]


def saved(scope, *names):
    def text(content):
        if not content.startswith(b"PK"):
            return content.decode()
        with ZipFile(BytesIO(content)) as archive:
            return "\n".join(name + archive.read(name).decode() for name in archive.namelist())

    return {name: readable(text(file_content(scope, name, names=False))) for name in names}


def one_learner(scope):
    return learner_link(scope, scope.whole.learners.index[0]).removeprefix("/learners")


def pages(app, scope):
    """Without the link's token, whose random letters may spell a secret."""
    tabs = [(page.path(section), scope.query) for page in PAGES for section in page.sections]
    return {
        path + query[-9:]: readable(to_json_plotly(drawn(app, path, query))).replace(scope.project.id, "")
        for path, query in [*tabs, ("/learners", one_learner(scope))]
    }


def holding(texts, pattern):
    return [place for place, text in texts.items() if re.search(pattern, text)]


def in_a_row(text, alphabet):
    """Whether the pseudonyms stand in the order of the real names, which would give those away."""
    return " ".join(alphabet) in " ".join(re.findall(r"Learner P\d+", text))


def numbers(analysis, one):
    tables = analysis.tables_of(one).items()
    return {name: table.frame.select_dtypes("number").to_numpy(float) for name, table in tables}


def test_links_and_files_keep_every_secret_and_every_number(app, tmp_path, monkeypatch):
    monkeypatch.setattr("learnmap.pipelines.analyses.activity_hidden.STATE_COUNTS", [2])
    (file := tmp_path / "recipe.toml").write_text(tomli_w.dumps(RECIPE))
    with app.server.test_request_context():
        owner = Scope(query_of(project := project_of(Given(*write_secrets(tmp_path), *read_recipe(file)))))
        for one in definitions():
            if analysis_of(owner).runs_as_job(one):
                finish(job_of(owner, one))
        talk = Conversation(day=date(2024, 2, 5), note=NOTE)
        owner.choose(Conversations(learners=dict.fromkeys(NAMES.values(), talk)))
        assert {"File name", "Seatzq", "Tutorzq"} <= set(owner.whole.learners)
        store().share(project)
        viewer = Scope(query_of(store().link(project)))

        real, report, link = analysis_of(owner), shown_analysis(owner, False), analysis_of(viewer)
        for one in definitions():
            expected = numbers(real, one)
            for masked in (report, link):
                if masked is report or one.is_portable or not link.runs_as_job(one):
                    found = numbers(masked, one)
                    assert list(found) == list(expected), one
                    for name, table in expected.items():
                        assert found[name] == pytest.approx(table, nan_ok=True), (name, masked is link)

        files, viewed = saved(owner, *FILES), pages(app, viewer)
        shown = files | viewed
        assert {place: found for place, text in shown.items() if (found := leaks(text))} == {}
        assert holding(shown, rf"(?<![\d.])({SEAT}|File name)\b") == []
        assert holding(files, EXTREMES) == []
        secret = owner.chosen(Pseudonyms).secret
        for texts, key in (
            (files, secret),
            (viewed, SharedProject.open(store().library, viewer.project.id).link.secret),
        ):
            names = pseudonyms(NAMES.values(), key)
            alphabet = [names[name] for name in sorted(NAMES.values())]
            assert [place for place, text in texts.items() if in_a_row(text, alphabet)] == []
        assert "Sheet 3" in files["report.html"]
        store().rename(project, "Year 9")
        own = saved(Scope(owner.query), "recipe.toml", "analysis.py")
        assert "['earlyzq.csv', 'latezq.csv']" in own["analysis.py"]
        own["named"] = file_content(owner, "report.html", names=True).decode()
        assert holding(own, "fatherzq") == []
        assert NOTE in to_json_plotly(drawn(app, "/learners", one_learner(owner)))

        # With no attribute chosen, the grade leaves nowhere, not even by its name.
        owner.choose(ShownChoices(shown=Disclosure()))
        store().share(project, Disclosure())
        shown = saved(owner, "report.html", "tables.zip") | pages(app, Scope(viewer.query))
        assert holding(shown, rf"Grade (below|under|above|\d)|“Grade”|median Grade|{EXTREMES}") == []
        file.write_text(saved(owner, "recipe.toml")["recipe.toml"])
        assert read_recipe(file)[1].shown == Disclosure()
