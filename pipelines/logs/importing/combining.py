"""The tables of several files as one."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.files.table import Table, stack_tables
from learnmap.pipelines.logs.importing.columns import join_date_and_time
from learnmap.pipelines.logs.importing.identity import with_joined_learner
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.source import FILE, Source, with_columns


def combined_table(
    source: Source, parts: Sequence[Table], recipe: Recipe
) -> tuple[pd.DataFrame, dict[str, str]]:
    """All rows under standard names, with the source's derived columns; and the names that changed."""
    # A class's many files are alike, and the longest of each header shows best what its columns hold.
    longest = {tuple(one.cells.columns): one.cells for one in sorted(parts, key=lambda one: len(one.cells))}
    by_header = {header: source.rename(cells) for header, cells in longest.items()}
    renames = [by_header[tuple(part.cells.columns)] for part in parts]
    table = stack_tables(
        [part.cells.rename(columns=names) for part, names in zip(parts, renames, strict=True)]
    )
    file = np.repeat(np.arange(len(parts), dtype=np.int16), [len(part.cells) for part in parts])
    table = with_columns(table, {FILE: pd.Series(pd.Categorical.from_codes(file, _short_names(parts)))})
    table = source.derive(table, recipe) if source.time else join_date_and_time(table)
    table = table if source.is_wide else with_joined_learner(table, recipe.learner)
    return table, {local: standard for names in renames for local, standard in names.items()}


def _short_names(parts: Sequence[Table]) -> list[str]:
    """What a file is called when its name stands for its learner."""
    paths = [PurePosixPath(part.name) for part in parts]
    for names in ([path.stem for path in paths], [str(path.parent / path.stem) for path in paths]):
        if len(set(names)) == len(names):
            return names
    return [f"{path.stem} ({number})" for number, path in enumerate(paths, start=1)]


def repeats_header(parts: Sequence[Table]) -> NDArray[np.bool_]:
    """Exports pasted below each other bring their headers along."""

    def in_part(table: pd.DataFrame) -> NDArray[np.bool_]:
        return np.all([(table[name] == name).to_numpy() for name in table.columns[-3:]], axis=0)

    return np.concatenate([in_part(part.cells) for part in parts])
