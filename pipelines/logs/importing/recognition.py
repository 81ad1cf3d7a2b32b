"""Which kind of log a table is, and which tables among several belong to it."""

from collections.abc import Sequence

import pandas as pd

from learnmap.pipelines.errors import LearnmapError, NotALogError
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.importing.columns import ACTION_NAMES, TIME_NAMES, named
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources import long_table
from learnmap.pipelines.logs.sources.catalogue import SOURCES
from learnmap.pipelines.logs.sources.source import Source, has
from learnmap.pipelines.logs.values import some_rows
from learnmap.pipelines.text.names import first_column, quoted, squash


def recognise(tables: Sequence[Table], recipe: Recipe) -> tuple[Source, list[Table], list[Table]]:
    """The source, its tables, and the tables that are something else, such as grades."""
    if recipe.source and recipe.source not in SOURCES:
        raise LearnmapError(f"There is no source “{recipe.source}”. Choose from {quoted(SOURCES)}.")
    filled = [table for table in tables if len(table.cells)]
    if not filled:
        raise LearnmapError(
            f"Export a period in which something happened: {tables[0].name} has a header but no rows."
        )
    logs = []
    known: dict[tuple[str, ...], Source] = {}  # by header, since a class's many files are all alike
    for table in filled:
        header = tuple(table.cells.columns)
        kind = known[header] = known.get(header) or _source_of(table.cells, recipe)
        if _shows_events(table.cells, kind, recipe):
            logs.append((table, kind))
    # A table of numbered marks can pass for a wide table; beside a real log it is not one.
    logs = [(table, kind) for table, kind in logs if not kind.is_wide] or logs
    if not logs:
        largest = max(filled, key=lambda table: table.cells.size)
        logs = [(table, long_table.SOURCE) for table in filled if _header(table) == _header(largest)]
    first, source = logs[0]
    if source is long_table.SOURCE:
        _refuse_quiz_report(first)
    for table, kind in logs:
        if kind is not source:
            raise LearnmapError(
                f"Open one kind of log at a time: {first.name} is {source.title} but {table.name} is "
                f"{kind.title}."
            )
    chosen = [table for table, _ in logs]
    return source, chosen, [table for table in filled if table not in chosen]


def _header(table: Table) -> set[str]:
    return set(map(squash, table.cells.columns))


def _source_of(cells: pd.DataFrame, recipe: Recipe) -> Source:
    if recipe.source:
        return SOURCES[recipe.source]
    some = some_rows(cells)
    if len(some) < len(cells):  # whose categories would be those of the whole file
        some = some.astype(dict.fromkeys(some.select_dtypes("category"), "str"))
    told_columns = bool(recipe.action or recipe.time)
    return next(one for one in SOURCES.values() if not (one.is_wide and told_columns) and one.recognise(some))


def _shows_events(cells: pd.DataFrame, source: Source, recipe: Recipe) -> bool:
    if source is not long_table.SOURCE:
        return True
    action = first_column(cells.columns, recipe.action) if recipe.action else named(cells, ACTION_NAMES)
    time = first_column(cells.columns, recipe.time) if recipe.time else named(cells, TIME_NAMES)
    return bool(action and time) and not is_quiz_report(cells)


def is_quiz_report(cells: pd.DataFrame) -> bool:
    return has(("Started on", "Started"), ("Time taken", "Duration"), "Completed")(cells) and any(
        name.casefold().startswith("grade/") for name in cells
    )


def _refuse_quiz_report(table: Table) -> None:
    if is_quiz_report(table.cells):
        raise NotALogError(
            "Open the course's log, and add this file to it as its table of learners (--learners): "
            f"{table.name} is a quiz report, not a log."
        )
