"""Counts per learner, from which every share, interval and test is computed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences

Weight = Literal["events", "learners"]
Floats = NDArray[np.float64]
Positions = NDArray[np.integer]
Rows: TypeAlias = Floats | sparse.csr_array  # (anything, learners)

VALUES_PER_BLOCK = 300_000
ROWS_PER_BLOCK = 16  # at least, or reading the draws of a large class would be the cost
DENSE = 0.1  # the share of entries filled, from which a dense matrix product is the quicker
MOST_EDGES = 50_000


@dataclass(frozen=True, eq=False)
class Block:
    """Some cells of a tally, with their wholes. Flat arrays follow the entries of `counts` or `totals`."""

    cells: Positions  # (cells,) positions in the tally
    counts: sparse.csr_array  # (cells, learners)
    totals: sparse.csr_array  # (wholes, learners)
    whole: Positions  # (cells,) positions in `totals`
    weight: Weight

    @cached_property
    def own_totals(self) -> Floats:
        """Beside each count, its learner's total."""
        wholes = np.repeat(self.whole, np.diff(self.counts.indptr))
        return self.totals.toarray()[wholes, self.counts.indices]

    @cached_property
    def weighted(self) -> tuple[Floats, Floats]:
        """Each count and its learner's total, as weighted."""
        if self.weight == "events":
            return self.counts.data, self.own_totals
        return self.counts.data / self.own_totals, np.ones(self.counts.nnz)

    @cached_property
    def sizes(self) -> tuple[Floats, Floats]:
        """Each total as weighted, and its noise: times p(1 - p), a count's variance in independent events."""
        events = self.totals.data
        return (events, events) if self.weight == "events" else (np.ones_like(events), 1 / events)

    @cached_property
    def shares(self) -> Floats:
        return self.per_cell(self.weighted[0]) / self.per_whole(self.sizes[0])

    def per_cell(self, values: Floats) -> Floats:
        """The sum over each cell's counts."""
        return _row_sums(self.counts, values)

    def per_whole(self, values: Floats) -> Floats:
        """For each cell, the sum over its whole's totals."""
        return _row_sums(self.totals, values)[self.whole]

    def cell_rows(self, *values: Floats) -> Rows:
        """Each of `values` in the place of the counts, one under another."""
        return _stacked(self.counts, values)

    def whole_rows(self, *values: Floats) -> Rows:
        return _stacked(self.totals, values)


def _row_sums(like: sparse.csr_array, values: Floats) -> Floats:
    sums, filled = np.zeros(like.shape[0]), np.diff(like.indptr) > 0
    sums[filled] = np.add.reduceat(values, like.indptr[:-1][filled])
    return sums


def _stacked(like: sparse.csr_array, values: tuple[Floats, ...]) -> Rows:
    (rows, learners), count = like.shape, len(values)
    starts = np.append(0, np.cumsum(np.tile(np.diff(like.indptr), count)))
    entries = np.concatenate(values), np.tile(like.indices, count), starts
    stacked = sparse.csr_array(entries, shape=(rows * count, learners))
    return stacked.toarray() if like.nnz > DENSE * rows * learners else stacked


@dataclass(frozen=True, eq=False, kw_only=True)
class Tally:
    """Each cell is a share of a whole, as an edge is a share of the exits from its action."""

    counts: sparse.csr_array  # (cells, learners)
    totals: sparse.csr_array  # (wholes, learners)
    whole: Positions  # (cells,) positions in `totals`
    labels: pd.DataFrame  # one row per cell
    weight: Weight = "events"

    def __post_init__(self) -> None:
        if self.weight not in get_args(Weight):
            raise LearnmapError(f"“{self.weight}” is not a weighting. Choose events or learners.")

    @property
    def learners(self) -> int:
        return self.counts.shape[1]

    @cached_property
    def users(self) -> Positions:
        """How many learners have each cell at least once."""
        return np.diff(self.counts.indptr)

    @cached_property
    def exposed(self) -> Positions:
        """How many learners have anything in each cell's whole."""
        return np.diff(self.totals.indptr)[self.whole]

    def shares(self) -> Floats:
        """Missing where nobody has anything in the whole."""
        shares = np.full(len(self.whole), np.nan)
        for block in self.blocks(np.flatnonzero(self.exposed)):
            shares[block.cells] = block.shares
        return shares

    def of(self, learners: Positions) -> "Tally":
        return replace(self, counts=self.counts[:, learners], totals=self.totals[:, learners])

    def blocks(self, cells: Positions, draws: int = 1) -> Iterator[Block]:
        """As large as leave memory to spare when summed in so many draws, and when dense."""
        if not len(cells):
            return
        new_whole = np.diff(self.whole[cells], prepend=-1) != 0
        values = draws + self.users[cells] + new_whole * (draws + self.learners)
        block = np.cumsum(values) // max(VALUES_PER_BLOCK, ROWS_PER_BLOCK * self.learners)
        for chosen in np.split(cells, np.flatnonzero(np.diff(block)) + 1):
            wholes, whole = np.unique(self.whole[chosen], return_inverse=True)
            yield Block(chosen, self.counts[chosen], self.totals[wholes], whole, self.weight)


@dataclass(frozen=True, eq=False)
class Owned:
    """Sequences, each with the column of a tally to which it counts."""

    sequences: Sequences
    owner: Positions  # (sequences,)
    owners: int

    @classmethod
    def by_learner(cls, sequences: Sequences) -> "Owned":
        learners, owner = np.unique(require_sequences(sequences).learner, return_inverse=True)
        return cls(sequences, owner, len(learners))

    @cached_property
    def event_owner(self) -> Positions:
        return np.repeat(self.owner, self.sequences.lengths)

    def count(self, codes: Positions, events: Positions, size: int) -> sparse.csr_array:
        """(size, owners): how often each code occurs, given the events, in order, at which it does."""
        return self.by_owner(codes, events, size).T.tocsr()

    def by_owner(self, codes: Positions, events: Positions, size: int) -> sparse.csr_array:
        """The same, as (owners, size). A product adds up the repeats with no sorting."""
        starts = np.searchsorted(events, self.sequences.offsets)
        by_sequence = sparse.csr_array((np.ones(len(codes)), codes, starts), shape=(len(self.owner), size))
        return _members(self.owner, self.owners).T.tocsr() @ by_sequence


def _members(belongs_to: Positions, size: int) -> sparse.csr_array:
    """(things, size), with a 1 where each belongs."""
    count = len(belongs_to)
    return sparse.csr_array((np.ones(count), belongs_to, np.arange(count + 1)), shape=(count, size))


def numbered(keys: Positions) -> tuple[Positions, Positions]:
    """As `pd.factorize(keys, sort=True)`, but through a table where that is small, which is quicker."""
    if not len(keys) or (size := int(keys.max()) + 1) > 2 * len(keys):
        return pd.factorize(keys, sort=True)
    seen = np.zeros(size, bool)
    seen[keys] = True
    return (np.cumsum(seen) - 1)[keys], np.flatnonzero(seen)


def require_sequences(sequences: Sequences) -> Sequences:
    if not isinstance(sequences, Sequences):
        raise LearnmapError("This analysis works on sequences. Pass log.sessions().")
    if not (sequences.codes != MISSING).any():
        raise LearnmapError("The sequences hold no action. Widen or clear the filters.")
    return sequences


def check_edges(count: int) -> None:
    if count > MOST_EDGES:
        raise LearnmapError(
            f"The map has {count:,} different transitions, and statistics take at most {MOST_EDGES:,}. "
            "Choose a coarser level of actions."
        )


def edge_tally(owned: Owned, weight: Weight) -> Tally:
    """The transitions that occur, as shares of the exits from their first action."""
    sequences, actions = owned.sequences, pd.Index(owned.sequences.actions)
    cell, edges = numbered(sequences.edges)
    check_edges(len(edges))
    source, target = np.divmod(edges, len(actions))
    counts = owned.by_owner(cell, sequences.transitions, len(edges))
    return Tally(
        counts=counts.T.tocsr(),
        totals=(counts @ _members(source, len(actions))).T.tocsr(),
        whole=source,
        labels=pd.DataFrame({"from": actions[source], "to": actions[target]}),
        weight=weight,
    )


def initial_tally(owned: Owned, weight: Weight) -> Tally:
    return _action_tally(owned, owned.sequences.offsets[:-1], weight)


def frequency_tally(owned: Owned, weight: Weight) -> Tally:
    return _action_tally(owned, np.arange(len(owned.sequences.codes)), weight)


def tally_of_one_whole(counts: sparse.csr_array, labels: pd.DataFrame, weight: Weight) -> Tally:
    totals = sparse.csr_array(counts.sum(axis=0)[None, :])
    return Tally(counts=counts, totals=totals, whole=np.zeros(len(labels), int), labels=labels, weight=weight)


def stack(tallies: list[Tally]) -> Tally:
    starts = np.cumsum([0] + [tally.totals.shape[0] for tally in tallies[:-1]])
    return Tally(
        counts=sparse.vstack([tally.counts for tally in tallies], format="csr"),
        totals=sparse.vstack([tally.totals for tally in tallies], format="csr"),
        whole=np.concatenate([tally.whole + start for tally, start in zip(tallies, starts, strict=True)]),
        labels=pd.concat([tally.labels for tally in tallies], ignore_index=True),
        weight=tallies[0].weight,
    )


def _action_tally(owned: Owned, events: Positions, weight: Weight) -> Tally:
    codes, actions = owned.sequences.codes, owned.sequences.actions
    events = events[codes[events] != MISSING]
    counts = owned.count(codes[events], events, len(actions))
    return tally_of_one_whole(counts, pd.DataFrame({"action": actions}), weight)
