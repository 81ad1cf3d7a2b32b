import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.inference.term import weekly_states as fitting
from learnmap.pipelines.inference.term.attention import whom_to_talk_to
from learnmap.pipelines.inference.term.visits import date_of, visits_in
from learnmap.pipelines.inference.term.weeks import weekly_states
from tests.term.classes import MONDAY, leaving, read, steady_class

GONE = [f"L{number:02}" for number in range(6)]


def test_absence_is_a_state_and_a_holiday_is_not_absence():
    weeks = weekly_states(read(leaving(steady_class(holidays=(6,)), GONE, 21)))
    away = weeks.paths == "Away"
    assert weeks.states[:2] == ("Away", "Light")
    assert away.loc[GONE, 4:].all(axis=None)
    assert away.sum(axis=None) == len(GONE) * 7
    assert weeks.mix.loc[7].isna().all()
    assert weeks.profiles["clicks"].is_monotonic_increasing
    assert weeks.comebacks.loc[2, ["spells", "came back"]].tolist() == [6, 0]
    assert weeks.starts[1] == (MONDAY + pd.Timedelta(weeks=1)).date()


def test_those_who_return_are_counted_and_each_kind_of_path_has_its_grades():
    events = leaving(steady_class(), GONE, 35)
    pause = events["user"].isin(["L20", "L21"]) & events["time"].between("2025-09-15", "2025-09-29")
    grades = pd.DataFrame({"user": events["user"].unique(), "Final grade": range(40)})
    weeks = weekly_states(read(events[~pause], learners=grades))
    assert weeks.comebacks.loc[2, ["spells", "came back"]].tolist() == [8, 2]
    assert weeks.endings().loc["Fading", ["learners", "median"]].tolist() == [6, 2.5]


def test_a_short_course_uses_days_and_an_unfinished_week_is_left_out():
    events = steady_class()
    assert weekly_states(read(events[events["time"] < "2025-09-13"])).unit == "day"
    to_tuesday = weekly_states(read(events[events["time"] < "2025-10-08"]))
    assert (to_tuesday.unit, len(to_tuesday.starts), "Away" in to_tuesday.states) == ("week", 5, False)
    with pytest.raises(lm.LearnmapError, match="fewer than 4 days"):
        weekly_states(read(events[events["time"] < "2025-09-03"]))


def test_maps_and_weekly_states_number_the_weeks_alike():
    autumn, spring = steady_class(), steady_class(start=MONDAY + pd.Timedelta(weeks=22), prefix="N")
    early = autumn[:1].assign(time=MONDAY - pd.Timedelta(days=17))
    log = read(pd.concat([early, autumn]))
    stray, *weeks = lm.weekly(log.sessions())
    states = weekly_states(log)
    assert (stray.number, stray.start) == (-2, (MONDAY - pd.Timedelta(weeks=3)).date())
    assert {week.number: week.start for week in weeks} == dict(zip(states.paths, states.starts, strict=True))
    both = lm.weekly(read(pd.concat([autumn, spring])).sessions())
    assert [(week.number, week.start, week.size) for week in both] == [(at, None, 80) for at in states.paths]


def test_a_week_keeps_its_number_under_a_filter():
    spring = steady_class(start=MONDAY + pd.Timedelta(weeks=22), prefix="N")
    log = read(pd.concat([leaving(steady_class(), GONE, 42), spring]))
    both, autumn = log.filter(start="2025-09-22"), log.filter(start="2025-09-22", end="2025-12-31")
    weeks = weekly_states(autumn)
    assert weeks.paths.columns.tolist() == weeks.mix.index.tolist() == list(range(4, 11))
    assert str(weeks.starts[0]) == "2025-09-22"
    assert weeks.plot().data[0].x0 == 4
    for paths in (weeks.paths, weekly_states(both).paths):
        assert (paths.loc["L00"] == "Away").idxmax() == 7
    assert paths.loc["L00", :3].isna().all() and paths.loc["N00"].notna().all()
    assert weekly_states(autumn.filter(end="2025-10-01")).paths.columns[0] == 22  # by day
    assert [week.number for week in lm.weekly(autumn.sessions())] == list(range(4, 11))
    assert lm.course(autumn).items.loc["File: Notes 5", "week"] == 5
    assert whom_to_talk_to(autumn, as_of="2025-10-08").week == 6


def test_a_sample_fits_a_large_class_and_every_learner_gets_a_path(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_WEEKS_FITTED", 30)
    weeks = weekly_states(read(leaving(steady_class(), ["L39"], 21)))
    assert (weeks.paths == "Away").sum(axis="columns").tolist() == [0] * 39 + [7]


@pytest.mark.parametrize("weeks_apart", [10, 13, 52])
def test_cohorts_are_told_apart_and_lined_up_by_their_own_weeks(weeks_apart):
    later = MONDAY + pd.Timedelta(weeks=weeks_apart)
    repeater = steady_class(learners=1, weeks=8, start=later, seed=5)
    events = pd.concat(
        [
            leaving(steady_class(), ["L00"], 14),
            steady_class(learners=20, weeks=8, start=later, prefix="N"),
            repeater,
        ]
    )
    log = read(events)
    cohorts = visits_in(log).cohorts
    assert [(len(one.members), date_of(one.first)) for one in cohorts] == [
        (39, MONDAY.date()),
        (21, later.date()),
    ]
    paths = weekly_states(log).paths
    assert paths.notna().sum(axis="columns").value_counts().to_dict() == {10: 39, 8: 21}
    assert not (paths == "Away").any(axis=None)


def test_rolling_enrolment_dropouts_and_one_day_workshops_are_one_cohort():
    random = np.random.default_rng(0)
    events = steady_class(learners=120, weeks=4)
    shift = dict(zip(events["user"].unique(), random.integers(0, 140, 120), strict=True))
    rolling = events.assign(time=events["time"] + pd.to_timedelta(events["user"].map(shift), "D"))
    dropouts = leaving(steady_class(), [f"L{number:02}" for number in range(25)], 7)
    first_day = events[events["time"].dt.normalize() == MONDAY]
    workshops = pd.concat(
        [
            first_day.assign(user=first_day["user"] + f"-{n}", time=first_day["time"] + pd.Timedelta(weeks=n))
            for n in range(4)
        ]
    )
    assert [len(visits_in(read(one)).cohorts) for one in (rolling, dropouts, workshops)] == [1, 1, 1]


def test_the_real_course_that_was_taught_twice(shared):
    courses = shared / "data/courses"
    visits = visits_in(lm.read_log(courses / "two_cohorts_log.csv.gz"))
    for cohort, number in zip(visits.cohorts, (1, 2), strict=True):
        graded = set(pd.read_csv(courses / f"two_cohorts_grades_{number}.csv")["ID"].astype(str))
        assert len(graded & set(visits.names[cohort.members])) >= 0.9 * len(cohort.members)
