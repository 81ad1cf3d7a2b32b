"""Values of controls that belong to one browser window and not to the project, such as a coder's name.

They outlast a redraw, a change of page and a reload, and another window has its own.
"""

from typing import Any

from dash import ClientsideFunction, Input, State, clientside_callback, dcc
from flask import g

from learnmap.dashboard.scope import SCOPE, Scope

WINDOW = State("window", "data")  # the callback that draws the page takes it


def window_store() -> dcc.Store:
    return dcc.Store("window", storage_type="session")


def remember(*controls: Input) -> None:
    """Call it at the top level of a module, with controls that appear together."""
    clientside_callback(ClientsideFunction("editing", "remember"), *controls, SCOPE)


def draw_for(window: dict[str, dict[str, Any]] | None) -> None:
    """Makes `recalled` answer from this window's memory for the rest of the request."""
    g.window = window


def recalled(scope: Scope, control: str, default: Any) -> Any:
    """Returns the value that this window last had in the control, if it is of the same type as `default`."""
    value = (g.get("window") or {}).get(scope.project.id, {}).get(control)
    return value if type(value) is type(default) else default
