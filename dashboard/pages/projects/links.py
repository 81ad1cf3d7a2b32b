"""Making a read-only link, after its owner has seen what it will show."""

from typing import Any
from urllib.parse import urlsplit

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, callback, ctx, dcc, html, no_update
from flask import request

from learnmap.dashboard.components.disclosure import chooser, chosen, control
from learnmap.dashboard.components.parts import hint, row
from learnmap.dashboard.pages.projects.menu import home_of
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import redraw

PLACE = "link"
WHO = "Anyone with the link can browse the project, but not change it."
CAUTION = "Someone who knows the class may still tell who is who from a learner's times or grades."


def _id(part: str, project_id: Any) -> dict[str, Any]:
    return {"type": f"link-{part}", "project": project_id}


def button(project_id: str, text: str) -> dmc.Button:
    """Return the button that fills the project's `slot`."""
    return dmc.Button(text, id=_id("prepare", project_id), size="xs", variant="default")


def slot(project_id: str) -> html.Div:
    return html.Div(id=_id("choices", project_id), className="project-link")


def panel(project_id: str, link: str, revoke: dmc.Button) -> html.Div:
    # The browser's own word for where it is holds behind any proxy.
    origin = urlsplit(request.headers.get("Origin", request.host_url))
    url = f"{origin.scheme}://{origin.netloc}{home_of(link)}"
    copy = dcc.Clipboard(content=url, title="Copy the link", className="project-copy")
    parts = row(html.A(url, href=url, target="_blank"), copy, button(project_id, "What it shows"), revoke)
    return html.Div([parts, hint(WHO)], className="project-link")


@callback(
    Output(_id("choices", MATCH), "children"),
    Input(_id("prepare", MATCH), "n_clicks"),
    prevent_initial_call=True,
    running=[(Output(_id("prepare", MATCH), "loading"), True, False)],
)
def prepare(clicks: int | None) -> Any:
    """A second click puts the choices away."""
    if not clicks or not ctx.triggered_id or clicks % 2 == 0:
        return None
    project_id = ctx.triggered_id["project"]
    text = "Save" if store().link(project_id) else "Make the link"
    confirm = dmc.Button(text, id=_id("make", project_id), size="xs")
    return [chooser(PLACE, project_id, store().shown(project_id)), hint(f"{WHO} {CAUTION}"), row(confirm)]


@callback(
    Output(_id("make", MATCH), "disabled"),
    Input(_id("make", MATCH), "n_clicks"),
    State(control("attributes", PLACE, MATCH), "value"),
    State(control("levels", PLACE, MATCH), "value"),
    prevent_initial_call=True,
)
def make(clicks: int | None, attributes: list[str] | None, levels: list[str] | None) -> Any:
    if not clicks or not ctx.triggered_id:
        return no_update
    store().share(ctx.triggered_id["project"], chosen(attributes, levels))
    redraw()
    return True
