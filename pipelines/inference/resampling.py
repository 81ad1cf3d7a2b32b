"""Random draws of learners, as weights under which anything per learner can be summed at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.tallies import Floats, Positions, Rows, Tally

FEWEST_DRAWS, MOST_DRAWS = 100, 100_000
FEWEST_BY_DEFAULT, MOST_BY_DEFAULT = 1_000, 10_000
DRAWS_PER_PAIR = 200  # enough for a p that survives the correction for pairs
SHARES_DRAWN = 2_000_000  # by default: about a tenth of a second
LEARNERS_PER_STRATUM = 100


@dataclass(frozen=True, eq=False)
class Draws:
    """Draw 0 is the data as observed.

    A large class is dealt at random into strata, each with a short list of its own draws, and a
    draw of the class takes one at random from every list. That divides the work by the number of
    strata. A test stays exact, because the observed labels are one more such combination.
    """

    dealt: Positions  # (learners,) stratum after stratum
    ends: Positions  # (strata,) in `dealt`
    weights: Floats  # (learners as dealt, the draws in a list)
    combinations: sparse.csr_array | None  # (draws + 1, all strata's draws)

    @cached_property
    def _places(self) -> tuple[Positions, Positions]:
        """Each learner's row of the weights, and their stratum."""
        row = np.argsort(self.dealt)
        return row, self.ends.searchsorted(row, side="right")

    def sums(self, values: Rows) -> Floats:
        """From (anything, learners) to (anything, draws + 1)."""
        if self.combinations is None:
            return values @ self.weights
        if isinstance(values, np.ndarray):
            values = values.take(self.dealt, axis=1).T
            strata = [slice(*ends) for ends in pairwise([0, *self.ends])]
            parts = np.vstack([self.weights[members].T @ values[members] for members in strata])
        else:
            (rows, learners), count, entries = values.shape, len(self.ends), values.tocoo()
            row, stratum = (place[entries.col] for place in self._places)
            by_stratum = sparse.coo_array(
                (entries.data, (entries.row * count + stratum, row)), shape=(rows * count, learners)
            )
            parts = (by_stratum @ self.weights).reshape(rows, -1).T
        return np.ascontiguousarray((self.combinations @ parts).T)


@dataclass(frozen=True)
class Drawer:
    """Makes `draws` draws, in as many strata as suit the summing of `cells` shares."""

    draws: int
    cells: int
    rng: np.random.Generator

    def shuffles(self, chosen: NDArray[np.bool_]) -> Draws:
        """Weight 1 for as many learners as are `chosen`."""
        return self._draws(
            chosen,
            lambda members, size: self.rng.permuted(np.tile(chosen[members] * 1.0, (size, 1)), axis=1),
        )

    def coin_flips(self, learners: int) -> Draws:
        """Weight 1 or 0 for each learner; as observed, all are 1."""
        return self._draws(
            np.ones(learners),
            lambda members, size: self.rng.integers(2, size=(size, len(members))),
        )

    def swaps(self, learners: int) -> Draws:
        """Weight 1 for one of each learner's two columns; as observed, for the first."""
        flips = self.coin_flips(learners)
        dealt = np.concatenate([flips.dealt, flips.dealt + learners])
        order = np.argsort(np.tile(flips.ends.searchsorted(np.arange(learners), "right"), 2), kind="stable")
        weights = np.vstack([flips.weights, 1 - flips.weights])
        return Draws(dealt[order], 2 * flips.ends, weights[order], flips.combinations)

    def resamples(self, learners: int) -> Draws:
        """The bootstrap: how often each learner is drawn with replacement."""

        def draw(members: Positions, size: int) -> NDArray:
            count = len(members)
            drawn = self.rng.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
            return np.bincount(drawn.ravel(), minlength=size * count).reshape(size, count)

        return self._draws(np.ones(learners), draw)

    def _draws(self, observed: NDArray, draw: Callable[[Positions, int], NDArray]) -> Draws:
        learners, draws = len(observed), self.draws
        # Each stratum shortens the lists, and costs an addition for each cell in each draw.
        worthwhile = int(np.sqrt(learners / 25 + 4 * learners / max(self.cells, 1)))
        count = max(min(worthwhile, learners // LEARNERS_PER_STRATUM, draws // FEWEST_DRAWS), 1)
        size = draws // count
        dealt = self.rng.permutation(learners) if count > 1 else np.arange(learners)
        strata = [np.sort(members) for members in np.array_split(dealt, count)]
        dealt, ends = np.concatenate(strata), np.cumsum([len(members) for members in strata])
        weights = np.empty((learners, size + 1))
        weights[:, 0] = observed[dealt]
        for members, end in zip(strata, ends, strict=True):
            weights[end - len(members) : end, 1:] = draw(members, size).T
        if count == 1:
            return Draws(dealt, ends, weights, None)
        picks = np.vstack([np.zeros(count, int), self.rng.integers(size + 1, size=(draws, count))])
        columns = (picks + (size + 1) * np.arange(count)).ravel()
        combinations = sparse.csr_array(
            (np.ones(picks.size), columns, np.arange(0, picks.size + 1, count)),
            shape=(draws + 1, (size + 1) * count),
        )
        return Draws(dealt, ends, weights, combinations)


def drawn_shares(tally: Tally, draws: Draws) -> Iterator[tuple[Positions, Floats]]:
    """Yield some cells at a time, with their shares in each draw. With nothing in the whole, a share is 0."""
    count = draws.weights.shape[1] if draws.combinations is None else draws.combinations.shape[0]
    for block in tally.blocks(np.arange(len(tally.whole)), count):
        totals = np.maximum(draws.sums(block.whole_rows(block.sizes[0])), 1)
        yield block.cells, draws.sums(block.cell_rows(block.weighted[0])) / totals[block.whole]


def draws_for(draws: int | None, cells: int, pairs: int = 1) -> int:
    """Those asked for, or else 10,000, falling in thousands to 1,000 as the work of one draw grows."""
    if draws is None:
        affordable = SHARES_DRAWN // max(cells * pairs, 1) // 1_000 * 1_000
        return min(max(affordable, FEWEST_BY_DEFAULT, DRAWS_PER_PAIR * pairs), MOST_BY_DEFAULT)
    if not FEWEST_DRAWS <= draws <= MOST_DRAWS:
        raise LearnmapError(f"Choose from {FEWEST_DRAWS} to {MOST_DRAWS:,} draws, not {draws:,}.")
    return draws
