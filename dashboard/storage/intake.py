"""From received files to what can be stored. On a host, this runs in a process of its own."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from learnmap.dashboard.storage.archive import unpack
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.dashboard.storage.record import Record, stored_recipe
from learnmap.dashboard.storage.tables import without_private
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs import limits
from learnmap.pipelines.logs.files.containers import Tables, open_files
from learnmap.pipelines.logs.reading import interpret
from learnmap.pipelines.logs.recipe import Recipe


def open_log(files: Mapping[str, Path], *, rehearsing: bool) -> Tables:
    opened = without_private(open_files(files))
    if rehearsing:
        _rehearse(opened, [], Recipe())
    return opened


def open_learner_files(
    files: Mapping[str, Path], log: Tables, earlier: list[Tables], recipe: Recipe, *, rehearsing: bool
) -> list[Tables]:
    """Opens each file by itself, as a table of learners for a log that has the `earlier` ones."""
    if not files:
        raise LearnmapError("Give at least one file.")
    opened = [without_private(open_files({name: path})) for name, path in files.items()]
    if rehearsing:
        _rehearse(log, earlier + opened, replace(recipe, learners_overlap="keep-both"))
    return opened


def open_project(file: Path, folder: ProjectFolder, *, rehearsing: bool) -> Record:
    folder.path.mkdir()
    record = unpack(file, folder)
    log, *learners = map(folder.tables, record.uploads)
    if rehearsing:
        _rehearse(log, learners, stored_recipe(record)[0])
    return record


def check_together(log: Tables, learners: list[Tables], recipe: Recipe, *, rehearsing: bool) -> int:
    """Holds a log that was put together from several exports to the limits of a single one.

    Returns its number of cells, because a reading process that answers None counts as having failed.
    """
    cells = sum(table.cells.size for table in log.tables)
    limits.check_shape("The log with this export", cells, 1)
    if len(log.tables) > limits.MAX_FILES:
        raise LearnmapError(f"A log has at most {limits.MAX_FILES:,} files. Export the whole term at once.")
    if rehearsing:
        _rehearse(log, learners, recipe)
    return cells


def _rehearse(log: Tables, learners: list[Tables], recipe: Recipe) -> None:
    """Does what the server is about to do, so that tables too large or too slow for it never get there."""
    tables = [table for opened in (log, *learners) for table in opened.tables]
    limits.check_shape("All of it together", sum(table.cells.size for table in tables), 1)
    size = sum(int(table.cells.memory_usage(deep=True).sum()) for table in tables)
    limits.check_size("All of it together, unpacked,", size, limits.MAX_BYTES)
    with suppress(LearnmapError):  # the server meets it too, and tells the visitor
        interpret(log, learners, recipe).sessions_or_days()
