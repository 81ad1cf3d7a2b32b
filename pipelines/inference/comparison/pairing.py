"""What the design makes of two groups: their contrast, or the reason why they cannot be tested."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnmap.pipelines.inference.comparison.contrast import Contrast
from learnmap.pipelines.inference.comparison.design import Units
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.teams import FEWEST_UNITS
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS
from learnmap.pipelines.inference.tallies import Floats, Positions
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import quoted

FEWEST_TO_SPARE = 4  # units beyond the strata and covariates


def fewest_to_test(grouping: Grouping) -> int:
    # Five learners' periods can be swapped in too few ways to reach p = 0.05.
    return FEWEST_LEARNERS + grouping.paired


@dataclass(frozen=True, eq=False)
class Pairing:
    """A pairing is two of a grouping's groups, by their positions."""

    grouping: Grouping
    one: int
    other: int

    @cached_property
    def learners(self) -> tuple[Positions, Positions]:
        """These are each side's positions in `log.learners`. A paired test takes those who are on both."""
        first, second = (self.grouping.members[at] for at in (self.one, self.other))
        return (np.intersect1d(first, second),) * 2 if self.grouping.paired else (first, second)

    @cached_property
    def sides(self) -> tuple[Positions, Positions]:
        """These are each side's columns in the grouping's tallies."""
        grouping = self.grouping
        first, second = (
            grouping.columns[at][np.isin(grouping.owners[grouping.columns[at]], learners)]
            for at, learners in zip((self.one, self.other), self.learners, strict=True)
        )
        return first, second

    @property
    def columns(self) -> Positions:
        """These are both sides' columns, in the order that the contrast expects."""
        if not self.grouping.is_change:
            return np.concatenate(self.sides)
        return np.hstack([side.reshape(2, -1) for side in self.sides]).ravel()

    @cached_property
    def units(self) -> Units:
        return self.grouping.design.units(self._everyone)

    @cached_property
    def contrast(self) -> Contrast:
        grouping, events = self.grouping, np.bincount(self.grouping.owned.sequences.event_learner)
        return Contrast(
            units=self.units,
            compared=None if grouping.paired else self._compared,
            twice=grouping.paired or grouping.is_change,
            activity=self.units.members.T @ events[self._everyone],
        )

    @property
    def span(self) -> float:
        """This is the distance between the two halves' means of a trend's number."""
        assert self.grouping.trend is not None
        first, second = (self.grouping.trend[side].mean() for side in self.learners)
        return first - second

    @property
    def is_small(self) -> bool:
        """Tell whether there are too few learners for a test under any design."""
        sizes = [len(side) for side in self.learners]
        least = min(sizes) if self.grouping.trend is None else sum(sizes) / 2
        return least < fewest_to_test(self.grouping)

    @cached_property
    def obstacle(self) -> str | None:
        """Say why the design leaves nothing to test, if it does."""
        grouping, design = self.grouping, self.grouping.design
        if design.is_plain or not len(self._everyone):
            return None
        noun = f"“{design.unit}”" if design.unit else "learners"
        if grouping.paired:
            count, fewest = len(self.units), fewest_to_test(grouping)
            if count < fewest:
                return f"There are too few units ({noun}): {count}, and a test needs {fewest}."
            return None
        both = " and ".join(f"“{grouping.names[at]}”" for at in (self.one, self.other))
        if design.conditions and (self.units.explains(self._compared) or self._is_separated):
            return (
                f"{quoted(design.conditions)} already tells {both} apart, so no difference is left to test "
                "once it is held constant."
            )
        left = self.units.residuals(self._compared)
        counts = [int((left > 1e-9).sum()), int((left < -1e-9).sum())]
        if (min(counts) if grouping.trend is None else sum(counts) / 2) < FEWEST_UNITS:
            where = f" that share a “{design.within}” with the other side" if design.within else ""
            return (
                f"There are too few units ({noun}){where}: {both} have {counts[0]} and {counts[1]}, "
                f"and a test needs {FEWEST_UNITS} each."
            )
        if len(self.units) - (terms := self.units.basis.shape[1]) < FEWEST_TO_SPARE:
            return (
                f"{counted(len(self.units), 'unit')} ({noun}) are too few to hold "
                f"{counted(terms - 1, 'term')} of {quoted(design.conditions)} constant."
            )
        return None

    @property
    def _everyone(self) -> Positions:
        return self.learners[0] if self.grouping.paired else np.concatenate(self.learners)

    @cached_property
    def _compared(self) -> Floats:
        """For each unit: 1 in the first group and 0 in the second, or a trend that is so on average."""
        first, second = self.learners
        if (trend := self.grouping.trend) is None:
            return self.units.means(np.repeat([1.0, 0.0], [len(first), len(second)]))
        return self.units.means((trend[self._everyone] - trend[second].mean()) / self.span)

    @property
    def _is_separated(self) -> bool:
        """Tell whether the groups have no value of some covariate in common, as with a copy of the grade."""
        if self.grouping.trend is not None:
            return False
        first, second = (self.units.covariates[self._compared == side] for side in (1, 0))
        return bool(
            ((first.min(axis=0) > second.max(axis=0)) | (second.min(axis=0) > first.max(axis=0))).any()
        )
