"""Whether other learners would give the same map: edge by edge, and as a whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS
from learnmap.pipelines.inference.resampling import Drawer, drawn_shares, draws_for
from learnmap.pipelines.inference.tallies import Floats, Owned, Tally, Weight, edge_tally
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import InSentences, MappedResult

DRAWS, WITHIN = 1_000, 0.25


@dataclass(frozen=True, eq=False, repr=False)
class Reliability(MappedResult, InSentences):
    """This result says which edges survive resampling of learners, and how well two halves of them agree.

    An edge is `stable` if at most 5% of the draws, its `p`, stray from its probability by `within` of it.
    """

    sequences: Sequences
    edges: pd.DataFrame  # from, to, count, learners, probability, p, stable
    split_half: pd.DataFrame  # `mean`, `low` and `high` over the splits, by measure
    within: float
    draws: int
    seed: int

    @property
    def sentences(self) -> list[str]:
        """Say how much of the map survives, and how well its halves agree."""
        edges, correlation = self.edges, self.split_half.loc["correlation"]
        stable = edges["count"][edges["stable"]]
        sentences = [
            f"{len(stable):,} of {counted(len(edges), 'arrow')} stayed within {self.within:.0%} of their "
            f"probability when learners were drawn anew. They carry "
            f"{stable.sum() / edges['count'].sum():.0%} of all steps."
        ]
        if correlation.notna().all():
            sentences.append(
                f"The maps of two random halves of the class correlate {correlation['mean']:.2f} "
                f"({correlation['low']:.2f} to {correlation['high']:.2f} in 95% of the splits)."
            )
        return sentences


def reliability(
    sequences: Sequences,
    *,
    within: float = WITHIN,
    weight: Weight = "events",
    draws: int | None = None,
    seed: int = 0,
) -> Reliability:
    """Find the edges that survive a bootstrap of learners, and the map's split-half reliability.

    `draws` is 1,000, of each kind.
    """
    if not (isinstance(within, float) and 0 < within < 1):
        raise LearnmapError(f"`within` is a share between 0 and 1, such as 0.25, not “{within}”.")
    tally, draws = resampled_edges(sequences, weight), draws_for(draws or DRAWS, 1)
    drawer = Drawer(draws, len(tally.whole), np.random.default_rng(seed))
    strays = np.zeros(len(tally.whole))
    for cells, shares in drawn_shares(tally, drawer.resamples(tally.learners)):
        strays[cells] = (np.abs(shares[:, 1:] / shares[:, :1] - 1) >= within - 1e-12).sum(axis=1)
    p = (strays + 1) / (draws + 1)
    edges = tally.labels.assign(
        count=tally.counts.sum(axis=1).astype(int),
        learners=tally.users,
        probability=tally.shares(),
        p=p,
        stable=(p <= ALPHA) & (tally.users >= FEWEST_LEARNERS),
    )
    halves = dict(_split_half(tally, drawer))
    rows = [(values.mean(), *np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2])) for values in halves.values()]
    split_half = pd.DataFrame(rows, pd.Index(list(halves), name="measure"), ["mean", "low", "high"])
    return Reliability(sequences, edges, split_half, within, draws, seed)


def resampled_edges(sequences: Sequences, weight: Weight) -> Tally:
    """Return the tally of a map's edges, if enough learners stand behind it to draw from them."""
    tally = edge_tally(Owned.by_learner(sequences), weight)
    if np.count_nonzero(tally.totals.sum(axis=0)) < FEWEST_LEARNERS:
        raise LearnmapError(f"Resampling needs transitions by at least {FEWEST_LEARNERS} learners.")
    return tally


def _split_half(tally: Tally, drawer: Drawer) -> Iterator[tuple[str, Floats]]:
    """Compare the halves' whole matrices, over the actions that have a transition. No data counts as 0."""
    half = drawer.shuffles(np.arange(tally.learners) < tally.learners // 2)
    rest = replace(half, weights=1 - half.weights)
    sums, largest = np.zeros((6, drawer.draws + 1)), np.zeros(drawer.draws + 1)
    for (_, one), (_, other) in zip(drawn_shares(tally, half), drawn_shares(tally, rest), strict=True):
        apart = np.abs(one - other)
        sums += [part.sum(axis=0) for part in (one, other, one**2, other**2, one * other, apart)]
        largest = np.maximum(largest, apart.max(axis=0))
    cells = len({*tally.labels["from"], *tally.labels["to"]}) ** 2
    first, second, first_squares, second_squares, product, difference = sums[:, 1:] / cells
    spread = (first_squares - first**2) * (second_squares - second**2)
    correlation = (product - first * second) / np.sqrt(np.where(spread > 1e-18, spread, np.nan))
    yield "correlation", correlation
    yield "spearman_brown", 2 * correlation / np.maximum(1 + correlation, 1)
    yield "mean_difference", difference
    yield "largest_difference", largest[1:]
