"""What each covariate does to each move, as a difference in probability."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from learnmap.pipelines.models.data.covariates import Covariate
from learnmap.pipelines.models.kernels.arrays import Shape
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.varying.situations import Regressors
from learnmap.pipelines.models.varying.uncertainty import probabilities

FEWEST_LEARNERS = 5
FEWEST_USES = 5  # of a move on either side, for its curvature to say how sure it is
LEAST_EXITS = 0.5  # expected; with fewer there is no data


@dataclass(frozen=True)
class Contrast:
    """Two values of one covariate: a level against the first, or the upper quartile against the lower."""

    covariate: str
    first: str | float
    second: str | float

    @property
    def sides(self) -> tuple[str, str]:
        first, second = (f"{one:.4g}" if isinstance(one, float) else one for one in (self.first, self.second))
        return f"{self.covariate} {first}", f"{self.covariate} {second}"

    @property
    def name(self) -> str:
        return " against ".join(self.sides)


def contrasts(covariate: Covariate, regressors: Regressors) -> Iterator[Contrast]:
    if covariate.levels:
        yield from (Contrast(covariate.name, level, covariate.levels[0]) for level in covariate.levels[1:])
        return
    values = regressors.profiles[covariate.name].to_numpy(float)
    low, high = np.quantile(values[regressors.profile], [0.25, 0.75], method="nearest").tolist()
    yield Contrast(
        covariate.name, *((high, low) if high > low else (float(values.max()), float(values.min())))
    )


def effect(
    contrast: Contrast,
    regressors: Regressors,
    shape: Shape,
    vector: Floats,
    rows: slice,
    exits: Floats,
    sway: Floats,
) -> dict[str, Floats]:
    """Return matrices for these `rows` of moves, averaged over the events with their other covariates.

    `exits` is (profiles, rows) and `sway` is each learner's influence on the slopes.
    """
    shares, means, moved, uses = regressors.sizes / regressors.sizes.sum(), [], [], []
    for value in (contrast.first, contrast.second):
        design = regressors.rows(regressors.profiles.assign(**{contrast.covariate: value}), shape.slopes)
        chances = probabilities(shape, vector, design)[:, rows]
        weighted = chances[..., None] * (shares[:, None] * design)[:, None, None]
        # The gradient of the mean probability of j in the slopes of k is that of p_j (1 if j is k, less p_k).
        crossed = np.einsum("sijt,sik->ijkt", weighted, chances, optimize=True)
        own = np.einsum("lijt,ijt->lij", sway[:, rows], weighted.sum(axis=0))
        moved.append(own - np.einsum("likt,ijkt->lij", sway[:, rows], crossed, optimize=True))
        uses.append(
            exits[_near(regressors.profiles[contrast.covariate], value, contrast)].sum(axis=0)[:, None]
        )
        means.append(np.where(uses[-1] >= LEAST_EXITS, np.tensordot(shares, chances, 1), np.nan))
    variance = ((moved[0] - moved[1]) ** 2).sum(axis=0)
    # At a probability of zero the gradient vanishes, so a rare move gets at least Agresti and Caffo's.
    shrunk = [(mean * count + 1) / (count + 2) for mean, count in zip(means, uses, strict=True)]
    least = sum(one * (1 - one) / (count + 2) for one, count in zip(shrunk, uses, strict=True))
    rarest = np.minimum(
        *(np.minimum(mean, 1 - mean) * count for mean, count in zip(means, uses, strict=True))
    )
    error = np.sqrt(np.where(rarest < FEWEST_USES, np.maximum(variance, least), variance))
    error = error if len(sway) >= FEWEST_LEARNERS else np.full_like(error, np.nan)
    difference, margin = means[0] - means[1], stdtrit(len(sway) - 1, 0.975) * error
    return {
        "first": means[0],
        "second": means[1],
        "difference": difference,
        "low": np.maximum(difference - margin, -1),
        "high": np.minimum(difference + margin, 1),
        "p": 2 * stdtr(len(sway) - 1, -np.abs(difference) / np.maximum(error, 1e-300)),
    }


def _near(values: pd.Series, value: str | float, contrast: Contrast) -> NDArray[np.bool_]:
    """Return the profiles that speak for one side: those of its level, or those nearer to its number."""
    if isinstance(value, str):
        return (values == value).to_numpy(bool)
    middle = (float(contrast.first) + float(contrast.second)) / 2
    return (values >= middle if value == contrast.first else values < middle).to_numpy(bool)
