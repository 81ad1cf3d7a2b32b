"""Who was there on which day, and what they opened. The order of clicks plays no part in this."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.periods import parse_day
from learnmap.pipelines.logs.cohorts import (
    Calendar,
    Cohort,
    Integers,
    active_days,
    day_numbers,
    find_cohorts,
    learners_by_period,
)
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.items import NO_ITEM, Items, find_items

BREAK = 0.5  # of the learners who are active in the periods around it
NEIGHBOURS = 4  # periods on either side


@dataclass(frozen=True, eq=False)
class Uses:
    """A row for each day on which a learner used an item, in the order of learners and days."""

    learner: Integers
    day: Integers
    item: Integers

    def where(self, kept: NDArray[np.bool_]) -> "Uses":
        return Uses(self.learner[kept], self.day[kept], self.item[kept])

    def first_in(self, group: Integers) -> "Uses":
        """Return the earliest use of each item within each value of `group`, such as each learner."""
        return self.where(~pd.Index(group * (self.item.max(initial=0) + 1) + self.item).duplicated())

    @cached_property
    def first(self) -> "Uses":
        """The day on which each learner first used each item."""
        return self.first_in(self.learner)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Visits:
    """`learner`, `day` and `clicks` have a row for each day on which a learner was active, in order.

    Learners are positions in `names`, and days count from 1 January 1970.
    """

    names: pd.Index
    items: tuple[str, ...]
    learner: Integers
    day: Integers
    clicks: NDArray[np.float64]
    opened: Uses
    handed_in: Uses
    calendar: Calendar | None = None  # if the log is filtered

    @cached_property
    def cohorts(self) -> list[Cohort]:
        found = find_cohorts(self.learner, self.day)
        return list(map(self.calendar.placing, found)) if self.calendar else found

    def between(self, first: float = -np.inf, last: float = np.inf) -> "Visits":
        """Return the visits from one day to another, with both included."""
        return self._where(lambda learner, day: (day >= first) & (day <= last))

    def of(self, cohort: Cohort) -> "Visits":
        """Return the visits of one cohort, whose members are now the only `names`."""
        if len(cohort.members) == len(self.names):
            return self
        position = np.full(len(self.names), -1)
        position[cohort.members] = np.arange(len(cohort.members))
        own = self._where(lambda learner, day: position[learner] >= 0)
        return replace(
            own,
            names=self.names[cohort.members],
            learner=position[own.learner],
            opened=replace(own.opened, learner=position[own.opened.learner]),
            handed_in=replace(own.handed_in, learner=position[own.handed_in.learner]),
        )

    def with_items_in(self, order: Integers) -> "Visits":
        position = np.argsort(order)
        return replace(
            self,
            items=tuple(self.items[one] for one in order),
            opened=replace(self.opened, item=position[self.opened.item]),
            handed_in=replace(self.handed_in, item=position[self.handed_in.item]),
        )

    def breaks(self, first: int, last: int, step: int = 7) -> NDArray[np.bool_]:
        """Return, for each period of `step` days from `first` to `last`, whether the class was away."""
        inside = (self.day >= first) & (self.day <= last)
        active = np.zeros((last - first) // step + 1)
        counted = learners_by_period(self.learner[inside], (self.day[inside] - first) // step)
        active[: len(counted)] = counted
        # The upper quartile, so that a long holiday is not its own standard, but no more than is usual.
        around = pd.Series(active).rolling(2 * NEIGHBOURS + 1, min_periods=1, center=True).quantile(0.75)
        away = active < BREAK * np.minimum(around.to_numpy(), np.median(active[active > 0]))
        away[0] = False  # a slow start is no holiday
        return away | (active == 0)

    def _where(self, keeps: Callable[[Integers, Integers], NDArray[np.bool_]]) -> "Visits":
        kept = keeps(self.learner, self.day)
        return replace(
            self,
            learner=self.learner[kept],
            day=self.day[kept],
            clicks=self.clicks[kept],
            opened=self.opened.where(keeps(self.opened.learner, self.opened.day)),
            handed_in=self.handed_in.where(keeps(self.handed_in.learner, self.handed_in.day)),
        )


def date_of(day: int) -> date:
    return np.datetime64(int(day), "D").item()


def day_of(given: date | str) -> int:
    return int(parse_day(given).astype(np.int64))


def visits_in(log: EventLog, items: Items | None = None) -> Visits:
    """Return the visits of a log that has dates."""
    if log.clock != "calendar":
        raise LearnmapError("This log has no dates, so it cannot be followed through a term.")
    items = items or find_items(log)
    learner, day, pair = active_days(log.events["learner"].cat.codes.to_numpy(), day_numbers(log.events))

    def uses(events: NDArray[np.bool_]) -> Uses:
        width = max(len(items.names), 1)
        pairs, item = np.divmod(np.sort(pd.unique(pair[events] * width + items.codes[events])), width)
        return Uses(learner[pairs], day[pairs], item)

    about_an_item = items.codes != NO_ITEM
    return Visits(
        names=log.learners.index.rename("learner"),
        items=items.names,
        learner=learner,
        day=day,
        clicks=np.bincount(pair, log.clicks).astype(np.float64),
        opened=uses(about_an_item),
        handed_in=uses(about_an_item & items.hands_in),
        calendar=log.calendar_before_filters,
    )
