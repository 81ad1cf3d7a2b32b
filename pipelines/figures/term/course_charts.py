"""A course's items in the order in which the class reached them: who got there, and how they moved."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.forest_plot import LEGEND
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import LESS, MORE
from learnmap.pipelines.inference.term.course import Course
from learnmap.pipelines.inference.term.moves import GOING_BACK, GOING_ON, SKIPPING

MOST_ITEMS, MOST_IN_A_MAP = 60, 40
ROW, FRAME = 22, 96  # pixels
LONGEST_NAME = 34
# Opened and came back. The names are written on them.
LIGHT_BARS, DARK_BARS = ("#dcebf6", "#a0cdeb"), ("#243b4f", "#1a5f92")
MOVE_LINES = {
    GOING_BACK: {"color": LESS},
    GOING_ON: {"color": MORE},
    SKIPPING: {"color": "#009e73", "dash": "dot"},
}
ARCS_PER_ITEM = {GOING_BACK: 0.5, GOING_ON: 1.0, SKIPPING: 0.25}
LEAST_SHARE = 0.05  # of the class, for an arc


def shown_items(course: Course, most: int | None) -> np.ndarray:
    """Return the positions of the `most` items that most learners opened, in the order of the course."""
    return np.sort(np.argsort(-course.reach.learners, kind="stable")[:most])


def items_chart(
    course: Course, *, most: int | None = MOST_ITEMS, by_grade: bool = False, dark: bool = False
) -> go.Figure:
    """Draw a bar for each item, and beside it when the class got there or, `by_grade`, who did.

    A point's `customdata` is its item's position in the course.
    """
    reach, items = course.reach, shown_items(course, most)
    share, learners, came_back = reach.share[items], reach.learners[items], reach.came_back[items]
    rows = _row_marks(course, items)
    bar = rows | {"orientation": "h", "width": 0.86, "marker_line_width": 0}
    opened, again = DARK_BARS if dark else LIGHT_BARS
    traces = [
        go.Bar(bar, x=share.tolist(), name="Opened it", marker_color=opened),
        go.Bar(bar, x=(share * came_back / learners).tolist(), name="Came back to it", marker_color=again),
        _words(rows, 0.01, _names(course, items), "middle right"),
        _words(rows, 1.13, [f"{count:,}" for count in learners], "middle left"),
    ]
    side: dict[str, Any]
    halves = course.by_grade if by_grade else None
    if halves is None:
        early, middle, late = (reach.quartiles[items] / 7 + 1).T
        spread = {"array": (late - middle).tolist(), "arrayminus": (middle - early).tolist(), "width": 0}
        dots = {"name": "When the middle half first opened it", "marker": {"color": MORE, "size": 7}}
        traces.append(go.Scatter(rows | dots, x=middle.tolist(), xaxis="x2", mode="markers", error_x=spread))
        side = {
            "title": {"text": "First opened in week"},
            "range": [min(middle.min(), 1) - 0.4, late.max() + 0.4],
        }
    else:
        for name, colour, symbol in zip(halves, (MORE, LESS), ("circle", "diamond"), strict=True):
            dots = {"name": plain_text(name, 48), "marker": {"color": colour, "symbol": symbol, "size": 8}}
            x = halves[name].iloc[items].tolist()
            traces.append(go.Scatter(rows | dots, x=x, xaxis="x2", mode="markers", cliponaxis=False))
        side = {"title": {"text": "Opened by"}, "range": [-0.03, 1.03], "tickformat": ".0%", "dtick": 0.5}
    top = {"side": "top", "fixedrange": True, "zeroline": False, "tickangle": 0}
    return _figure(traces, len(items), dark).update_layout(
        barmode="overlay",
        xaxis=top
        | {
            "domain": [0, 0.68],
            "range": [0, 1.14],
            "tickvals": [0, 0.5, 1],
            "tickformat": ".0%",
            "title": {"text": "Share of the class" + _left_out(course, items)},
            "showgrid": False,
        },
        xaxis2=top | side | {"domain": [0.71, 1], "anchor": "y"},
    )


def moves_chart(course: Course, *, focus: int | None = None, dark: bool = False) -> go.Figure:
    """Draw the main items from top to bottom, with arcs for going back on the left and going on on the right.

    With a `focus`, only the moves from and to that item are drawn.
    """
    items = shown_items(course, MOST_IN_A_MAP)
    items = items[~course.reach.for_one_group[items]]
    items = items if focus is None else np.union1d(items, [focus])
    moves = course.move_counts
    moves = moves[moves["from"].isin(items) & moves["to"].isin(items)]
    widest = moves["learners"].max()
    if focus is None:
        moves = moves[moves["learners"] >= max(2, LEAST_SHARE * course.reach.learners.max())]
    else:
        moves = moves[(moves["from"] == focus) | (moves["to"] == focus)]
    traces: list[Any] = []
    for kind, line in MOVE_LINES.items():
        side = -1 if kind == GOING_BACK else 1
        drawn = moves[moves["kind"] == kind].head(round(ARCS_PER_ITEM[kind] * len(items)) + 2)
        traces.append(go.Scatter(x=[None], y=[None], mode="lines", name=kind.capitalize(), line=line))
        spans = np.abs(items.searchsorted(drawn["from"]) - items.searchsorted(drawn["to"]))
        longest = max(spans.max(initial=0), len(items) // 3, 1)
        for _, source, target, learners in drawn.iloc[::-1].itertuples(index=False):
            words = (
                f"{plain_text(course.titles[source], 60)} → {plain_text(course.titles[target], 60)}"
                f"<br>{kind.capitalize()}: {learners:,} learners"
            )
            ends = items.searchsorted([source, target])
            traces.append(_arc(ends, side, longest, line | {"width": 0.8 + 4.5 * learners / widest}, words))
    names = _names(course, items, 28)
    names = [f"<b>{name}</b>" if item == focus else name for item, name in zip(items, names, strict=True)]
    marks = _row_marks(course, items)
    traces += [
        go.Bar(marks, x=[2] * len(items), base=-1, orientation="h", width=0.8, showlegend=False)
        .update(marker={"color": (DARK_BARS if dark else LIGHT_BARS)[0], "line": {"width": 0}}),
        _words(marks, 0, names, "middle center"),
    ]  # fmt: skip
    return _figure(traces, len(items), dark).update_layout(
        xaxis={
            "range": [-2, 2],
            "side": "top",
            "tickvals": [-1.5, 0, 1.5],
            "ticktext": ["↑ Back", _left_out(course, items).strip(" ()"), "On ↓"],
            "tickangle": 0,
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        }
    )


def _arc(ends: np.ndarray, side: int, longest: int, line: dict[str, Any], words: str) -> go.Scatter:
    turn = np.linspace(0, np.pi, 17)
    bulge = 0.95 * (abs(ends[1] - ends[0]) / longest) ** 0.6
    sizes = [0] * (len(turn) - 1) + [7 + line["width"]]
    return go.Scatter(
        x=(side * (1.03 + bulge * np.sin(turn))).round(3).tolist(),
        y=(ends[0] + (ends[1] - ends[0]) * (1 - np.cos(turn)) / 2).round(3).tolist(),
        mode="lines+markers",
        line=line | {"shape": "spline"},
        marker={"symbol": "triangle-right" if side < 0 else "triangle-left", "size": sizes, "opacity": 1},
        opacity=0.75,
        showlegend=False,
        hovertext=words,
        hoverinfo="text",
    )


def _row_marks(course: Course, items: np.ndarray) -> dict[str, Any]:
    """Return what every mark in an item's row shares, so that any of them can be pointed at or clicked."""
    reach, handed_in = course.reach, course.reach.count(course.reach.hand_ins["item"])
    hover = [
        f"<b>{plain_text(reach.names[item], 70)}</b><br>{reach.learners[item]:,} opened it, "
        f"{reach.came_back[item]:,} came back"
        + (f", {handed_in[item]:,} handed in" if handed_in[item] else "")
        for item in items
    ]
    return {
        "y": list(range(len(items))),
        "customdata": items.tolist(),
        "hovertext": hover,
        "hoverinfo": "text",
    }


def _words(rows: dict[str, Any], x: float, text: list[str], position: str) -> go.Scatter:
    return go.Scatter(
        rows, x=[x] * len(text), text=text, mode="text", textposition=position, showlegend=False
    )


def _names(course: Course, items: np.ndarray, longest: int = LONGEST_NAME) -> list[str]:
    """Return the titles, cut in the middle, since names that begin alike differ at their ends."""
    names = (course.titles[item] for item in items)
    return [
        plain_text(name if len(name) <= longest else f"{name[: longest - 11]}…{name[-10:]}") for name in names
    ]


def _left_out(course: Course, items: np.ndarray) -> str:
    return f" ({len(items):,} of {len(course.titles):,} items)" if len(items) < len(course.titles) else ""


def _figure(traces: list[Any], rows: int, dark: bool) -> go.Figure:
    return go.Figure(
        traces,
        layout={
            "template": template(dark=dark),
            "height": FRAME + ROW * rows,
            "legend": LEGEND,
            "hovermode": "closest",
            "dragmode": False,
            "yaxis": {
                "range": [rows - 0.5, -0.5],
                "showticklabels": False,
                "showgrid": False,
                "zeroline": False,
                "fixedrange": True,
            },
        },
    )
