"""Where each learner of one class stands on one day, in facts that their teacher can check."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.inference.term.visits import Uses, Visits
from learnmap.pipelines.logs.cohorts import Cohort, Integers
from learnmap.pipelines.logs.items import titles
from learnmap.pipelines.logs.wording import counted

MOST_LISTED = 0.25  # of the class
FEWEST_LEARNERS = 4
FAR_BEHIND = 0.75  # below the class's median score
SILENCE_WORTH_A_POINT = 28  # days
NOTABLE_SILENCE, LONG_SILENCE, GONE = 7, 14, 21  # days on which the class was at work
DAYS_OF_GRACE = 3  # after half the class has done a thing, since a log does not hold deadlines
FEWEST_THINGS = 3
MOST_NAMED = 2  # missing pieces of work in one reason


@dataclass(frozen=True, eq=False)
class Expected:
    """The items that at least half the class has opened, or handed in, and who has."""

    items: Integers  # in the order in which the class got there
    done: NDArray[np.bool_]  # (learners, items)

    @property
    def share(self) -> NDArray[np.float64]:
        return self.done.sum(axis=1) / max(len(self.items), 1)


@dataclass(frozen=True, eq=False)
class Standing:
    """The arrays have a row for each of `learners`: those whom the log has seen by `day`."""

    visits: Visits  # of one cohort, up to the day
    first: int  # the Monday on which its term began
    day: int
    week_one: int  # the same Monday, or an earlier one if a filter hides the first weeks

    @classmethod
    def of(cls, visits: Visits, cohort: Cohort, day: int) -> "Standing":
        return cls(visits.of(cohort).between(last=day), cohort.first, day, cohort.week_one)

    @property
    def week(self) -> int:
        return (self.day - self.week_one) // 7 + 1

    @property
    def is_too_early(self) -> bool:
        return self.day < self.first + 7

    @cached_property
    def learners(self) -> Integers:
        return np.flatnonzero(np.bincount(self.visits.learner))

    @cached_property
    def active_days(self) -> Integers:
        return np.bincount(self.visits.learner)[self.learners]

    @cached_property
    def last_seen(self) -> Integers:
        return self.visits.day[np.cumsum(self.active_days) - 1]

    @cached_property
    def missed_days(self) -> Integers:
        """The days since each learner was last seen on which the class was at work."""
        at_work = np.repeat(~self.visits.breaks(self.first, self.day), 7)[: self.day - self.first + 1]
        from_then_on = np.append(np.cumsum(at_work[::-1])[::-1], 0)
        return from_then_on[np.maximum(self.last_seen + 1 - self.first, 0)]

    @cached_property
    def opened(self) -> Expected:
        return self._expected(self.visits.opened, self.day)

    @cached_property
    def handed_in(self) -> Expected:
        return self._expected(self.visits.handed_in, self.day - DAYS_OF_GRACE)

    @cached_property
    def behind(self) -> NDArray[np.float64]:
        """How far each learner's score is below the median one. Its four parts count about equally."""
        score = (
            np.sqrt(self.active_days / np.median(self.active_days))
            + self.opened.share
            + self.handed_in.share
            - self.missed_days / SILENCE_WORTH_A_POINT
        )
        return np.median(score) - score

    @cached_property
    def needs_a_word(self) -> NDArray[np.bool_]:
        if self.is_too_early or len(self.learners) < FEWEST_LEARNERS:
            return np.zeros(len(self.learners), bool)
        # A silence counts if half the class has been there since, or if nobody's is longer.
        standard = max(np.median(self.last_seen), self.last_seen.min() + 1)
        silent = (self.missed_days >= LONG_SILENCE) & (self.last_seen < standard)
        # Coming seldom, or not having seen what is new this week, is no fault in someone who is up to date.
        older = self._expected(self.visits.opened, self.day - DAYS_OF_GRACE)
        is_up_to_date = older.done.all(axis=1) & bool(self.visits.items)
        has_reason = (self._opened_little | self._is_seldom_there) & ~is_up_to_date
        has_reason |= self._is_silent | ~self.handed_in.done.all(axis=1)
        return silent | (has_reason & (self.behind >= FAR_BEHIND))

    @cached_property
    def order(self) -> Integers:
        """The rows, the most in need first. Nobody who is still there displaces someone who has gone."""
        return np.lexsort((-self.behind, self.missed_days < GONE, ~self.needs_a_word))

    @property
    def listed(self) -> Integers:
        return self.order[: min(self.needs_a_word.sum(), int(MOST_LISTED * len(self.learners)))]

    def reasons(self) -> list[tuple[str, ...]]:
        """Return what can be said of each learner, whether or not it is enough to list them."""
        found: list[list[str]] = [[] for _ in self.learners]
        for row in np.flatnonzero(self._is_silent):
            found[row].append(f"silent for {self.day - self.last_seen[row]} days")
        names, shares = titles(self.visits.items), self.handed_in.done.mean(axis=0)
        for row in np.flatnonzero(~self.handed_in.done.all(axis=1)):
            missing = np.flatnonzero(~self.handed_in.done[row])[::-1]  # the latest can still be mended
            found[row] += [
                f"has not handed in {names[self.handed_in.items[one]]}, though {shares[one]:.0%} have"
                for one in missing[: MOST_NAMED if len(missing) <= MOST_NAMED else 1]
            ]
            if len(missing) > MOST_NAMED:
                found[row].append(
                    f"has handed in {len(shares) - len(missing)} of the {len(shares)} pieces of work "
                    "that most of the class has"
                )
        opened = self.opened.done.sum(axis=1)
        for row in np.flatnonzero(self._opened_little):
            found[row].append(
                f"has opened {opened[row]} of the {len(self.opened.items)} things that most of the class has"
            )
        usual = int(np.median(self.active_days))
        for row in np.flatnonzero(self._is_seldom_there):
            days = counted(self.active_days[row], "day")
            found[row].append(f"was there on {days}, and half the class on {usual} or more")
        return [tuple(reasons) for reasons in found]

    @property
    def _is_silent(self) -> NDArray[np.bool_]:
        return self.missed_days >= NOTABLE_SILENCE

    @property
    def _opened_little(self) -> NDArray[np.bool_]:
        share = self.opened.share
        return (share <= 2 / 3 * np.median(share)) & (len(self.opened.items) >= FEWEST_THINGS)

    @property
    def _is_seldom_there(self) -> NDArray[np.bool_]:
        return self.active_days <= np.median(self.active_days) / 2

    def _expected(self, uses: Uses, by_day: int) -> Expected:
        first, width = uses.first, len(self.visits.items)
        in_time = first.where(first.day <= by_day)
        reached = np.bincount(in_time.item, minlength=width)
        items = np.flatnonzero(2 * reached >= len(self.learners))
        mean_day = np.bincount(in_time.item, in_time.day, width)[items] / reached[items]
        items = items[np.argsort(mean_day, kind="stable")]
        column = np.full(width, -1)
        column[items] = np.arange(len(items))
        first = first.where(column[first.item] >= 0)
        done = np.zeros((len(self.learners), len(items)), bool)
        done[self.learners.searchsorted(first.learner), column[first.item]] = True
        return Expected(items, done)
