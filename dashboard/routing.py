"""From the address to the page, with one place for what can go wrong on the way."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, get_relative_path, html, strip_relative_path

from learnmap.dashboard import address
from learnmap.dashboard.components.filters import active_filters
from learnmap.dashboard.components.parts import aria, file_button, icon, link_button, notice
from learnmap.dashboard.components.window_memory import WINDOW, draw_for
from learnmap.dashboard.live.lifecycle import EMPTY_LOG, save_on_arrival
from learnmap.dashboard.menu import find, link, menu
from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages import projects
from learnmap.dashboard.pages.activity.live import no_events_yet
from learnmap.dashboard.pages.data.columns import unreadable
from learnmap.dashboard.pages.projects.damaged import damage_notice
from learnmap.dashboard.pages.projects.gone_columns import gone_columns_caution
from learnmap.dashboard.pages.projects.menu import project_menu
from learnmap.dashboard.pages.projects.new_defaults import new_defaults_offer
from learnmap.dashboard.projects.owned import DEMOS, Project, store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.storage.record import DamagedError
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.text.names import quoted


@callback(
    Output("page", "children"),
    Output("menu", "children"),
    Output("project-name", "children"),
    Output("scope", "data"),
    Input("address", "pathname"),
    Input("address", "search"),
    Input("colour-scheme", "computedColorScheme"),
    Input("revision", "data"),
    WINDOW,
    running=[(Output("page", "className"), "working", "")],
)
def route(
    pathname: str | None, query: str | None, scheme: str | None, _: str | None, window: Any = None
) -> Any:
    draw_for(window)
    scope = Scope(query or "", scheme == "dark")
    path = strip_relative_path(pathname or get_relative_path("/"))
    data = {"query": scope.query, "dark": scope.dark, "project": address.project_in(scope.query)}
    try:
        save_on_arrival(address.project_in(scope.query))
        project = scope.project
    except DamagedError:
        content = projects.render() if path == projects.SLUG else damage_notice(scope)
        return content, [], project_menu(None), data
    except LearnmapError as error:
        demo = link_button("See the demo", get_relative_path("/"))
        nothing = notice(
            "Nothing is open", error.on_screen, file_button("Open a log", variant="filled"), demo
        )
        return projects.render() if path == projects.SLUG else nothing, [], project_menu(None), data
    if path == projects.SLUG:
        page, query, content = None, address.query_of(project.id), projects.render()
    else:
        page, section = find(path, scope)
        query, chips, body = _content(scope, page, section)
        content = [
            _heading(page, section, query, chips),
            *_welcome(project, page),
            *_cautions(project),
            *gone_columns_caution(scope),
            *new_defaults_offer(project),
            html.Div(body, className="stack"),
        ]
    return content, menu(scope, query, page), project_menu(project), data


def _welcome(project: Project, page: Page) -> list[html.P]:
    """Tell someone who has opened no log of their own what this is."""
    if page.slug != "overview" or project.id not in DEMOS or store().listed():
        return []
    text = (
        "learnmap shows how a class learns, from the log of its course. This one is simulated. For your own, "
        "in Moodle choose Reports › Logs › Get these logs › Download, and drop the file here."
    )
    return [html.P(text, className="welcome")]


def _cautions(project: Project) -> list[html.P]:
    text = (
        f"This release of learnmap does not understand the saved setting {quoted(project.not_understood)}, "
        "so the log is read without it. The project's file still holds it."
    )
    return [html.P(text, className="caution", role="alert")] if project.not_understood else []


def _content(scope: Scope, page: Page, section: Section) -> tuple[str, list[Any] | None, Any]:
    """The query that links carry on, the filters' chips if the page has filters, and the body."""
    query = address.query_of(scope.project.id)
    try:
        _ = scope.whole
    except DamagedError:
        return query, None, damage_notice(scope)
    except LearnmapError as error:
        if scope.project.read_only:
            return query, None, notice("Nothing to show", error.on_screen)
        if scope.project.log.id == EMPTY_LOG and section.slug != "live":
            return query, None, no_events_yet(scope)
        return query, None, unreadable(scope, error) if section.needs_log else section.render(scope)
    if scope.project.draft:
        store().update(scope.project.id, draft=False)
    bare = scope.query in ("", query)
    clear = None if bare else link_button("Clear the filters", get_relative_path(page.path(section)) + query)
    chips = None
    try:
        query = address.query_of(scope.project.id, scope.filters)
        chips = active_filters(scope) if page.filtered else None
        return query, chips, section.draw(scope if page.filtered else scope.unfiltered)
    except LearnmapError as error:
        return query, chips, notice("Nothing to show", error.on_screen, clear)


def _heading(page: Page, section: Section, query: str, chips: list[Any] | None) -> html.Div:
    parts: list[Any] = [html.H1(page.title)]
    groups = page.tabs
    if len(groups) > 1:
        tabs = [link(title, page.path(held[0]), query, section in held) for title, held in groups.items()]
        parts.append(html.Nav(tabs, className="tabs", **aria(page.title)))
    if chips is not None:
        button = dmc.Button(
            "Filter", id="open-filters", leftSection=icon("filter"), variant="default", size="xs"
        )
        parts.append(html.Div([*chips, button], className="row filters"))
    if section.group in groups:
        tabs = [link(one.title, page.path(one), query, one is section) for one in groups[section.group]]
        parts.append(html.Nav(tabs, className="tabs inner", **aria(section.group)))
    return html.Div(parts, className="heading")
