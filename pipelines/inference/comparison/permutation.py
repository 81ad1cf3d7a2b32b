"""The test between two groups: learners are permuted, never sessions or events.

The statistic is a difference in shares over its standard error between learners. Studentising
keeps the test near its level when the groups differ in size and activity but not in shares
(Chung and Romano, 2013). Over a whole map the small errors that remain add up, so its test must also
pass a wild bootstrap, in which every learner keeps their group and their activity.
"""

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
    pairs: int,
    draws: int,
    rng: np.random.Generator,
) -> PermutationTest:
    """Compare the tally's `first` learners with the rest, correcting within each `family` of cells.

    `pairs` is the number of such tests for which the overall p will be corrected.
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
        extreme[block.cells], usable[block.cells] = _exceedances(statistic)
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
        permuted.add(statistic, critical, rare)
        flipped.add(of_block.flipped(signs, other_signs), critical, rare)
    extreme[~tested] = margin[~tested] = np.nan
    overall = max(permuted.p(), flipped.p())

    def p_values() -> Floats:
        return np.maximum((extreme + 1) / (usable + 1), least_p)

    # Among 2,500 cells the smallest p of 1,000 draws is a q of 1, so draw on for the few cells that
    # are held back by that alone (Besag and Clifford, 1991). A cell stops well clear of ALPHA, lest
    # stopping on a lucky run decide it. No cell is significant unless the whole map is.
    wanted = min(int(SETTLED / 2 * np.bincount(family[tested]).max() / ALPHA), MOST_FURTHER_DRAWS)
    held_back, drawn = tested & (overall <= ALPHA), draws
    while drawn < wanted:
        p = p_values()
        held_back &= (extreme < SETTLED) & (p > least_p) & (_within_families(p, family) > ALPHA / 2)
        if not len(cells := np.flatnonzero(held_back)):
            break
        more = min(3 * drawn, wanted - drawn, LONGEST_ROUND)
        labels, drawn = relabellings(more, cells), drawn + more
        for block in tally.blocks(cells, more):
            more_extreme, more_usable = _exceedances(Statistic(block, first, paired).permuted(labels)[0])
            extreme[block.cells] += more_extreme
            usable[block.cells] += more_usable
    p = p_values()
    return PermutationTest(overall, p, _within_families(p, family), margin)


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


def _within_families(p: Floats, family: Positions) -> Floats:
    q = p.copy()
    for one in np.unique(family):
        members = (family == one) & np.isfinite(p)
        q[members] = benjamini_hochberg(p[members])
    return q


def _exceedances(statistic: Floats) -> tuple[Positions, Positions]:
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

        def as_extreme(values: Floats) -> Positions:
            return len(values) - np.searchsorted(np.sort(values), values * TIE - 1e-12)

        mean = self._squares / np.maximum(self._defined, 1)
        rarity = np.minimum(as_extreme(mean), as_extreme(self._largest))
        return float(np.mean(rarity <= rarity[0]))
