"""The two classic pictures of a set of sequences: each one as a row, and the mix at each step.

Both take one track or several, which are stacked. Neither grows with the number of sequences.

    track = action_track(sessions)   # or Track(title=..., codes=..., labels=..., colours=...)
    index_plot([track], sessions.offsets)
    distribution_plot([track], sessions.offsets)
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.theme import plain_text
from learnmap.pipelines.figures.timelines.panels import (
    LONGEST_LABEL,
    Spec,
    legend_of,
    panel_height,
    row_panels,
    stacked,
    suffix,
)
from learnmap.pipelines.figures.timelines.raster import Window, step_grid
from learnmap.pipelines.figures.timelines.tracks import Track
from learnmap.pipelines.inference.timelines.rows import Positions, Rows, steps_of
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.similarity.sorting import by_start

MOST_BARS = 60


def index_plot(
    tracks: Sequence[Track],
    rows: Rows | Positions,
    *,
    window: Window | None = None,
    lit: NDArray[np.bool_] | None = None,
    sessions: Sequences | None = None,
    height: int = 300,
    dark: bool = False,
) -> go.Figure:
    """Draw a row for each sequence. Given only their offsets, rows sort by how the first track starts.

    With more rows than `height`, a panel's pixels, neighbours share a band, which shows their
    commonest label: the paler, the fewer have it. `lit` marks the events to highlight. Where a row
    joins several `sessions`, give them: a step counts within its session, as it does in every table.
    """
    _require_events(tracks)
    if not isinstance(rows, Rows):
        rows = Rows(offsets=rows, order=by_start(tracks[0].codes, rows))
    height, offsets = panel_height(rows, height), rows.offsets
    window, longest, usual = window or Window(), int(np.diff(offsets).max()), _usual_reach(offsets)
    is_cut = window.x is None and longest > 2 * usual  # or a few long rows would squeeze all the others
    grid = step_grid(rows, replace(window, x=(0.5, usual + 0.5)) if is_cut else window, height)

    joined = sessions if sessions is not None and len(sessions.offsets) > len(offsets) else None

    def when(events: Positions) -> list[str]:
        starts = offsets if joined is None else joined.offsets
        places = starts.searchsorted(events, "right") - 1
        steps = (events - starts[places] + 1).tolist()
        if joined is None:
            return [f"Step {step:,}" for step in steps]
        numbers = joined.numbers[places].tolist()
        return [f"Session {number:,}, step {step:,}" for number, step in zip(numbers, steps, strict=True)]

    title = "Step" if joined is None else "Events, through all sessions"
    x = _step_axis(grid.columns * grid.width)
    x["title"] = {"text": f"{title} (a few go on, to {longest:,})" if is_cut else title}
    return row_panels(tracks, rows, grid, x, when=when, lit=lit, height=height, dark=dark)


def distribution_plot(
    tracks: Sequence[Track], offsets: Positions, *, height: int = 220, dark: bool = False
) -> go.Figure:
    """Draw the share of each label at each step, among the sequences that reach it.

    It ends where at most one sequence in a hundred goes on. Many steps are pooled into fewer bars.
    """
    _require_events(tracks)
    last = _usual_reach(offsets)
    width = ceil(last / MOST_BARS)
    steps = steps_of(offsets)
    shown, bars = steps < last, ceil(last / width)
    tracks = [track.drawn for track in tracks]
    totals = [
        np.bincount(steps[shown] // width * len(one.labels) + one.codes[shown], None, bars * len(one.labels))
        for one in tracks
    ]
    middles = np.arange(bars) * width + (width + 1) / 2
    counts = [total.reshape(bars, -1) for total in totals]
    return share_bars(tracks, counts, middles, _step_axis(last), height=height, dark=dark)


def share_bars(
    tracks: Sequence[Track],
    counts: Sequence[NDArray[np.number]],
    places: Sequence[object] | NDArray[np.number],
    x: Spec,
    *,
    whole: str = "%{customdata:,.0f} events",
    height: int = 260,
    dark: bool = False,
) -> go.Figure:
    """Draw bars that each add up to 100%. `counts` holds a (places, labels) table for each track.

    `whole` words a bar's total, which is its `customdata`.
    """
    traces = []
    for panel, (track, table) in enumerate(zip(tracks, counts, strict=True)):
        events = table.sum(axis=1)
        traces += [
            {
                "type": "bar",
                "x": places,
                "y": table[:, code] / np.where(events > 0, events, 1),
                "yaxis": f"y{suffix(panel)}",
                "name": plain_text(label, LONGEST_LABEL),
                "legend": legend_of(panel, len(tracks)),
                "marker": {"color": colour, "line": {"width": 0}},
                "customdata": events,
                "hovertemplate": f"<b>{plain_text(label)}</b><br>"
                f"%{{x}}: %{{y:.1%}} of {whole}<extra></extra>",
            }
            for code, (label, colour) in enumerate(zip(track.labels, track.colours, strict=True))
        ]
    y = {"range": (0, 1), "tickformat": ".0%", "fixedrange": True}
    return stacked(tracks, traces, x, y, height=height, dark=dark, barmode="stack", bargap=0.08)


def _usual_reach(offsets: Positions) -> int:
    """Return the step that at most one sequence in a hundred passes."""
    return int(np.quantile(np.diff(offsets), 0.99, method="higher"))


def _step_axis(steps: float) -> Spec:
    return {"title": {"text": "Step"}, "tickformat": ",d", "dtick": 1 if steps < 8 else None}


def _require_events(tracks: Sequence[Track]) -> None:
    if not len(tracks[0].codes):
        raise LearnmapError("There are no events to draw. Widen the filters.")
