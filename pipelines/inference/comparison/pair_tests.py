"""The one mechanism behind every comparison: a tally, tested between each two groups under their design."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import sparse

from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.pairing import Pairing
from learnmap.pipelines.inference.comparison.permutation import (
    FEWEST_USERS,
    PermutationTest,
    permutation_test,
)
from learnmap.pipelines.inference.comparison.regression import regress
from learnmap.pipelines.inference.comparison.whole_map import WholeMapTest, whole_map_test
from learnmap.pipelines.inference.intervals import Shares, difference_intervals, share_intervals
from learnmap.pipelines.inference.resampling import DRAWS_PER_PAIR, Drawer, draws_for
from learnmap.pipelines.inference.tallies import Positions, Tally

SLOW_DRAWS = 2_000  # for the whole map, and by default for a regression


@dataclass(frozen=True, eq=False)
class PairTest:
    pairing: Pairing
    parts: tuple[Tally, Tally]  # with a column for each learner
    shares: tuple[Shares, Shares]
    difference: Shares
    cells: PermutationTest
    effect: float


def draws_in(grouping: Grouping, draws: int | None, cells: int) -> int:
    """Return the number of draws that was asked for, or else one that suits the work."""
    usual = draws_for(draws, cells, grouping.pairs)
    return slow_draws(grouping, usual) if draws is None and grouping.is_regression else usual


def slow_draws(grouping: Grouping, draws: int) -> int:
    return min(draws, max(SLOW_DRAWS, DRAWS_PER_PAIR * grouping.pairs))


def tested_pairs(
    tally: Tally, grouping: Grouping, *, family: Positions, draws: int, seed: int
) -> list[PairTest]:
    """Test a tally of `grouping.owned` between every two groups, correcting within each `family` of cells."""
    rng, rng_of_wholes = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    pairings = [Pairing(grouping, *pair) for pair in combinations(range(len(grouping.names)), 2)]
    wholes = [whole_test(tally, one, slow_draws(grouping, draws), rng_of_wholes) for one in pairings]
    if grouping.is_regression:
        return [_regressed(tally, *both, family, draws, rng) for both in zip(pairings, wholes, strict=True)]

    def with_intervals(columns: Positions) -> tuple[Tally, Shares]:
        part = tally.of(columns)
        return part, share_intervals(part, Drawer(draws, len(family), rng))

    of_groups, tests = [with_intervals(columns) for columns in grouping.columns], []
    for pairing, whole in zip(pairings, wholes, strict=True):
        (one, first), (other, second) = (
            of_groups[at] if len(side) == len(grouping.columns[at]) else with_intervals(side)
            for at, side in zip((pairing.one, pairing.other), pairing.sides, strict=True)
        )
        if pairing.is_small:
            cells = PermutationTest(np.nan, *np.full((3, len(family)), np.nan))
        else:
            cells = permutation_test(
                tally.of(pairing.columns),
                first=one.learners,
                paired=grouping.paired,
                family=family,
                overall=whole.p if grouping.whole_test == "likeness" else None,
                pairs=len(pairings),
                draws=draws,
                rng=rng,
            )
        difference = difference_intervals(first, second, cells, paired=grouping.paired)
        tests.append(PairTest(pairing, (one, other), (first, second), difference, cells, whole.effect))
    return tests


def whole_test(tally: Tally, pairing: Pairing, draws: int, rng: np.random.Generator) -> WholeMapTest:
    both = tally.of(pairing.columns)
    if pairing.is_small or pairing.obstacle or not (both.users >= FEWEST_USERS).any():
        return WholeMapTest(np.nan, np.nan)
    return whole_map_test(both, pairing.contrast, draws=draws, rng=rng)


def _regressed(
    tally: Tally,
    pairing: Pairing,
    whole: WholeMapTest,
    family: Positions,
    draws: int,
    rng: np.random.Generator,
) -> PairTest:
    grouping, parts = pairing.grouping, [tally.of(side) for side in pairing.sides]
    nothing = np.full(len(family), np.nan)
    if not len(pairing.columns):  # two phases that nobody went through both of
        unknown = Shares(nothing, nothing, nothing)
        cells = PermutationTest(np.nan, nothing, nothing, nothing)
        return PairTest(pairing, (parts[0], parts[1]), (unknown, unknown), unknown, cells, np.nan)
    fit = regress(
        tally.of(pairing.columns), pairing.contrast, overall=whole.p, family=family, draws=draws, rng=rng
    )
    change, margin = fit.difference, fit.test.margin
    if grouping.is_change:
        parts = [_merged(part, np.tile(np.arange(part.learners // 2), 2)) for part in parts]
        shares = [Shares(value, nothing, nothing) for value in (fit.second + change, fit.second)]
    else:
        raw = [
            share_intervals(_merged(part, grouping.design.teams[learners]), Drawer(draws, len(family), rng))
            for part, learners in zip(parts, pairing.learners, strict=True)
        ]
        change = change.clip(-1, 1)
        second = (raw[0].value + raw[1].value - change) / 2 if grouping.paired else fit.second
        # A straight line can leave the range of a share.
        second = second.clip(np.maximum(-change, 0), np.minimum(1 - change, 1))
        shares = []
        for own, part, value in zip(raw, parts, (second + change, second), strict=True):
            value = np.where(np.isnan(change), part.shares(), value)
            shares.append(
                Shares(value, *((end + value - own.value).clip(0, 1) for end in (own.low, own.high)))
            )
    limit = 2 if grouping.is_change else 1
    difference = Shares(change, (change - margin).clip(-limit), (change + margin).clip(max=limit))
    cells = fit.test if np.isfinite(fit.test.p).any() else replace(fit.test, overall=np.nan)
    return PairTest(pairing, (parts[0], parts[1]), (shares[0], shares[1]), difference, cells, whole.effect)


def _merged(tally: Tally, keys: Positions) -> Tally:
    """Return the tally with a column for each distinct key."""
    distinct, column = np.unique(keys, return_inverse=True)
    members = sparse.csr_array(
        (np.ones(len(keys)), (np.arange(len(keys)), column)), (len(keys), len(distinct))
    )
    return replace(tally, counts=tally.counts @ members, totals=tally.totals @ members)
