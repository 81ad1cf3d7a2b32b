"""XLSX, XLS and ODS."""

from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.header import ROWS_EXAMINED, find_header
from learnmap.pipelines.logs.files.table import Table, cell_text, make_table, trimmed
from learnmap.pipelines.logs.limits import check_shape
from learnmap.pipelines.logs.values import recode


def read_spreadsheet(name: str, path: Path, *, is_ods: bool = False) -> list[Table]:
    """One table for each sheet that holds anything. The library does not know ODS's merged cells."""
    tables = []
    try:
        with path.open("rb") as content:
            book = CalamineWorkbook.from_filelike(content)
        for title in book.sheet_names:
            sheet = book.get_sheet_by_name(title, load_merged_cells=not is_ods)
            label = name if len(book.sheet_names) == 1 else f"{name}/{title}"
            check_shape(label, sheet.height, sheet.width)
            rows = sheet.to_python()
            if any(cell_text(cell).strip() for row in rows[:ROWS_EXAMINED] for cell in row):
                tables.append(_table(label, rows, [] if is_ods else _merged_down(sheet)))
    except CalamineError as error:
        raise LearnmapError(
            f"{name} cannot be opened as a spreadsheet ({error}). If it has a password, remove that; "
            "otherwise save it again as XLSX or CSV."
        ) from error
    return tables


def _merged_down(sheet: CalamineSheet) -> list[tuple[int, int, int]]:
    """The column, the first and the last row of each merged range, counted from the first cell in use."""
    top, left = sheet.start or (0, 0)
    return [
        (column - left, first - top, last - top) for (first, column), (last, _) in sheet.merged_cell_ranges
    ]


def _table(name: str, rows: list[list], merged: list[tuple[int, int, int]]) -> Table:
    header = find_header(name, [list(map(cell_text, row)) for row in rows[:ROWS_EXAMINED]])
    # A name that is merged down beside several rows belongs to them all, but only the first holds it.
    for column, first, last in merged:
        if header.data_start <= first and 0 <= column < len(rows[0]):
            for row in rows[first + 1 : last + 1]:
                row[column] = rows[first][column] if any(cell != "" for cell in row) else ""
    grid = pd.DataFrame(rows[header.data_start :], columns=range(len(rows[0])), dtype=object)
    columns = [recode(grid[at], lambda values: trimmed(values.map(cell_text).astype("str"))) for at in grid]
    return make_table(name, header.names or [""] * len(columns), columns, header.notes)
