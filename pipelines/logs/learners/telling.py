"""Telling a table about learners from a log, when somebody gives a file without saying which it is."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from learnmap.pipelines.errors import LearnmapError, NotALogError
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.importing.columns import ACTION_NAMES, LEARNER_NAMES, TIME_NAMES, named
from learnmap.pipelines.logs.importing.recognition import recognise
from learnmap.pipelines.logs.learners.attributes import is_grade_name, name_columns
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources import long_table
from learnmap.pipelines.logs.sources.wide_table import step_columns


def kind_of(tables: Sequence[Table]) -> Literal["log", "learners", "either"]:
    """Says what the tables can be, by their own look. Whose rows they hold has yet to be seen."""
    try:
        source, parts, _ = recognise(tables, Recipe())
    except LearnmapError as error:
        return "learners" if isinstance(error, NotALogError) else "log"
    cells = parts[0].cells
    if source.is_wide:
        not_steps = set(name_columns(cells) or ()) | set(filter(is_grade_name, cells))
        return "learners" if not_steps & set(step_columns(cells)) else "either"
    return _kind_of_long(cells) if source is long_table.SOURCE else "log"


def _kind_of_long(cells: pd.DataFrame) -> Literal["log", "learners", "either"]:
    who = list(name_columns(cells) or named(cells, LEARNER_NAMES)[:1])
    if who and not cells.duplicated(who).any():
        return "learners"  # one event each makes no sequence
    action, has_grades = named(cells, ACTION_NAMES)[:1], any(map(is_grade_name, cells))
    if not named(cells, TIME_NAMES):
        return "learners" if has_grades and not action else "either"
    if action and not (has_grades and who and not cells.duplicated([*who, *action]).any()):
        return "log"
    return "either"
