"""XLSX, XLS and ODS."""

import io
import re
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import IO

import pandas as pd
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse
from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.header import ROWS_EXAMINED, find_header
from learnmap.pipelines.logs.files.table import Table, cell_text, make_table, trimmed
from learnmap.pipelines.logs.limits import check_shape
from learnmap.pipelines.logs.values import recode

ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and of its last cell


def read_spreadsheet(name: str, path: Path, *, is_ods: bool = False) -> list[Table]:
    """Returns one table for each sheet that holds anything."""
    try:
        try:
            with path.open("rb") as content:
                return _sheets(name, content, _merged_in_ods(path) if is_ods else None)
        except CalamineError:
            if is_ods or not zipfile.is_zipfile(path):
                raise
            return _sheets(name, _without_dimensions(path), None)
    except PasswordError as error:
        raise LearnmapError(f"Save it again without its password: {name} has a password.") from error
    except (CalamineError, ParseError, DefusedXmlException) as error:
        raise LearnmapError(
            f"Save it again as XLSX or CSV: {name} cannot be opened as a spreadsheet ({error})."
        ) from error


def _sheets(name: str, content: IO[bytes], merged: dict[str, list[Range]] | None) -> list[Table]:
    book = CalamineWorkbook.from_filelike(content)
    tables = []
    for title in book.sheet_names:
        sheet = book.get_sheet_by_name(title, load_merged_cells=merged is None)
        label = name if len(book.sheet_names) == 1 else f"{name}/{title}"
        check_shape(label, sheet.height, sheet.width)
        rows = sheet.to_python()
        if any(cell_text(cell).strip() for row in rows[:ROWS_EXAMINED] for cell in row):
            ranges = sheet.merged_cell_ranges if merged is None else merged[title]
            tables.append(_table(label, rows, _merged_down(ranges, sheet.start or (0, 0))))
    return tables


def _without_dimensions(path: Path) -> io.BytesIO:
    """A sheet's stated size is optional, and some programs state it in a form that the library rejects."""
    content = io.BytesIO()
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(content, "w") as copy:
        for member in book.namelist():
            copy.writestr(member, re.sub(rb"<(\w+:)?dimension [^<>]*/>", b"", book.read(member), count=1))
    content.seek(0)
    return content


def _merged_in_ods(path: Path) -> dict[str, list[Range]]:
    """Returns the cells that span several rows, by sheet. The library knows them only in XLSX and XLS."""
    merged: dict[str, list[Range]] = defaultdict(list)
    with zipfile.ZipFile(path) as book:
        content = book.read("content.xml")
    if not re.search(rb"number-rows-spanned=.(?!1\D)", content):
        return merged
    ranges, row = [], 0
    for _, element in iterparse(io.BytesIO(content)):
        if element.tag == f"{ODS}table-row":
            column = 0
            for cell in element:
                if (height := _count(cell.get(f"{ODS}number-rows-spanned"))) > 1:
                    ranges.append(((row, column), (row + height - 1, column)))
                column += _count(cell.get(f"{ODS}number-columns-repeated"))
            row += _count(element.get(f"{ODS}number-rows-repeated"))
            element.clear()
        elif element.tag == f"{ODS}table":
            merged[element.get(f"{ODS}name")], ranges, row = ranges, [], 0
    return merged


def _count(attribute: str | None) -> int:
    return int(attribute) if attribute and attribute.isdecimal() else 1


def _merged_down(ranges: list[Range], start: tuple[int, int]) -> list[tuple[int, int, int]]:
    """Returns the column, the first and the last row of each range, counted from the first cell in use."""
    top, left = start
    return [(column - left, first - top, last - top) for (first, column), (last, _) in ranges]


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
