"""The searches behind one candidate model: on all the data, and with learners held out."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.data.covariates import whitening
from learnmap.pipelines.models.data.dataset import Dataset
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.em import step
from learnmap.pipelines.models.kernels.lanes import IMPOSSIBLE, Floats
from learnmap.pipelines.models.search.racing import QUICK, THOROUGH, Effort, Ground, Search, SearchReport
from learnmap.pipelines.models.search.running import Runner, Steps
from learnmap.pipelines.models.search.starts import flat
from learnmap.pipelines.models.vector import coefficients, in_canonical_order, normalised, row_totals

Folds = int | Literal["leave-one-out"] | None
MOST_FOLDS = 500


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidate:
    shape: Shape
    units: Units  # with a whitened design
    whitening: Floats
    given: Floats  # starting values, with whitened coefficients
    starts: int | None
    seed: int

    @classmethod
    def of(cls, shape: Shape, data: Dataset, *, given: Floats, starts: int | None, seed: int) -> "Candidate":
        units = data.units_for(shape)
        matrix, given = whitening(units.design), given.copy()
        coefficients(shape, given)[:] = coefficients(shape, given) @ np.linalg.inv(matrix).T
        units = units._replace(design=units.design @ matrix)
        candidate = cls(shape=shape, units=units, whitening=matrix, given=given, starts=starts, seed=seed)
        if not shape.allowed.all():
            logliks = step(shape, units, data.pooled_weights(), flat(shape)[None]).logliks[0]
            if impossible := int((logliks[data.kind] < IMPOSSIBLE / 2).sum()):
                raise LearnmapError(
                    f"The fixed zeros make {impossible:,} of the sequences impossible. Fix fewer."
                )
        has_one_optimum = len(shape.states) == 1 and (len(units.events) == 0 or shape.states[0] == 1)
        return replace(candidate, starts=starts or 1) if has_one_optimum else candidate

    def fit(self, weights: Floats, runner: Runner) -> Steps[tuple[Floats, SearchReport]]:
        vector, report = yield from self._search(weights, runner, THOROUGH, stream=0)
        expected = step(self.shape, self.units, weights, vector[None])
        coefficients(self.shape, vector)[:] = coefficients(self.shape, vector) @ self.whitening.T
        return in_canonical_order(
            self.shape, vector, expected.counts[0], expected.members[0].sum(axis=0)
        ), report

    def hold_out(
        self, data: Dataset, fold_of: NDArray, fold: int, runner: Runner
    ) -> Steps[tuple[float, bool]]:
        """Return the log-likelihood of one fold under a search of the rest, and whether time ran out.

        The search starts afresh, because the full fit has seen the held-out learners.
        """
        shape, training = self.shape, data.pooled_weights(fold_of != fold)
        vector, report = yield from self._search(training, runner, QUICK, stream=fold + 1)
        # One imagined event in each row, lest a single unseen move outweigh everything else.
        counts = step(shape, self.units, training, vector[None]).counts[0]
        vector[: len(counts)] = counts + shape.allowed / row_totals(shape, shape.allowed)
        testing = data.pooled_weights(fold_of == fold)
        logliks = step(shape, self.units, testing, normalised(shape, vector)[None]).logliks[0]
        return float((logliks * testing).sum()), report.timed_out

    def _search(
        self, weights: Floats, runner: Runner, effort: Effort, *, stream: int
    ) -> Steps[tuple[Floats, SearchReport]]:
        random = np.random.default_rng([self.seed, stream])
        search = Search(self.shape, Ground(self.units, weights), runner=runner, random=random)
        if self.starts is None:
            return search.best_optimum(effort, self.given)
        return search.every_start(self.starts, self.given)


def deal_folds(data: Dataset, folds: Folds, seed: int) -> NDArray[np.int64]:
    """Return the fold of each unit. All of a learner's sequences are in one."""
    learner = np.unique(data.learner, return_inverse=True)[1]
    learners = int(learner.max()) + 1
    count = learners if folds == "leave-one-out" else folds
    if not isinstance(count, int) or not 2 <= count <= min(learners, MOST_FOLDS):
        raise LearnmapError(
            f"Cannot hold out {learners:,} learner{'s' * (learners > 1)} in “{folds}” folds. "
            f"Give a number from 2 up to the number of learners, or leave-one-out; at most {MOST_FOLDS}."
        )
    return np.random.default_rng(seed).permutation(learners)[learner] % count
