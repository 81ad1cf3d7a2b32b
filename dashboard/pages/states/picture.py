"""The graph of the hidden states, and beside it everyone's timeline. assets/pages/states.js links the two."""

import hashlib
import secrets
from typing import Any

import dash_mantine_components as dmc
import plotly.graph_objects as go
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, dcc, html, no_update

from learnmap.dashboard.components.map_panel import map_downloads, map_kind, map_widget
from learnmap.dashboard.components.parts import card, hint, lead, row
from learnmap.dashboard.components.whole_table import csv_download
from learnmap.dashboard.components.zoomable import zoom_id, zoomable, zoomable_kind
from learnmap.dashboard.pages.states.choices import choice
from learnmap.dashboard.pages.states.controls import number_control, select, sorts, usable_sort, view_control
from learnmap.dashboard.pages.states.current import required_states
from learnmap.dashboard.pages.states.names import name_editor
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.states import ChosenStates
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.timelines.learner_rows import timeline_plot
from learnmap.pipelines.figures.timelines.raster import Window, label_of
from learnmap.pipelines.inference.busy_span import busy_span
from learnmap.pipelines.inference.timelines.row_order import sorted_rows

GRAPH, TIMELINES = "states", "state-timelines"
PANELS_HEIGHT = 600
ABOUT_COLOURS = (
    "A pale state is an unsure one. Where events share a spot, it shows the commonest, paler if they differ."
)
events_button = csv_download("hidden-states", lambda scope: required_states(scope).decoded.events(), "CSV")


@map_kind(GRAPH)
def graph_scene(scope: Scope, part: str = "") -> Scene:
    from learnmap.pipelines.figures.maps.state_graph import state_scene

    current = required_states(scope)
    below = current.settings.combine_below
    return scope.cached(
        ("state scene", current.fingerprint, current.names, below),
        lambda: state_scene(current.fit, names=current.names, combine_below=below / 100),
    )


@zoomable_kind(TIMELINES)
def timelines(scope: Scope, window: Window, state: str | None) -> go.Figure:
    current = required_states(scope)
    choices = current.settings
    decoded, sort = current.decoded, usable_sort(scope, choices.sort)
    per: Any = "session" if choices.view == "session" else "learner"
    rows = scope.cached(
        ("state rows", current.fingerprint, per, sort),
        lambda: sorted_rows(decoded.sequences, decoded.states.codes, per=per, sort=sort),
    )
    return timeline_plot(
        decoded.sequences,
        decoded.tracks,
        rows,
        by="clock" if choices.view == "clock" else "step",
        window=window,
        lit=decoded.states.codes == current.names.index(state) if state in current.names else None,
        height=max(PANELS_HEIGHT // len(decoded.tracks), 130),
        dark=scope.dark,
    )


def part_of(current: ChosenStates) -> str:
    """Another model or other names make another graph, which must not inherit this one's selection."""
    return hashlib.blake2b(repr((current.fingerprint, current.names)).encode(), digest_size=6).hexdigest()


def render(scope: Scope, current: ChosenStates) -> list[Any]:
    from learnmap.pipelines.figures.charts.state_charts import about_time

    choices, part = current.settings, part_of(current)
    sentence = f"{about_time(current.decoded)} Click a state in either picture to follow it in both."
    combine = dmc.NumberInput(
        **choice("combine_below", choices.combine_below),
        label="Combine slices under",
        suffix="%",
        min=0,
        max=50,
        clampBehavior="strict",
        allowDecimal=False,
        debounce=500,
        size="xs",
        w=140,
    )
    graph = card(
        map_widget(scope, GRAPH, part),
        row(combine),
        title="The states",
        about="A pie shows what learners do in a state. An arrow shows the chance of the next state.",
        actions=map_downloads(scope, GRAPH, part),
    )
    rows = "session" if choices.view == "session" else "learner"
    span = busy_span(scope.sessions) if choices.view == "clock" else None
    lines = card(
        row(
            view_control(scope, "view", choices.view),
            select("sort", usable_sort(scope, choices.sort), "Sort", sorts(scope)),
        ),
        zoomable(scope, TIMELINES, ABOUT_COLOURS, span=span),
        dcc.Store(id="state-clicked"),
        title=f"One row for each {rows}",
        actions=events_button(),
    )
    return [
        lead(sentence, number_control(current)),
        *map(hint, current.cautions),
        # A new key mounts the graph afresh, and it then tells the new timelines what is selected.
        html.Div([graph, lines], className="states-pair", key=secrets.token_hex(4)),
        name_editor(current),
    ]


@callback(
    Output("state-clicked", "data"),
    Output(zoom_id("chart", TIMELINES), "clickData"),
    Input(zoom_id("chart", TIMELINES), "clickData"),
    SCOPE,
    prevent_initial_call=True,
)
def pick_state(click: dict[str, Any] | None, scope: ScopeData) -> Any:
    """The click is forgotten, so that a second one on the same spot counts."""
    if not click or click["points"][0]["curveNumber"] != 0:
        return no_update, no_update
    state = label_of(required_states(Scope.of(scope)).decoded.states, int(click["points"][0]["z"]))
    return {"name": state, "click": secrets.token_hex(4)}, None


clientside_callback(
    ClientsideFunction("states", "selectInGraph"),
    Input("state-clicked", "data"),
    prevent_initial_call=True,
)
