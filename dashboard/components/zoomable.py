"""A timeline or an index plot that the server draws again, in finer detail, for each zoom."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
import plotly.graph_objects as go
from dash import MATCH, Input, Output, callback, ctx, dcc, html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import hint
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.timelines.learner_rows import zoomed
from learnmap.pipelines.figures.timelines.raster import Window
from learnmap.pipelines.inference.busy_span import BusySpan

# From the scope, the part in view, and the label to highlight.
FigureBuilder = Callable[[Scope, Window, str | None], go.Figure]
DRAG = html.Span("Drag", className="by-mouse"), html.Span("Tap the lens, then drag", className="by-touch")
_BUILDERS: dict[str, FigureBuilder] = {}


def zoomable_kind(name: str) -> Callable[[FigureBuilder], FigureBuilder]:
    return lambda builder: _BUILDERS.setdefault(name, builder)


def zoom_id(part: str, name: Any) -> dict[str, Any]:
    """The parts are "chart", and "highlight": a store that a page may put a label in."""
    return {"type": f"zoom-{part}", "name": name}


def zoomable(scope: Scope, name: str, about: str = "", *, span: BusySpan | None = None) -> html.Div:
    """`name` also names the download. assets/components/zoomable.js keeps the ranges in view in the stores.

    A timeline by the clock opens on its `span`.
    """
    opening = span.axis_range if span else None
    about += f" Out of view at first: {span.outside}." if span else ""
    reset = dmc.Button("Show all", variant="subtle", size="compact-sm", className="zoom-reset")
    attributes: dict[str, Any] = {"data-zoomable": name}
    return html.Div(
        [
            chart(_BUILDERS[name](scope, zoomed(opening, None), None), name, id=zoom_id("chart", name)),
            html.Div(
                [hint([*DRAG, f" to zoom in, down to single events. {about}"]), reset], className="zoom-foot"
            ),
            dcc.Store(zoom_id("x", name), data=opening),
            *(dcc.Store(zoom_id(part, name)) for part in ("y", "highlight")),
        ],
        className=f"zoomable {name}",
        **attributes,
    )


@callback(
    Output(zoom_id("chart", MATCH), "figure"),
    Input(zoom_id("x", MATCH), "data"),
    Input(zoom_id("y", MATCH), "data"),
    Input(zoom_id("highlight", MATCH), "data"),
    SCOPE,
    prevent_initial_call=True,
)
def look(x: list[Any] | None, y: list[Any] | None, highlight: str | None, scope: ScopeData) -> go.Figure:
    """Each call holds the whole view, because Dash drops the answer to one that another overtakes."""
    if not ctx.triggered_id or ctx.triggered_id["name"] not in _BUILDERS:
        raise LearnmapError("There is no such figure. Reload the page.")
    return _BUILDERS[ctx.triggered_id["name"]](Scope.of(scope), zoomed(x, y), highlight)
