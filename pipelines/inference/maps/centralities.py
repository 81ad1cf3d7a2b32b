"""How central each action is in a map, defined as in the R package tna."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS, UPPER, share_intervals
from learnmap.pipelines.inference.resampling import Drawer, draws_for
from learnmap.pipelines.inference.tallies import Floats, Owned, Tally, Weight, edge_tally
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
    source, target = (pd.Index(sequences.actions).get_indexer(tally.labels[end]) for end in ("from", "to"))

    def as_maps(probabilities: Floats) -> Floats:
        maps = np.zeros((size, size, probabilities.shape[1]))
        maps[source, target] = probabilities
        return maps

    value = centrality_measures(as_maps(tally.shares()[:, None]))[..., 0]
    low = high = np.full_like(value, np.nan)
    exits, by_action = tally.totals.sum(axis=0), tally.totals.sum(axis=1)
    if np.count_nonzero(exits) >= FEWEST_LEARNERS and size <= MOST_ACTIONS_WITH_INTERVALS:
        drawer = Drawer(draws, len(source), np.random.default_rng(seed))
        drawn = _resampled(tally, drawer)
        batches = np.array_split(
            drawn, draws // max(VALUES_PER_BATCH // size**2, MAPS_PER_BATCH) or 1, axis=1
        )
        maps = (_with_imagined_exits(as_maps(batch), by_action, drawer.rng) for batch in batches)
        measured = np.concatenate([centrality_measures(batch) for batch in maps], axis=-1)
        sizes = exits if weight == "events" else np.sign(exits)
        learners = sizes.sum() ** 2 / (sizes @ sizes)  # of equal activity, with as much information (Kish)
        low, high = _bounds(value, np.sort(measured), max(learners, 2))
        leaving = share_intervals(_leaving(tally, source != target), drawer)
        low[1], high[1] = leaving.low, leaving.high
        high[2] = np.minimum(high[2], (size - 1) * (size - 2))

    # No exits is no data, and not a strength of zero.
    value[1, by_action == 0] = np.nan
    table = pd.DataFrame(
        {"value": value.ravel(), "low": low.ravel(), "high": high.ravel()},
        pd.MultiIndex.from_product([MEASURES, sequences.actions], names=["measure", "action"]),
    )
    return table.mask(table["value"].isna(), axis="index")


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


def _resampled(tally: Tally, drawer: Drawer) -> Floats:
    """(edges, draws) probabilities; zero in a draw without exits from the action."""
    bootstrap = drawer.resamples(tally.learners)
    drawn = np.zeros((len(tally.whole), drawer.draws + 1))
    for block in tally.blocks(np.arange(len(drawn)), drawer.draws):
        totals = np.maximum(bootstrap.sums(block.whole_rows(block.sizes[0])), 1)
        drawn[block.cells] = bootstrap.sums(block.cell_rows(block.weighted[0])) / totals[block.whole]
    return drawn[:, 1:]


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
