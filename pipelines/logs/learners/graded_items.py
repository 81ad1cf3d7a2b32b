"""Tables with a row for each learner and graded item, which become a column for each item."""

import re

import pandas as pd

from learnmap.pipelines.logs.learners.attributes import is_grade_name, typed_attributes
from learnmap.pipelines.logs.learners.letters import letter_ranks
from learnmap.pipelines.logs.values import natural_order
from learnmap.pipelines.text.names import squash, told_apart

ITEM_NAME = re.compile(
    "(id|grade)?(item|assignment|assessment|task|activity|quiz|test|exam|exercise|question|component|subject"
    "|module|unit|week|title)(name|title|id|no|nr|number)?"
)
NOT_THE_GRADE = re.compile("(?i)max|possible|out.?of|weight|date|time|min(imum)?$")
MOST_ITEMS = 2_000
REPEATS_ALLOWED = 0.2  # the share of rows that may be a second row for one learner and item


def a_column_per_item(cells: pd.DataFrame, learner: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Spreads the grades over a column for each item, if the table has items. Its rows stay as they are."""
    if learner.is_unique:
        return cells
    several = cells.groupby(learner).nunique() > 1
    varying = list(several.columns[several.any()])
    if not (item := _item_column(cells[varying], learner)):
        return cells
    typed = typed_attributes(cells.drop(columns=item))[0]
    graded = [
        name
        for name, values in typed.items()
        if (pd.api.types.is_numeric_dtype(values) or letter_ranks(values) is not None)
        and not NOT_THE_GRADE.search(name)
    ]
    grades = [name for name in graded if name in varying]
    grades = [name for name in grades if is_grade_name(name)] or grades
    if not grades:
        return cells
    labels = cells[item].astype("str")
    items = natural_order(labels.dropna().unique())
    titles = [f"{item} {one}" if one.isdigit() else one for one in items]
    names = [title if len(grades) == 1 else f"{title}: {grade}" for grade in grades for title in titles]
    spread = [cells[grade].astype("str").where(labels == one) for grade in grades for one in items]
    notes.append(f"The table has a row for each “{item}”, so each of them became a column.")
    if unnamed := int(labels.isna().sum()):
        notes.append(f"{unnamed:,} row(s) have no “{item}”, so their grades were not used.")
    steady = cells.drop(columns=varying)
    return pd.concat([steady, *spread], axis="columns").set_axis(
        told_apart([*steady, *names]), axis="columns"
    )


def _item_column(varying: pd.DataFrame, learner: pd.Series) -> str | None:
    """Returns the column whose values many learners have, each once. A name such as “Item” decides first."""
    named = [name for name in varying if ITEM_NAME.fullmatch(squash(name))]
    for name in sorted(varying, key=lambda name: (name not in named, squash(name).endswith("id"))):
        labels = varying[name].astype("str")
        is_text = not is_grade_name(name) and labels.str.contains(r"[^\W\d]{2}|[A-Za-z]\d").any()
        repeats = pd.DataFrame({"learner": learner, "item": labels}).duplicated().mean()
        is_shared = labels.nunique() <= min(MOST_ITEMS, 0.75 * len(labels))
        if (name in named or is_text) and repeats <= REPEATS_ALLOWED and is_shared:
            return name
    return None
