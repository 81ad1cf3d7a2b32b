"""The sessions as they were logged, with no model."""

from typing import Any

import plotly.graph_objects as go

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, lead
from learnmap.dashboard.components.zoomable import zoomable, zoomable_kind
from learnmap.dashboard.pages.states.choices import StateChoices
from learnmap.dashboard.pages.states.controls import select, sorts, usable_sort
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.figures.timelines.raster import Window
from learnmap.pipelines.figures.timelines.sequence_plots import distribution_plot, index_plot
from learnmap.pipelines.figures.timelines.tracks import Track, action_track
from learnmap.pipelines.inference.timelines.row_order import sorted_rows
from learnmap.pipelines.logs.wording import counted

INDEX_PLOT, HEIGHT = "index-plot", 480


def _track(scope: Scope) -> Track:
    return scope.cached("action track", lambda: action_track(scope.sessions))


@zoomable_kind(INDEX_PLOT)
def all_sessions(scope: Scope, window: Window, _: str | None) -> go.Figure:
    track, sort = _track(scope), usable_sort(scope, scope.chosen(StateChoices).session_sort)
    rows = scope.cached(
        ("session rows", sort), lambda: sorted_rows(scope.sessions, track.codes, per="session", sort=sort)
    )
    return index_plot([track], rows, window=window, height=HEIGHT, dark=scope.dark)


def render(scope: Scope) -> list[Any]:
    sessions, sort = scope.sessions, usable_sort(scope, scope.chosen(StateChoices).session_sort)
    shared = "Neighbours share a line, which shows their commonest action: the paler, the fewer did it."
    return [
        lead(
            f"{counted(len(sessions), 'session')}, one to a row, from the first action to the last.",
            select("session_sort", sort, "Sort", sorts(scope)),
        ),
        card(zoomable(scope, INDEX_PLOT, shared * (len(sessions) > HEIGHT))),
        card(
            chart(distribution_plot([_track(scope)], sessions.offsets, dark=scope.dark), "distribution-plot"),
            title="Along a session",
            about="The mix of actions at each step, among the sessions that get that far.",
        ),
    ]
