"""Who is compared with whom."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import comb
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.inference.tallies import Owned, Positions
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.result import MappedResult, Result, markov_map

if TYPE_CHECKING:
    from learnmap.pipelines.result import MarkovMap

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

    When `paired`, the groups are two periods of the same learners.
    """

    sequences: Sequences  # all of them, also those in no group
    group: Positions  # (sequences,) positions in `names`, or -1
    names: tuple[str, ...]
    periods: Periods | None = None
    values: pd.Series | None = None  # what the groups were made from, for each learner with a sequence
    cuts: tuple[float, ...] = ()  # of a number, ascending; a value equal to a cut lies above it

    @property
    def paired(self) -> bool:
        return self.periods is not None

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
        """Return the other learners in no group: between the cuts, of another level, or not
        in both periods.
        """
        learner = self.sequences.learner
        names = self.sequences.log.learners.index[np.setdiff1d(learner, learner[self.group >= 0])]
        return tuple(names[~names.isin(self.without_value)])

    @cached_property
    def owned(self) -> Owned:
        """The grouped sequences, with a column for each learner of each group, group after group."""
        grouped: NDArray[np.bool_] = self.group >= 0
        keys = self.group.astype(np.int64) * len(self.sequences.log.learners) + self.sequences.learner
        distinct, owner = np.unique(keys[grouped], return_inverse=True)
        return Owned(
            self.sequences if grouped.all() else self.sequences.select(grouped), owner, len(distinct)
        )

    @cached_property
    def columns(self) -> list[Positions]:
        """Each group's columns in `owned`."""
        ends = np.cumsum([group.size for group in self.groups])
        return np.split(np.arange(ends[-1]), ends[:-1])

    def __repr__(self) -> str:
        return f"<Groups: {', '.join(f'{group.name} ({group.size:,})' for group in self.groups)}>"
