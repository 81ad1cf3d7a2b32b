"""The test's statistic in every draw: a difference in shares over its standard error between learners.

It needs only a few sums over each group's learners. With `c` for a learner's count in a cell and `t`
for their total in its whole, those of a cell are of c, ct and c², and those of a whole are of t, t², t³,
the noise and the learners with any t. So a learner who never makes a transition costs it nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from learnmap.pipelines.inference.resampling import Draws
from learnmap.pipelines.inference.tallies import Block, Floats, Rows

FEWEST_EXPOSED = 3  # to a cell's whole, in each group
HALF_WEIGHT_EVENTS = 10
VALUES_AT_ONCE = 20_000  # few enough to stay in the processor's cache


class Sums(NamedTuple):
    """Over one group's learners. A last axis of length 1 holds what is the same in all draws."""

    counts: Floats  # (cells, draws + 1); any multiple of the totals may have been taken from c
    products: Floats
    squares: Floats
    wholes: Floats  # (5, wholes, draws + 1)

    @classmethod
    def of(cls, cells: Floats, wholes: Floats) -> "Sums":
        counts, products, squares = _split(cells, 3)
        return cls(counts, products, squares, _split(wholes, 5))


@dataclass(frozen=True, eq=False)
class Statistic:
    """Of one block, whose `first` learners are one group. When `paired`, the rest are the same again."""

    block: Block
    first: int
    paired: bool

    def permuted(self, draws: Draws) -> tuple[Floats, Floats]:
        """With the first group as drawn: the squared statistic in each draw, and the observed variance.

        The statistic is -1 where a group has too little.
        """
        by_cell, by_whole = self._by_cell, self._by_whole
        cells, wholes = draws.sums(by_cell), draws.sums(by_whole)
        rest = Sums.of(by_cell.sum(axis=1)[:, None] - cells, by_whole.sum(axis=1)[:, None] - wholes)
        return self._between(Sums.of(cells, wholes), rest)

    def flipped(self, first: Draws, second: Draws) -> Floats:
        """Learners keep their group and their activity, and depart from the common map either way."""
        pooled, whole, groups = self.block.shares[:, None], self.block.whole, []
        for members, flips in ((slice(self.first), first), (slice(self.first, None), second)):
            by_cell, by_whole = self._by_cell[:, members], self._by_whole[:, members]
            cells, wholes = _split(by_cell.sum(axis=1)[:, None], 3), _split(by_whole.sum(axis=1)[:, None], 5)
            signed = _split(flips.sums(2 * by_cell[: 2 * len(whole)]), 2)
            signed -= cells[:2]
            expected = _split(flips.sums(2 * by_whole[: 2 * wholes.shape[1]]), 2) - wholes[:2]
            for rows, row in self._pieces(signed.shape[-1]):
                signed[:, rows] -= pooled[rows] * expected[:, row, None]
            squares = cells[2] - pooled * (2 * cells[1] - pooled * wholes[1, whole])
            groups.append(Sums(signed[0], signed[1], squares, wholes))
        return self._between(*groups)[0]

    @cached_property
    def _by_cell(self) -> Rows:
        counts, totals = self.block.weighted
        return self.block.cell_rows(counts, counts * totals, counts**2)

    @cached_property
    def _by_whole(self) -> Rows:
        totals, noise = self.block.sizes
        return self.block.whole_rows(totals, totals**2, totals**3, noise, np.ones_like(totals))

    @cached_property
    def _components(self) -> Floats:
        """(cells, 2): the variance of the learners' true shares, and that of one event.

        Both come from moments of everyone's own shares, in which a learner with few events counts
        little and a very active one no more than an active one.
        """
        block, events = self.block, self.block.totals.data
        everyone = block.per_whole(events / (events + HALF_WEIGHT_EVENTS))
        chance = block.per_whole(1 / (events + HALF_WEIGHT_EVENTS)) / everyone
        weighted = block.counts.data / (block.own_totals + HALF_WEIGHT_EVENTS)
        mean = block.per_cell(weighted) / everyone
        square = block.per_cell(weighted * block.counts.data / block.own_totals) / everyone
        within = np.maximum(mean * (1 - mean), 1e-12)
        return np.column_stack([np.maximum(square - mean**2 - chance * within, 0), within])

    @cached_property
    def _shared(self) -> Floats:
        """(cells, 1): the sum of the products of each learner's two residuals, if it is above zero."""
        block, half = self.block, self.first
        counts, totals = self._by_cell[: len(block.whole)], self._by_whole[: block.totals.shape[0]]
        own, pooled = totals[block.whole], block.shares
        both = (counts[:, :half] * counts[:, half:]).sum(axis=1)
        crossed = (counts[:, :half] * own[:, half:] + counts[:, half:] * own[:, :half]).sum(axis=1)
        sizes = (totals[:, :half] * totals[:, half:]).sum(axis=1)[block.whole]
        return np.maximum(both - pooled * (crossed - pooled * sizes), 0)[:, None]

    def _pieces(self, draws: int) -> list[tuple[slice, int]]:
        """Runs of cells with one whole, and its position."""
        whole = self.block.whole
        opens = np.diff(whole, prepend=-1) != 0
        opens[:: VALUES_AT_ONCE // draws + 1] = True
        edges = [*np.flatnonzero(opens).tolist(), len(whole)]
        return [(slice(start, stop), whole[start]) for start, stop in pairwise(edges)]

    def _between(self, *groups: Sums) -> tuple[Floats, Floats]:
        statistic, observed = np.empty_like(groups[0].counts), np.empty(len(self.block.whole))
        scarce = np.logical_or(*(group.wholes[4] < FEWEST_EXPOSED - 0.5 for group in groups))
        inverses = [1 / np.where(scarce, 1, group.wholes[0]) for group in groups]
        # Residuals hide the variance of a learner who makes up much of the group: add what is expected.
        hidden = [
            np.stack([2 * cube * inverse - (square * inverse) ** 2, noise * square * inverse**2], axis=1)
            for (_, square, cube, noise, _), inverse in zip(
                (group.wholes for group in groups), inverses, strict=True
            )
        ]
        for rows, row in self._pieces(statistic.shape[1]):
            components, shares, variances, floors = self._components[rows], [], [], []
            for group, inverse, expected in zip(groups, inverses, hidden, strict=True):
                share = group.counts[rows] * inverse[row]
                variance = share * (0.5 * group.wholes[1, row])
                variance -= group.products[rows]
                variance *= share
                variance *= 2
                variance += group.squares[rows]
                variance += components @ expected[row]
                # A group that never makes a rare transition is no more certain than independent events are.
                floors.append(components[:, 1:] * group.wholes[3, row])
                np.maximum(variance, floors[-1], out=variance)
                variance *= inverse[row] ** 2
                shares.append(share)
                variances.append(variance)
            variance += variances[0]
            if self.paired:
                one, other = inverses[0][row], inverses[1][row]
                variance -= self._shared[rows] * (2 * one * other)
                np.maximum(variance, floors[0] * one**2 + floors[1] * other**2, out=variance)
            difference = shares[0] - shares[1]
            difference *= difference
            np.divide(difference, variance, out=statistic[rows])
            if scarce[row].any():
                np.copyto(statistic[rows], -1, where=scarce[row])
            observed[rows] = variance[:, 0]
        return statistic, observed


def _split(stacked: Floats, parts: int) -> Floats:
    return stacked.reshape(parts, -1, stacked.shape[-1])
