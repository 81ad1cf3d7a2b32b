"""How far a class got with each item of its course, and when."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.typing import SeriesGroupBy

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.term.visits import Uses, Visits, visits_in
from learnmap.pipelines.logs.cohorts import Integers
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.items import NO_ITEM, find_items, item_column

FEWEST_ITEMS = 2
MAIN_LINE = 0.4  # of the class, for an item to be one that everyone is meant to pass
FEWEST_IN_A_SERIES = 3
MOST_OVERLAP = 1.5  # items of a series per learner, if each is meant for one group
DAYS_TO_ARRIVE = 7  # after the first learners have, before an item can be called neglected
FEWEST_HAND_INS = 5
EARLY_BIRDS = 0.1  # of those who open an item


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reach:
    """The arrays have a row for each item, in the order in which the class reached them.

    Times are in days since the first Monday of the learner's own cohort.
    """

    log: EventLog
    visits: Visits  # with its items in that order
    firsts: pd.DataFrame  # the `learner`, `item` and `time` of each first opening, in the order of time
    hand_ins: pd.DataFrame  # the same for each first hand-in

    @property
    def names(self) -> tuple[str, ...]:
        return self.visits.items

    def count(self, item: Integers) -> Integers:
        return np.bincount(item, minlength=len(self.names))

    @cached_property
    def cohort(self) -> Integers:
        """The position of each learner's cohort, or -1 for someone with no event."""
        found = np.full(len(self.visits.names), -1)
        for number, cohort in enumerate(self.visits.cohorts):
            found[cohort.members] = number
        return found

    @cached_property
    def learners(self) -> Integers:
        return self.count(self.firsts["item"])

    @cached_property
    def offered(self) -> NDArray[np.bool_]:
        """Whether each cohort (columns) had each item (rows), which a stray visitor does not prove."""
        opened = np.zeros((len(self.names), len(self.visits.cohorts)))
        np.add.at(opened, (self.firsts["item"], self.cohort[self.firsts["learner"]]), 1)
        shares = opened / [len(cohort.members) for cohort in self.visits.cohorts]
        return shares >= 0.1 * shares.max(axis=1, keepdims=True)

    @cached_property
    def share(self) -> NDArray[np.float64]:
        """Of the learners whose cohort had the item."""
        counted = self.offered[self.firsts["item"], self.cohort[self.firsts["learner"]]]
        sizes = self.offered @ [len(cohort.members) for cohort in self.visits.cohorts]
        return self.count(self.firsts["item"][counted]) / sizes

    @cached_property
    def came_back(self) -> Integers:
        """How many opened each item on more than one day."""
        return self.count(self.reopened.first.item)

    @cached_property
    def reopened(self) -> Uses:
        opened = self.visits.opened
        return opened.where(pd.Index(opened.learner * len(self.names) + opened.item).duplicated())

    @cached_property
    def quartiles(self) -> NDArray[np.float64]:
        """When a quarter, half and three quarters of those who opened each item had."""
        return self.firsts.groupby("item")["time"].quantile([0.25, 0.5, 0.75]).unstack().to_numpy()

    @cached_property
    def series(self) -> list[Integers]:
        """The items whose names differ only in a number, such as Lab 1 to Lab 8."""
        patterns = [re.sub(r"\W+", " ", re.sub(r"\d+", "0", name)).casefold().strip() for name in self.names]
        found = pd.Series(patterns).groupby(patterns, sort=False).indices.values()
        return [items for items in found if len(items) >= FEWEST_IN_A_SERIES]

    @cached_property
    def for_one_group(self) -> NDArray[np.bool_]:
        """Whether an item is one of a series from which most of the class opens just one."""
        found = np.zeros(len(self.names), bool)
        for items in self.series:
            people = self.firsts["learner"][self.firsts["item"].isin(items)]
            share = people.nunique() / (self.cohort >= 0).sum()
            found[items] = (
                len(people) <= MOST_OVERLAP * people.nunique()
                and share >= 0.5
                and self.learners[items].max() <= 0.5 * people.nunique()
            )
        return found

    @cached_property
    def is_settled(self) -> NDArray[np.bool_]:
        """Whether the class has had time to get to an item before the log ends."""
        ends = np.array([self.visits.day.max() - cohort.week_one for cohort in self.visits.cohorts])
        return self.quartiles[:, 0] + DAYS_TO_ARRIVE <= np.where(self.offered, ends, np.inf).min(axis=1)

    @property
    def on_main_line(self) -> NDArray[np.bool_]:
        return (self.share >= MAIN_LINE) & self.is_settled

    @cached_property
    def rush(self) -> NDArray[np.float64]:
        """The share of each item's first hand-ins that came in its busiest 24 hours, cohort by cohort.

        Work that nobody had opened a day before those, such as a test in class, has none.
        """
        most, handed_in = np.zeros(len(self.names)), np.zeros(len(self.names))
        opened_from = self._times_by_item(self.firsts).quantile(EARLY_BIRDS)
        for (item, cohort), group in self._times_by_item(self.hand_ins):
            times = group.to_numpy()
            within_a_day = times.searchsorted(times + 1) - np.arange(len(times))
            if opened_from[item, cohort] + 1 <= times[within_a_day.argmax()]:
                most[item] += within_a_day.max()
                handed_in[item] += len(times)
        return np.divide(most, handed_in, out=np.full(len(most), np.nan), where=handed_in >= FEWEST_HAND_INS)

    def _times_by_item(self, rows: pd.DataFrame) -> SeriesGroupBy:
        return rows["time"].groupby([rows["item"], self.cohort[rows["learner"]]])


def reach_in(log: EventLog) -> Reach:
    """Return the reach of a log's items, or say what the log lacks."""
    if item_column(log) is None:
        raise LearnmapError("This log has no column that names the page, file or quiz of each event.")
    items = find_items(log)
    visits = visits_in(log, items)
    if len(items.names) < FEWEST_ITEMS:
        raise LearnmapError("This log names fewer than two pages, files or quizzes, so it shows no course.")
    start = np.zeros(len(visits.names))
    for cohort in visits.cohorts:
        start[cohort.members] = cohort.week_one
    learner = log.events["learner"].cat.codes.to_numpy().astype(np.int64)
    days = (log.events["time"].to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")
    events = pd.DataFrame({"learner": learner, "item": items.codes, "time": days - start[learner]})

    def earliest(chosen: NDArray[np.bool_]) -> pd.DataFrame:
        found = events[chosen].groupby(["learner", "item"], as_index=False, sort=False).min()
        return found.sort_values("time", kind="stable", ignore_index=True)

    firsts, hand_ins = earliest(items.codes != NO_ITEM), earliest((items.codes != NO_ITEM) & items.hands_in)
    order = firsts.groupby("item")["time"].median().sort_values(kind="stable").index.to_numpy()
    position = np.argsort(order)
    return Reach(
        log=log,
        visits=visits.with_items_in(order),
        firsts=firsts.assign(item=position[firsts["item"]]),
        hand_ins=hand_ins.assign(item=position[hand_ins["item"]]),
    )
