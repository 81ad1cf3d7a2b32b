"""A course is often taught again in the same place. This module tells its classes apart by their dates."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

COHORT = "Cohort"
FEWEST_IN_A_COHORT = 5
SHORTEST_COURSE = 14  # days; classes that meet for less are told apart by their files or sessions
MOSTLY_DONE = 0.8  # of a learner's active days, so that a late look back does not prolong their course
MOST_UNDER_WAY = 0.25  # between two cohorts, as a share of the smaller one
QUIET_WEEK = 0.25  # of the learners who are active in a usual week

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Cohort:
    """One class, and the weeks in which it was at work. Days count from 1 January 1970."""

    members: Integers  # positions among the log's learners, in order
    first: int  # a Monday
    last: int
    began: int  # the first day of its course, which a filter may have cut off

    @property
    def week_one(self) -> int:
        """This is the Monday from which its weeks are numbered."""
        return monday_of(self.began)

    @property
    def name(self) -> str:
        return f"{np.datetime64(self.week_one, 'D').item():%b %Y}"


@dataclass(frozen=True, eq=False, repr=False)
class Calendar:
    """When a log's courses began before any filter, so that a week keeps its number under one."""

    learner: Integers  # of each event
    times: NDArray[np.datetime64]

    @cached_property
    def beginnings(self) -> list[int]:
        learner, day, _ = active_days(self.learner, self.times.astype("datetime64[D]").astype(np.int64))
        return [cohort.began for cohort in find_cohorts(learner, day)]

    def week_numbers(self, days: Integers) -> Integers:
        """Number the days' weeks from the start of their term. Those before the first get 0 or less."""
        mondays = np.array([monday_of(day) for day in self.beginnings])
        return (days - mondays[np.maximum(mondays.searchsorted(days, "right") - 1, 0)]) // 7 + 1

    def placing(self, part: Cohort) -> Cohort:
        """Return what a filter left of a cohort, with the day on which the whole of it began."""
        middle = (part.began + part.last) // 2
        began = max((day for day in self.beginnings if day <= middle), default=part.began)
        return replace(part, first=max(part.first, monday_of(began)), began=began)


def day_numbers(events: pd.DataFrame) -> Integers:
    return events["time"].to_numpy().astype("datetime64[D]").astype(np.int64)


def active_days(learner: Integers, day: Integers) -> tuple[Integers, Integers, Integers]:
    """Return each distinct pair of a learner and a day, in order, and which pair each event has."""
    first, span = day.min(), np.ptp(day) + 1
    # Events come in runs of one learner and one day, which are far fewer to sort.
    starts = np.flatnonzero((np.diff(learner, prepend=-1) != 0) | (np.diff(day, prepend=first) != 0))
    keys, pair = np.unique(learner[starts].astype(np.int64) * span + day[starts] - first, return_inverse=True)
    return keys // span, keys % span + first, np.repeat(pair, np.diff(starts, append=len(day)))


def find_cohorts(learner: Integers, day: Integers) -> list[Cohort]:
    """Return the cohorts, the earliest first, from the pairs that `active_days` gives.

    Two cohorts are parted by a day on which hardly anyone has started without being done. Someone who
    took the course twice belongs where they were more active, relative to their classmates.
    """
    people, owner, counts = np.unique(learner, return_inverse=True, return_counts=True)
    starts = np.cumsum(counts) - counts
    cuts = _cuts(day[starts], day[starts + (MOSTLY_DONE * (counts - 1)).astype(np.int64)])
    part = np.searchsorted(cuts, day, side="right")
    days_in = np.bincount(owner * (len(cuts) + 1) + part, minlength=len(people) * (len(cuts) + 1))
    days_in = days_in.reshape(len(people), -1)
    usual = [np.median(days[days > 0]) for days in days_in.T]
    home = np.argmax(days_in / usual, axis=1)
    cohorts = []
    for number in np.unique(home):
        own = (home[owner] == number) & (part == number)
        first, last = _weeks_at_work(learner[own], day[own])
        cohorts.append(Cohort(people[home == number], first, last, int(day[own & (day >= first)].min())))
    return cohorts


def busiest_run(surplus: NDArray[np.floating]) -> range:
    """Return the consecutive positions whose values have the largest sum."""
    running = np.append(0, np.cumsum(surplus))
    end = int(np.argmax(running - np.minimum.accumulate(running)))
    return range(int(np.argmin(running[:end])), end)


def monday_of(day: int) -> int:
    return day - (day + 3) % 7  # day 0 was a Thursday


def learners_by_period(learner: Integers, period: Integers) -> Integers:
    """Count the learners who are active in each period, from rows sorted by learner and period."""
    is_new = (np.diff(learner, prepend=-1) != 0) | (np.diff(period, prepend=-1) != 0)
    return np.bincount(period[is_new])


def _weeks_at_work(learner: Integers, day: Integers) -> tuple[int, int]:
    """Return the first Monday and the last active day, without stray visits before and after."""
    monday = monday_of(int(day.min()))
    active = learners_by_period(learner, (day - monday) // 7)
    usual = np.quantile(active, 0.5, weights=active, method="inverted_cdf")
    weeks = busiest_run(active - QUIET_WEEK * usual)
    return monday + 7 * weeks.start, int(day[day < monday + 7 * weeks.stop].max())


def _cuts(began: Integers, done: Integers) -> list[int]:
    """Return the days on which one cohort gives way to the next."""
    days = np.unique(np.concatenate([began, done + 1]))
    under_way = np.sort(began).searchsorted(days, "right") - np.sort(done).searchsorted(days, "left")
    cuts: list[int] = []
    start = 0
    while True:
        counts = under_way[start:]
        peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        between = (peaks >= FEWEST_IN_A_COHORT) & (counts <= MOST_UNDER_WAY * peaks)
        if not between.any():
            break
        # The valley lasts until a class is under way again, and the cut is at the end of its floor.
        first = int(between.argmax())
        risen = first + int(np.argmax(counts[first:] >= peaks[first:] * 2 * MOST_UNDER_WAY))
        floor = risen - int(counts[first:risen][::-1].argmin())
        cuts.append(int(days[start + floor]))
        start += risen
    lengths = [
        np.median((done - began)[(began >= since) & (began < cut)])
        for since, cut in pairwise([days[0], *cuts])
    ]
    return [cut for cut, length in zip(cuts, lengths, strict=True) if length >= SHORTEST_COURSE]
