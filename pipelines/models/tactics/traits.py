"""A session's traits are the counts by which the model of tactics knows it.

Its purpose is the mix of its actions, with navigation left out. Its manner is how long it is and the order
of its actions. Each trait is one row of probabilities in each tactic, so the engine's EM fits them all.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from learnmap.pipelines.logs.sequences import MISSING
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.lanes import Floats, Integers
from learnmap.pipelines.models.vector import offsets

# By purpose alone every session counts as this many draws. Counted as one, a session of one event would
# go to the largest tactic, whatever that event is.
PURPOSE_WEIGHT = 4.0
# A length counts as 2 + log2(length) successes in 14 trials. Without the 2, sessions of one event would be
# certain to have none, and would gather in a tactic of their own.
LEAST_DOUBLINGS, DOUBLINGS, LENGTH_WEIGHT = 2, 14, 1.5
MOST_ORDERED = 30  # actions; in the order of a session all rarer ones count as one


@dataclass(frozen=True, eq=False)
class Tallies:
    """These are the plain counts of some sessions, one row for each, with navigation left out."""

    actions: sparse.csr_array  # (sessions, actions)
    steps: sparse.csr_array  # (sessions, (kinds + 1) * kinds), from a kind or, last, from the start
    lengths: Floats  # (sessions,)
    look_in: NDArray[np.bool_]  # (sessions,) nothing but navigation
    kinds: int

    def take(self, rows: NDArray) -> "Tallies":
        return Tallies(
            self.actions[rows], self.steps[rows], self.lengths[rows], self.look_in[rows], self.kinds
        )


@dataclass(frozen=True)
class Traits:
    """This says how sessions over some actions become counts. Actions are given by their positions."""

    actions: int
    navigation: tuple[int, ...]
    ordered: tuple[int, ...]

    @classmethod
    def of(cls, frequencies: Integers, navigation: tuple[int, ...]) -> "Traits":
        commonest = np.argsort(-frequencies, kind="stable").tolist()
        ordered = [code for code in commonest if frequencies[code] and code not in navigation]
        return cls(len(frequencies), navigation, tuple(ordered[:MOST_ORDERED]))

    @property
    def kinds(self) -> int:
        return len(self.ordered) + 1

    def rows(self, *, manner: bool) -> list[int]:
        """Return the widths of a tactic's rows: look-in or not, purpose, length, and steps from a kind."""
        return [2, self.actions, *([2, *[self.kinds] * self.kinds] if manner else [])]

    def has_manner(self, shape: Shape) -> bool:
        return bool(shape.moves_at[1] > sum(self.rows(manner=False)))

    def shape(self, clusters: int, *, manner: bool, terms: int = 1) -> Shape:
        rows = self.rows(manner=manner)
        moves_at = offsets([sum(rows)] * clusters)
        return Shape(
            states=np.ones(clusters, np.int64),
            first_state=np.arange(clusters + 1),
            moves_at=moves_at,
            symbols=np.empty(0, np.int64),
            emissions_at=moves_at[-1:].copy(),
            rows_at=offsets(rows * clusters),
            allowed=np.ones(moves_at[-1]),
            terms=terms,
        )

    def tallies(self, codes: NDArray[np.integer], events_at: Integers) -> Tallies:
        """Count the sessions that lie end to end in `codes`."""
        sessions, kinds = len(events_at) - 1, self.kinds
        kept = ~np.isin(np.arange(self.actions + 1), self.navigation)[codes]
        codes, events_at = codes[kept], offsets(kept.astype(np.int64))[events_at]
        known, look_in = codes != MISSING, np.diff(events_at) == 0
        kind_of = np.full(self.actions + 1, kinds - 1, np.int32)
        kind_of[list(self.ordered)] = np.arange(kinds - 1)
        kind, firsts = kind_of[codes], events_at[:-1][~look_in]
        before, follows = np.roll(kind, 1), np.roll(known, 1)
        before[firsts], follows[firsts] = kinds, True

        def counted(cells: NDArray[np.integer], chosen: NDArray[np.bool_], width: int) -> sparse.csr_array:
            rows_at = offsets(chosen.astype(np.int64))[events_at]
            table = sparse.csr_array((np.ones(rows_at[-1]), cells[chosen], rows_at), (sessions, width))
            table.sum_duplicates()
            return table

        actions = counted(codes, known, self.actions)
        steps = counted(before * kinds + kind, known & follows, (kinds + 1) * kinds)
        return Tallies(actions, steps, actions.sum(axis=1), look_in, kinds)


def weighed(tallies: Tallies, *, manner: bool) -> sparse.csr_array:
    """Return each session's counts in the rows of a tactic. Repeats count as log2(1 + count)."""
    purpose = _damped(tallies.actions)
    if not manner:
        purpose.data *= np.repeat(
            PURPOSE_WEIGHT / np.maximum(purpose.sum(axis=1), 1), np.diff(purpose.indptr)
        )
    parts = [sparse.csr_array(np.column_stack([tallies.look_in, ~tallies.look_in]).astype(float)), purpose]
    if manner:
        doublings = (LEAST_DOUBLINGS + np.log2(tallies.lengths.clip(1))).clip(max=DOUBLINGS - LEAST_DOUBLINGS)
        length = np.column_stack([doublings, DOUBLINGS - doublings])
        length *= LENGTH_WEIGHT * (tallies.lengths > 0)[:, None]
        # The first action is left out: in a short session it would only repeat the purpose.
        parts += [sparse.csr_array(length), _damped(tallies.steps[:, : tallies.kinds**2])]
    return sparse.hstack(parts, format="csr")


def as_units(
    counts: sparse.csr_array, profile: Integers | None = None, design: Floats | None = None
) -> Units:
    """Return weighed sessions in the kernels' form. Without a design they have no covariates."""
    sessions = counts.shape[0]
    return Units(
        cells_at=counts.indptr.astype(np.int64),
        cells=counts.indices.astype(np.int32),
        counts=counts.data,
        segments_at=np.zeros(sessions + 1, np.int64),
        entry=np.empty(0, np.int64),
        events_at=np.zeros(1, np.int64),
        events=np.empty(0, np.int32),
        alphabet=np.empty((0, 1), np.int64),
        profile=np.zeros(sessions, np.int64) if profile is None else profile,
        design=np.ones((1, 1)) if design is None else design,
        longest=0,
    )


def _damped(counts: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((np.log2(1 + counts.data), counts.indices, counts.indptr), counts.shape)
