"""The pauses between a learner's events, on which to choose the session gap."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from learnmap.pipelines.figures.charts.theme import template
from learnmap.pipelines.figures.maps.markov_map import duration_text
from learnmap.pipelines.figures.palette import COLOURS

MINUTE, HOUR, DAY = 60, 3_600, 86_400
# The upper end of each bar: round lengths, about evenly spaced on a logarithmic scale.
BOUNDS = (
    *(1, 2, 5, 10, 20, 30),
    *(count * MINUTE for count in (1, 2, 3, 5, 10, 15, 20, 30, 45)),
    *(count * HOUR for count in (1, 2, 4, 8, 16)),
    *(count * DAY for count in (1, 2, 4, 7)),
)


def pause_histogram(pauses: NDArray[np.float64], gap: float | None, *, dark: bool = False) -> go.Figure:
    """`pauses` and `gap` are in seconds. A bar's `customdata` is its upper end, as a gap."""
    bounds = sorted({*BOUNDS, gap or BOUNDS[0]})
    counts = np.bincount(np.searchsorted(bounds, pauses), minlength=len(bounds) + 1)
    labels = [f"≤ {duration_text(bound)}" for bound in bounds] + ["longer"]
    gaps = [gap_text(bound) for bound in bounds] + ["none"]
    inside = len(labels) if gap is None else bounds.index(gap) + 1
    figure = go.Figure(layout={"template": template(dark=dark), "height": 300, "bargap": 0.08})
    for name, part, colour in (
        ("Within a session", slice(inside), COLOURS[0]),
        ("Starts a new session", slice(inside, None), COLOURS[1]),
    ):
        figure.add_bar(
            x=list(range(len(labels)))[part],
            y=counts[part],
            name=name,
            marker_color=colour,
            customdata=gaps[part],
            hovertext=labels[part],
            hovertemplate="%{y:,} pauses %{hovertext}<br>Click to cut after this bar<extra></extra>",
        )
    if gap is not None:
        figure.add_vline(
            inside - 0.5, line_dash="dash", line_color="grey", annotation_text=f" {duration_text(gap)}"
        )
    return figure.update_layout(
        barmode="stack",
        hovermode="x",
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        xaxis={
            "title": "Pause before the next event",
            "tickvals": list(range(len(labels))),
            "ticktext": labels,
            "fixedrange": True,
        },
        yaxis={"title": "Pauses", "fixedrange": True},
    )


def gap_text(seconds: float) -> str:
    """Write a pause as a recipe does."""
    return f"{seconds / MINUTE:.10g}min" if seconds % MINUTE == 0 else f"{seconds:.10g}s"
