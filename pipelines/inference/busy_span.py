"""The days on which a course ran, without the stray visits long before or after that squash a time axis."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.inference.comparison.periods import session_days
from learnmap.pipelines.logs.cohorts import busiest_run, monday_of
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted

QUIET = 0.1  # of the usual sessions a day
MOST_OUTSIDE = 0.05  # of the sessions
LEAST_SAVED = 0.25  # of the axis


@dataclass(frozen=True)
class BusySpan:
    first: date
    last: date
    weeks: range  # as `weekly` numbers them
    before: int = 0  # sessions
    after: int = 0

    def of(self, sequences: Sequences) -> "BusySpan | None":
        """The same days, for some of the sessions. None if they all lie inside, or all outside."""
        days = session_days(sequences)
        before, after = np.sum(days < np.datetime64(self.first)), np.sum(days > np.datetime64(self.last))
        return replace(self, before=int(before), after=int(after)) if 0 < before + after < len(days) else None

    @property
    def axis_range(self) -> list[str]:
        return [str(self.first), str(self.last + timedelta(1))]

    @property
    def outside(self) -> str:
        ends = ((self.before, "before", self.first), (self.after, "after", self.last))
        return " and ".join(
            f"{counted(count, 'session')} {word} {day.day} {day:%b %Y}" for count, word, day in ends if count
        )

    def inside(self, sequences: Sequences) -> Sequences:
        days = session_days(sequences)
        return sequences.select((days >= np.datetime64(self.first)) & (days <= np.datetime64(self.last)))


def busy_span(sequences: Sequences) -> BusySpan | None:
    """The whole weeks that hold the most sessions beyond a quiet rate. None if little would be gained."""
    if sequences.log.clock != "calendar" or not len(sequences):
        return None
    days = session_days(sequences)
    week = (days.astype(np.int64) - monday_of(int(days.min().astype(np.int64)))) // 7
    counts = np.bincount(week)
    early, late = np.quantile(week, [0.1, 0.9], method="nearest")
    busiest = busiest_run(counts - QUIET * counts[early : late + 1].mean())
    start, end = busiest.start, busiest.stop
    kept = days[(week >= start) & (week < end)]
    if len(kept) < (1 - MOST_OUTSIDE) * len(days) or _length(kept) > (1 - LEAST_SAVED) * _length(days):
        return None
    numbers = sequences.log.calendar.week_numbers(kept.astype(np.int64))
    return BusySpan(kept.min().item(), kept.max().item(), range(numbers.min(), numbers.max() + 1)).of(
        sequences
    )


def _length(days: NDArray[np.datetime64]) -> int:
    return int(np.ptp(days.astype(np.int64))) + 1
