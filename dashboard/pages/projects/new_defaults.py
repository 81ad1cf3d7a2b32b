"""The offer, on every page of a project from an earlier release, to use the defaults of this one."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, callback, ctx, html

from learnmap.dashboard.components.parts import row
from learnmap.dashboard.projects.owned import Project, store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw


def new_defaults_offer(project: Project) -> list[html.Div]:
    """Returns the offer, or nothing if the project has no old defaults."""
    if not project.new_defaults:
        return []
    what = html.Details(
        [
            html.Summary("This project keeps the settings of the release that made it. What is new?"),
            html.Ul([html.Li(sentence) for sentence in project.new_defaults]),
            html.P("With the new defaults, models may have to be fitted again."),
        ]
    )
    buttons = row(
        dmc.Button("Use the new defaults", id={"type": "new-defaults", "taken": True}, size="xs"),
        dmc.Button("Keep mine", id={"type": "new-defaults", "taken": False}, size="xs", variant="default"),
    )
    return [html.Div([what, buttons], className="caution lead")]


@callback(Input({"type": "new-defaults", "taken": ALL}, "n_clicks"), SCOPE, prevent_initial_call=True)
def answer_offer(clicks: list[Any], scope: ScopeData) -> None:
    if any(clicks) and ctx.triggered_id:
        store().settle_defaults(Scope.of(scope).project.id, take_new=ctx.triggered_id["taken"])
        redraw()
