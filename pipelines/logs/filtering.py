"""Keeping the events of some dates and some learners."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import AttributeFilter, Filters
from learnmap.pipelines.logs.report import Clock
from learnmap.pipelines.text.names import find_column


def passing_events(
    events: pd.DataFrame, learners: pd.DataFrame, clock: Clock, filters: Filters
) -> NDArray[np.bool_]:
    chosen = np.ones(len(learners), bool)
    if filters.learners:
        if unknown := [name for name in filters.learners if name not in learners.index]:
            raise LearnmapError(f"The log has no learner “{unknown[0]}”. Check the filter's spelling.")
        chosen &= learners.index.isin(filters.learners)
    for attribute in filters.attributes:
        chosen &= _passes(learners, attribute)
    keep = chosen[events["learner"].cat.codes.to_numpy()]

    if (filters.start or filters.end) and clock != "calendar":
        raise LearnmapError("This log has no dates. Remove the date filter.")
    time = events["time"].to_numpy()
    if filters.start:
        keep &= time >= np.datetime64(filters.start)
    if filters.end:
        keep &= time < np.datetime64(filters.end) + np.timedelta64(1, "D")
    if not keep.any():
        raise LearnmapError("No event passes the filters. Widen or clear them.")
    return keep


def _passes(learners: pd.DataFrame, attribute: AttributeFilter) -> NDArray[np.bool_]:
    values = learners[find_column(learners.columns, attribute.column, "the learners' attributes")]
    is_number = pd.api.types.is_numeric_dtype(values)
    passes = np.ones(len(values), bool)
    if attribute.values:
        wanted = pd.to_numeric(list(attribute.values), errors="coerce") if is_number else attribute.values
        passes &= (values.isin(wanted) & values.notna()).to_numpy()
    if attribute.low is not None or attribute.high is not None:
        if not is_number:
            raise LearnmapError(f"“{attribute.column}” is not a number. Filter it by its values.")
        low = -np.inf if attribute.low is None else attribute.low
        high = np.inf if attribute.high is None else attribute.high
        passes &= values.between(low, high).to_numpy()
    return passes
