"""Whether the maps differ at all, and by how much, under any design.

One statistic looks for many small differences: do units on the same side depart from the common map
in the same way? It leaves out each unit's likeness to itself, which measures only its activity (as in
Chen and Qin, 2010), so a thousand rare transitions add little noise. The other is the largest single
difference. The rarer of the two is referred to the same draws.
"""

from dataclasses import dataclass, replace

import numpy as np

from learnmap.pipelines.inference.comparison.contrast import MOST_SHUFFLED, Contrast, Fitted, Whole
from learnmap.pipelines.inference.comparison.design import Units
from learnmap.pipelines.inference.comparison.permutation import FEWEST_USERS, TIE, as_extreme
from learnmap.pipelines.inference.tallies import Floats, Tally

# Of the false alarms, for the largest difference to spend. On a wide map more would gain it little.
LEAST_SHARE, MOST_SHARE = 0.06, 0.25
RARITY = 0.2  # with this power of its share, a rare cell counts about as it does in the G statistic


@dataclass(frozen=True)
class WholeMapTest:
    p: float
    effect: float  # Cramér's V of the events, less what chance adds to it


def whole_map_test(tally: Tally, contrast: Contrast, *, draws: int, rng: np.random.Generator) -> WholeMapTest:
    """Test all the tally's cells at once. They are chosen without a look at what is compared."""
    users, explained = tally.users, 0.0
    contrast = _bundled(contrast, rng)
    relabelling = contrast.relabelling(rng)
    multipliers = relabelling.multipliers(draws)
    flips = multipliers[:, :1] * rng.choice([-1.0, 1.0], multipliers.shape)
    squares, (largest, flipped) = multipliers**2, np.zeros((2, draws + 1))
    likeness = np.zeros((len(multipliers), len(multipliers)))
    for whole in contrast.wholes(tally, np.flatnonzero(users > 1), "events"):
        fitted = Fitted.of(whole, whole.precisions, contrast.terms)
        if np.count_nonzero(fitted.weights) <= fitted.basis.shape[1]:
            continue
        departures = relabelling.gathered(_departures(whole, fitted), fitted)
        likeness += departures.T @ departures
        explained += _explained(whole, fitted, contrast)
        if (common := users[whole.cells] >= FEWEST_USERS).any():
            whole, fitted = whole.only(common), fitted.only(common)
            parts, variance = relabelling.scores(whole, fitted, squares)
            np.maximum(largest, ((parts @ multipliers) ** 2 / variance).max(axis=0), out=largest)
            np.maximum(flipped, ((parts / np.sqrt(variance[:, :1]) @ flips) ** 2).max(axis=0), out=flipped)

    np.fill_diagonal(likeness, 0)
    alike = ((likeness @ multipliers) * multipliers).sum(axis=0)
    alike /= np.sqrt(((likeness**2 @ squares) * squares).sum(axis=0)) + 1e-12
    large = as_extreme(largest)
    # Shuffles mix busy and quiet learners, which tames the largest difference. Signs keep them apart.
    large[0] = max(large[0], 1 + (flipped[1:] >= largest[0] * TIE).sum())
    share = np.clip(2 / np.sqrt(len(users)), LEAST_SHARE, MOST_SHARE)
    rarity = np.minimum(as_extreme(alike) / (1 - share), large / share)
    # A change sets each occasion half of its size from their middle.
    explained /= tally.totals.sum() * (4 if contrast.twice else 1)
    return WholeMapTest(float(np.mean(rarity <= rarity[0])), float(np.sqrt(np.clip(explained, 0, 1))))


def _departures(whole: Whole, fitted: Fitted) -> Floats:
    """Return (anything, units), in which the product of two units' columns is their likeness."""
    weights, squares = fitted.weights, np.maximum((fitted.residuals**2).sum(axis=1), 1e-12)
    # Between the spread that independent events would have, and the spread that was seen.
    scale = whole.pooled**-RARITY / np.sqrt(whole.pooled * weights.sum() * squares)
    # Fitting the common map pushes the residuals apart. This gives back the likeness that it took.
    taken = np.sqrt(squares @ scale / (weights @ (1 - fitted.leverage))) * fitted.basis.T * weights
    return np.vstack([fitted.residuals * np.sqrt(scale)[:, None], taken])


def _explained(whole: Whole, fitted: Fitted, contrast: Contrast) -> float:
    """Return this whole's part of Pearson's chi-squared, less the part that chance is expected to have."""
    left, weights = fitted.left_of(contrast.values), fitted.weights
    if (information := weights @ left**2) < 1e-9:
        return 0.0
    beyond_chance = (fitted.residuals @ left) ** 2 - fitted.residuals**2 @ (left**2 / (1 - fitted.leverage))
    middle = 0 if contrast.compared is None else weights @ contrast.compared / weights.sum()
    spread = weights @ (contrast.values - middle) ** 2 / weights.sum()
    return whole.total * spread * (beyond_chance @ (1 / whole.pooled)) / information**2


def _bundled(contrast: Contrast, rng: np.random.Generator) -> Contrast:
    """Two large groups with nothing to allow for can be merged into bundles first, which is much quicker."""
    units, compared = contrast.units, contrast.values
    if len(units) <= 2 * MOST_SHUFFLED or contrast.terms.shape[1] > 1 or not np.isin(compared, (0, 1)).all():
        return contrast
    keys = compared * MOST_SHUFFLED + rng.permutation(len(units)) % MOST_SHUFFLED
    _, first, bundle = np.unique(keys, return_index=True, return_inverse=True)
    return replace(
        contrast,
        units=Units(bundle[units.of_learner], units.stratum[first], units.covariates[first]),
        compared=None if contrast.compared is None else compared[first],
        activity=np.bincount(bundle, contrast.activity).astype(float),
    )
