"""Who is compared with whom."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import comb
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.inference.comparison.design import StudyDesign
from learnmap.pipelines.inference.tallies import Floats, Owned, Positions
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.result import MappedResult, Result, markov_map

if TYPE_CHECKING:
    from learnmap.pipelines.result import MarkovMap

Kind = Literal["groups", "trend", "change"]
WholeTest = Literal["likeness", "mean and maximum"]
Day = str | date
Periods = Day | Sequence[tuple[Day, Day]]


@dataclass(frozen=True, eq=False, repr=False)
class Group(MappedResult):
    """A group is a named set of learners with their sequences."""

    name: str
    sequences: Sequences

    @cached_property
    def learners(self) -> pd.Index:
        """Return the names of the learners who have a sequence here."""
        return self.sequences.log.learners.index[np.unique(self.sequences.learner)]

    @property
    def size(self) -> int:
        """Return the number of learners."""
        return len(self.learners)

    @cached_property
    def model(self) -> "MarkovMap":
        """Return the first-order Markov model of these sequences, which draws itself as a map."""
        return markov_map(self.sequences)

    def __repr__(self) -> str:
        return f"<{self.name}: {self.size:,} learners>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Grouping(Result):
    """A grouping holds sequences dealt into groups.

    When `paired`, the groups are periods or phases of the same learners.
    """

    sequences: Sequences  # all of them, also those in no group
    group: Positions  # (sequences,) positions in `names`, or -1
    names: tuple[str, ...]
    design: StudyDesign
    periods: Periods | None = None
    values: pd.Series | None = None  # what the groups were made from, for each learner with a sequence
    cuts: tuple[float, ...] = ()  # of a number, ascending; a value equal to a cut lies above it
    trend: Floats | None = None  # (log.learners,) the number that is tested, of which the groups are halves
    event_column: str | None = None  # if that made the groups
    occasion: Positions | None = None  # (sequences,) positions in `occasions`, where changes are compared
    occasions: tuple[str, ...] = ()  # a change is the first minus the second
    whole_test: WholeTest = "likeness"

    @property
    def paired(self) -> bool:
        return self.values is None

    @property
    def is_change(self) -> bool:
        """Tell whether the groups' changes between two periods are compared."""
        return self.occasion is not None

    @property
    def kind(self) -> Kind:
        return "change" if self.is_change else "groups" if self.trend is None else "trend"

    @property
    def is_regression(self) -> bool:
        """Tell whether the test needs more than a shuffle of learners between two groups."""
        return self.kind != "groups" or not self.design.is_plain

    @property
    def pairs(self) -> int:
        """Return the number of pairs of groups."""
        return comb(len(self.names), 2)

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        """Return each group with its sequences, in the order of `names`."""
        return tuple(
            Group(name, self.sequences.select(self.group == position))
            for position, name in enumerate(self.names)
        )

    @property
    def without_value(self) -> tuple[str, ...]:
        """Return the learners who are in no group because they lack the attribute."""
        return () if self.values is None else tuple(self.values.index[self.values.isna()])

    @cached_property
    def left_out(self) -> tuple[str, ...]:
        """Return the other learners in no group: between the cuts, of another level, without a value
        that the design needs, or not in both periods.
        """
        learner = self.sequences.learner
        names = self.sequences.log.learners.index[np.setdiff1d(learner, learner[self.group >= 0])]
        return tuple(names[~names.isin(self.without_value)])

    @cached_property
    def members(self) -> list[Positions]:
        """These are each group's positions in `log.learners`."""
        return [np.unique(self.sequences.learner[self.group == at]) for at in range(len(self.names))]

    @cached_property
    def owned(self) -> Owned:
        """The grouped sequences, with a column for each learner of each group, group after group.

        Where changes are compared, a group has its learners' first occasions and then their second.
        """
        grouped: NDArray[np.bool_] = self.group >= 0
        part = self.group.astype(np.int64) * 2 + (0 if self.occasion is None else self.occasion)
        keys = part * len(self.sequences.log.learners) + self.sequences.learner
        distinct, owner = np.unique(keys[grouped], return_inverse=True)
        return Owned(
            self.sequences if grouped.all() else self.sequences.select(grouped), owner, len(distinct)
        )

    @cached_property
    def owners(self) -> Positions:
        """These are the positions in `log.learners` of the columns of `owned`."""
        return np.concatenate([np.tile(members, 1 + self.is_change) for members in self.members])

    @cached_property
    def columns(self) -> list[Positions]:
        """Each group's columns in `owned`."""
        ends = np.cumsum([len(members) * (1 + self.is_change) for members in self.members])
        return np.split(np.arange(ends[-1]), ends[:-1])

    def __repr__(self) -> str:
        return f"<Groups: {', '.join(f'{group.name} ({group.size:,})' for group in self.groups)}>"
