"""How much went on, and when."""

from math import ceil

import pandas as pd
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.axes import time_title
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import COLOURS, LESS, NEUTRAL
from learnmap.pipelines.inference.busy_span import busy_span
from learnmap.pipelines.inference.fading import Fading
from learnmap.pipelines.inference.timelines.activity_counts import (
    activity_over_time,
)
from learnmap.pipelines.logs.sequences import Sequences

MOST_DOTS = 3_000


def activity_plot(sequences: Sequences, *, dark: bool = False) -> go.Figure:
    span = busy_span(sequences)
    table = activity_over_time(span.inside(sequences) if span else sequences)
    dated, period = isinstance(table.index, pd.DatetimeIndex), str(table.index.name)
    bars = go.Bar(
        x=table.index.to_numpy(),
        y=table["Events"].to_numpy(),
        customdata=table["Learners"].to_numpy(),
        marker={"color": COLOURS[0], "line": {"width": 0}},
        hovertemplate="%{x}<br>Events: %{y:,}<br>Learners: %{customdata:,}<extra></extra>",
    )
    layout = {
        "template": template(dark=dark),
        "height": 220,
        "bargap": 0.15,
        "hovermode": "x",
        "xaxis": {"type": "date", "title": time_title(span)}
        if dated
        else {"title": {"text": period.split()[-1].capitalize()}},
        "yaxis": {"title": {"text": f"Events per {period.lower()}"}, "fixedrange": True},
    }
    return go.Figure(bars, layout)


def fading_plot(fading: Fading, *, dark: bool = False) -> go.Figure:
    """Draw each learner's recent sessions against those expected.

    Of very many, evenly spaced ones are drawn.
    """
    table = fading.table.iloc[:: ceil(len(fading.table) / MOST_DOTS)]
    dots = [
        go.Scatter(
            x=part["expected"].to_numpy(),
            y=part["recent"].to_numpy(),
            name=name,
            mode="markers",
            marker=marker,
            hovertext=[plain_text(learner) for learner in part.index],
            hovertemplate="<b>%{hovertext}</b><br>Sessions: %{y:,}<br>Expected: %{x:,.1f}<extra></extra>",
        )
        for name, part, marker in (
            ("Others", table[~table["fallen off"]], {"color": NEUTRAL, "size": 7, "opacity": 0.7}),
            (
                "Fallen off",
                table[table["fallen off"]],
                {"color": LESS, "size": 11, "symbol": "triangle-down"},
            ),
        )
    ]
    end = float(table["expected"].max())
    layout = {
        "template": template(dark=dark),
        "height": 360,
        "showlegend": bool(table["fallen off"].any()),
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "shapes": [
            {"type": "line", "x0": 0, "y0": 0, "x1": end, "y1": end, "line": {"color": NEUTRAL, "width": 1}}
        ],
        "xaxis": {"title": {"text": "Sessions expected from their earlier pace"}, "rangemode": "tozero"},
        "yaxis": {"title": {"text": f"Sessions since {fading.since.day} {fading.since:%B}"}},
    }
    return go.Figure(dots, layout)
