"""Each cell's difference under a design: a weighted regression of the units' shares, tested by draws."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from learnmap.pipelines.inference.comparison.contrast import MOST_LEVERAGE, Contrast, Fitted, Whole
from learnmap.pipelines.inference.comparison.permutation import (
    ALPHA,
    FEWEST_USERS,
    TIE,
    PermutationTest,
    exceedances,
    settled_p,
    within_families,
)
from learnmap.pipelines.inference.comparison.statistic import FEWEST_EXPOSED
from learnmap.pipelines.inference.tallies import Floats, Positions, Tally

MOST_FURTHER_DRAWS, LONGEST_ROUND = 40_000, 5_000


@dataclass(frozen=True, eq=False)
class Regression:
    """The arrays have one value per cell, missing where the data cannot tell."""

    second: Floats  # the fitted share of the second group, at everyone's mean of the covariates
    difference: Floats
    test: PermutationTest


def regress(
    tally: Tally,
    contrast: Contrast,
    *,
    overall: float,
    family: Positions,
    draws: int,
    rng: np.random.Generator,
) -> Regression:
    """Estimate every cell's difference, and test it unless the `overall` p is missing."""
    second, difference, extreme, usable, margin = np.full((5, len(family)), np.nan)
    least_p, users, compared = np.zeros(len(family)), tally.users, contrast.values
    relabelling = contrast.relabelling(rng)
    multipliers = relabelling.multipliers(0 if np.isnan(overall) else draws)
    squares = multipliers**2
    for whole in contrast.wholes(tally, np.flatnonzero(tally.exposed), tally.weight):
        fitted, sizes = Fitted.of(whole, whole.sizes, contrast.terms), whole.sizes
        left = fitted.left_of(compared)
        if (information := sizes @ left**2) < 1e-9:
            continue
        slope = difference[whole.cells] = fitted.residuals @ left / information
        second[whole.cells] = (whole.shares @ sizes - slope * (compared @ sizes)) / sizes.sum()

        common = users[whole.cells] >= FEWEST_USERS
        if np.isnan(overall) or not common.any() or not _has_enough(left[sizes > 0], contrast):
            continue
        cells = whole.cells[common]
        parts, variance = relabelling.scores(whole.only(common), fitted.only(common), squares)
        statistic = (parts @ multipliers) ** 2 / variance
        extreme[cells], usable[cells] = exceedances(statistic)
        place = draws - int(ALPHA * (draws + 1))
        critical = np.partition(statistic, place, axis=1)[:, place]
        if tally.weight == "learners":  # as in `permutation_test`
            least_p[cells] = special.chdtrc(1, statistic[:, 0])
            critical = critical.clip(special.chdtri(1, ALPHA))
        margin[cells] = np.sqrt(critical * variance[:, 0] / TIE) / information
        # The test's variance takes a real difference for noise, which would widen its interval.
        found = statistic[:, 0] * TIE > critical
        narrower = _margin_around_fit(whole.only(common), fitted.only(common), left, slope[common])
        margin[cells[found]] = np.minimum(margin[cells], narrower)[found]

    def draw_more(cells: Positions, count: int) -> None:
        multipliers = relabelling.multipliers(count)
        squares = multipliers**2
        for whole in contrast.wholes(tally, cells, tally.weight):
            parts, variance = relabelling.scores(
                whole, Fitted.of(whole, whole.sizes, contrast.terms), squares
            )
            more_extreme, more_usable = exceedances((parts @ multipliers) ** 2 / variance)
            extreme[whole.cells] += more_extreme
            usable[whole.cells] += more_usable

    limits = MOST_FURTHER_DRAWS * (overall <= ALPHA), LONGEST_ROUND
    p = settled_p(extreme, usable, least_p, family, draws, draw_more, *limits)
    return Regression(second, difference, PermutationTest(overall, p, within_families(p, family), margin))


def _margin_around_fit(whole: Whole, fitted: Fitted, left: Floats, slope: Floats) -> Floats:
    """Return half of a 95% interval from the residuals of the whole regression (HC3, with Student's t)."""
    weights = fitted.weights
    information, has = weights @ left**2, weights > 0
    leverage = np.minimum(fitted.leverage + weights * left**2 / information, MOST_LEVERAGE)
    residuals = fitted.residuals - np.outer(slope, weights * left)
    least = whole.within * ((weights * left)[has] ** 2 / whole.events[has]).sum()
    variance = np.maximum(residuals**2 @ (left / (1 - leverage)) ** 2, least)
    freedom = max(information**2 / ((weights * left**2) ** 2).sum() - 1, 1)
    return special.stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance) / information


def _has_enough(left: Floats, contrast: Contrast) -> bool:
    """Tell whether enough of the units that have anything in a whole lie on each side."""
    if contrast.compared is None:
        return len(left) >= FEWEST_EXPOSED
    return min((left > 1e-9).sum(), (left < -1e-9).sum()) >= FEWEST_EXPOSED
