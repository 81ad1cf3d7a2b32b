"""The time of each row, across files that may write it in different ways."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.importing.ledger import Ledger
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.report import BAD_TIME, NO_TIME
from learnmap.pipelines.logs.sources.source import FILE, Source
from learnmap.pipelines.logs.times.column import Times, check_readable, read_times
from learnmap.pipelines.logs.values import without_unused


def times_of(
    table: pd.DataFrame,
    parts: Sequence[Table],
    source: Source,
    name: str | None,
    recipe: Recipe,
    ledger: Ledger,
) -> Times:
    """Files with the same header share one format; others may be in another language."""
    if name is None:
        positions = np.arange(len(table)) * (-1 if recipe.row_order == "newest-first" else 1)
        return Times(positions.astype("datetime64[us]"), "steps", "the order of the rows")
    headers = [tuple(part.cells.columns) for part in parts]
    header_of_row = pd.factorize(pd.Series(headers))[0].astype(np.int16)[table[FILE].cat.codes]
    values = np.full(len(table), "NaT", "datetime64[us]")
    found = []
    for number, header in enumerate(dict.fromkeys(headers)):
        if not (chosen := ledger.kept & (header_of_row == number)).any():
            continue
        column = table[name] if chosen.all() else table[name][chosen]
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = without_unused(column)
        times = read_times(column, name, recipe, source.time_formats(parts[headers.index(header)].cells))
        check_readable(column, np.isnat(times.values), name, times.description)
        values[chosen] = times.values
        found.append(times)
    if len({times.clock for times in found}) > 1:
        raise LearnmapError(
            f"Open the files one at a time: they write “{name}” in ways that cannot be compared."
        )
    ledger.leave_out(NO_TIME, table[name].isna())
    ledger.leave_out(BAD_TIME, np.isnat(values))
    return replace(found[0], values=values)
