"""The offer to take back a change that throws work away.

A page says at the top level of a module how such a change is taken back, and then announces each one:

    @undoable("codes")
    def offer_undo(scope, removed): ...  # puts them back

    offer_undo(scope, "Removed 2 codes.", removed)

The steps are kept in the window that made them, so nobody undoes what another person did.
"""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import (
    ClientsideFunction,
    Input,
    Output,
    Patch,
    State,
    callback,
    clientside_callback,
    dcc,
    html,
    set_props,
)

from learnmap.dashboard.components.parts import aria, icon
from learnmap.dashboard.projects.turns import my_turn
from learnmap.dashboard.scope import Scope, redraw

Restorer = Callable[[Scope, Any], None]
_RESTORERS: dict[str, Restorer] = {}


def undoable(name: str) -> Callable[[Restorer], Callable[[Scope, str, Any], None]]:
    """Registers `restore(scope, lost)`, which should spare later changes where it can.

    In its place comes a function of the scope, a sentence on what was done, and what was lost, as JSON.
    """

    def offer(scope: Scope, done: str, lost: Any) -> None:
        steps = Patch()
        steps.append(
            {"name": name, "project": scope.project.id, "query": scope.query, "done": done, "lost": lost}
        )
        set_props("undo-steps", {"data": steps})

    def register(restore: Restorer) -> Callable[[Scope, str, Any], None]:
        _RESTORERS[name] = restore
        return offer

    return register


def undo_bar() -> html.Div:
    parts = [
        html.Span(id="undo-words"),
        dmc.Button("Undo", id="undo-step", size="xs"),
        dmc.ActionIcon(icon("x"), id="undo-close", variant="subtle", color="gray", **aria("Keep the change")),
        dcc.Store("undo-steps", data=[]),
    ]
    return html.Div(parts, id="undo", role="status", hidden=True)


clientside_callback(
    ClientsideFunction("editing", "offerUndo"),
    Output("undo", "hidden"),
    Output("undo-words", "children"),
    Input("undo-steps", "data"),
    Input("scope", "data"),
)


@callback(Input("undo-step", "n_clicks"), State("undo-steps", "data"), prevent_initial_call=True)
def undo(_: int, steps: list[dict[str, Any]]) -> None:
    if steps:
        *earlier, latest = steps
        scope = Scope(str(latest["query"]))
        with my_turn(scope.project.id):
            _RESTORERS[latest["name"]](scope, latest["lost"])
        set_props("undo-steps", {"data": earlier})
        redraw()


@callback(Input("undo-close", "n_clicks"), prevent_initial_call=True)
def forget_steps(_: int) -> None:
    set_props("undo-steps", {"data": []})
