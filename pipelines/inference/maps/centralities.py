"""How central each action is in a map, defined as in the R package tna."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS, UPPER, share_intervals
from learnmap.pipelines.inference.resampling import Drawer, Draws, drawn_shares, draws_for
from learnmap.pipelines.inference.tallies import Floats, Owned, Positions, Tally, Weight, edge_tally
from learnmap.pipelines.logs.sequences import Sequences

MEASURES = ("in_strength", "out_strength", "betweenness", "closeness", "closeness_in", "closeness_out")
# Shortest paths take time in the cube of the number of actions, for every draw.
MOST_ACTIONS, MOST_ACTIONS_WITH_INTERVALS = 500, 100
STEPS_FOR_DRAWS = 2e7
VALUES_PER_BATCH = 40_000
MAPS_PER_BATCH = 64  # at least, since they are numpy's inner loop
TIE = 1e-10


def centralities(
    sequences: Sequences, *, weight: Weight = "events", draws: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """Return how central each action is: `value`, `low` and `high` (95%, from a bootstrap of learners),
    indexed by measure and action.

    Self-loops are left out, and an edge's length is 1 / probability. `draws` is 1,000, falling to
    200 for large maps. Past 100 actions there are no intervals.
    """
    tally = edge_tally(Owned.by_learner(sequences), weight)
    size = len(sequences.actions)
    if size > MOST_ACTIONS:
        raise LearnmapError(
            f"Centralities take at most {MOST_ACTIONS} actions, not {size:,}. "
            "Choose a coarser level of actions."
        )
    draws = int(np.clip(STEPS_FOR_DRAWS / size**3, 200, 1_000)) if draws is None else draws_for(draws, size)
    maps = EdgeMaps(tally, sequences.actions)
    value = maps.centralities(tally.shares()[:, None])[..., 0]
    low = high = np.full_like(value, np.nan)
    by_action = tally.totals.sum(axis=1)
    if np.count_nonzero(tally.totals.sum(axis=0)) >= FEWEST_LEARNERS and size <= MOST_ACTIONS_WITH_INTERVALS:
        drawer = Drawer(draws, len(tally.whole), np.random.default_rng(seed))
        measured = maps.drawn(drawer.resamples(tally.learners), imagine=drawer.rng)
        low, high = _bounds(value, np.sort(measured), maps.effective_learners)
        leaving = share_intervals(_leaving(tally, np.not_equal(*maps.ends)), drawer)
        low[1], high[1] = leaving.low, leaving.high
        high[2] = np.minimum(high[2], (size - 1) * (size - 2))

    # No exits is no data, and not a strength of zero.
    value[1, by_action == 0] = np.nan
    table = pd.DataFrame(
        {"value": value.ravel(), "low": low.ravel(), "high": high.ravel()},
        pd.MultiIndex.from_product([MEASURES, sequences.actions], names=["measure", "action"]),
    )
    return table.mask(table["value"].isna(), axis="index")


@dataclass(frozen=True, eq=False)
class EdgeMaps:
    """This measures the maps that a tally of edges gives under draws of its learners."""

    tally: Tally
    actions: Sequence[str]

    @cached_property
    def ends(self) -> tuple[Positions, ...]:
        return tuple(pd.Index(self.actions).get_indexer(self.tally.labels[end]) for end in ("from", "to"))

    @property
    def effective_learners(self) -> float:
        """This many learners of equal activity would give as much information (Kish)."""
        exits = self.tally.totals.sum(axis=0)
        sizes = exits if self.tally.weight == "events" else np.sign(exits)
        return max(sizes.sum() ** 2 / (sizes @ sizes), 2)

    def centralities(self, probabilities: Floats, imagine: np.random.Generator | None = None) -> Floats:
        """Go from (edges, maps) to (MEASURES, actions, maps)."""
        maps = np.zeros((len(self.actions), len(self.actions), probabilities.shape[1]))
        maps[self.ends] = probabilities
        if imagine:
            exits = self.tally.totals.sum(axis=1)
            maps = _with_imagined_exits(maps, exits, imagine)
        return centrality_measures(maps)

    def drawn(self, draws: Draws, imagine: np.random.Generator | None = None) -> Floats:
        """Return (MEASURES, actions, draws), without the data as observed."""
        drawn = np.vstack([shares[:, 1:] for _, shares in drawn_shares(self.tally, draws)])
        per_batch = max(VALUES_PER_BATCH // len(self.actions) ** 2, MAPS_PER_BATCH)
        batches = np.array_split(drawn, drawn.shape[1] // per_batch or 1, axis=1)
        return np.concatenate([self.centralities(batch, imagine) for batch in batches], axis=-1)


def centrality_measures(maps: Floats) -> Floats:
    """From (from, to, maps) to (MEASURES, actions, maps)."""
    weights = maps * (1 - np.eye(len(maps)))[..., None]
    lengths = np.divide(1, weights, out=np.full_like(weights, np.inf), where=weights > 0)
    distances = _distances(lengths)
    either_way = _distances(np.minimum(lengths, lengths.swapaxes(0, 1)))
    return np.array(
        [
            weights.sum(axis=0),
            weights.sum(axis=1),
            _betweenness(lengths, distances),
            _closeness(either_way),
            _closeness(distances.swapaxes(0, 1)),
            _closeness(distances),
        ]
    )


def _distances(lengths: Floats) -> Floats:
    """Floyd and Warshall's method, on all maps at once."""
    distances = lengths.copy()
    distances[np.diag_indices(len(lengths))] = 0
    for via in range(len(lengths)):
        np.minimum(distances, distances[:, via, None] + distances[None, via], out=distances)
    return distances


def _betweenness(lengths: Floats, distances: Floats) -> Floats:
    """For each action, the shortest paths between two others that pass through it; ties share."""
    size = len(lengths)
    # Missing distances compare as false, so that no path runs through what cannot be reached.
    longest = np.where(np.isfinite(distances), distances * (1 + TIE), np.nan)
    paths = np.isfinite(lengths) * (lengths <= longest).astype(float)

    def shortest_through(via: int) -> tuple[NDArray[np.bool_], Floats]:
        on_the_way = distances[:, via, None] + distances[None, via] <= longest
        return on_the_way, paths[:, via, None] * paths[None, via]

    for via in range(size):
        on_the_way, through = shortest_through(via)
        paths += through * on_the_way
    inverse = np.divide(1, paths, out=np.zeros_like(paths), where=paths > 0)
    return np.array([np.einsum("ijk,ijk,ijk->k", *shortest_through(via), inverse) for via in range(size)])


def _closeness(distances: Floats) -> Floats:
    """One over the distance to all that can be reached; missing where nothing can."""
    total = distances.sum(axis=1, where=np.isfinite(distances))
    return np.divide(1, total, out=np.full_like(total, np.nan), where=total > 0)


def _leaving(edges: Tally, moves: NDArray[np.bool_]) -> Tally:
    """Out-strength as a share: of an action's exits, those to another action."""
    actions = np.arange(edges.totals.shape[0])
    by_source = sparse.csr_array(
        (np.ones(moves.sum()), (edges.whole[moves], np.flatnonzero(moves))), shape=(len(actions), len(moves))
    )
    return replace(edges, counts=by_source @ edges.counts, whole=actions, labels=pd.DataFrame(index=actions))


def _with_imagined_exits(maps: Floats, exits: Floats, rng: np.random.Generator) -> Floats:
    """One more exit from each action, at random: another class may make moves that this one did not."""
    used, draws = np.flatnonzero(exits), maps.shape[-1]
    share = rng.beta(1, exits[used, None], (len(used), draws))
    maps[used] *= 1 - share[:, None]
    maps[used[:, None], rng.choice(used, share.shape), np.arange(draws)] += share
    return maps


def _bounds(value: Floats, ordered: Floats, learners: float) -> tuple[Floats, Floats]:
    """Percentiles, widened for few learners (Hesterberg, 2015).

    The longer arm serves on both sides: shortest paths are biased in a sample, and again in its draws.
    """
    tail = special.ndtr(-np.sqrt(learners / (learners - 1)) * special.stdtrit(learners - 1, UPPER))
    last = np.maximum(np.isfinite(ordered).sum(axis=-1, keepdims=True) - 1, 0)
    outside = (tail * last).astype(int)
    low, high = (np.take_along_axis(ordered, at, axis=-1)[..., 0] for at in (outside, last - outside))
    return np.maximum(np.minimum(low, 2 * value - high), 0), np.maximum(high, 2 * value - low)
