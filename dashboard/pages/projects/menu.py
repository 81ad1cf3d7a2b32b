"""The open project's name in the header, which opens the list of the others."""

from datetime import datetime
from typing import Any

import dash_mantine_components as dmc
from dash import get_relative_path, html

from learnmap.dashboard import address
from learnmap.dashboard.components.parts import icon
from learnmap.dashboard.pages.activity.live import PATH as LIVE_PATH
from learnmap.dashboard.projects.owned import CAMP, DEMOS, Project, store

SLUG = "projects"
MOST_LISTED = 10


def home_of(project_id: str) -> str:
    return get_relative_path("/") + address.query_of(project_id)


def moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y, %H:%M} UTC"


def project_menu(project: Project | None) -> list[Any]:
    def item(project_id: str, name: str) -> dmc.MenuItem:
        current = {"aria-current": "true"} if project and project.id == project_id else {}
        return dmc.MenuItem(name, href=home_of(project_id), **current)

    own = [item(one.id, one.name) for one in store().listed() if not one.problem][:MOST_LISTED]
    # A live class takes over the rules of the project that it is started from, which must be one's own.
    start_from = project.id if project and not project.read_only else CAMP
    live = get_relative_path(LIVE_PATH) + address.query_of(start_from)
    manage = get_relative_path(f"/{SLUG}") + (address.query_of(project.id) if project else "")
    items = [
        *([dmc.MenuLabel("Your projects"), *own] if own else []),
        dmc.MenuLabel("Demos, with simulated data"),
        *(item(demo.id, demo.name) for demo in DEMOS.values()),
        dmc.MenuDivider(),
        dmc.MenuItem("Live class, for robots", href=live, leftSection=icon("robot")),
        dmc.MenuItem("Manage projects", href=manage, leftSection=icon("folders")),
    ]
    name = project.log.name if project else "Projects"
    button = html.Button([html.Span(name, title=name), icon("chevron-down")], id="project-menu")
    target = dmc.MenuTarget(button, boxWrapperProps={"miw": 0, "maw": "100%"})
    menu = dmc.Menu(
        [target, dmc.MenuDropdown(items, className="project-list")], position="bottom-start", width=300
    )
    return [menu, *(html.Span(text, className="badge") for text in _badges(project))]


def _badges(project: Project | None) -> list[str]:
    if project is None:
        return []
    if project.read_only:
        return ["Read-only, with pseudonyms" + ", simulated" * project.simulated]
    expiring = project.expires and store().library.hosted and project.id not in DEMOS
    return ["Simulated data"] * project.simulated + (
        [f"Kept until {moment(project.expires)}"] if project.expires and expiring else []
    )
