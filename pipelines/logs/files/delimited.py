"""CSV, TSV and their kin."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.header import ROWS_EXAMINED, Header, find_header
from learnmap.pipelines.logs.files.separator import SNIFFED_CHARACTERS, find_separator
from learnmap.pipelines.logs.files.table import Table, as_column, make_table
from learnmap.pipelines.logs.limits import MEGABYTE, check_shape

ROWS_PROBED = 5_000
FEW_ROWS = 200
MOST_ROW_BYTES = 4 * MEGABYTE
MOST_CELLS_SUSPECTED = 200  # of a column, as holding other rows
READ_AS_UTF8 = ("ascii", "utf-8-sig")  # natively, where any other name goes through Python
REPEATING = pa.dictionary(pa.int32(), pa.string())

Uneven = dict[int, str]  # the text of each row that has too few or too many cells, by its position


def read_delimited(name: str, path: Path, encoding: str) -> list[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_ROW_BYTES))
    try:
        with path.open(encoding=encoding) as text:
            separator = find_separator(text.read(SNIFFED_CHARACTERS))
            text.seek(0)
            probe = list(islice(csv.reader(text, delimiter=separator, skipinitialspace=True), ROWS_PROBED))
        if not any(cell.strip() for row in probe[:ROWS_EXAMINED] for cell in row):
            return []
        header = find_header(name, probe[:ROWS_EXAMINED])
        width = max(map(len, probe[:ROWS_EXAMINED]))
        check_shape(name, len(probe), width)
        types = _column_types(probe, width)
        with path.open("rb") as content:
            grid, uneven = _read_grid(content, encoding, separator, types)
        cut_short = any(number >= header.data_start and row.strip() for number, row in uneven.items())
        if cut_short and (mended := _without_stray_returns(path, encoding, separator, width)):
            grid, uneven = _read_grid(io.BytesIO(mended.encode()), "utf8", separator, types)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise LearnmapError(
            f"Look for a quote that is never closed, or a row of over {MOST_ROW_BYTES // MEGABYTE} MB, or "
            f"export it again as UTF-8: {name} cannot be read as a table."
        ) from error
    check_shape(name, len(grid) + len(uneven), width)
    if uneven:
        grid = _with_rows(grid, _padded(name, header, uneven, separator, width))
    _check_quotes(name, grid, separator)

    cells = grid.slice(header.data_start).columns
    del grid
    columns = [as_column(cells.pop(0), _unquoted) for _ in range(width)]
    pa.default_memory_pool().release_unused()
    for column in columns[len(header.names) :] if header.names else []:
        if (filled := column.notna()).any():
            raise _too_many_cells(name, header, header.data_start + filled.idxmax() + 1)
    return [make_table(name, header.names + [""] * (width - len(header.names)), columns, header.notes)]


def _column_types(probe: list[list[str]], width: int) -> dict[str, pa.DataType]:
    """Values that repeat are stored once, as they are read. That does not pay in a few rows."""
    if len(probe) < max(width, FEW_ROWS):
        return {str(at): pa.large_string() for at in range(width)}
    distinct = [len({row[at] for row in probe if at < len(row)}) for at in range(width)]
    return {
        str(at): REPEATING if count < 0.8 * ROWS_PROBED else pa.large_string()
        for at, count in enumerate(distinct)
    }


def _read_grid(
    content: IO[bytes], encoding: str, separator: str, types: dict[str, pa.DataType]
) -> tuple[pa.Table, Uneven]:
    """Returns the rows of the full width, which are all that Arrow reads, and the others."""
    uneven: Uneven = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    grid = arrow_csv.read_csv(
        content,
        # On one thread, since only then does Arrow know the number of a row.
        arrow_csv.ReadOptions(
            use_threads=False,
            column_names=list(types),
            encoding="utf8" if encoding.lower() in READ_AS_UTF8 else encoding,
            block_size=MOST_ROW_BYTES,
        ),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=types),
    )
    return grid, uneven


def _without_stray_returns(path: Path, encoding: str, separator: str, width: int) -> str | None:
    """Returns the mended text, if a carriage return stands inside a line that has the cells of one row."""
    with path.open(encoding=encoding, newline="") as file:
        text = file.read()
    if "\n" not in text or text.count("\r") == text.count("\r\n"):
        return None
    return "\n".join(
        re.sub("\r(?!$)", " ", line) if line.count(separator) == width - 1 else line
        for line in text.split("\n")
    )


def _padded(name: str, header: Header, uneven: Uneven, separator: str, width: int) -> dict[int, list[str]]:
    rows = {}
    for number, text in uneven.items():
        reader = csv.reader(
            io.StringIO(text), delimiter=separator, skipinitialspace=True, strict="\n" in text
        )
        try:
            cells = next(reader, [])
        except csv.Error as error:
            raise _stray_quote(name, number + 1) from error
        if "\n" in text and _holds_rows(cells, separator, width):
            raise _stray_quote(name, number + 1)
        if any(cell.strip() for cell in cells[width:]):
            raise _too_many_cells(name, header, number + 1)
        rows[number] = cells[:width] + [""] * (width - len(cells))
    return rows


def _with_rows(grid: pa.Table, rows: dict[int, list[str]]) -> pa.Table:
    extra = pa.table([pa.array(cells) for cells in zip(*rows.values(), strict=True)], grid.column_names)
    order = np.insert(
        np.arange(len(grid)), np.array(list(rows)) - np.arange(len(rows)), len(grid) + np.arange(len(rows))
    )
    return pa.concat_tables([grid, extra.cast(grid.schema)]).unify_dictionaries().take(order)


def _check_quotes(name: str, grid: pa.Table, separator: str) -> None:
    """A stray quote swallows every row up to the next quote, or to the end of the file, into one cell."""
    for column in grid.columns:
        start = 0
        for chunk in column.chunks:
            values = chunk.dictionary if chunk.type == REPEATING else chunk
            if (has_lines := pc.match_substring(values, "\n")).true_count:
                separators = np.asarray(pc.count_substring(values, separator)) * np.asarray(has_lines)
                separators = separators if values is chunk else separators[np.asarray(chunk.indices)]
                suspects = np.argsort(-separators, kind="stable")[:MOST_CELLS_SUSPECTED]
                for row in np.sort(suspects[separators[suspects] >= grid.num_columns - 1]) + start:
                    if _holds_rows([one[row].as_py() for one in grid.columns], separator, grid.num_columns):
                        raise _stray_quote(name, row + 1)
            start += len(chunk)


def _holds_rows(cells: Sequence[str], separator: str, width: int) -> bool:
    """Whether these cells, without their quotes, are several rows of the full width that look alike."""
    lines = [line.split(separator) for line in separator.join(cells).splitlines() if line.strip()]
    full = [line for line in lines if len(line) == width]
    if width < 2 or len(full) < max(2, 0.8 * len(lines)):
        return False
    numbered = [all(re.search(r"\d", cell) for cell in column) for column in zip(*full, strict=True)]
    # Where the first line has its time, other rows have theirs too. A table typed into a cell does not.
    if timed := [at for at, cell in enumerate(lines[0][:width]) if re.search(r"\d:\d\d", cell)]:
        return sum(bool(re.search(r"\d", line[timed[0]])) for line in full) > max(1, len(full) / 2)
    return any(numbered) or len(full) > 3


def _unquoted(cells: pa.Array) -> pa.Array:
    """Arrow takes a quote after `, ` for part of the value."""
    spaced = pc.starts_with(cells, ' "')
    if not spaced.true_count:
        return cells
    inner = pc.replace_substring(pc.replace_substring_regex(cells, r'^ "(.*)"$', r"\1"), '""', '"')
    return pc.if_else(spaced, inner, cells)


def _too_many_cells(name: str, header: Header, row: int) -> LearnmapError:
    if not header.names:
        return LearnmapError(
            f"Give every row the same cells, such as who, what and when. Row {row:,} of {name} has more "
            "cells than the rows before it, so the file is not one table."
        )
    return LearnmapError(
        f"Put quotes around any value that holds the separator, or name every column. Row {row:,} of {name} "
        "has more cells than the header has names."
    )


def _stray_quote(name: str, row: int) -> LearnmapError:
    return LearnmapError(
        f'Remove or close the stray quote ("). Row {row:,} of {name} has one that is never closed in that '
        "row, so the rows after it would be read as one cell."
    )
