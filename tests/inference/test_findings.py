from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.inference import findings
from learnmap.pipelines.inference.timelines.activity_counts import activity_over_time

TREND = np.array([1.5, 1.3, 2, 1, 1, 1.8, 0.7, 0.6, 0.5, 0.9])


@pytest.fixture(scope="module")
def sessions_from():
    """Sessions of one event each, from a table of how many each learner has in each week."""
    users = [f"L{one:02}" for one in range(60)] * 2
    log = lm.read_log(pd.DataFrame({"user": users, "action": "view", "time": "2024-01-01 10:00"}))

    def build(counts, rng):
        learner, week = (np.repeat(places.ravel(), counts.ravel()) for places in np.indices(counts.shape))
        minutes = pd.to_timedelta((week + rng.random(len(week))) * 7 * 24 * 60 // 1, "min")
        events = log.events.iloc[2 * learner].assign(time=pd.Timestamp("2024-01-01") + minutes)
        return replace(log, events=events.sort_values(["learner", "time"], ignore_index=True)).sessions()

    return build


def weekly_counts(rng, shape):
    """Unequal learners, a falling class, and weeks that are the burstier the lower `shape` is."""
    means = 5 * rng.lognormal(0, 0.6, (60, 1)) * TREND
    return rng.poisson(means * rng.gamma(shape, 1 / shape, means.shape))


@pytest.mark.parametrize("shape", [1000, 4, 0.7])
def test_nobody_is_named_when_everyone_follows_the_class(sessions_from, shape):
    rng = np.random.default_rng(0)
    named = [len(lm.fading(sessions_from(weekly_counts(rng, shape), rng)).learners) > 0 for _ in range(100)]
    assert np.mean(named) <= 0.05


def test_those_who_stop_are_named(sessions_from):
    rng = np.random.default_rng(1)
    counts = weekly_counts(rng, 8)
    counts[:5] = rng.poisson(8 * TREND * (np.arange(10) < 4), (5, 10))
    fading = lm.fading(sessions_from(counts, rng))
    assert sorted(fading.learners.index) == [f"L0{one}" for one in range(5)]
    assert (fading.learners["last seen"] < "2024-01-29").all()
    with pytest.raises(lm.LearnmapError, match="4 weeks"):
        lm.fading(sessions_from(counts[:, :2], rng))


def test_activity_equals_a_plain_count(sessions_from):
    rng = np.random.default_rng(2)
    sessions = sessions_from(weekly_counts(rng, 4), rng)
    days = sessions.log.events.groupby(sessions.log.events["time"].dt.floor("D"))["learner"]
    table = activity_over_time(sessions)
    assert table.index.tolist() == list(days.groups)
    assert table.to_numpy().tolist() == days.agg(["size", "nunique"]).to_numpy().tolist()
    assert activity_over_time(lm.sequences(["abc", "a"]))["Events"].tolist() == [2, 1, 1]


def test_grades_are_said_to_matter_only_when_they_do():
    sessions = lm.demo_course().sessions()
    real = findings.about_grades(lm.compare(sessions, "Final grade", draws=1000))
    assert "After “Quiz”" in real
    assert real.endswith("not why.")
    grades = sessions.log.learners["Final grade"]
    shuffled = pd.Series(np.random.default_rng(0).permutation(grades), grades.index, name="Grade")
    chance = findings.about_grades(lm.compare(sessions, shuffled, draws=1000))
    assert chance.startswith("There is no reliable difference")
    assert "%" not in chance


def test_those_who_are_only_in_the_gradebook_are_named_with_care():
    log = pd.DataFrame(
        {"user": ["Ana Ek", "Bo Fa", "Cy Gu", "Di Ho"] * 2, "action": "a", "time": "2024-01-01 09:00"}
    )

    def sentence(*names):
        grades = pd.DataFrame({"name": names, "grade": range(len(names))})
        return findings.about_never_seen(lm.read_log(log, learners=grades, staff=["Di Ho"]))

    assert not sentence("Ana Ek", "Bo Fa", "di ho", None)
    assert "has 1 name that the log does not: Ed Ito. They may" in sentence(
        "Ana Ek", "Bo Fa", "Cy Gu", "Ed Ito"
    )
    assert "the log has 1 learner with no grades" in sentence("Ana Ek", "Bo Fa", "Cyril Gu")
    assert sentence("Ana Ek", "Bob Fa", "Cyril Gu").startswith("Most people in the gradebook (2, against 1")
    assert "Cyril" not in sentence("Ana Ek", "Bob Fa", "Cyril Gu")


def test_ten_who_leave_after_two_weeks_are_named(book_course):
    events = book_course.log.events[["learner", "time", "action"]]
    late = events["time"] > events["time"].min() + pd.Timedelta(days=14)
    gone = events.loc[~late, "learner"].unique()[:10]
    log = lm.read_log(events[~(late & events["learner"].isin(gone))])
    assert set(gone) <= set(lm.attention(log).listed.index)
    assert set(gone) <= set(lm.fading(log.sessions()).learners.index)
