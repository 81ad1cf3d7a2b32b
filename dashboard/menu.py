"""The menu: a teacher's questions first, and the models folded away. It leaves out what the log lacks."""

from typing import Any

import dash_mantine_components as dmc
from dash import get_relative_path, html

from learnmap.dashboard.components.parts import icon
from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages import FOR_RESEARCHERS, PAGES
from learnmap.dashboard.scope import Scope

OWNERS_ONLY = ("data",)  # pages that are of no use through a read-only link


def find(path: str, scope: Scope) -> tuple[Page, Section]:
    """Return the page with the tabs that suit the log. A tab left out keeps its address, to say why."""
    slug, _, rest = path.partition("/")
    pages = [page for page in _allowed(scope) if page.slug == slug] or [PAGES[0]]
    for page in pages:
        for section in page.sections:
            if rest and section.slug == rest:
                return page.for_log(scope), section
    page = next((page for page in pages if page.is_for(scope)), pages[0]).for_log(scope)
    return page, page.sections[0]


def menu(scope: Scope, query: str, current: Page | None) -> list[Any]:
    def is_current(page: Page) -> bool:
        return current is not None and page.title == current.title

    def links(pages: list[Page]) -> list[dmc.Anchor]:
        return [
            link([icon(one.icon), one.title], one.path(one.sections[0]), query, is_current(one))
            for one in pages
        ]

    shown = [page for page in _allowed(scope) if is_current(page) or page.is_for(scope)]
    models = [page for page in shown if page in FOR_RESEARCHERS]
    fold = html.Details(
        [html.Summary("For researchers"), html.Div(links(models))], open=any(map(is_current, models))
    )
    return [*links([page for page in shown if page not in models]), *([fold] if models else [])]


def link(content: Any, path: str, query: str, current: bool) -> dmc.Anchor:
    state = {"aria-current": "page"} if current else {}
    return dmc.Anchor(content, href=get_relative_path(path) + query, unstyled=True, **state)


def _allowed(scope: Scope) -> list[Page]:
    return [page for page in PAGES if not (scope.project.read_only and page.slug in OWNERS_ONLY)]
