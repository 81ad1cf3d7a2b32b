"""What to compare when nobody has said."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd

from learnmap.pipelines.inference.comparison.periods import session_days
from learnmap.pipelines.inference.comparison.splits import is_cut_by_default, level_names
from learnmap.pipelines.logs.learners.letters import letter_ranks
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.sources.moodle.strings import languages

# The likeliest names of a course's outcome come first.
GRADE_NAMES = (
    r"final.*(grade|mark|score|result)|course.?total|^("
    + "|".join(re.escape(name) for language in languages().values() for name in language.course_total)
    + ")",
    r"^(final|total|overall|(final )?results?)$",
    r"grade|mark|score",
)
ACHIEVEMENT = r"\bgpa\b|achiev"  # the last resort, which may be bands such as High and Low
MOST_LEVELS = 6  # the pairs, and so the time, grow with its square


def usable_attributes(learners: pd.DataFrame) -> pd.DataFrame:
    """Those with two or more values."""
    finite = learners.replace([np.inf, -np.inf], np.nan)
    return finite.loc[:, finite.nunique() > 1]


def grade_attribute(learners: pd.DataFrame) -> str | None:
    """The column that looks most like a final grade. Its name decides, never how well it separates maps.

    It may hold letters, which `letter_ranks` turns into numbers.
    """
    numbers = [name for name in reversed(learners.columns) if is_cut_by_default(learners[name])]
    graded = [name for name in reversed(learners.columns) if re.search("|".join(GRADE_NAMES), name, re.I)]
    letters = [name for name in graded if letter_ranks(learners[name]) is not None]
    grades = [name for words in GRADE_NAMES for name in numbers + letters if re.search(words, name, re.I)]
    bands = [name for name in reversed(learners.columns) if re.search(ACHIEVEMENT, name, re.I)]
    return next(iter(grades + bands), None)


def largest_levels(values: pd.Series) -> tuple[str, ...]:
    """In the order of their groups."""
    largest = values.value_counts().index[:MOST_LEVELS]
    return tuple(level_names(values[values.isin(largest)]))


def middle_day(sequences: Sequences) -> date:
    """About half of the sessions begin before it, and some do if any can."""
    days = np.sort(session_days(sequences))
    return max(days[len(days) // 2].item(), days[0].item() + timedelta(1))


def halves(sequences: Sequences) -> tuple[tuple[date, date], tuple[date, date]]:
    """The days from the middle one on, and those before it."""
    days, middle = session_days(sequences), middle_day(sequences)
    return (middle, max(days.max().item(), middle)), (days.min().item(), middle - timedelta(1))
