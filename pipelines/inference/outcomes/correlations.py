"""Spearman's correlation of a measure with an outcome, under a study's design."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from learnmap.pipelines.inference.comparison.design import StudyDesign, Units
from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.inference.tallies import Floats, Positions

FEWEST_SPARE = 6  # units, beyond those that the design uses up
FEWEST_UNLIKE = 3  # units that differ from the commonest value; with fewer, the t distribution misleads


def ranked_units(design: StudyDesign, learners: Positions) -> Units:
    """Return the units with their covariates as ranks too, as Spearman's partial correlation has them."""
    units = design.units(learners)
    return (
        replace(units, covariates=ranks_of(units.covariates[units.of_learner], units))
        if units.covariates.size
        else units
    )


def ranks_of(values: Floats, units: Units) -> Floats:
    """Rank the units' means from 0 to 1, within their strata. `values` is (learners,) or (learners, any)."""
    means = pd.DataFrame(units.means(values).round(10)).groupby(units.stratum)
    ranks = (means.rank().to_numpy() - 0.5) / np.bincount(units.stratum)[units.stratum, None]
    return ranks.reshape(len(units), *values.shape[1:])


def spare_units(units: Units) -> int:
    return len(units) - units.basis.shape[1] - 1


def varies(ranks: Floats, units: Units) -> bool:
    unlike = (
        len(ranks)
        - pd.DataFrame({"at": units.stratum, "rank": ranks}).value_counts().groupby("at").max().sum()
    )
    return bool(unlike >= FEWEST_UNLIKE and not units.explains(ranks))


def correlation(measure: Floats, outcome: Floats, units: Units) -> dict[str, float] | None:
    """Return `rho`, its interval (Bonett and Wright, 2000) and `p`, or None with too little to test."""
    if (spare := spare_units(units)) < FEWEST_SPARE:
        return None
    ranks = ranks_of(np.column_stack([measure, outcome]), units)
    if not all(varies(column, units) for column in ranks.T):
        return None
    rho = float(np.asarray(np.corrcoef(units.residuals(ranks).T))[0, 1])
    near = float(np.clip(rho, -1 + 1e-12, 1 - 1e-12))
    margin = ndtri(1 - ALPHA / 2) * np.sqrt((1 + rho**2 / 2) / (spare - 1))
    low, high = np.tanh(np.arctanh(near) + np.array([-margin, margin])).tolist()
    p = float(2 * stdtr(spare, -abs(near) * np.sqrt(spare / (1 - near**2))))
    return {"rho": rho, "low": low, "high": high, "p": p}
