"""Reading a log: the one way in for the library, the command line and the dashboard."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from learnmap.pipelines.logs import recipe_files
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables, from_frame, open_files
from learnmap.pipelines.logs.files.table import table_from_frame
from learnmap.pipelines.logs.importing.building import build_log
from learnmap.pipelines.logs.importing.recognition import recognise
from learnmap.pipelines.logs.learners.joining import with_learner_tables
from learnmap.pipelines.logs.mentions import people_in, people_listed
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sequences import as_text, parse_gap

File = str | PathLike[str]
Input: TypeAlias = File | Sequence[File] | pd.DataFrame
LearnersInput: TypeAlias = File | pd.DataFrame | Sequence[File | pd.DataFrame]


def read_log(
    log: Input, *, learners: LearnersInput | None = None, recipe: Recipe | File | None = None, **settings: Any
) -> EventLog:
    """Read one or more files, or a DataFrame, with any tables of grades and attributes.

    `recipe` is a `Recipe` or its TOML file. Any field of `Recipe` may be given as a keyword, which
    wins over it: `read_log("log.csv", action="Event name", keep_staff=True)`.

    >>> import learnmap as lm, pandas as pd
    >>> times = ["2025-09-01 10:00", "2025-09-01 10:05", "2025-09-02 09:00"]
    >>> table = pd.DataFrame({"student": "Ada", "action": ["read", "quiz", "read"], "time": times})
    >>> list(lm.read_log(table).sessions())
    [['read', 'quiz'], ['read']]
    """
    if not isinstance(recipe, Recipe):
        recipe = recipe_files.load(Recipe, Path(recipe)) if recipe else Recipe()
    if settings.get("gap") is not None:
        settings["gap"] = as_text(settings["gap"])
    recipe = recipe_files.from_plain(Recipe, recipe_files.to_plain(recipe) | settings)
    whole = interpret(open_input(log), open_learners(learners), recipe)
    return whole.filter(recipe.filters)


def open_input(given: Input) -> Tables:
    if isinstance(given, pd.DataFrame):
        return from_frame(given)
    return open_files(_named([given] if isinstance(given, str | PathLike) else given))


def open_learners(given: LearnersInput | None) -> list[Tables]:
    """Opens each file or DataFrame by itself, since it matters which of them came later."""
    if given is None:
        return []
    several = [given] if isinstance(given, str | PathLike | pd.DataFrame) else list(given)
    files = [one for one in several if not isinstance(one, pd.DataFrame)]
    names = {path: name for name, path in _named(files).items()}
    opened = []
    for number, one in enumerate(several, start=1):
        if isinstance(one, pd.DataFrame):
            name = "the DataFrame" if len(several) == 1 else f"DataFrame {number}"
            opened.append(Tables((table_from_frame(name, one),)))
        elif name := names.pop(Path(one), ""):
            opened.append(open_files({name: Path(one)}))
    return opened


def _named(files: Iterable[File]) -> dict[str, Path]:
    """Returns each file once, under its name, or under its path where names repeat."""
    paths = list(dict.fromkeys(map(Path, files)))
    distinct_names = len({path.name for path in paths}) == len(paths)
    return {path.name if distinct_names else path.as_posix(): path for path in paths}


def interpret(opened: Tables, learners: Tables | Sequence[Tables] | None, recipe: Recipe) -> EventLog:
    """Returns the whole log, before the recipe's filters. `learners` has the tables of each file in turn.

    Tables of grades that came in the log's own files are used too.
    """
    if recipe.gap:
        parse_gap(recipe.gap)
    source, parts, others = recognise(opened.tables, recipe)
    files = [learners] if isinstance(learners, Tables) else learners or []
    log = with_learner_tables(build_log(source, parts, recipe), files, others)
    report = log.report
    used = {one.file for one in report.match.tables} if report.match else set()
    rosters = [*(one for file in files for one in file.tables), *(one for one in others if one.name in used)]
    listed = frozenset[str]().union(
        *(people_listed(table.cells) for table in rosters), *(people_in(table.cells) for table in others)
    )
    notes = (*report.notes, *opened.notes, *(note for file in files for note in file.notes), *report.unread)
    return replace(log, report=replace(report, listed=listed, notes=notes))
