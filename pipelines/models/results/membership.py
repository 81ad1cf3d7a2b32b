"""What the covariates say about cluster membership, as tables."""

from typing import Literal

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.data.dataset import Dataset
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.matrices import Matrices
from learnmap.pipelines.models.vector import coefficients

Errors = Literal["full", "conditional"]
# A standard error of this many log-odds across a term's range says that the data do not settle it.
UNDETERMINED = 100.0


def coefficient_table(
    model: Matrices, data: Dataset, *, reference: int, plain: Floats, robust: Floats | None, by_level: bool
) -> pd.DataFrame:
    """Return the coefficients with their uncertainty.

    Intervals and p-values use the `robust` covariance if there is one, with the t distribution.
    """
    from scipy import special

    clusters, terms = len(model.clusters), len(model.design.terms)
    others = [one for one in range(clusters) if one != reference]
    rows, names = _levels(model) if by_level else (np.eye(terms), model.design.names)
    contrast = np.kron((np.eye(clusters)[others] - np.eye(clusters)[reference])[:, 1:], rows)
    estimate = contrast @ coefficients(model.shape, model.vector)[1:].ravel()

    def standard_errors(covariance: Floats) -> Floats:
        return np.sqrt(np.abs(np.einsum("ij,jk,ik->i", contrast, covariance, contrast)))

    error, freedom = standard_errors(plain), np.inf
    # The sandwich is small, not large, when a cluster has nobody at some level: so judge by the plain one.
    reach = np.ones(len(rows)) if by_level else _reach(data.distinct.design)
    undetermined = error * np.tile(reach, len(others)) > UNDETERMINED
    if robust is not None:
        learners = len(np.unique(data.learner))
        error, freedom = standard_errors(robust), max(learners - 1, 1)
        undetermined |= learners <= terms
    error = np.where(undetermined | (error == 0), np.inf, error)
    margin = special.stdtrit(freedom, 0.975) * error
    return pd.DataFrame(
        {
            "estimate": estimate,
            "se": error,
            "low": estimate - margin,
            "high": estimate + margin,
            "p": 2 * special.stdtr(freedom, -np.abs(estimate) / error),
        },
        pd.MultiIndex.from_product(
            [[model.clusters[one] for one in others], names], names=["cluster", "term"]
        ),
    )


def _levels(model: Matrices) -> tuple[Floats, list[str]]:
    """Return the design's row for each level of its one covariate, and their names."""
    if len(model.design.covariates) != 1 or not (only := model.design.covariates[0]).levels:
        raise LearnmapError("Log-odds by level need a model with one covariate, which is not a number.")
    rows = model.design.matrix(pd.DataFrame({only.name: only.levels}))
    return rows, [f"{only.name}[{level}]" for level in only.levels]


def _reach(design: Floats) -> Floats:
    """Return the range of each term. An intercept far from the data is uncertain by that distance alone."""
    ranges = np.ptp(design, axis=0)
    varying = ranges > 0
    distance = (np.abs(design[:, varying]).min(axis=0) / ranges[varying]).sum()
    return np.where(varying, ranges, 1 / (1 + distance))


def probabilities_by_level(model: Matrices, data: Dataset) -> pd.DataFrame:
    if not model.design.covariates:
        raise LearnmapError('This model has no covariates. Fit it with some, such as covariates="GPA".')
    rows = {}
    for covariate in model.design.covariates:
        values = data.learners_covariates[covariate.name]
        levels = covariate.levels or values.quantile([0.25, 0.5, 0.75]).unique().tolist()
        for level in levels:
            prior = model.prior(model.design.matrix(data.covariates.assign(**{covariate.name: level})))
            label = level if isinstance(level, str) else f"{level:.6g}"
            rows[covariate.name, label] = np.average(prior, axis=0, weights=data.weights)
    index = pd.MultiIndex.from_tuples(rows, names=["covariate", "level"])
    return pd.DataFrame(list(rows.values()), index, model.clusters)
