"""Tables as files: CSV and a workbook for a spreadsheet, and LaTeX for a paper."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import BytesIO
from math import ceil, isfinite, isnan
from typing import Any

import numpy as np
import pandas as pd

from learnmap.pipelines.analyses.core.blocks import ResultTable
from learnmap.pipelines.errors import LearnmapError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MOST_SHEET_ROWS = 1_048_575  # Excel's, less the header
SHEET_ROWS_AT_ONCE, CSV_ROWS_AT_ONCE = 20_000, 200_000
MOST_HEAD_LETTERS, MOST_NUMBERED_COLUMNS = 50, 11  # what the width of a page holds
SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "→": r"$\rightarrow$", "[": "{[}", "*": "{*}"}
)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8."""
    safe = table.rename(columns=_as_text)
    for place, (_, column) in enumerate(table.items()):
        if isinstance(column.dtype, pd.CategoricalDtype):
            safe.isetitem(place, column.map(_as_text, na_action="ignore"))
        elif isinstance(column.dtype, pd.StringDtype):
            safe.isetitem(place, column.mask(column.str.startswith(FORMULA_STARTS, na=False), "'" + column))
        elif column.dtype.kind == "O":
            safe.isetitem(place, pd.Series([_as_text(one) for one in column.tolist()], table.index, object))
    (content := BytesIO()).write(BOM_UTF8)
    # pandas converts all of a column's categories for each chunk, so chunks are large.
    safe.to_csv(content, index=False, chunksize=CSV_ROWS_AT_ONCE)
    return content.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def workbook_bytes(tables: Iterable[ResultTable]) -> bytes:
    """A sheet for each table, after one that lists them. Text is never written as a formula or a link."""
    import xlsxwriter

    tables = list(tables)
    if too_long := [table.name for table in tables if len(table.frame) > MOST_SHEET_ROWS]:
        raise LearnmapError(f"The table “{too_long[0]}” has more rows than a sheet holds. Save it as CSV.")
    contents = pd.DataFrame([(table.name, table.caption) for table in tables], columns=["sheet", "holds"])
    with xlsxwriter.Workbook(content := BytesIO(), {"constant_memory": True}) as book:
        bold, dated = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for table in (ResultTable("contents", "", contents), *tables):
            sheet = book.add_worksheet(table.name)
            sheet.freeze_panes(1, 0)
            for place, (title, column) in enumerate(table.frame.items()):
                longest = max(len(str(one)) for one in (title, *column.head(50)))
                style = dated if column.dtype.kind == "M" else None
                sheet.set_column(place, place, min(max(longest + 2, 10), 60), style)
                sheet.write_string(0, place, _cell_text(title), bold)
            for start in range(0, len(table.frame), SHEET_ROWS_AT_ONCE):
                columns = [
                    _cells(one) for _, one in table.frame.iloc[start : start + SHEET_ROWS_AT_ONCE].items()
                ]
                _write_rows(sheet, start + 1, zip(*columns, strict=True))
    return content.getvalue()


def _cells(column: pd.Series) -> list[Any]:
    """Numbers, text and None. A time is its number of days, as a spreadsheet keeps it."""
    if column.dtype.kind == "M":
        column = (column - SPREADSHEET_EPOCH) / pd.Timedelta(days=1)
    codes, values = pd.factorize(column)
    cells = [
        one if isinstance(one, int) or (isinstance(one, float) and isfinite(one)) else _cell_text(one)
        for one in values.tolist()
    ]
    return np.array([*cells, None], object)[codes].tolist()


def _write_rows(sheet: Any, first: int, rows: Iterable[tuple[Any, ...]]) -> None:
    # `write` would look for formulas and links.
    writers = {
        str: sheet.write_string,
        bool: sheet.write_boolean,
        int: sheet.write_number,
        float: sheet.write_number,
    }
    for row, cells in enumerate(rows, first):
        for place, cell in enumerate(cells):
            if cell is not None:
                writers[type(cell)](row, place, cell)


def _cell_text(value: object) -> str:
    """The library takes text between <r> and </r> for ready-made XML."""
    text = str(value)
    return f"{text} " if text.endswith("</r>") else text


def latex(tables: Iterable[ResultTable]) -> str:
    parts = ["% These tables need \\usepackage{booktabs,graphicx}."]
    for table in (part for whole in tables for part in _narrowed(whole)):
        frame = table.frame
        alignment = "".join("r" if kind.kind in "iuf" else "l" for kind in frame.dtypes)
        head, *rows = (
            " & ".join(printable(cell).translate(LATEX) for cell in row) + r" \\"
            for row in (map(str, frame.columns), *written_rows(frame))
        )
        parts += [
            "",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{printable(table.caption).translate(LATEX)}}}",
            rf"\label{{tab:{table.name}}}",
            r"\setlength{\tabcolsep}{3pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(parts) + "\n"


def _narrowed(table: ResultTable) -> Iterator[ResultTable]:
    """A wide matrix with numbers over its columns, in as many parts as keep its type readable."""
    title, *names = map(str, table.frame.columns)
    if not table.is_matrix or sum(max(len(name), 5) for name in names) <= MOST_HEAD_LETTERS:
        yield table
        return
    numbers = {name: str(number) for number, name in enumerate(names, start=1)}
    rows = table.frame.iloc[:, 0].astype("str").tolist()
    frame = table.frame.set_axis([title, *numbers.values()], axis="columns")
    # Hidden states bear their numbers already.
    marks = [f"{numbers[row]}. " if row in numbers else "" for row in rows]
    frame[title] = [mark + row.removeprefix(mark) for mark, row in zip(marks, rows, strict=True)]
    parts = np.array_split(np.arange(len(names)), ceil(len(names) / MOST_NUMBERED_COLUMNS))
    for place, part in enumerate(parts):
        shown = [names[column] for column in part]
        key = "; ".join(f"{numbers[name]}, {name}" for name in shown)
        legend = "Columns are numbered as the rows" if set(shown) <= set(rows) else f"Columns: {key}"
        yield ResultTable(
            f"{table.name}:{place + 1}" if place else table.name,
            f"{table.caption}{', continued' * bool(place)}. {legend}.",
            frame.iloc[:, [0, *part + 1]],
        )


def written_rows(frame: pd.DataFrame) -> list[tuple[str, ...]]:
    """The cells as a reader wants them."""
    columns = (
        [_written(one, is_p=title in ("p", "q")) for one in column.tolist()]
        for title, column in frame.items()
    )
    return list(zip(*columns, strict=True))


def _written(value: object, *, is_p: bool) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return "–" if value is None else str(value)
    if isnan(value):
        return "–"
    if is_p and value < 0.001:
        return "< 0.001"
    return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.3f}"


def printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)
