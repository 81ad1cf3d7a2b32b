"""The frame around every page: header, menu, and what assets/*.js and the callbacks write to."""

from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
from dash import dcc, get_asset_url, html

from learnmap.dashboard.components.filters import filter_drawer
from learnmap.dashboard.components.parts import aria, file_button, icon
from learnmap.dashboard.components.undo import undo_bar
from learnmap.dashboard.components.when_seen import WhenSeen
from learnmap.dashboard.components.window_memory import window_store
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.server.upload import most_bytes

BLUES = [
    "#e6f3fb",
    "#cde6f5",
    "#9ccbe9",
    "#67aedc",
    "#3f97d1",
    "#2588c9",
    "#0069a5",
    "#005f96",
    "#0a5f96",
    "#00426a",
]
THEME = {
    "fontFamily": "Inter, system-ui, sans-serif",
    "colors": {"brand": BLUES},
    "primaryColor": "brand",
    "defaultRadius": "md",
    # For screen readers: no second banner, only items in a menu, and lists that scroll by themselves.
    "components": {
        "Drawer": {"defaultProps": {"attributes": {"header": {"role": "none"}}}},
        "Menu": {"defaultProps": {"withInitialFocusPlaceholder": False}},
        **{
            name: {"defaultProps": {"withScrollArea": False}}
            for name in ("Select", "MultiSelect", "Autocomplete")
        },
    },
}


def shell() -> dmc.MantineProvider:
    limit: dict[str, Any] = {"data-most-bytes": most_bytes()}  # for assets/upload.js
    header = html.Header(
        [
            html.Div(
                [html.Img(src=get_asset_url("icons/logo.svg"), alt=""), html.Span("learnmap")],
                className="brand",
            ),
            html.Div(id="project-name"),
            file_button("Open a log", variant="filled"),
            dmc.ColorSchemeToggle(
                id="colour-scheme",
                lightIcon=icon("sun"),
                darkIcon=icon("moon"),
                variant="default",
                size="lg",
                **aria("Switch between light and dark"),
            ),
        ],
        className="top",
        **limit,
    )
    return dmc.MantineProvider(
        [
            dcc.Location(id="address", refresh=False),
            *(
                dcc.Store(id=name)
                for name in ("scope", "revision", "map-selection", "map-request", "map-views")
            ),
            window_store(),
            dcc.Download(id="map-file"),
            dmc.NotificationContainer(
                id="messages", position="top-center", containerWidth=560, notificationMaxHeight=600
            ),
            filter_drawer(),
            html.Div(
                [
                    header,
                    html.Nav(id="menu", **aria("Pages")),
                    html.Main(html.Div(className="waiting"), id="page"),
                    html.P(id="connection", role="alert"),  # assets/editing/connection.js writes here
                    undo_bar(),
                ],
                className="frame",
            ),
            None if library().hosted else _loading_ahead(),
        ],
        theme=THEME,
        defaultColorScheme="auto",
    )


def _loading_ahead() -> html.Div:
    """Fetches the megabytes of code for charts and tables while the user reads the first page."""
    samples = [dcc.Graph(), dag.AgGrid()]
    return html.Div(WhenSeen(samples, 0, wait=1_500), hidden=True)
