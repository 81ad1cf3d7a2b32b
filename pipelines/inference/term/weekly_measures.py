"""What each learner did in each week of their course, measured against the class in that week."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.inference.term.visits import Visits
from learnmap.pipelines.logs.cohorts import Cohort, Integers

UNSEEN = -1  # a break, or nothing to measure against
ABSENT = 0  # the code of `regularity` for a week without a visit
SHARED_BY = 1 / 3  # of those who were there, for an item to be part of the week's work
NEARLY_WHOLE = 0.8  # of the usual attendance, for a last week that the log cuts short


@dataclass(frozen=True, eq=False)
class WeeklyMeasures:
    """Each grid has a row for each learner of a cohort, and a column for each week, or each day."""

    breaks: NDArray[np.bool_]  # (weeks,)
    days: Integers
    clicks: NDArray[np.float64]
    work_share: NDArray[np.float64]  # of the week's work; NaN if absent, or if the week had none

    @property
    def regularity(self) -> Integers:
        """ABSENT, or from 1 to 3 for the third of the class that the number of active days is in."""
        there = self.days > 0
        return np.where(self.breaks, UNSEEN, np.where(there, 1 + _thirds(self.days, there), ABSENT))

    @property
    def amount(self) -> Integers:
        """From 0 to 2, for the third of the class that the number of clicks is in."""
        there = self.days > 0
        return np.where(self.breaks | ~there, UNSEEN, _thirds(self.clicks, there))

    @property
    def work(self) -> Integers:
        """From 0 to 2, for how many thirds of the week's work were opened or handed in."""
        codes = np.digitize(self.work_share, [1 / 3, 2 / 3], right=True)
        return np.where(self.breaks | np.isnan(self.work_share), UNSEEN, codes)


def weekly_measures(visits: Visits, cohort: Cohort, first: int, step: int) -> WeeklyMeasures:
    """Measure one cohort from the day `first` on, in periods of `step` days."""
    own = visits.of(cohort).between(first, cohort.last)
    breaks = own.breaks(first, cohort.last, step)
    shape = len(own.names), len(breaks)

    def grid(learner: Integers, day: Integers, weights: NDArray[np.float64] | None = None) -> NDArray:
        cells = learner * shape[1] + (day - first) // step
        return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)

    days = grid(own.learner, own.day)
    there = (days > 0).sum(axis=0)
    done, work = np.zeros(shape), np.zeros(shape[1])
    for uses in (own.opened, own.handed_in):
        uses = uses.first_in(uses.learner * shape[1] + (uses.day - first) // step)
        week = (uses.day - first) // step
        pair, pairs = pd.factorize(uses.item * shape[1] + week)
        is_work = np.bincount(pair) >= np.maximum(SHARED_BY * there[pairs % shape[1]], 2)
        done += grid(uses.learner, uses.day, is_work[pair].astype(np.float64))
        work += np.bincount(pairs[is_work] % shape[1], minlength=shape[1])
    share = np.divide(done, work, out=np.full(shape, np.nan), where=(days > 0) & (work > 0))

    # In a week that is not over, those who have yet to come would look absent.
    is_cut_short = visits.day.max() < first + step * shape[1] - 1
    unfinished = is_cut_short and there[-1] < NEARLY_WHOLE * np.median(there[~breaks])
    kept = slice(np.flatnonzero(~breaks[: shape[1] - unfinished]).max(initial=0) + 1)
    clicks = grid(own.learner, own.day, own.clicks)
    return WeeklyMeasures(breaks[kept], days[:, kept], clicks[:, kept], share[:, kept])


def _thirds(values: NDArray, there: NDArray[np.bool_]) -> Integers:
    """Return each value's third among those who were there that week. Ties share their middle rank."""
    ranks = pd.DataFrame(np.where(there, values, np.nan)).rank().fillna(1).to_numpy()
    return (3 * (ranks - 0.5) / np.maximum(there.sum(axis=0), 1)).astype(np.int64).clip(0, 2)
