import zipfile
from dataclasses import replace

import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.core.fits import loaded_fits, saved_fits
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.privacy.mask import Mask
from learnmap.pipelines.privacy.pseudonyms import pseudonyms
from learnmap.pipelines.reports.masking import anonymous
from learnmap.pipelines.reports.page import report_html
from learnmap.pipelines.reports.result_tables import learner_tables, model_tables
from tests.reports.terms import SCRIPT, TEACHER, leaks, people, readable, write_term

NAMES = people("a")
FORUM = f"Forum: {NAMES[0]} is ill"
QUICK = {"clusters": {"skip": True}, "states": {"skip": True}}
RECIPE = {
    "staff": [TEACHER],
    "coding": {
        "level": "resource",
        "rules": [
            {"column": "Event context", "test": "is", "text": "Quiz: One", "action": f"Ask {NAMES[2]}"}
        ],
    },
    "filters": {
        "learners": NAMES[:11],
        "attributes": [{"column": "Tutor", "values": ["Mr Xwtutorzq", "Mr Ywtutorzq"]}],
    },
    "compare": {"by": "Tutor"},
    "clusters": {"fewest": 2, "most": 2, "covariates": ["Tutor", "Course total"]},
    "states": {"states": 2, "starts": 2, "channels": ["action", "Device"], "sort": "Course total"},
    "intended": {"path": [FORUM, SCRIPT]},
    "maps": {"class": {"positions": {FORUM: [12, 345], "Gonezq": [0, 0]}, "isolated": FORUM}},
}


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    return write_term(tmp_path_factory.mktemp("term"))


@pytest.fixture(scope="module")
def analysis(term):
    first = lm.analyse(term[0], learners=term[1], recipe=RECIPE)
    assert not first.cautions
    plan = first.plan.asking(CLUSTERS, names={first.clusters.names[0]: f"Like {NAMES[3]}"})
    return replace(first, plan=plan.asking(STATES, names={first.states.names[1]: f"As {NAMES[4]} does"}))


def test_no_file_names_anyone_unless_asked(analysis, tmp_path):
    analysis.save_report(tmp_path / "report.html")
    for name in ("tables.xlsx", "tables.tex", "csv"):
        analysis.save_tables(tmp_path / name)
    analysis.save_sequences(tmp_path / "wide.csv")
    with zipfile.ZipFile(tmp_path / "tables.xlsx") as book:
        texts = [book.read(name).decode() for name in book.namelist()]
    texts += [path.read_text("utf-8") for path in tmp_path.rglob("*.*") if path.suffix != ".xlsx"]
    assert leaks(readable("\n".join(texts))) == []

    report = (tmp_path / "report.html").read_text("utf-8")
    assert SCRIPT not in report
    for kept in ("&lt;script&gt;alert(1)&lt;/script&gt;", "Learner P", "Like …", "As … does", "[12.0,345.0]"):
        assert kept in report
    assert "Sorted by similarity" in report
    grades = analysis.sessions.log.learners["Course total"]
    assert [grade for grade in (grades.min(), grades.max()) if f"{grade}" in report] == []
    assert sum(f"{grade}" in report for grade in grades) <= 4  # those that are a quartile or a cut

    named = report_html(analysis)
    assert all(text in named for text in (NAMES[5], "Mr Xwtutorzq", TEACHER, "Sorted by Course total"))
    assert "203.0.113" not in named


@pytest.mark.parametrize("column", ["Description", "Affected user", "Event context"])
def test_a_model_cannot_be_made_to_keep_names_or_free_text(analysis, column):
    with pytest.raises(lm.LearnmapError, match="no channel"):
        lm.fit(analysis.sessions, states=2, channels=["action", column], combine=True)


def test_a_link_gets_no_model_that_names_a_hidden_action():
    rows = [(NAMES[0], "Read", 1), (NAMES[0], "Quiz", 2), (NAMES[1], f"Ask {NAMES[0]}", 1)]
    log = lm.read_log(pd.DataFrame(rows, columns=["learner", "action", "step"]), min_length=2)
    saved = saved_fits(lm.fit(log.sessions(), clusters=[1]))
    assert NAMES[0] in saved.data["fits"][0]["model"]
    with pytest.raises(ValueError, match="other actions"):
        loaded_fits(saved, Mask(log).shuffled_log.sessions())


def test_pseudonyms_change_no_number(analysis):
    real, hidden = model_tables(analysis), model_tables(anonymous(analysis, "secret"))
    assert list(real) == list(hidden)
    assert {"coefficients", "state-emissions-2", "transition-differences", "departures"} <= set(real)
    for name, table in real.items():
        numbers = [one.frame.select_dtypes("number").to_numpy(float) for one in (table, hidden[name])]
        assert numbers[1] == pytest.approx(numbers[0], nan_ok=True), name


def test_learners_keep_their_rows_and_lose_their_order(analysis):
    names = pseudonyms(analysis.sessions.log.learners.index, "secret")
    hidden = learner_tables(anonymous(analysis, "secret"))
    assert all(table.frame.iloc[:, 0].astype("str").is_monotonic_increasing for table in hidden.values())
    real = analysis.tables()["cluster-memberships"].replace({"learner": names})
    both = real.merge(hidden["cluster-memberships"].frame, on=["learner", "session"])
    assert len(both) == len(real)
    assert (both["probability_x"] == both["probability_y"]).all()


@pytest.mark.parametrize(("split", "told"), [("median", True), ("78", False)])
def test_a_group_under_five_keeps_its_grades(term, split, told):
    found = lm.analyse(
        term[0], learners=term[1], recipe=QUICK | {"staff": [TEACHER]}, by="Course total", split=split
    )
    assert (min(group.size for group in found.comparison.groups) >= 5) == told
    report = report_html(found.shown())
    assert [group.name in report for group in found.comparison.groups] == [told, told]


def test_the_reason_for_leaving_something_out_stays_out(term):
    found = lm.analyse(term[0], recipe=QUICK | {"intended": {"path": ["Ask Nobodyzq"]}})
    assert "Nobodyzq" in found.cautions[0]
    report = readable(report_html(found.shown()))
    assert "Left out: the intended path." in report
    assert leaks(report) == []


def test_robot_rules_name_nobody(monkeypatch):
    monkeypatch.setattr("learnmap.pipelines.analyses.activity_hidden.STATE_COUNTS", [2])
    rows = [
        (name, action, step) for name in NAMES[:4] for step, action in enumerate(["BA", "CR", "BU", "BA"] * 8)
    ]
    rules = f'[[rule]]\nlabel = "Like {NAMES[0]}"\nreason = "Seen in {NAMES[1]}"\npattern = "CR BU"'
    recipe = QUICK | {"activity": {"rules": rules, "hidden": {}}}
    found = lm.analyse(pd.DataFrame(rows, columns=["learner", "action", "step"]), recipe=recipe)
    assert found.activity.shares[f"Like {NAMES[0]}"] == 0.25
    report = readable(report_html(found.shown()))
    assert "A second opinion" in report
    assert leaks(report + "".join(one.frame.to_csv() for one in learner_tables(found.shown()).values())) == []
