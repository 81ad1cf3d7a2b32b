"""A row for each learner, by the clock or by step, under any labelling of their events."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.axes import time_title
from learnmap.pipelines.figures.timelines.panels import panel_height, row_panels
from learnmap.pipelines.figures.timelines.raster import Range, Window, clock_grid
from learnmap.pipelines.figures.timelines.sequence_plots import index_plot
from learnmap.pipelines.figures.timelines.tracks import Track
from learnmap.pipelines.inference.busy_span import busy_span
from learnmap.pipelines.inference.timelines.rows import (
    UNITS,
    Positions,
    Rows,
    event_spans,
    learner_rows,
)
from learnmap.pipelines.logs.sequences import Sequences

Axis = Literal["clock", "step"]


def timeline_plot(
    sequences: Sequences,
    tracks: Sequence[Track],
    rows: Rows | None = None,
    *,
    by: Axis = "clock",
    window: Window | None = None,
    lit: NDArray[np.bool_] | None = None,
    height: int = 300,
    dark: bool = False,
) -> go.Figure:
    """Tracks are aligned with `sequences.codes`, and `rows` is `learner_rows` in any order.

    A log with no times is drawn by step. Otherwise an event lasts until the next of its session.
    `window`, `lit` and `height` are as in `index_plot`.
    """
    if by not in ("clock", "step"):
        raise LearnmapError(f"A timeline runs by “clock” or by “step”, not by “{by}”.")
    rows, clock = learner_rows(sequences) if rows is None else rows, sequences.log.clock
    if by == "step" or clock == "steps" or not len(sequences):
        return index_plot(tracks, rows, window=window, lit=lit, sessions=sequences, height=height, dark=dark)
    height = panel_height(rows, height)
    grid = clock_grid(rows, *event_spans(sequences), window or Window(), height)

    def when(events: Positions) -> list[str]:
        moments = np.datetime_as_string(sequences.times[events], "s").tolist()
        return [one.replace("T", " ") if clock == "calendar" else one[11:] for one in moments]

    x = {"type": "date"} if clock == "calendar" else {"title": {"text": "Minutes"}, "hoverformat": ".1f"}
    return row_panels(tracks, rows, grid, x, when=when, lit=lit, height=height, dark=dark)


def busy_timeline_plot(sequences: Sequences, tracks: Sequence[Track], rows: Rows, *, by: Axis) -> go.Figure:
    """Draw timelines for a figure that cannot be drawn again on zooming.

    By the clock it spans the busy days, and says what lies outside.
    """
    span = busy_span(sequences) if by == "clock" else None
    if span is None:
        return timeline_plot(sequences, tracks, rows, by=by)
    figure = timeline_plot(sequences, tracks, rows, window=zoomed(span.axis_range, None))
    return figure.update_xaxes(title=time_title(span))


def zoomed(x: Sequence[object] | None, y: Sequence[object] | None) -> Window:
    """Return the window that Plotly's ranges show. An axis without a usable range shows everything."""
    return Window(_range(x), _range(y))


def _range(ends: Sequence[object] | None) -> Range | None:
    if not ends:
        return None
    low, high = sorted(map(_position, ends))
    return (low, high) if low < high else None


def _position(end: object) -> float:
    if isinstance(end, str):
        return float((pd.Timestamp(end).to_datetime64() - np.datetime64(0, "us")) / UNITS["calendar"])
    return float(end) if isinstance(end, int | float) else np.nan
