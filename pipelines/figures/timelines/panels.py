"""Tracks as stacked Plotly panels that share their axes."""

from collections.abc import Callable, Sequence
from math import ceil
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import NEUTRAL
from learnmap.pipelines.figures.timelines.raster import SHADES, Grid, shades
from learnmap.pipelines.figures.timelines.tracks import Track
from learnmap.pipelines.inference.timelines.rows import Positions, Rows
from learnmap.pipelines.logs.wording import counted

Spec = dict[str, Any]
OPACITIES = (0.08, *np.linspace(0.25, 1, SHADES - 1).round(2).tolist())
TITLE_ROOM, AXIS_ROOM, TOOLS_ROOM, LEGEND_LINE = 26, 56, 22, 20
LONGEST_LABEL, LONGEST_TICK = 36, 18
ROW_HEIGHT, TICK_HEIGHT = 26, 15
MOST_DESCRIBED_CELLS, MOST_DESCRIBED_PIECES = 50_000, 12_000


def suffix(panel: int) -> str:
    """Plotly's axes are y, y2, y3 and so on."""
    return str(panel + 1) if panel else ""


def stacked(
    tracks: Sequence[Track], traces: list[Spec], x: Spec, y: Spec, *, height: int, dark: bool, **extra: Any
) -> go.Figure:
    """`height` is a panel's. The first of several tracks has its legend above, and the rest below."""
    count = len(tracks)
    room = count * (height + TITLE_ROOM)
    legend = {
        "orientation": "h",
        "x": 0,
        "xref": "container",
        "yref": "container",
        "traceorder": "normal",
        "itemclick": False,
        "itemdoubleclick": False,
    }
    lines = sum(ceil(sum(len(label[:LONGEST_LABEL]) + 8 for label in one.labels) / 80) for one in tracks)
    theme, whole = template(dark=dark), room + AXIS_ROOM + LEGEND_LINE * lines + TOOLS_ROOM * (count > 1)
    layout: Spec = {
        "template": theme,
        "height": whole,
        "modebar": {"remove": [*theme.layout.modebar.remove, "lasso2d", "select2d"]},
        "legend": legend | {"y": 0, "yanchor": "bottom"},
        "legend2": legend | {"y": 1 - TOOLS_ROOM / whole, "yanchor": "top"},
        "showlegend": True,
        "xaxis": {"anchor": f"y{suffix(count - 1)}", "zeroline": False, "showgrid": False} | x,
        "annotations": [],
    }
    for panel, track in enumerate(tracks):
        bottom = (count - 1 - panel) / count
        top = bottom + height / room
        layout[f"yaxis{suffix(panel)}"] = (
            {"domain": (bottom, top), "zeroline": False, "showgrid": False, "anchor": "x"}
            | y
            | ({"matches": "y"} if panel else {})
        )
        place = {"x": 0, "y": top, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"].append(
            {"text": f"<b>{plain_text(track.title)}</b>", "showarrow": False} | place
        )
    return go.Figure(traces, layout | extra)


def wrapped(name: str, width: int, lines: int) -> str:
    """Return a user's words for a tick, on a few short lines."""
    return "<br>".join(map(plain_text, wrap(name, width, max_lines=lines, placeholder="…")))


def legend_of(panel: int, panels: int) -> str:
    return "legend2" if panel == 0 and panels > 1 else "legend"


def panel_height(rows: Rows, most: int) -> int:
    return min(most, ROW_HEIGHT * len(rows) + 30)


def row_panels(
    tracks: Sequence[Track],
    rows: Rows,
    grid: Grid,
    x: Spec,
    *,
    when: Callable[[Positions], Sequence[str]],
    lit: NDArray[np.bool_] | None,
    height: int,
    dark: bool,
) -> go.Figure:
    """Trace `i` is the picture of track `i`. `when` words the moments of some events, for hovering."""
    tracks = [track.drawn for track in tracks]
    where = "Row %{y}" if rows.names is None else "%{y}"
    if grid.depth > 1:
        where = f"{grid.depth:,} {rows.noun}s around row %{{y}}"
    pictures, keys = [], []
    for panel, track in enumerate(tracks):
        values = shades(grid, track, lit)
        words = _described(grid, track, values, when)
        pictures.append(
            {
                "type": "heatmap",
                "z": values,
                "x0": grid.left + grid.width / 2,
                "dx": grid.width,
                "y0": grid.top + 0.5 + grid.depth / 2,
                "dy": grid.depth,
                "yaxis": f"y{suffix(panel)}",
                "zmin": 0,
                "zmax": len(track.labels) * SHADES,
                "colorscale": _colour_scale(track.colours),
                "showscale": False,
                "ygap": 2 if height >= 8 * grid.bands else 0,
                "xgap": 1 if grid.packed and grid.columns <= 60 and height >= 8 * grid.bands else 0,
                "text": words,
                "hovertemplate": f"<b>{where}</b><br>%{{{'x' if words is None else 'text'}}}<extra></extra>",
            }
        )
        keys += [
            {
                "type": "scatter",
                "x": [None],
                "y": [None],
                "mode": "markers",
                "marker": {"color": colour, "symbol": "square", "size": 12},
                "name": plain_text(label, LONGEST_LABEL),
                "legend": legend_of(panel, len(tracks)),
            }
            for label, colour in zip(track.labels, track.colours, strict=True)
        ]
    x = {"range": (grid.left, grid.left + grid.width * grid.columns)} | x
    ends = np.cumsum([size for _, size in rows.sections]).tolist()[:-1]
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": NEUTRAL, "width": 1.5}}
    rules = [
        rule | {"yref": f"y{suffix(panel)}", "y0": end + 0.5, "y1": end + 0.5}
        for panel in range(len(tracks))
        for end in ends
        if grid.top < end < grid.bottom
    ]
    y = _row_axis(rows, grid, height)
    return stacked(tracks, pictures + keys, x, y, height=height, dark=dark, shapes=rules)


def _colour_scale(colours: Sequence[str]) -> list[tuple[float, str]]:
    channels = (",".join(map(str, bytes.fromhex(colour[1:]))) for colour in colours)
    stops = ["rgba(0,0,0,0)", *(f"rgba({rgb},{opacity})" for rgb in channels for opacity in OPACITIES)]
    return [(place / (len(stops) - 1), stop) for place, stop in enumerate(stops)]


def _row_axis(rows: Rows, grid: Grid, height: int) -> Spec:
    """Return an axis that names the rows if their names fit, else the sections, else numbers."""
    axis: Spec = {"range": (grid.bottom + 0.5, grid.top + 0.5), "tickformat": ",d", "hoverformat": ",d"}
    axis["ticklabelstandoff"] = 5
    seen, fitting = range(grid.top, grid.bottom), max(height // TICK_HEIGHT, 1)
    if rows.names is not None and grid.depth == 1:
        names = [rows.names[rows.order[place]] for place in seen]
        axis["labelalias"] = {f"{place + 1:,}": plain_text(names[place - grid.top]) for place in seen}
        if len(seen) <= fitting:
            ticks = [plain_text(name, LONGEST_TICK) for name in names]
            return axis | {"tickvals": [place + 1 for place in seen], "ticktext": ticks}
        if not rows.sections:  # every tenth name of a sorted class would say nothing
            return axis | {"title": {"text": counted(len(seen), rows.noun)}, "showticklabels": False}
    if not rows.sections:
        return axis | {"title": {"text": f"{rows.noun.capitalize()}s"}, "dtick": 1 if len(seen) < 8 else None}
    bounds = np.cumsum([0, *(size for _, size in rows.sections)]).clip(grid.top, grid.bottom).tolist()
    # Off the middle of a row, whose name a hover would otherwise lose to the section's.
    middles = [
        ((low + high) / 2 + 0.4, wrapped(title, 12, 2))
        for (title, _), low, high in zip(rows.sections, bounds, bounds[1:], strict=False)
        if (high - low) * fitting >= len(seen) / 2
    ]
    return axis | {"tickvals": [one[0] for one in middles], "ticktext": [one[1] for one in middles]}


def _described(
    grid: Grid, track: Track, values: NDArray[np.uint8], when: Callable[[Positions], Sequence[str]]
) -> NDArray[np.object_] | None:
    """Words for each cell, once there are few enough to send."""
    filled = np.flatnonzero(values)
    if values.size > MOST_DESCRIBED_CELLS or len(filled) > MOST_DESCRIBED_PIECES:
        return None
    event = np.zeros(values.size, np.int64)
    event[grid.cells[::-1]] = grid.events[::-1]
    events, pieces = event[filled], np.bincount(grid.cells)[filled].tolist()
    labels = [plain_text(label) for label in track.labels]
    sure = [""] * len(filled)
    if track.certainty is not None:
        sure = [f" (probability {one:.2f})" for one in track.certainty[events].tolist()]
    words = np.full(values.size, "", object)
    words[filled] = [
        f"{labels[code]}{chance if count == 1 else f' is the commonest of {count:,} events'}<br>{moment}"
        for code, count, chance, moment in zip(
            ((values.ravel()[filled] - 1) // SHADES).tolist(), pieces, sure, when(events), strict=True
        )
    ]
    return words.reshape(values.shape)  # Plotly checks a list cell by cell
