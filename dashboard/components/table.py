"""A sortable table that downloads as CSV.

A long table reaches the browser cut short. Its button sends the request that drew it once more,
with the table's name in a header, and the answer is then every row. Any server process can give
that answer, wherever on a page the table stands. assets/components/table.js is the other half.
"""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import dash_ag_grid as dag
import dash_mantine_components as dmc
import pandas as pd
from dash import MATCH, Input, Output, State, callback, dcc, get_relative_path, html
from flask import Response, after_this_request, has_request_context, request

from learnmap.dashboard.components.parts import hint, icon
from learnmap.dashboard.components.when_seen import WhenSeen
from learnmap.pipelines.reports.tables import csv_bytes

MOST_ROWS = 2_000
ROW_HEIGHT, HEADER_HEIGHT = 34, 38


def grid_id(name: str) -> dict[str, str]:
    """For callbacks on a table's clicks and edits. Its fields are "c0", "c1" and so on."""
    return {"type": "table", "name": name}


def table(
    frame: pd.DataFrame,
    name: str,
    *,
    total: int | None = None,
    whole: Callable[[], pd.DataFrame] | None = None,
    digits: int = 3,
    rows_shown: int = 10,
    column_options: dict[str, dict[str, Any]] | None = None,
    grid_options: dict[str, Any] | None = None,
) -> html.Div:
    """Return a grid with its CSV button. `name` is unique on the page and names the download.

    Where the whole table is costly to make, give its first rows, its length as `total`, and `whole`.
    """
    total = total or len(frame)
    shown = frame.iloc[:MOST_ROWS]
    # Users' column names may hold dots, which the grid would take for paths.
    fields = [f"c{number}" for number in range(shown.shape[1])]
    cells = shown.set_axis(fields, axis="columns")
    definitions = [
        _column(field, str(title), cells[field], digits) | (column_options or {}).get(title, {})
        for field, title in zip(fields, shown.columns, strict=True)
    ]
    times = {
        field: cells[field].dt.strftime("%Y-%m-%d %H:%M:%S") for field in cells.select_dtypes("datetime")
    }
    height = HEADER_HEIGHT + ROW_HEIGHT * max(2, min(len(shown), rows_shown)) + 18
    grid = dag.AgGrid(
        id=grid_id(name),
        columnDefs=definitions,
        rowData=json.loads(cells.assign(**times).to_json(orient="records", double_precision=15)),
        dashGridOptions={
            "rowHeight": ROW_HEIGHT,
            "headerHeight": HEADER_HEIGHT,
            "enableCellTextSelection": True,
            "animateRows": False,
            "localeText": {"noRowsToShow": "Nothing to show"},
        }
        | (grid_options or {}),
        style={"height": height},
        className="grid",
    )
    count = f"{total:,} rows" if total == len(shown) else f"The first {len(shown):,} of {total:,} rows"
    saving: dict[str, Any] = {"id": {"type": "table-save", "name": name}}
    if total > len(shown) and has_request_context():
        saving = _saving_whole(name, whole or (lambda: frame))
    button = dmc.Button(
        "CSV",
        leftSection=icon("download"),
        variant="subtle",
        size="compact-sm",
        **saving,
    )
    foot = html.Div([hint(count if total > rows_shown else ""), button], className="table-foot")
    file = dcc.Download(id={"type": "table-file", "name": name})
    attributes: dict[str, Any] = {"data-table": name}
    return html.Div([WhenSeen(grid, height), foot, file], className="table", **attributes)


def _saving_whole(name: str, whole: Callable[[], pd.DataFrame]) -> dict[str, Any]:
    """Return the properties of a cut table's button, and answer the request if that button sent it."""
    if request.headers.get("X-Whole-Table") == quote(name, safe="!*'()"):
        content = csv_bytes(whole())
        after_this_request(lambda _: Response(content, mimetype="text/csv"))
    return {
        "data-whole-table": name,
        "data-address": get_relative_path("/_dash-update-component"),
        "data-request": request.get_data(as_text=True),
    }


def _column(field: str, title: str, values: pd.Series, digits: int) -> dict[str, Any]:
    is_number = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
    longest = 7 if is_number else values.iloc[:50].astype("str").str.len().fillna(0).to_numpy().max(initial=0)
    width = int(min(max(longest * 7.2 + 32, len(title) * 7.6 + 44), 520))
    definition: dict[str, Any] = {"field": field, "headerName": title, "minWidth": width, "flex": width}
    if is_number:
        decimals = digits if pd.api.types.is_float_dtype(values) and (values.dropna() % 1 != 0).any() else 0
        formatter = f"params.value == null ? '' : d3.format(',.{decimals}f')(params.value)"
        definition |= {"type": "numericColumn", "valueFormatter": {"function": formatter}}
    else:
        definition["cellDataType"] = "boolean" if pd.api.types.is_bool_dtype(values) else "text"
    return definition


@callback(
    Output({"type": "table-file", "name": MATCH}, "data"),
    Input({"type": "table-save", "name": MATCH}, "n_clicks"),
    State({"type": "table", "name": MATCH}, "rowData"),
    State({"type": "table", "name": MATCH}, "columnDefs"),
    State({"type": "table", "name": MATCH}, "id"),
    prevent_initial_call=True,
)
def save_table(
    _: int, rows: list[dict[str, Any]], definitions: list[dict[str, Any]], which: dict[str, str]
) -> Any:
    titles = {definition["field"]: definition["headerName"] for definition in definitions}
    frame = pd.DataFrame(rows, columns=list(titles), dtype=object).rename(columns=titles)
    return dcc.send_bytes(csv_bytes(frame), f"{which['name']}.csv")
