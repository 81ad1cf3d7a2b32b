"""Comparisons under a design. The reference numbers are from statsmodels 0.15 on the same seeded class."""

import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from benchmarks import studies
from learnmap.pipelines.inference.comparison.teams import nesting_column
from learnmap.pipelines.inference.findings import about_grades, size_of

EDGE = ("a000", "a001")


def school():
    """Simulated: 120 learners in teams of three and in two cohorts, over two periods."""
    rng = np.random.default_rng(7)
    study, team = studies.Class(120, rng, actions=3), np.arange(120) // 3
    group, cohort = team % 2 == 0, team // 20
    gpa = rng.normal(size=120) + 0.5 * group
    study.own *= np.exp(0.3 * rng.normal(size=study.own.shape))[team]
    for amounts in (0.3 * gpa, 0.1 * group, 0.4 * cohort):
        study.tilt(amounts[study.learner])
    return study.sessions(study.later(0.5), group=group * 1, gpa=gpa, team=team, cohort=cohort)


@pytest.fixture(scope="module")
def sessions():
    return school()


@pytest.mark.parametrize(
    ("options", "column", "estimate", "error"),
    [
        ({"unit": "team"}, "difference", 0.0527982, 0.05170),
        ({"adjust": "gpa"}, "difference", -0.0217394, 0.03922),
        ({"adjust": ["gpa", "activity"], "within": "cohort"}, "difference", -0.0134201, 0.02867),
        ({"unit": "team", "within": "cohort"}, "difference", 0.0524865, 0.03621),
        ({"by": "gpa", "split": "none"}, "slope", 0.1115015, 0.01641),
        ({"periods": "2024-02-01"}, "difference", -0.0035189, 0.03098),
    ],
)
def test_estimates_and_intervals_are_those_of_a_regression(sessions, options, column, estimate, error):
    result = lm.compare(sessions, **{"by": "group", "unit": "learner"} | options)
    edge = result.edges.set_index(["from", "to"]).loc[EDGE]
    assert edge[column] == pytest.approx(estimate, abs=1e-6)
    assert edge["first"] - edge["second"] == pytest.approx(edge["difference"])
    half_width = (edge["high"] - edge["low"]) / 2 * edge[column] / edge["difference"]
    assert half_width == pytest.approx(1.96 * error, rel=0.2)
    tested = result.edges.query("tested")
    assert ((tested["low"] * tested["high"] > 0) == (tested["p"] <= 0.05)).all()


def test_teams_are_found_and_said_and_serve_paths_too(sessions):
    result = lm.compare(sessions, "group", draws=200)
    assert any("each “team” is tested as one unit" in one for one in result.sentences)
    assert "The unit of analysis was each “team”" in str(lm.methods(sessions, result))
    alone = lm.compare(sessions, "group", unit="learner", draws=200)
    assert result.edges["difference"].to_numpy() == pytest.approx(alone.edges["difference"])
    paths = lm.compare_paths(result.grouping, top=9, draws=200).table
    assert paths["tested"].all()


@pytest.mark.parametrize(
    ("name", "values", "is_unit"),
    [
        ("Group", np.arange(40) // 5, True),
        ("code", list("aabbccddeeffgghhiijjkkllmmnnooppqqrrsstt"), True),
        ("Mark", np.arange(40) // 5, False),
        ("x", np.repeat([1, 2, 3, 4, 5, 6], [2, 6, 12, 11, 7, 2]), False),
        ("Town", [*range(39), 38], False),
        ("Team", np.arange(40) % 8, False),
    ],
)
def test_what_counts_as_teams(name, values, is_unit):
    passed = pd.Series(np.arange(40) >= 20, name="Passed")
    assert (nesting_column(pd.DataFrame({name: values}), passed) == name) is is_unit


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "cohort", "unit": "half"}, "too few units"),
        ({"by": "gpa", "unit": "team"}, "split between the groups"),
        ({"by": "group", "adjust": "copy"}, "already tells"),
        ({"by": "group", "within": "team", "unit": "learner"}, "already tells"),
        ({"by": "gpa", "adjust": ["gpa"]}, "cannot also be held constant"),
        ({"by": "gpa", "adjust": "cubed"}, "already tells"),
        ({"by": "copy", "split": "none"}, "no cut or trend"),
        ({"by": "group", "adjust": "unknown"}, "Nobody in"),
        ({"periods": studies.DAY, "adjust": "gpa"}, "compared with themselves"),
        ({"by": "strategy"}, "circular"),
    ],
)
def test_untestable_designs_are_refused(options, words):
    sessions = school()
    learners = sessions.log.learners
    learners["half"], learners["cubed"] = learners["team"] // 10, learners["gpa"] ** 3
    learners["copy"], learners["unknown"] = learners["group"].map({0: "no", 1: "yes"}), np.nan
    learners["strategy"] = learners["group"].map({0: "Few sessions", 1: "More Quiz"})
    with pytest.raises(lm.LearnmapError, match=words):
        lm.groups(sessions, **options)


def test_clusters_are_tested_only_on_other_sessions(sessions):
    early = sessions.times[sessions.offsets[:-1]] < np.datetime64(studies.DAY)
    found = lm.fit(sessions.select(early), clusters=2, per="learner", starts=2).assignments
    with pytest.raises(lm.LearnmapError, match="circular"):
        lm.compare(sessions, found.rename("mine"))
    assert len(lm.groups(sessions.select(~early), found).groups) == 2


def test_tasks_are_paired_and_no_step_crosses_from_one_to_the_next():
    rows = [
        (f"s{learner}", step, action, task)
        for learner in range(9)
        for step, (action, task) in enumerate(zip("abababaaaabbab", "xxxxxxyyyyyyzz", strict=True))
        if learner or task == "x"
    ]
    log = lm.read_log(pd.DataFrame(rows, columns=["user", "step", "action", "phase"]))
    result = lm.compare(log.sessions(), "phase", draws=1_000)
    assert result.grouping.left_out == ("s0",)
    pair = result.pair("phase x", "phase y")
    assert pair.differs
    assert pair.edges[["first_count", "second_count"]].sum().tolist() == [8 * 5, 8 * 5]


def test_the_effect_is_cramers_v_and_a_trifle_is_no_headline(rng):
    def class_with(gap):
        steps = rng.random((60, 400)) < np.repeat([0.5 + gap, 0.5 - gap], 30)[:, None]
        marks = pd.DataFrame({"Mark": range(60)})
        return lm.compare(
            lm.sequences(np.where(steps, "a", "b").tolist(), attributes=marks), "Mark", draws=200
        )

    assert class_with(0.15).effect == pytest.approx(0.3, abs=0.02)
    slight = class_with(0.018)
    assert about_grades(slight).endswith("differ, but only slightly.")
    assert size_of(slight) == pytest.approx(0.036, abs=0.02)
