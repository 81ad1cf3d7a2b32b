"""How much went on, and when."""

from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.axes import time_title
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import COLOURS, LESS, NEUTRAL
from learnmap.pipelines.inference.busy_span import busy_span
from learnmap.pipelines.inference.fading import Fading
from learnmap.pipelines.inference.timelines.rows import steps_of
from learnmap.pipelines.logs.sequences import Sequences

MOST_BARS, MOST_DOTS = 200, 3_000
A_MONDAY = np.datetime64("1970-01-05", "us")
MINUTE = np.timedelta64(1, "m")
PERIODS = {"Minute": 1, "Hour": 60, "Day": 24 * 60, "Week": 7 * 24 * 60}  # in minutes


def activity_over_time(sequences: Sequences) -> pd.DataFrame:
    """Return the `Events` and active `Learners` of each period that has any.

    The index is named after the period.

    A log with only steps is counted by the step within a session.
    """
    clock = sequences.log.clock
    if clock == "steps":
        places, name, width = steps_of(sequences.offsets), "Step", 1
    else:
        places = (sequences.times - (A_MONDAY if clock == "calendar" else np.datetime64(0, "us"))) // MINUTE
        fitting = [name for name, minutes in PERIODS.items() if np.ptp(places) / minutes < MOST_BARS]
        name = (fitting or ["Week"])[0]
        width = PERIODS[name]
    pooled = ceil((np.ptp(places) // width + 1) / MOST_BARS)
    period = places // (width * pooled)
    first, bar = period.min(), period - period.min()
    learner = sequences.event_learner
    changes = np.flatnonzero(np.diff(bar, prepend=-1) | np.diff(learner, prepend=-1))
    active = np.unique(learner[changes] * np.int64(bar.max() + 1) + bar[changes]) % (bar.max() + 1)
    starts = (first + np.arange(bar.max() + 1)) * pooled
    index = A_MONDAY + starts * width * MINUTE if clock == "calendar" else starts + 1
    table = pd.DataFrame({"Events": np.bincount(bar), "Learners": np.bincount(active)}, index)
    return table[table["Events"] > 0].rename_axis(name if pooled == 1 else f"{pooled:,} {name.lower()}s")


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
