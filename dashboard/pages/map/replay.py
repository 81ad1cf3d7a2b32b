"""Learners moving over the map through the term. assets/pages/replay.js draws them."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, dcc, html

from learnmap.dashboard.pages.map.class_map import class_flow
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.inference.maps.replay import SECONDS, STEP, replay_of
from learnmap.pipelines.logs.wording import counted


def replay_button(scope: Scope) -> dmc.Button | None:
    if scope.whole.clock == "steps":
        return None
    return dmc.Button("Replay", id="replay-start", variant="default", size="xs")


def replay_bar() -> html.Div:
    """Return the place of the scrubber, which is empty until someone asks for a replay."""
    return html.Div([html.Div(id="replay-bar", className="replay"), dcc.Store(id="replay-events")])


@callback(
    Output("replay-events", "data"), Input("replay-start", "n_clicks"), SCOPE, prevent_initial_call=True
)
def send_events(clicks: int | None, data: ScopeData) -> dict[str, Any] | None:
    if not clicks:
        return None
    scope = Scope.of(data)
    flow = class_flow(scope)
    sessions = flow.model.sequences
    replay = scope.cached(("replay", flow.through), lambda: replay_of(sessions))
    about = "Each dot is a learner. Long sessions are cut short."
    if replay.sessions < len(sessions):
        about += f" This plays {replay.sessions:,} of {counted(len(sessions), 'session')}, chosen at random."
    return {
        "at": replay.at.round(2).tolist(),
        "source": replay.source.tolist(),
        "target": replay.target.tolist(),
        "actions": sessions.actions,
        "moments": replay.moments,
        "until": replay.until.tolist(),
        "seconds": SECONDS,
        "step": STEP,
        "about": about,
        "asked": clicks,
    }


clientside_callback(ClientsideFunction("replay", "open"), Input("replay-events", "data"))
