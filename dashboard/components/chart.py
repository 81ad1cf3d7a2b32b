"""A Plotly figure that downloads, and sends nothing anywhere.

A download goes back and forth: the browser hands over the figure as it is zoomed, the server styles it
for paper, the browser draws that (assets/components/chart.js), and the server converts the drawing.
"""

import re
import secrets
from typing import Any

import dash_mantine_components as dmc
import plotly.graph_objects as go
from dash import (
    ALL,
    MATCH,
    ClientsideFunction,
    Input,
    Output,
    callback,
    clientside_callback,
    dcc,
    html,
    no_update,
)

from learnmap.dashboard.components.parts import aria, icon
from learnmap.dashboard.components.when_seen import WhenSeen
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData
from learnmap.pipelines.figures.output.chart_files import HEIGHT, chart_file, chart_for_paper
from learnmap.pipelines.figures.output.printing import FORMATS, FigureStyle
from learnmap.pipelines.logs.filter_wording import filter_note

CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True}
UNUSED_TOOLS = ("toImage", "select2d", "autoScale2d", "zoomIn2d", "zoomOut2d")
STEPS = ("shown", "styled", "drawn")


class FigureChoices(FigureStyle, Choices):
    """For every download of a map or a chart."""

    stored_as = "figures"


def _id(part: str, which: Any) -> dict[str, Any]:
    return {"type": f"chart-{part}", "chart": which}


def chart(figure: go.Figure, name: str, **props: Any) -> html.Div:
    """`name` names the download, and `props` are the graph's."""
    which = secrets.token_hex(4)
    unused = [*UNUSED_TOOLS, *(["lasso2d"] if figure.layout.dragmode != "lasso" else [])]
    config: Any = CONFIG | {"modeBarButtonsToRemove": unused}
    height = figure.layout.height or HEIGHT
    graph = dcc.Graph(figure=figure, config=config, style={"height": height}, **props)
    button = dmc.ActionIcon(
        icon("download"),
        variant="subtle",
        color="gray",
        className="chart-download",
        **aria("Download the chart"),
    )
    items = [
        dmc.MenuItem(kind.upper(), id=_id("save", which) | {"as": kind}, className="chart-format")
        for kind in FORMATS
    ]
    attributes: dict[str, Any] = {"data-chart": which, "data-name": name}
    return html.Div(
        [
            WhenSeen(graph, height),
            dmc.Menu(
                [
                    dmc.MenuTarget(button, boxWrapperProps={"className": "chart-tools"}),
                    dmc.MenuDropdown(items),
                ],
                position="bottom-end",
            ),
            *(dcc.Store(_id(step, which)) for step in STEPS),
            dcc.Download(_id("file", which)),
        ],
        className="chart",
        **attributes,
    )


clientside_callback(
    ClientsideFunction("charts", "shown"),
    Output(_id("shown", MATCH), "data"),
    Input(_id("save", MATCH) | {"as": ALL}, "n_clicks"),
    prevent_initial_call=True,
)


@callback(
    Output(_id("styled", MATCH), "data"), Input(_id("shown", MATCH), "data"), SCOPE, prevent_initial_call=True
)
def style_chart(request: dict[str, Any] | None, scope: ScopeData) -> Any:
    if not request:
        return no_update
    return request | {"figure": chart_for_paper(request["figure"], Scope.of(scope).chosen(FigureChoices))}


clientside_callback(
    ClientsideFunction("charts", "drawn"),
    Output(_id("drawn", MATCH), "data"),
    Input(_id("styled", MATCH), "data"),
    prevent_initial_call=True,
)


@callback(
    Output(_id("file", MATCH), "data"), Input(_id("drawn", MATCH), "data"), SCOPE, prevent_initial_call=True
)
def save_chart(request: dict[str, Any] | None, scope: ScopeData) -> Any:
    if not request:
        return no_update
    name, kind = re.sub(r"[^\w-]+", "-", str(request["name"]))[:80], str(request["kind"])
    return drawing_download(Scope.of(scope), str(request["svg"]), name, kind)


def drawing_download(scope: Scope, svg: str, name: str, kind: str) -> Any:
    """For a `dcc.Download`, in the project's style."""
    content = chart_file(
        svg, kind, title=name, style=scope.chosen(FigureChoices), note=filter_note([scope.filters])
    )
    return dcc.send_bytes(content, f"{name}.{kind}", FORMATS[kind])
