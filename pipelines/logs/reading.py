"""Reading a log: the one way in for the library, the command line and the dashboard."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs import recipe_files
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables, from_frame, open_files
from learnmap.pipelines.logs.files.table import Table, stack_tables
from learnmap.pipelines.logs.importing.building import build_log
from learnmap.pipelines.logs.importing.recognition import recognise
from learnmap.pipelines.logs.learners.matching import attach
from learnmap.pipelines.logs.mentions import people_in, people_listed
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sequences import as_text, parse_gap

NOT_READ = "is not part of the log and was not read."

File = str | PathLike[str]
Input: TypeAlias = File | Sequence[File] | pd.DataFrame


def read_log(
    log: Input, *, learners: Input | None = None, recipe: Recipe | File | None = None, **settings: Any
) -> EventLog:
    """Read one or more files, or a DataFrame, with an optional table of grades and attributes.

    `recipe` is a `Recipe` or its TOML file. Any field of `Recipe` may be given as a keyword, which
    wins over it: `read_log("log.csv", action="Event name", keep_staff=True)`.
    """
    if not isinstance(recipe, Recipe):
        recipe = recipe_files.load(Recipe, Path(recipe)) if recipe else Recipe()
    if settings.get("gap") is not None:
        settings["gap"] = as_text(settings["gap"])
    recipe = recipe_files.from_plain(Recipe, recipe_files.to_plain(recipe) | settings)
    whole = interpret(open_input(log), None if learners is None else open_input(learners), recipe)
    return whole.filter(recipe.filters)


def open_input(given: Input) -> Tables:
    if isinstance(given, pd.DataFrame):
        return from_frame(given)
    paths = list(dict.fromkeys(map(Path, [given] if isinstance(given, str | PathLike) else given)))
    distinct_names = len({path.name for path in paths}) == len(paths)
    return open_files({path.name if distinct_names else path.as_posix(): path for path in paths})


def interpret(opened: Tables, learners: Tables | None, recipe: Recipe) -> EventLog:
    """The whole log, before the recipe's filters. A table of grades that came with it is attached."""
    if recipe.gap:
        parse_gap(recipe.gap)
    source, parts, others = recognise(opened.tables, recipe)
    log = build_log(source, parts, recipe)
    unread = []
    if learners:
        log = _attach_any(log, learners.tables)
    for table in others:
        if log.report.match:
            unread.append(f"{table.name} {NOT_READ}")
            continue
        try:
            log = attach(log, table)
        except LearnmapError as error:
            unread.append(f"{table.name} {NOT_READ} {error}")
    rosters = [*(learners.tables if learners else ()), *(one for one in others if _is_attached(one, log))]
    listed = frozenset[str]().union(
        *(people_listed(table.cells) for table in rosters), *(people_in(table.cells) for table in others)
    )
    notes = (*log.report.notes, *opened.notes, *unread)
    return replace(log, report=replace(log.report, listed=listed, notes=notes, unread=tuple(unread)))


def _is_attached(table: Table, log: EventLog) -> bool:
    return log.report.match is not None and log.report.match.file == table.name


def _attach_any(log: EventLog, tables: Sequence[Table]) -> EventLog:
    """Sheets with one header are one table, and of several tables the largest that matches counts."""
    by_header: dict[tuple[str, ...], list[Table]] = {}
    for table in sorted(tables, key=lambda table: -table.cells.size):
        by_header.setdefault(tuple(table.cells.columns), []).append(table)
    errors = []
    for first, *more in by_header.values():
        unread = [
            f"{table.name} was not read." for table in tables if table is not first and table not in more
        ]
        cells = stack_tables([first.cells, *(table.cells for table in more)])
        try:
            return attach(log, Table(first.name, cells, (*first.notes, *unread)))
        except AmbiguityError:
            raise
        except LearnmapError as error:
            errors.append(error)
    raise errors[0]
