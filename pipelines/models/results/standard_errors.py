"""The uncertainty of the coefficients that explain cluster membership."""

from itertools import pairwise

import numpy as np

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.data.covariates import whitening
from learnmap.pipelines.models.data.dataset import Dataset
from learnmap.pipelines.models.kernels.em import Expectations, step
from learnmap.pipelines.models.kernels.lanes import WIDTH, Floats, Integers
from learnmap.pipelines.models.matrices import Matrices
from learnmap.pipelines.models.vector import coefficients, row_totals

ON_THE_BOUNDARY = 1e-5  # a smaller probability is at zero, where the likelihood has no quadratic peak
MOST_PARAMETERS = 4000
NUDGE = 1e-4
LEAST_INFORMATION = 1e-9


class Information:
    """This holds the log-likelihood's derivatives in the free log-probabilities and whitened coefficients.

    The E-step gives the exact gradient. Its central differences, a start in each lane, give the Hessian.
    """

    def __init__(self, model: Matrices, data: Dataset) -> None:
        self.shape, self.data, self.weights = model.shape, data, data.pooled_weights()
        units = data.units_for(model.shape)
        self.whitening = whitening(units.design)
        self.units = units._replace(design=units.design @ self.whitening)
        self.vector = model.vector.copy()
        logits = coefficients(self.shape, self.vector)
        logits[:] = np.linalg.solve(self.whitening, logits.T).T
        self.prior = model.prior(units.design)
        self.count = logits[1:].size

    def conditional(self) -> Floats:
        """Return the covariance if all else, and each unit's cluster, were known: the
        Markov chapter's kind.
        """
        totals = np.bincount(self.units.profile, self.weights, len(self.prior))
        prior, design = self.prior[:, 1:], self.units.design
        curvature = prior[:, :, None] * (np.eye(prior.shape[1]) - prior[:, None, :])
        information = np.einsum("r,rkl,ri,rj->kilj", totals, curvature, design, design, optimize=True)
        return self._unwhitened(_inverse(information.reshape(self.count, self.count)))

    def full(self) -> tuple[Floats, Floats]:
        """Return the inverse of the observed information, and the sandwich that is robust by learner."""
        free = self._free()
        if len(free) > MOST_PARAMETERS:
            raise LearnmapError(
                f"Full standard errors take at most {MOST_PARAMETERS:,} parameters, and this model has "
                f"{len(free):,}. Group the actions into fewer kinds, or ask for conditional ones."
            )
        hessian = np.empty((len(free), len(free)))
        for first in range(0, len(free), WIDTH):
            chosen = free[first : first + WIDTH]
            nudges = NUDGE * (chosen[:, None] == np.arange(self.shape.size))
            ahead, behind = (self._gradient(self._moved(sign * nudges))[:, free] for sign in (1, -1))
            hessian[first : first + WIDTH] = (ahead - behind) / (2 * NUDGE)
        columns = _inverse(-(hessian + hessian.T) / 2)[:, -self.count :]

        # A unit's pull on a coefficient is the slope of its log-likelihood along that column.
        learner = np.unique(self.data.learner, return_inverse=True)[1]
        pulls = []
        for first in range(0, self.count, WIDTH):
            directions = np.zeros((min(WIDTH, self.count - first), self.shape.size))
            directions[:, free] = columns[:, first : first + WIDTH].T
            scale = NUDGE / np.abs(directions).max(axis=1, keepdims=True)
            ahead, behind = (self._expect(self._moved(sign * scale * directions)).logliks for sign in (1, -1))
            slopes = (ahead - behind) / (2 * scale)
            pulls += [np.bincount(learner, slope[self.data.kind] * self.data.weights) for slope in slopes]
        learners = len(pulls[0])
        sandwich = np.inner(pulls, pulls) * learners / max(learners - 1, 1)
        return self._unwhitened(columns[-self.count :]), self._unwhitened(sandwich)

    def _free(self) -> Integers:
        """Each row's largest probability is its reference, and the first cluster's coefficients are zero."""
        shape = self.shape
        counts = self._expect(self.vector[None]).counts[0]
        free = (self.vector[: len(counts)] > ON_THE_BOUNDARY) & (counts > ON_THE_BOUNDARY)
        for start, stop in pairwise(shape.rows_at):
            free[start + self.vector[start:stop].argmax()] = False
        return np.concatenate([np.flatnonzero(free), np.arange(shape.size - self.count, shape.size)])

    def _moved(self, changes: Floats) -> Floats:
        probabilities = len(self.shape.allowed)
        moved = self.vector + changes
        moved[:, :probabilities] = self.vector[:probabilities] * np.exp(changes[:, :probabilities])
        moved[:, :probabilities] /= row_totals(self.shape, moved)
        return moved

    def _expect(self, vectors: Floats) -> Expectations:
        return step(self.shape, self.units, self.weights, vectors)

    def _gradient(self, vectors: Floats) -> Floats:
        expected, design = self._expect(vectors), self.units.design
        of_logs = expected.counts - vectors[:, : expected.counts.shape[1]] * row_totals(
            self.shape, expected.counts
        )
        logits = design @ coefficients(self.shape, vectors).mT
        odds = np.exp(logits - logits.max(axis=2, keepdims=True))
        predicted = odds * (expected.members.sum(axis=2) / odds.sum(axis=2))[..., None]
        return np.hstack([of_logs, ((expected.members - predicted).mT @ design).reshape(len(vectors), -1)])

    def _unwhitened(self, covariance: Floats) -> Floats:
        back = np.kron(np.eye(len(self.shape.states) - 1), self.whitening)
        return back @ covariance @ back.T


def _inverse(information: Floats) -> Floats:
    """A flat direction of the likelihood gets a huge variance, where a pseudo-inverse would give none."""
    values, vectors = np.linalg.eigh(information)
    return (vectors / np.maximum(np.abs(values), LEAST_INFORMATION)) @ vectors.T
