"""Every group's own map, on one layout."""

from typing import Any

from dash import html

from learnmap.dashboard.components.map_panel import map_downloads, map_widget
from learnmap.dashboard.components.parts import card, columns, lead
from learnmap.dashboard.pages.compare.current import GROUP_MAP, required_comparison
from learnmap.dashboard.pages.compare.difference import clicked_edge
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.logs.wording import counted


def render(scope: Scope) -> list[Any]:
    cards = [
        card(
            map_widget(scope, GROUP_MAP, str(position), linked=True),
            title=group.name,
            about=f"{counted(group.size, 'learner')}, {counted(len(group.sequences), 'session')}",
            actions=map_downloads(scope, GROUP_MAP, str(position)),
        )
        for position, group in enumerate(required_comparison(scope).groups)
    ]
    return [
        lead("What each group does next. Drag an action, and it moves in every map."),
        html.Div(columns(*cards), className="group-maps"),
        clicked_edge(),
    ]
