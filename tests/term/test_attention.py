import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import learnmap as lm
from learnmap.pipelines.inference.term.attention import whom_to_talk_to
from learnmap.pipelines.inference.term.hindsight import hindsight
from tests.term.classes import MONDAY, leaving, read, steady_class

GONE = ["L03", "L11", "L17", "L30"]


@pytest.mark.parametrize("seed", range(3))
def test_a_class_that_keeps_up_lists_nobody_on_any_day_even_after_a_holiday(seed):
    log = read(steady_class(seed=seed, holidays=(4, 5)))
    for day in pd.date_range(MONDAY, periods=70, freq="D")[1::2]:
        assert whom_to_talk_to(log, as_of=day.date()).listed.empty, day


def test_those_who_left_are_listed_with_facts_that_the_log_bears_out():
    events = leaving(steady_class(), GONE, 14)
    found = whom_to_talk_to(read(events), as_of="2025-10-05")
    assert sorted(found.listed.index) == GONE
    assert len(found.learners) == 40
    silent = (pd.Timestamp("2025-10-05") - events[events["user"] == "L03"]["time"].max().normalize()).days
    reasons = found.learners.loc["L03", "reasons"]
    assert reasons[0] == f"silent for {silent} days"
    assert "has not handed in Lab 5, though 90% have" in reasons
    assert "has opened 4 of the 10 things that most of the class has" in reasons


def test_at_most_a_quarter_is_listed_and_nobody_in_week_one():
    log = read(leaving(steady_class(), [f"L{number:02}" for number in range(16)], 7))
    assert len(whom_to_talk_to(log).listed) == 10
    assert "behind too, but the list stops" in whom_to_talk_to(log).sentences[-1]
    assert whom_to_talk_to(log).sentences[1] == "They had been silent for three weeks or more."
    assert whom_to_talk_to(log, as_of="2025-09-07").listed.empty
    with pytest.raises(lm.LearnmapError, match="The log starts on 2025-09-01"):
        whom_to_talk_to(log, as_of="2025-08-01")


@pytest.mark.parametrize("day", ["2025-09-10", "2025-09-28", "2025-10-21"])
def test_a_past_day_uses_nothing_after_it_and_no_attribute(day):
    late = steady_class(learners=6, weeks=4, start=MONDAY + pd.Timedelta(weeks=6), prefix="N")
    events = pd.concat([leaving(steady_class(), GONE, 9), late])
    attributes = pd.DataFrame(
        {"user": events["user"].unique(), "Gender": ["f", "m"] * 23, "Grade": range(46)}
    )
    whole = whom_to_talk_to(read(events, learners=attributes), as_of=day)
    cut = whom_to_talk_to(read(events[events["time"].dt.normalize() <= day]))
    pd.testing.assert_frame_equal(whole.learners, cut.learners)
    assert whole.sentences == cut.sentences


def test_a_finished_cohort_is_never_listed():
    earlier = steady_class(start=MONDAY - pd.Timedelta(weeks=52), prefix="E")
    found = whom_to_talk_to(read(pd.concat([earlier, leaving(steady_class(weeks=5), GONE, 7)])))
    assert (found.week, sorted(found.listed.index), len(found.learners)) == (5, GONE, 80)


def test_shuffled_grades_are_no_better_than_chance():
    events = leaving(steady_class(), GONE, 14)
    grades = pd.DataFrame(
        {"user": events["user"].unique(), "Grade": np.random.default_rng(0).permutation(40)}
    )
    assert "no better than chance" in hindsight(read(events, learners=grades)).sentences[0]


def test_dublin_in_week_four(shared):
    courses = shared / "data/courses"
    log = lm.read_log(courses / "dublin_log.csv.gz", learners=courses / "dublin_grades.csv", year=2018)
    ranked = whom_to_talk_to(log, as_of="2018-02-18").learners
    failed = log.learners.loc[ranked.index, "Overall"] < 40
    auc = roc_auc_score(failed, -np.arange(len(ranked)))
    week = hindsight(log, below=40).weeks.loc[4]
    assert auc >= 0.8
    assert week["auc"] == pytest.approx(auc)
    assert 0.5 < week["low"] < auc < week["high"] < 1
    assert week["listed and low"] == (failed & ranked["listed"]).sum()
