"""Checks that a column of ids or times still tells its people and moments apart."""

import re

import pandas as pd

from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs.values import distinct, holds, joined, sample
from learnmap.pipelines.text.names import first_column, squash

ROUNDED = r"^\d([.,]\d{1,5})?E\+(0[89]|[12]\d)$"  # 2.02502E+11
CUT_TO_15_DIGITS = r"^\d{15}0{2,}$"
_ID = "(id|code|name|no)?"
PLACES = (
    "(country|cnt|nation|region|district|province|school|(cnt)?sch|institution|university|college|campus|site"
    f"|cent(re|er)){_ID}"
)
# One learner may well be in several of these.
CLASSES = f"(class(room)?|cohort|section|group|team|course?|kurs|curso|corso|cursus)({_ID}|title)"
SHARE_REPEATED = 0.2  # of the ids


def check_not_rounded(table: pd.DataFrame, ids: list[str], time: str | None) -> None:
    """Refuses columns whose long numbers a spreadsheet has shortened, since different ones became equal."""
    for name in filter(None, [*ids, time]):
        values = sample(table[name]) if name == time else distinct(table[name])[1].astype("str")
        lost = holds(values, ROUNDED)
        if name == time:
            lost &= lost.sum() * 2 > len(lost)
        elif (cut := holds(values, CUT_TO_15_DIGITS)).all():
            lost = cut
        if lost.any():
            raise LearnmapError(
                f"Use the file as it was exported, without saving it from a spreadsheet, or import “{name}” "
                f"there as text. A spreadsheet has rounded its numbers, such as “{values[lost].iloc[0]}”, so "
                f"different {'times' if name == time else 'ids'} have become the same."
            )


def with_joined_learner(table: pd.DataFrame, learner: str | None) -> pd.DataFrame:
    """Adds the column that a learner such as "school+student" names."""
    if not learner or "+" not in learner or learner in table:
        return table
    first, *more = parts = [first_column(table.columns, part.strip()) for part in learner.split("+")]
    if not all(parts):
        return table
    whole = table[first]
    for part in more:
        whole = joined(whole, table[part], " ")
    return table.assign(**{learner: whole.where(table[parts[-1]].notna())})


def check_ids_are_whole(table: pd.DataFrame, learner: str) -> None:
    """Asks whether an id that turns up in several countries, schools, courses or classes is one person."""
    for name in table.columns.drop(learner):
        is_class = re.fullmatch(CLASSES, squash(name))
        if not (is_class or re.fullmatch(PLACES, squash(name))):
            continue
        if is_class and not holds(sample(table[learner]), r"^\D{0,2}\d{1,3}$").all():
            continue  # only a number in the register begins again in each class
        places = table[[learner, name]].dropna().drop_duplicates().groupby(learner, observed=True).size()
        if (places > 1).mean() >= SHARE_REPEATED:
            raise AmbiguityError(
                f"The same “{learner}” occurs with different values of “{name}”. Are those different people?",
                "learner",
                {
                    f"{name}+{learner}": f"Yes: {name} with {learner}, {places.sum():,} learners",
                    learner: f"No: {learner} alone, {len(places):,} learners",
                },
            )
