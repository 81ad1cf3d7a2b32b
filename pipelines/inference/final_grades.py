"""The learners' final grades as numbers, whether the gradebook holds numbers or letters."""

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.defaults import grade_attribute
from learnmap.pipelines.logs.learners.letters import letter_ranks
from learnmap.pipelines.text.names import find_column


def final_grades(learners: pd.DataFrame, by: str | None = None) -> pd.Series | None:
    """Return the column `by`, or else the one that looks most like a final grade, if there is one.

    Letters become ranks, with 1 for the lowest, and the name of the result then says so.
    """
    column = (
        find_column(learners.columns, by, "the learners' attributes") if by else grade_attribute(learners)
    )
    if column is None:
        return None
    values = learners[column]
    if pd.api.types.is_numeric_dtype(values):
        return values.astype(np.float64).replace([np.inf, -np.inf], np.nan)
    if (ranks := letter_ranks(values)) is not None:
        return ranks.rename(f"{column} (ranked from 1)")
    if by:
        raise LearnmapError(f"“{column}” holds neither numbers nor letter grades. Choose another column.")
    return None
