"""Whether the order of actions predicts an outcome better than their amount alone, on held-out learners."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.inference.outcomes.measures import Steps
from learnmap.pipelines.inference.tallies import Floats

FEWEST_UNITS = 30
FOLDS, REPEATS, MANY_UNITS = 10, 5, 1_000
PRIOR_EXITS = 5  # the class's probability counts as this many of a learner's own steps
PENALTIES = np.geomspace(0.01, 1_000, 16)  # for each unit


@dataclass(frozen=True)
class OrderGain:
    """These are shares of the variance of the outcome's ranks, among learners whom no model had seen."""

    amount: float  # that amount and regularity predict
    gain: float  # that order predicts beyond them; below 0 it only adds noise
    low: float
    high: float

    @property
    def sentence(self) -> str:
        known = (
            f"Amount and regularity predict {self.amount:.0%} of the differences between held-out learners."
            if self.amount >= 0.005
            else "Amount and regularity predict none of the differences between held-out learners."
        )
        verdict = "adds to that" if self.low > 0 else "adds nothing reliable"
        gain, low, high = (round(100 * one, 1) + 0 for one in (self.gain, self.low, self.high))
        return f"{known} The order of actions {verdict}: {gain:+} points (95% interval {low:+} to {high:+})."


def own_probabilities(steps: Steps) -> Floats:
    """Return (learners, transitions) probabilities, drawn towards the class's where a learner has few."""
    usual = steps.taken.sum(axis=0) / steps.exits.sum(axis=0)
    return (steps.taken + PRIOR_EXITS * usual) / (steps.exits + PRIOR_EXITS)


def order_gain(amount: Floats, order: Floats, outcome: Floats, rng: np.random.Generator) -> OrderGain | None:
    """Rows are independent units. A second ridge regression gets what the first, on `amount`, leaves."""
    count = len(outcome)
    if count < FEWEST_UNITS or not order.size:
        return None
    repeats = REPEATS if count < MANY_UNITS else 1
    errors = np.zeros((3, count))  # of the mean, of amount, and of both
    for _ in range(repeats):
        fold = rng.permutation(count) % FOLDS
        for held in (fold == number for number in range(FOLDS)):
            first = outcome - _ridge(amount, outcome, ~held)
            # Only what amount does not tell of order, or a busy learner's steps would be counted twice.
            second = first - _ridge(order - _ridge(amount, order, ~held), first, ~held)
            errors[:, held] += np.stack([outcome - outcome[~held].mean(), first, second])[:, held] ** 2
    total = errors[0].mean()
    gains = (errors[1] - errors[2]) / total
    margin = stdtrit(count - 1, 1 - ALPHA / 2) * gains.std(ddof=1) / np.sqrt(count)
    gain = float(gains.mean())
    return OrderGain(float(1 - errors[1].mean() / total), gain, float(gain - margin), float(gain + margin))


def _ridge(features: Floats, target: Floats, known: np.ndarray) -> Floats:
    """Predict every row from the `known` ones, with the penalty that generalised cross-validation picks."""
    spread = features[known].std(axis=0)
    scaled = (features - features[known].mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)
    middle, count = target[known].mean(axis=0), int(known.sum())
    centred = (target[known] - middle).reshape(count, -1)
    sizes, axes = np.linalg.eigh(scaled[known].T @ scaled[known])
    along = axes.T @ (scaled[known].T @ centred)
    inverse = 1 / (sizes + count * PENALTIES[:, None])
    left = (centred**2).sum() - (2 * inverse - sizes * inverse**2) @ (along**2).sum(axis=1)
    best = np.argmin(left / np.maximum(count - 1 - (sizes * inverse).sum(axis=1), 1e-6) ** 2)
    return middle + (scaled @ (axes @ (inverse[best, :, None] * along))).reshape(target.shape)
