"""Estimates with their intervals, one to a row."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import LESS, MORE, NEUTRAL

LINE_LETTERS, MOST_LINES = 26, 4
LINE_HEIGHT, ROW_PADDING = 14, 10
LEGEND = {
    "orientation": "h",
    "xref": "container",
    "x": 0,
    "yref": "container",
    "y": 0,
    "yanchor": "bottom",
    "itemclick": False,
    "itemdoubleclick": False,
}


def forest_plot(
    table: pd.DataFrame,
    labels: Sequence[str],
    *,
    title: str,
    value: str = "difference",
    reference: float | None = 0,
    sides: tuple[str, str] | None = None,
    number_format: str = ".2f",
    log_scale: bool = False,
    dark: bool = False,
) -> go.Figure:
    """Draw the rows of `table` from the top: its `value`, `low` and `high`. `title` names the axis.

    If there is a `significant` column, the other rows are hollow and grey. `sides` says in words what lies
    above and below the `reference`. A point's `customdata` is its row's label in the table's index.
    """
    values, low, high = (table[column].to_numpy(float) for column in (value, "low", "high"))
    supported = table["significant"].to_numpy(bool) if "significant" in table else np.ones(len(table), bool)
    above = np.ones(len(table), bool) if reference is None else values >= reference
    hover = np.array(
        [
            f"<b>{plain_text(label, 120)}</b><br>{one:{number_format}}"
            + (f" (95% interval {start:{number_format}} to {end:{number_format}})" if start <= end else "")
            for label, one, start, end in zip(labels, values, low, high, strict=True)
        ],
        object,
    )
    more, less = sides or ("Above", "Below")
    traces = [
        go.Scatter(
            x=values[rows].tolist(),
            y=np.flatnonzero(rows).tolist(),
            name=plain_text(name, 52),
            mode="markers",
            cliponaxis=False,
            marker={"color": colour, "symbol": symbol, "size": 9},
            error_x={
                "array": (high - values)[rows].tolist(),
                "arrayminus": (values - low)[rows].tolist(),
                "color": colour,
                "thickness": 1.5,
                "width": 0,
            },
            customdata=table.index[rows].tolist(),
            hovertext=hover[rows].tolist(),
            hoverinfo="text",
        )
        for name, rows, colour, symbol in (
            (more, supported & above, MORE, "circle"),
            (less, supported & ~above, LESS, "circle"),
            ("Not reliable: could be chance", ~supported, NEUTRAL, "circle-open"),
        )
        if rows.any()
    ]
    axis, height = label_axis(labels)
    line = {"type": "line", "x0": reference, "x1": reference, "yref": "paper", "y0": 0, "y1": 1}
    return go.Figure(
        traces,
        layout={
            "template": template(dark=dark),
            "height": 80 + (40 if sides else 0) + height,
            "showlegend": bool(sides),
            "legend": LEGEND,
            "hovermode": "y",
            "shapes": [] if reference is None else [line | {"line": {"color": NEUTRAL, "width": 1}}],
            "xaxis": {
                "title": {"text": plain_text(title)},
                "type": "log" if log_scale else "linear",
                "tickformat": "~%" if number_format.endswith("%") else None,
                "rangemode": "tozero",
                "zeroline": False,
                "fixedrange": True,
            },
            "yaxis": axis,
        },
    )


def label_axis(
    labels: Sequence[str], *, letters: int = LINE_LETTERS, least_row: int = 0
) -> tuple[dict[str, Any], int]:
    """A y axis with the labels at 0, 1, 2 from the top, and the height that they need."""
    lines = [textwrap.wrap(label, letters, max_lines=MOST_LINES, placeholder="…") for label in labels]
    row = max(ROW_PADDING + LINE_HEIGHT * max([1, *map(len, lines)]), least_row)
    # Positions, not names, so that names which look like numbers or are cut alike stay apart.
    axis = {
        "tickvals": list(range(len(labels))),
        "ticktext": ["<br>".join(map(plain_text, label)) for label in lines],
        "range": [len(labels) - 0.5, -0.5],
        "ticklabelstandoff": 8,
        "zeroline": False,
        "fixedrange": True,
    }
    return axis, row * max(len(labels), 2)


def row_labels(table: pd.DataFrame) -> list[str]:
    """Return a label for each row in a table of edges, of paths or of actions."""
    if "action" in table:
        return table["action"].tolist()
    return [
        " → ".join(path) for path in (table["path"] if "path" in table else table[["from", "to"]].to_numpy())
    ]
