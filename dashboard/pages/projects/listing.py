"""The owner's projects, and what can be done to each."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, callback, ctx, get_relative_path, html

from learnmap.dashboard import address
from learnmap.dashboard.components.parts import aria, card, file_button, hint, lead, link_button, notice, row
from learnmap.dashboard.jobs.supervisor import supervisor
from learnmap.dashboard.pages.projects import links
from learnmap.dashboard.pages.projects.menu import home_of, moment
from learnmap.dashboard.pages.projects.new_defaults import go_back
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.owned import DEMO, DEMOS, Listed, store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, go_to, redraw
from learnmap.pipelines.logs.limits import MEGABYTE

EVERYTHING = "*"


def render() -> list[Any]:
    listed, hosted = store().listed(), library().hosted
    buttons: list[Any] = [file_button("Import a project", kind="project")]
    if hosted:
        question = "Delete all your projects, results and links from this server? This cannot be undone."
        buttons.append(_asking("Delete everything now", question, "delete", EVERYTHING, size="sm"))
    own = (
        card(*map(_project, listed))
        if listed
        else notice(
            "No projects yet",
            "A log that you open becomes a project, with its grades, names, layouts and models.",
            file_button("Open a log", variant="filled"),
            symbol="folders",
        )
    )
    demos = card(
        html.Div([_demo(demo.id, demo.name) for demo in DEMOS.values()], className="stack"), title="Demos"
    )
    return [
        html.Div(html.H1("Projects"), className="heading"),
        html.Div([lead(_where(), *buttons), own, demos], className="stack"),
    ]


def _where() -> str:
    settings = library().settings
    if not library().hosted:
        return f"Your work is saved as you go, on this machine, in {library().data.home(store().owner)}."
    hours = settings.keep_hours
    time = f"{hours / 24:g} days" if hours > 24 and hours % 24 == 0 else f"{hours:g} hour{'s' * (hours != 1)}"
    return (
        f"Only {'you' if settings.user_header else 'this browser'} can reach your projects. "
        f"Each is deleted {time} after it arrived; export it to keep it."
    )


def _project(one: Listed) -> html.Div:
    question = "Delete this project, with its names, codes and models? This cannot be undone."
    delete = _asking("Delete", question, "delete", one.id)
    if one.problem:
        return html.Div(
            [
                html.Div([html.H3(one.name), hint(one.problem)]),
                row(link_button("Mend", home_of(one.id)), delete),
            ],
            className="project-row",
        )
    name = dmc.TextInput(
        id={"type": "project-name", "project": one.id, "shown": one.name},
        value=one.name,
        debounce=True,
        className="project-name",
        **aria("Name of the project"),
    )
    facts = f"Opened {moment(one.created)} · {max(store().size(one.id) / MEGABYTE, 0.1):,.1f} MB"
    facts += f" · Kept until {moment(one.expires)}" if one.expires else ""
    export = dmc.Anchor(
        "Export",
        href=get_relative_path(f"/export/{one.id}"),
        refresh=True,
        className="link-button",
        underline="never",
    )
    link = store().link(one.id)
    share = links.button(one.id, "Make a read-only link") if library().hosted and not link else None
    actions = row(link_button("Open", home_of(one.id)), export, share, _way_back(one.id), delete)
    shared = link and links.panel(one.id, link, _button("Revoke the link", "revoke", one.id))
    return html.Div(
        [html.Div([name, hint(facts)]), actions, shared, links.slot(one.id)], className="project-row"
    )


def _demo(demo_id: str, name: str) -> html.Div:
    changed = store().has(demo_id)
    reset = _asking("Reset", "Remove all your changes to this demo?", "delete", demo_id) if changed else None
    about = hint("Simulated data. What you change here is yours alone.")
    actions = row(link_button("Open", home_of(demo_id)), _way_back(demo_id), reset)
    return html.Div([html.Div([html.H3(name), about]), actions], className="project-row")


def _way_back(project_id: str) -> dmc.Button | None:
    is_open = store().has_given_up_defaults(project_id)
    return _button("Go back to the earlier defaults", "go back", project_id) if is_open else None


def _button(text: str, action: str, project_id: str, **look: Any) -> dmc.Button:
    which = {"type": "project-action", "action": action, "project": project_id}
    return dmc.Button(text, id=which, size="xs", **look or {"variant": "default"})


def _asking(text: str, question: str, action: str, project_id: str, *, size: str = "xs") -> dmc.Popover:
    confirm = _button(f"Yes, {text.lower()}", action, project_id, color="red.9")
    return dmc.Popover(
        [
            dmc.PopoverTarget(dmc.Button(text, variant="default", size=size)),
            dmc.PopoverDropdown(html.Div([question, confirm], className="project-question")),
        ],
        position="bottom-end",
        shadow="md",
        trapFocus=True,
        keepMounted=True,
        opened=False,
    )


@callback(Input({"type": "project-name", "project": ALL, "shown": ALL}, "value"), prevent_initial_call=True)
def rename(_: list[str]) -> None:
    for control in ctx.inputs_list[0]:
        if control.get("value") != control["id"]["shown"]:
            redraw()
            store().rename(control["id"]["project"], str(control.get("value") or ""))


@callback(
    Input({"type": "project-action", "action": ALL, "project": ALL}, "n_clicks"),
    SCOPE,
    prevent_initial_call=True,
)
def act(_: list[int | None], data: ScopeData) -> None:
    if not ctx.triggered_id or not ctx.triggered[0]["value"]:
        return
    action, project_id = ctx.triggered_id["action"], ctx.triggered_id["project"]
    if action == "revoke":
        store().revoke(project_id)
    elif action == "go back":
        go_back(Scope(address.query_of(project_id)))
    else:
        _delete(project_id)
        if project_id in (EVERYTHING, address.project_in(Scope.of(data).query)):
            go_to(address.query_of(DEMO))
    redraw()


def _delete(project_id: str) -> None:
    try:
        if project_id == EVERYTHING:
            store().delete_all()
        else:
            store().delete(project_id)
    finally:
        supervisor().board.clear(store().owner, None if project_id == EVERYTHING else project_id)
