"""The scatter of windows, and the charts of how the patterns were found."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.axes import named_axis
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import COLOURS, NEUTRAL, action_colours
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.logs.values import natural_order
from learnmap.pipelines.patterns.clustering import Candidate
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.theory import LineUp

LONGEST_LABEL = 34
MARKS = -1  # the position, in a scatter, of the trace that rings the chosen windows
SYMBOLS = ("circle", "diamond", "square", "triangle-up")
BELOW = {"orientation": "h", "y": -0.01, "yanchor": "top", "itemsizing": "constant"}


def pattern_colours(patterns: Patterns) -> dict[str, str]:
    """Return the colours that the patterns have as actions on the map of patterns."""
    return action_colours(natural_order(set(patterns.model.names)))


def scatter_by_pattern(patterns: Patterns, *, dark: bool = False) -> go.Figure:
    """In every scatter, a point's `customdata` is the number of its window."""
    colours, traces, numbers = pattern_colours(patterns), [], []
    paper = template(dark=dark).layout.hoverlabel.bgcolor
    for number, (name, rows) in enumerate(patterns.windows.groupby("pattern", observed=False), start=1):
        traces.append(_points(rows, f"{number}  {plain_text(name, LONGEST_LABEL)}", color=colours[name]))
        if len(rows):
            # On a window, since the middle of a pattern that lies in two places is in neither.
            places = rows[["x", "y"]].to_numpy()
            x, y = places[np.linalg.norm(places - np.median(places, axis=0), axis=1).argmin()].tolist()
            look = {"bgcolor": paper, "bordercolor": colours[name], "borderwidth": 2, "borderpad": 2}
            numbers.append({"x": x, "y": y, "text": f"<b>{number}</b>", "showarrow": False, **look})
    return _scatter(traces, dark, annotations=numbers)


def scatter_by_group(patterns: Patterns, grouping: Grouping, *, dark: bool = False) -> go.Figure:
    windows = patterns.windows
    traces, rest = [], np.ones(len(windows), bool)
    for place, group in enumerate(grouping.groups):
        inside = windows["learner"].isin(group.learners).to_numpy()
        look = {"color": COLOURS[place], "symbol": SYMBOLS[place % len(SYMBOLS)], "opacity": 0.6}
        traces.append(_points(windows[inside], plain_text(group.name, LONGEST_LABEL), **look))
        rest &= ~inside
    return _scatter([*traces, _points(windows[rest], "In no group", color=NEUTRAL)], dark)


def scatter_by_time(patterns: Patterns, *, in_session: bool, dark: bool = False) -> go.Figure:
    """Draw the windows, coloured by the time since the session began, or else since the log did."""
    windows, sequences = patterns.windows, patterns.trace.sequences
    if sequences.log.clock == "steps":
        values, title = windows["step"].to_numpy(), "Step in the session"
    elif in_session:
        began = sequences.times[patterns.sample.start - windows["step"].to_numpy() + 1]
        values, title = (
            (windows["time"].to_numpy() - began) / np.timedelta64(1, "m"),
            "Minutes into the session",
        )
    else:
        began = np.nanmin(sequences.times)
        values = (windows["time"].to_numpy() - began) / np.timedelta64(1, "D")
        title = f"Days since {pd.Timestamp(began):%d %b %Y}"
    bar = {"title": {"text": title, "side": "right"}, "thickness": 10, "outlinewidth": 0}
    # A few outliers would leave all the others in one colour.
    low, high = np.quantile(values, [0.02, 0.98]).tolist()
    scale = {
        "colorscale": "Viridis",
        "cmin": low,
        "cmax": max(high, low + 1),
        "colorbar": bar,
    }
    return _scatter([_points(windows, title, color=values, **scale)], dark, showlegend=False)


def _points(windows: pd.DataFrame, name: str, **marker: Any) -> go.Scattergl:
    return go.Scattergl(
        x=windows["x"].to_numpy(),
        y=windows["y"].to_numpy(),
        customdata=windows.index.tolist(),
        name=name,
        mode="markers",
        marker={"size": 6, "opacity": 0.8} | marker,
        hoverinfo="none",
    )


def _scatter(traces: list[go.Scattergl], dark: bool, **layout: Any) -> go.Figure:
    theme = template(dark=dark)
    ring = {"size": 16, "symbol": "circle-open", "color": theme.layout.font.color, "line": {"width": 3}}
    marks = go.Scattergl(x=[], y=[], mode="markers", marker=ring, hoverinfo="skip", showlegend=False)
    marks.unselected = {"marker": {"opacity": 1}}
    axes = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
    return go.Figure(
        [*traces, marks],
        layout={"template": theme, "height": 580, "dragmode": "lasso", "legend": BELOW, **axes, **layout},
    )


def loss_curve(curve: Sequence[Sequence[float]], dark: bool = False) -> go.Figure:
    """Each round is its loss on the learners trained on, and on those that say when to stop."""
    names = ("Learners it learns from", "Learners that say when to stop")
    lines = dict(zip(names, zip(*curve, strict=True), strict=False))
    return _lines(range(1, len(curve) + 1), lines, "Round", "Prediction error", dark)


def candidates_plot(candidates: Sequence[Candidate], chosen: int, *, dark: bool = False) -> go.Figure:
    counts, silhouettes, stabilities = zip(*candidates, strict=True)
    lines = {"Separation": silhouettes, "Stability": stabilities}
    figure = _lines(counts, lines, "Number of clusters", "Higher is better", dark)
    figure.update_yaxes(rangemode="tozero")  # or equal scores get an axis of ten decimals
    return figure.add_vline(chosen, line_dash="dash", line_color=NEUTRAL)


def _lines(x: Sequence[int], lines: dict[str, Any], across: str, up: str, dark: bool) -> go.Figure:
    traces = [
        go.Scatter(x=list(x), y=y, name=name, mode="lines+markers", marker_symbol=symbol, yhoverformat=".3f")
        for (name, y), symbol in zip(lines.items(), SYMBOLS, strict=False)
    ]
    layout = {
        "template": template(dark=dark),
        "height": 300,
        "hovermode": "x unified",
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "xaxis": {"title": {"text": across}, "dtick": 1 + max(x, default=0) // 14, "fixedrange": True},
        "yaxis": {"title": {"text": up}, "fixedrange": True},
    }
    return go.Figure(traces, layout=layout)


def agreement_heat_map(agreement: LineUp, *, dark: bool = False) -> go.Figure:
    """Draw each pattern's actions, shared out over the processes."""
    table, theme = agreement.table, template(dark=dark)
    counts = table.to_numpy()
    heat = go.Heatmap(
        z=(shares := counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)),
        zmin=0,
        zmax=1,
        colorscale=theme.layout.colorscale.sequential,
        showscale=False,
        text=[[f"{share:.0%}" if share >= 0.05 else "" for share in row] for row in shares],
        texttemplate="%{text}",
        hovertext=[
            [
                f"{plain_text(pattern)}<br>{plain_text(process)}: {count:,} actions"
                for process, count in row.items()
            ]
            for pattern, row in table.iterrows()
        ],
        hoverinfo="text",
        xgap=2,
        ygap=2,
    )
    layout = {
        "template": theme,
        "height": 110 + 32 * len(table),
        "xaxis": named_axis((plain_text(name, 30) for name in table.columns), side="top"),
        "yaxis": named_axis((plain_text(name, 30) for name in table.index), autorange="reversed"),
    }
    return go.Figure(heat, layout=layout)
