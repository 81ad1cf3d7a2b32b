"""The test between two groups: learners are permuted, never sessions or events.

The statistic is a difference in shares over its standard error between learners. Studentising
keeps the test near its level when the groups differ in size and activity but not in shares
(Chung and Romano, 2013).

The whole map's p normally comes from `whole_map`. Projects that were saved with the "mean and maximum"
test get that from the same permutations here, and from a wild bootstrap in which every learner keeps their
group and their activity.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from learnmap.pipelines.inference.comparison.statistic import FEWEST_EXPOSED, Statistic
from learnmap.pipelines.inference.resampling import DRAWS_PER_PAIR, Drawer, Draws
from learnmap.pipelines.inference.tallies import Floats, Positions, Tally

ALPHA = 0.05
FEWEST_USERS = 5  # of a cell, in both groups together
RARE = 0.005
SETTLED = 10  # draws as extreme as the data, after which a p-value needs no more
LONGEST_ROUND, MOST_FURTHER_DRAWS = 20_000, 1_000_000
SIGN_DRAWS = 2_000
TIE = 1 - 1e-9  # equal statistics can differ by rounding


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """The arrays have one value per cell, missing where the cell was not tested."""

    overall: float
    p: Floats
    q: Floats
    margin: Floats  # p is at most ALPHA just when the difference is larger than this


def permutation_test(
    tally: Tally,
    *,
    first: int,
    paired: bool,
    family: Positions,
    overall: float | None,
    pairs: int,
    draws: int,
    rng: np.random.Generator,
) -> PermutationTest:
    """Compare the tally's `first` learners with the rest, correcting within each `family` of cells.

    Without the `overall` p, it is that of the mean and the maximum, to be corrected for so many `pairs`.
    """
    exposed = np.diff(tally.totals[:, :first].indptr)[tally.whole]
    enough = np.minimum(exposed, tally.exposed - exposed) >= FEWEST_EXPOSED
    # The overall test takes its cells without a look at the labels, or it would not be exact.
    candidates = (tally.users >= FEWEST_USERS) & (tally.exposed >= 2 * FEWEST_EXPOSED)
    tested = candidates & enough
    extreme, usable, margin = np.full((3, len(tested)), np.nan)
    if not tested.any():
        return PermutationTest(np.nan, extreme, usable, margin)

    def relabellings(count: int, cells: Positions) -> Draws:
        """Learners change groups, or swap their two periods."""
        drawer = Drawer(count, len(cells), rng)
        return drawer.swaps(first) if paired else drawer.shuffles(np.arange(tally.learners) < first)

    cells = np.flatnonzero(candidates)
    labels = relabellings(draws, cells)
    # With equal weights, one learner of few events caps the statistic of any group they are dealt to.
    # Where real groups differ in activity the draws are then too tame, so the normal curve has a veto.
    guarded = tally.weight == "learners"
    least_p = np.zeros(len(tested))
    sign_draws = min(draws, max(SIGN_DRAWS, DRAWS_PER_PAIR * pairs))
    flipper = Drawer(sign_draws, len(cells), rng.spawn(1)[0])
    signs = flipper.coin_flips(first)
    other_signs = signs if paired else flipper.coin_flips(tally.learners - first)
    permuted, flipped = _WholeMap(draws), _WholeMap(sign_draws)
    for block in tally.blocks(cells, draws):
        of_block = Statistic(block, first, paired)
        statistic, variance = of_block.permuted(labels)
        extreme[block.cells], usable[block.cells] = exceedances(statistic)
        if guarded:
            least_p[block.cells] = special.chdtrc(1, statistic[:, 0].clip(0))
        ordered, count = np.sort(statistic), usable[block.cells] + 1
        critical, rare = (
            ordered[np.arange(len(count)), draws - (tail * count).astype(int)].clip(
                special.chdtri(1, tail) if guarded else 0
            )
            for tail in (ALPHA, RARE)
        )
        margin[block.cells] = np.sqrt(critical * variance / TIE)
        if overall is None:
            permuted.add(statistic, critical, rare)
            flipped.add(of_block.flipped(signs, other_signs), critical, rare)
    extreme[~tested] = margin[~tested] = np.nan
    if overall is None:
        overall = max(permuted.p(), flipped.p())

    def draw_more(cells: Positions, count: int) -> None:
        labels = relabellings(count, cells)
        for block in tally.blocks(cells, count):
            more_extreme, more_usable = exceedances(Statistic(block, first, paired).permuted(labels)[0])
            extreme[block.cells] += more_extreme
            usable[block.cells] += more_usable

    limits = MOST_FURTHER_DRAWS * (overall <= ALPHA), LONGEST_ROUND
    p = settled_p(extreme, usable, least_p, family, draws, draw_more, *limits)
    return PermutationTest(overall, p, within_families(p, family), margin)


def settled_p(
    extreme: Floats,
    usable: Floats,
    least_p: Floats,
    family: Positions,
    drawn: int,
    draw_more: Callable[[Positions, int], None],
    most: int,
    longest_round: int,
) -> Floats:
    """Return each cell's p, once `draw_more` has added to the counts of the cells that need it.

    Among 2,500 cells the smallest p of 1,000 draws is a q of 1, so the few cells that are held back by
    that alone get up to `most` draws (Besag and Clifford, 1991). A cell stops well clear of ALPHA, lest
    stopping on a lucky run decide it.
    """

    def p_values() -> Floats:
        return np.maximum((extreme + 1) / (usable + 1), least_p)

    held_back = np.isfinite(extreme)
    wanted = min(int(SETTLED / 2 * np.bincount(family[held_back]).max(initial=0) / ALPHA), most)
    while drawn < wanted:
        p = p_values()
        held_back &= (extreme < SETTLED) & (p > least_p) & (within_families(p, family) > ALPHA / 2)
        if not len(cells := np.flatnonzero(held_back)):
            break
        more = min(3 * drawn, wanted - drawn, longest_round)
        draw_more(cells, more)
        drawn += more
    return p_values()


def benjamini_hochberg(p: Floats) -> Floats:
    order = np.argsort(p)[::-1]
    q = np.empty_like(p)
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def holm(p: Floats) -> Floats:
    """Missing values stay missing, and are not counted."""
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * (np.isfinite(p).sum() - np.arange(len(p))))
    return np.minimum(adjusted, 1)


def as_extreme(values: Floats) -> Positions:
    """Return, for each value, how many are at least as large."""
    return len(values) - np.searchsorted(np.sort(values), values - np.abs(values) * (1 - TIE) - 1e-12)


def within_families(p: Floats, family: Positions) -> Floats:
    q = p.copy()
    for one in np.unique(family):
        members = (family == one) & np.isfinite(p)
        q[members] = benjamini_hochberg(p[members])
    return q


def exceedances(statistic: Floats) -> tuple[Positions, Positions]:
    """How many draws are as extreme as the data, and how many could be compared with it."""
    drawn = statistic[:, 1:]
    return (drawn >= statistic[:, :1] * TIE - 1e-12).sum(axis=1), (drawn >= 0).sum(axis=1)


class _WholeMap:
    """Many small differences raise the cells' mean statistic, and one large one their maximum."""

    def __init__(self, draws: int) -> None:
        self._squares, self._largest, self._defined = np.zeros((3, draws + 1))

    def add(self, statistic: Floats, critical: Floats, rare: Floats) -> None:
        """Each cell on its own scale, or those with heavy tails would drown the rest."""
        known = statistic >= 0
        self._squares += (1 / np.maximum(critical, 1)) @ np.maximum(statistic, 0)
        self._defined += known.sum(axis=0)
        np.maximum(self._largest, (statistic / np.maximum(rare, 1)[:, None]).max(axis=0), out=self._largest)

    def p(self) -> float:
        """Of the rarer of the two."""
        mean = self._squares / np.maximum(self._defined, 1)
        rarity = np.minimum(as_extreme(mean), as_extreme(self._largest))
        return float(np.mean(rarity <= rarity[0]))
