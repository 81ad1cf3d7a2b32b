"""Learners are grouped by how many sessions they have, and by their mix of tactics.

A group has a log-normal number of sessions and a Dirichlet-multinomial mix, so its learners may differ.
A mixture will still cut a skewed continuum into pieces, so groups count only if few learners lie between.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS

MOST_PROPOSED = 4
SMALLEST_SHARE = 0.05
STARTS, STEPS = 5, 40
MOST_LEARNERS = 1_000  # to fit to; all are then placed
LEAST_VARIANCE = 0.01  # of the logarithm of the number of sessions
Floats = NDArray[np.float64]
Counts = NDArray[np.integer]  # (learners, tactics)


@dataclass(frozen=True)
class Mixture:
    """These are the parameters of several starts. All groups of one start vary as much."""

    shapes: Floats  # (starts, groups, tactics) of the Dirichlet distributions
    amounts: Floats  # (starts, groups) the mean logarithm of the number of sessions
    variance: Floats  # (starts,) of that logarithm
    shares: Floats  # (starts, groups)

    def joint(self, counts: Counts) -> Floats:
        """Return (starts, learners, groups) log-probabilities, but for a term that no parameter changes."""
        from scipy.special import gammaln

        totals, variance = counts.sum(axis=1)[:, None], self.variance[:, None, None]
        shapes, precision = self.shapes[:, None], self.shapes.sum(axis=2)[:, None]
        mix = (gammaln(counts[:, None] + shapes) - gammaln(shapes)).sum(axis=3)
        mix += gammaln(precision) - gammaln(totals + precision)
        amount = -((np.log(totals) - self.amounts[:, None]) ** 2 / variance + np.log(variance)) / 2
        return mix + amount + np.log(self.shares[:, None])

    def improved(self, counts: Counts, members: Floats) -> "Mixture":
        """Return the parameters for these memberships, by one of Minka's fixed-point steps for the mixes."""
        from scipy.special import digamma

        totals, sizes = counts.sum(axis=1), members.sum(axis=1) + 1e-9
        before = self.shapes.sum(axis=2)[:, :1]
        gains = digamma(counts[:, None] + self.shapes[:, None]) - digamma(self.shapes[:, None])
        draws = np.einsum("slg,slgt->sgt", members, gains) * self.shapes + 1e-3
        precision = draws.sum(axis=(1, 2)) / (digamma(totals + before) - digamma(before)).sum(axis=1)
        amounts = np.log(totals) @ members / sizes
        squares = members * (np.log(totals)[:, None] - amounts[:, None]) ** 2
        return Mixture(
            shapes=precision[:, None, None] * draws / draws.sum(axis=2, keepdims=True),
            amounts=amounts,
            variance=squares.sum(axis=(1, 2)) / len(totals) + LEAST_VARIANCE,
            shares=sizes / len(totals),
        )


def proposed_groups(counts: Counts, seed: int) -> NDArray[np.intp]:
    """Return each learner's group in the best mixture, by BIC, whose groups are apart and not tiny."""
    fewest = max(FEWEST_LEARNERS, SMALLEST_SHARE * len(counts))
    best, lowest = np.zeros(len(counts), np.intp), np.inf
    for groups in range(1, min(MOST_PROPOSED, int(len(counts) // fewest)) + 1):
        group, bic = fitted_groups(counts, groups, seed)
        large = np.bincount(group, minlength=groups).min() >= fewest
        if bic < lowest and large and are_apart(counts, group, seed):
            best, lowest = group, bic
    return best


def fitted_groups(counts: Counts, groups: int, seed: int) -> tuple[NDArray[np.intp], float]:
    """Return each learner's most probable of so many groups, the largest first, and the mixture's BIC."""
    from scipy.special import logsumexp, softmax

    random, counts = np.random.default_rng(seed), counts[:, counts.any(axis=0)]
    sample = random.permutation(counts)[:MOST_LEARNERS]
    members = _first_guesses(sample, groups, random)
    shapes = members.mT @ (sample / sample.sum(axis=1, keepdims=True)) + 0.1
    nothing = np.empty(0)
    mixture = Mixture(20 * shapes / shapes.sum(axis=2, keepdims=True), nothing, nothing, nothing)
    for _ in range(STEPS):
        mixture = mixture.improved(sample, members)
        members = softmax(joint := mixture.joint(sample), axis=2)
    logliks = logsumexp(joint, axis=2).sum(axis=1)
    group = mixture.joint(counts)[logliks.argmax()].argmax(axis=1)
    by_size = np.argsort(np.argsort(-np.bincount(group, minlength=groups), kind="stable"))
    return by_size[group], -2 * logliks.max() + groups * (counts.shape[1] + 1) * np.log(len(sample))


def _first_guesses(counts: Counts, groups: int, random: np.random.Generator) -> Floats:
    """Cut the class by amount, along the main difference in its mixes, and around some learners."""
    traits = _traits(counts, random)
    traits = (traits - traits.mean(axis=0)) / (traits.std(axis=0) + 1e-9)
    mixes = traits[:, 1:]
    axes = (traits[:, 0], mixes @ np.linalg.svd(mixes, full_matrices=False)[2][0])
    guesses = [axis.argsort().argsort() * groups // len(counts) for axis in axes]
    for _ in range(STARTS - len(guesses)):
        centres = random.permutation(traits)[:groups]
        guesses.append(((traits[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1))
    return np.eye(groups)[guesses[: STARTS if groups > 1 else 1]]


def _traits(counts: Counts, random: np.random.Generator) -> Floats:
    """Return each learner's amount and mix on even scales, blurred so that small counts leave no gaps."""
    blurred = counts + random.random(counts.shape)
    amount = np.log(counts.sum(axis=1) + random.random(len(counts)) - 0.5)
    return np.column_stack([amount, np.sqrt(blurred / blurred.sum(axis=1, keepdims=True))])


def are_apart(counts: Counts, group: NDArray[np.intp], seed: int) -> bool:
    """Return whether, for every two groups, reliably fewer learners lie midway than around either centre."""
    from scipy.special import bdtr

    traits = _traits(counts, np.random.default_rng(seed))
    centres = np.array([traits[group == one].mean(axis=0) for one in range(group.max() + 1)])
    variances = (traits - centres[group]).var(axis=0) + 1e-9
    for one, other in combinations(range(len(centres)), 2):
        gap = centres[other] - centres[one]
        theirs = traits[np.isin(group, (one, other))] - centres[one]
        place = theirs @ (gap / variances) / (gap @ (gap / variances) + 1e-12)
        first, midway, second = np.histogram(place, [-0.25, 0.25, 0.75, 1.25])[0]
        if not min(first, second) or bdtr(midway, midway + min(first, second), 0.5) > ALPHA:
            return False
    return True
