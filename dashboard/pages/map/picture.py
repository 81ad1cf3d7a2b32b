"""The map itself, and what lies behind a clicked edge."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Output, callback, html

from learnmap.dashboard.analyses import analysis_of, change_settings
from learnmap.dashboard.components.controls import Settables, options
from learnmap.dashboard.components.map_panel import SELECTION, map_downloads, map_widget
from learnmap.dashboard.components.parts import aria, card, hint, lead
from learnmap.dashboard.pages.map.class_map import (
    CLASS_MAP,
    COMMUNITY_MAP,
    INTERVAL_MAP,
    THROUGH_MAP,
    class_flow,
    shown_map,
)
from learnmap.dashboard.pages.map.edge_details import edge_details
from learnmap.dashboard.pages.map.replay import replay_bar, replay_button
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.inference.maps.flow import has_navigation
from learnmap.pipelines.logs.wording import counted

SETTING = Settables("map-setting")
VIEWS = {"through": "Skip navigation", "shown": "Every click"}
INVITATION = "Click an arrow to see who takes that step, or an action to see only its ways in and out."


def render(scope: Scope) -> list[Any]:
    flow, kind = class_flow(scope), shown_map(scope)
    sentence = f"{about_class(scope)}. {MAP.about_width(analysis_of(scope))} {flow.about_look_ins}"
    views = None
    if scope.cached("has navigation", lambda: has_navigation(scope.sessions)):
        chosen = SETTING("navigation", "through" if flow.through else "shown")
        views = dmc.SegmentedControl(data=options(VIEWS), size="xs", **chosen, **aria("What the map shows"))
    return [
        lead(sentence.strip(), views, replay_button(scope), map_downloads(scope, kind)),
        card(replay_bar(), map_widget(scope, kind)),
        clicked_edge(),
    ]


def about_class(scope: Scope) -> str:
    sessions = class_flow(scope).model.sequences
    learners = counted(len(np.unique(sessions.learner)), "learner")
    return f"What {learners} did next, in {counted(len(sessions), 'session')}"


@callback(SETTING.input, SCOPE, prevent_initial_call=True)
def choose_view(_: Any, data: ScopeData) -> None:
    if (edits := SETTING.edits()) and change_settings(Scope.of(data), MAP, **edits):
        redraw()


def clicked_edge() -> html.Div:
    return html.Div(hint(INVITATION), id="edge-details", className="details")


@callback(Output("edge-details", "children"), SELECTION, SCOPE)
def show_edge(selection: dict[str, Any] | None, scope: ScopeData) -> Any:
    if (
        not selection
        or selection["map"] not in (CLASS_MAP, THROUGH_MAP, INTERVAL_MAP, COMMUNITY_MAP)
        or selection["kind"] != "edge"
    ):
        return hint(INVITATION)
    return edge_details(Scope.of(scope), selection)
