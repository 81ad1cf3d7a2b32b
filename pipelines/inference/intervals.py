"""95% intervals for shares and their differences, from a bootstrap of learners.

Percentiles of the bootstrap are too narrow for a class, and have no width at a count of zero. So
the bootstrap gives the variance, the variance gives the number of independent events that would be
as informative, and that number gives a binomial interval (after Korn and Graubard, 1998).
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from learnmap.pipelines.inference.comparison.permutation import ALPHA, PermutationTest
from learnmap.pipelines.inference.resampling import Drawer, draws_for
from learnmap.pipelines.inference.tallies import (
    Floats,
    Owned,
    Tally,
    Weight,
    edge_tally,
    initial_tally,
    stack,
)
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.result import MappedResult

FEWEST_LEARNERS = 5
UPPER = 1 - ALPHA / 2


@dataclass(frozen=True, eq=False)
class Shares:
    """One value per cell. An interval is missing where fewer than two learners stand behind it."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False, repr=False)
class MapIntervals(MappedResult):
    """These are a map's probabilities with their 95% intervals.

    Both tables end with `count`, `learners`, `probability`, `low` and `high`.
    """

    sequences: Sequences
    edges: pd.DataFrame  # by `from` and `to`, for the transitions that occur
    initial: pd.DataFrame  # by `action`

    def __repr__(self) -> str:
        return f"<95% intervals of {len(self.edges):,} edges and {len(self.initial)} initial probabilities>"


def intervals(
    sequences: Sequences, *, weight: Weight = "events", draws: int | None = None, seed: int = 0
) -> MapIntervals:
    """Return a map's probabilities with 95% intervals that allow for the differences between learners."""
    owned = Owned.by_learner(sequences)
    edges, initial = edge_tally(owned, weight), initial_tally(owned, weight)
    tally = stack([edges, initial])
    shares = share_intervals(tally, _drawer(edges, draws, seed))
    table = pd.DataFrame(
        {
            "count": tally.counts.sum(axis=1).astype(int),
            "learners": tally.users,
            "probability": shares.value,
            "low": shares.low,
            "high": shares.high,
        }
    )
    return MapIntervals(sequences, *label_parts(table, [edges, initial]))


def edge_interval(sequences: Sequences, source: str, target: str) -> tuple[float, float]:
    """The `low` and `high` that `intervals` gives a transition that occurs, without the cost of the rest."""
    tally = edge_tally(Owned.by_learner(sequences), "events")
    cell = np.flatnonzero((tally.labels["from"] == source) & (tally.labels["to"] == target))
    alone = replace(tally, counts=tally.counts[cell], whole=tally.whole[cell], labels=tally.labels.iloc[cell])
    shares = share_intervals(alone, _drawer(tally, None, 0))
    return shares.low.item(), shares.high.item()


def _drawer(edges: Tally, draws: int | None, seed: int) -> Drawer:
    cells = len(edges.whole)
    return Drawer(draws_for(draws, cells), cells, np.random.default_rng(seed))


def label_parts(table: pd.DataFrame, tallies: list[Tally]) -> list[pd.DataFrame]:
    """Cut a table about stacked tallies back into one for each, with its labels."""
    ends = np.cumsum([len(tally.labels) for tally in tallies])
    return [
        pd.concat([tally.labels, table.iloc[end - len(tally.labels) : end].reset_index(drop=True)], axis=1)
        for tally, end in zip(tallies, ends, strict=True)
    ]


def share_intervals(tally: Tally, drawer: Drawer) -> Shares:
    if tally.learners < FEWEST_LEARNERS:
        return Shares(tally.shares(), *np.full((2, len(tally.whole)), np.nan))
    value, variance, events, learners = np.full((4, len(tally.whole)), np.nan)
    bootstrap = drawer.resamples(tally.learners)
    for block in tally.blocks(np.flatnonzero(tally.exposed), drawer.draws):
        sizes, noise = block.sizes
        totals = bootstrap.sums(block.whole_rows(sizes))
        errors, drawn = bootstrap.sums(block.cell_rows(block.weighted[0])), totals > 0
        errors *= np.divide(1, totals, out=np.zeros_like(totals), where=drawn)[block.whole]
        errors -= block.shares[:, None]
        # A draw with nothing in the whole has no share, and has just been counted as one of zero.
        empty = (~drawn).sum(axis=1)[block.whole]
        squares = np.einsum("ij,ij->i", errors, errors) - empty * block.shares**2
        value[block.cells], variance[block.cells] = block.shares, squares / (drawer.draws + 1 - empty)
        events[block.cells] = block.per_whole(sizes) ** 2 / block.per_whole(noise)
        learners[block.cells] = block.per_whole(sizes) ** 2 / block.per_whole(sizes**2)

    events[tally.exposed < 2] = np.nan
    variance *= tally.exposed / np.maximum(tally.exposed - 1, 1)
    spread = value * (1 - value)
    varies = spread > 1e-12
    inflation = np.divide(variance * events, spread, out=np.ones_like(value), where=varies)
    freedom, row = np.unique(np.maximum(learners - 1, 1), return_inverse=True)
    few_learners = (special.stdtrit(freedom, UPPER) / special.ndtri(UPPER))[row] ** 2
    trials = events / np.maximum(inflation * few_learners, 1)
    hits, misses = value * trials, np.maximum(1 - value, 0) * trials
    low = special.betaincinv(hits, misses + 1, 1 - UPPER, out=trials * 0, where=hits > 0)
    high = special.betaincinv(hits + 1, np.maximum(misses, 1e-9), UPPER)
    return Shares(value, np.minimum(low, value), np.maximum(high, value))


def difference_intervals(first: Shares, second: Shares, test: PermutationTest, *, paired: bool) -> Shares:
    """The interval of first minus second, which leaves out zero just when the test's p is at most ALPHA.

    The end nearer to zero comes from the permutations. The far end comes from the groups' own
    intervals (Newcombe, 1998), which follow the skew of a small share.
    """
    difference = first.value - second.value
    down = np.hypot(first.value - first.low, second.high - second.value)
    up = np.hypot(first.high - first.value, second.value - second.low)
    if paired:
        # The periods' own intervals hold the differences between learners, which pairing removes.
        down, up = (np.where(difference == 0, arm, test.margin) for arm in (down, up))
    untested = np.isnan(test.p)
    low = np.where((difference > 0) | untested, difference - test.margin, difference - down)
    high = np.where((difference < 0) | untested, difference + test.margin, difference + up)
    return Shares(difference, np.maximum(low, -1), np.minimum(high, 1))
