"""CSV, TSV and their kin."""

import csv
import io
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.header import ROWS_EXAMINED, find_header
from learnmap.pipelines.logs.files.table import Table, make_table, trimmed
from learnmap.pipelines.logs.limits import MEGABYTE, check_shape
from learnmap.pipelines.logs.values import recode, without_unused

SEPARATORS = ",;\t|"
SNIFFED_CHARACTERS = 12_000
ROWS_PROBED = 5_000
READ_AS_UTF8 = ("ascii", "utf-8-sig")  # natively, where any other name goes through Python
REPEATING = pa.dictionary(pa.int32(), pa.string())


def read_delimited(name: str, path: Path, encoding: str) -> list[Table]:
    try:
        with path.open(encoding=encoding) as text:
            separator = _separator(text.read(SNIFFED_CHARACTERS))
            text.seek(0)
            probe = list(islice(csv.reader(text, delimiter=separator, skipinitialspace=True), ROWS_PROBED))
        if not any(cell.strip() for row in probe[:ROWS_EXAMINED] for cell in row):
            return []
        header = find_header(name, probe[:ROWS_EXAMINED])
        width = max(map(len, probe[:ROWS_EXAMINED]))
        check_shape(name, len(probe), width)
        grid = _read_grid(name, path, encoding, separator, _column_types(probe, width))
    except (csv.Error, pa.ArrowInvalid) as error:
        raise _broken(name) from error

    columns = [_cleaned(grid.pop(column).iloc[header.data_start :]) for column in list(grid)]
    for column in columns[len(header.names) :] if header.names else []:
        if (filled := column.notna()).any():
            raise _too_many_cells(name, header.data_start + filled.idxmax() + 1)
    return [make_table(name, header.names + [""] * (width - len(header.names)), columns, header.notes)]


def _separator(start: str) -> str:
    present = [one for one in SEPARATORS if one in start]
    if len(present) == 1:
        return present[0]
    import clevercsv  # a tenth of a second

    whole_lines = start.rpartition("\n")[0] or start
    dialect = clevercsv.Detector().detect(whole_lines, delimiters=SEPARATORS, method="consistency")
    return (dialect and dialect.delimiter) or ","


def _column_types(probe: list[list[str]], width: int) -> dict[str, pa.DataType]:
    """Values that repeat are stored once, as they are read."""
    distinct = [len({row[at] for row in probe if at < len(row)}) for at in range(width)]
    return {
        str(at): REPEATING if count < 0.8 * ROWS_PROBED else pa.large_string()
        for at, count in enumerate(distinct)
    }


def _read_grid(
    name: str, path: Path, encoding: str, separator: str, types: dict[str, pa.DataType]
) -> pd.DataFrame:
    """Every row of the file. Arrow reads only rows of the full width, so the others are put back after it."""
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    with path.open("rb") as content:
        grid = arrow_csv.read_csv(
            content,
            # On one thread, since only then does Arrow know the number of a row.
            arrow_csv.ReadOptions(
                use_threads=False,
                column_names=list(types),
                encoding="utf8" if encoding.lower() in READ_AS_UTF8 else encoding,
                block_size=4 * MEGABYTE,
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=types),
        )
    check_shape(name, len(grid) + len(uneven), len(types))
    # A quote that is never closed swallows the rest of the file into one last cell.
    if (
        len(grid)
        and separator in "".join(grid.columns[-1][-1].as_py().splitlines()[1:2])
        and not _ends_in_quote(path)
    ):
        raise _broken(name)
    frame = grid.to_pandas() if not uneven else _with_rows(grid, _padded(name, uneven, separator, len(types)))
    del grid
    pa.default_memory_pool().release_unused()
    return frame


def _ends_in_quote(path: Path) -> bool:
    with path.open("rb") as content:
        content.seek(max(0, path.stat().st_size - 100))
        return content.read().rstrip(b"\r\n \0").endswith(b'"')


def _padded(name: str, uneven: dict[int, str], separator: str, width: int) -> dict[int, list[str]]:
    rows = {}
    for number, text in uneven.items():
        cells = next(
            csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict="\n" in text), []
        )
        if any(cell.strip() for cell in cells[width:]):
            raise _too_many_cells(name, number + 1)
        rows[number] = cells[:width] + [""] * (width - len(cells))
    return rows


def _with_rows(grid: pa.Table, rows: dict[int, list[str]]) -> pd.DataFrame:
    extra = pa.table([pa.array(cells) for cells in zip(*rows.values(), strict=True)], grid.column_names)
    order = np.insert(
        np.arange(len(grid)), np.array(list(rows)) - np.arange(len(rows)), len(grid) + np.arange(len(rows))
    )
    return pa.concat_tables([grid, extra.cast(grid.schema)]).to_pandas().take(order).reset_index(drop=True)


def _cleaned(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return recode(without_unused(column), _cleaned)
    return trimmed(_unquoted(column))


def _unquoted(cells: pd.Series) -> pd.Series:
    """Arrow takes a quote after `, ` for part of the value."""
    spaced = cells.str.startswith(' "')
    if not spaced.any():
        return cells
    return cells.mask(spaced, cells.str.replace(r'^ "(.*)"$', r"\1", regex=True).str.replace('""', '"'))


def _too_many_cells(name: str, row: int) -> LearnmapError:
    return LearnmapError(
        f"Row {row:,} of {name} has more cells than the header has names. "
        "Put quotes around any value that holds the separator, or name every column."
    )


def _broken(name: str) -> LearnmapError:
    return LearnmapError(
        f"{name} cannot be read as a table. It may have a quote that is never closed, or mix text encodings. "
        "Export it again, as UTF-8."
    )
