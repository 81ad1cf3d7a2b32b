"""The map itself, and what lies behind a clicked edge."""

from typing import Any

import numpy as np
from dash import Output, callback, html

from learnmap.dashboard.components.map_panel import SELECTION, map_downloads, map_widget
from learnmap.dashboard.components.parts import card, hint, lead
from learnmap.dashboard.pages.map.class_map import CLASS_MAP, COMMUNITY_MAP, INTERVAL_MAP
from learnmap.dashboard.pages.map.edge_details import edge_details
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.logs.wording import counted

INVITATION = "Click an arrow to see who takes that step, or an action to see only its ways in and out."


def render(scope: Scope) -> list[Any]:
    sessions = scope.sessions
    sentence = (
        f"What {counted(len(np.unique(sessions.learner)), 'learner')} did next, "
        f"in {counted(len(sessions), 'session')}. "
        "The thicker an arrow, the likelier that step."
    )
    return [
        lead(sentence, map_downloads(scope, CLASS_MAP)),
        card(map_widget(scope, CLASS_MAP)),
        clicked_edge(),
    ]


def clicked_edge() -> html.Div:
    return html.Div(hint(INVITATION), id="edge-details", className="details")


@callback(Output("edge-details", "children"), SELECTION, SCOPE)
def show_edge(selection: dict[str, Any] | None, scope: ScopeData) -> Any:
    if (
        not selection
        or selection["map"] not in (CLASS_MAP, INTERVAL_MAP, COMMUNITY_MAP)
        or selection["kind"] != "edge"
    ):
        return hint(INVITATION)
    return edge_details(Scope.of(scope), selection["source"], selection["target"])
