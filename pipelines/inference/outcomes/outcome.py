"""An outcome as it is: a number, a letter, a band such as High, or pass and fail."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.defaults import grade_attribute
from learnmap.pipelines.logs.learners.letters import letter_ranks
from learnmap.pipelines.text.names import find_column, quoted, squash

# From the worst result to the best, as squashed words.
LADDER = (
    r"withdr[ae]wn?|drop(ped)?(out)?",
    r"fail(ed)?|notpassed|no|false|incomplete|notcompleted|unsatisfactory|low(er)?(achievers?)?|poor",
    r"pass(ed)?|yes|true|completed?|satisfactory|(mid(dle)?|medium|moderate|average)(achievers?)?",
    r"merit|credit|good",
    r"distinction|high(er)?(achievers?)?|excellent",
)
RESULT = r"result|outcome|pass|status"


@dataclass(frozen=True, eq=False)
class Outcome:
    """`values` follow the log's learners, and are higher for a better result."""

    values: pd.Series
    levels: tuple[str, ...] = ()  # if it is text: the words for the values 0, 1, 2 and so on

    @property
    def name(self) -> str:
        return str(self.values.name)


def default_outcome(learners: pd.DataFrame) -> str | None:
    """Return the column that looks most like a final grade, or else like a pass or a fail."""
    results = (name for name in reversed(learners.columns) if re.search(RESULT, name, re.I))
    return grade_attribute(learners) or next((name for name in results if _rungs(learners[name])), None)


def outcome_in(learners: pd.DataFrame, by: str | None) -> Outcome:
    column = (
        find_column(learners.columns, by, "the learners' attributes") if by else default_outcome(learners)
    )
    if column is None and learners.columns.empty:
        raise LearnmapError("This needs grades. Add a gradebook, or any table with a row for each learner.")
    if column is None:
        raise LearnmapError(f"No column looks like a final grade. Choose one of {quoted(learners.columns)}.")
    values = learners[column]
    if pd.api.types.is_numeric_dtype(values):
        return Outcome(values.astype(np.float64).replace([np.inf, -np.inf], np.nan))
    words = values.dropna().map(str)
    if rungs := _rungs(words):
        ranks = words.map(rungs)
    elif (letters := letter_ranks(values)) is not None:
        ranks = letters.dropna()
    elif words.nunique() == 2:
        ranks = words == words.max()
    else:
        raise LearnmapError(
            f"The values of “{column}” have no order, so nothing can rise or fall with it. "
            "Choose a number, a letter grade or a column with two values, or compare its groups' maps."
        )
    codes = ranks.astype(float).rank(method="dense") - 1
    levels = tuple(words[codes.index].groupby(codes).first())
    return Outcome(codes.reindex(learners.index).rename(column), levels)


def _rungs(values: pd.Series) -> dict[str, int]:
    """Return each level's place on the ladder, or nothing unless all have one and they differ."""
    found = {}
    for level in values.dropna().map(str).unique():
        places = [place for place, words in enumerate(LADDER) if re.fullmatch(words, squash(level))]
        if not places:
            return {}
        found[level] = places[0]
    return found if len(set(found.values())) > 1 else {}
