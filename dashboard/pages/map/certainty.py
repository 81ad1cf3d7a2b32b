"""The map's probabilities with their intervals."""

from typing import Any

from dash import Input, Output, callback, html

from learnmap.dashboard.analyses import (
    required,
)
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.map_panel import map_downloads, map_kind, map_widget
from learnmap.dashboard.components.on_request import requested
from learnmap.dashboard.components.parts import aria, card, folded, lead, notice
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.map.choices import EvidenceChoices
from learnmap.dashboard.pages.map.class_map import INTERVAL_MAP, class_scene
from learnmap.dashboard.pages.map.picture import clicked_edge
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.intervals import INTERVALS
from learnmap.pipelines.analyses.reliability import RELIABILITY
from learnmap.pipelines.figures.charts.forest_plot import forest_plot
from learnmap.pipelines.figures.maps.evidence_figures import MOST_ACTIONS, interval_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.tested_maps import stable_scene
from learnmap.pipelines.inference.intervals import MapIntervals
from learnmap.pipelines.inference.maps.sentences import about_intervals

STABLE_MAP = "stable-edges"
ABOUT_RELIABILITY = "Which arrows survive when learners are drawn anew, and the map's split-half reliability."


def class_intervals(scope: Scope) -> MapIntervals:
    return required(scope, INTERVALS)


@map_kind(INTERVAL_MAP)
def interval_map(scope: Scope, part: str = "") -> Scene:
    return interval_scene(class_scene(scope, ""), class_intervals(scope))


def render(scope: Scope) -> list[Any]:
    found = class_intervals(scope)
    if found.edges["low"].isna().all():
        return [notice("Too little data", about_intervals(found))]
    sources = found.edges.groupby("from")["count"].sum().sort_values(ascending=False).index.tolist()
    chosen = scope.chosen(EvidenceChoices).source
    source = chosen if chosen and chosen in sources else sources[0]
    choice = dropdown(sources, id="interval-source", value=source, **aria("The action before"))
    return [
        lead(about_intervals(found), map_downloads(scope, INTERVAL_MAP)),
        card(map_widget(scope, INTERVAL_MAP)),
        clicked_edge(),
        card(
            html.Div(_exits(scope, source), id="interval-plot"),
            folded("All transitions", table(found.edges.rename(columns=str.capitalize), "intervals")),
            folded("Session starts", table(found.initial.rename(columns=str.capitalize), "start-intervals")),
            title="What follows one action?",
            actions=choice,
            about="Lines are 95% intervals. They come from drawing whole learners at random, so a step that "
            "only a few learners take has a wide one.",
        ),
        requested(scope, RELIABILITY, ABOUT_RELIABILITY, _stable_edges),
    ]


@map_kind(STABLE_MAP)
def stable_map(scope: Scope, part: str = "") -> Scene:
    return stable_scene(class_scene(scope, ""), required(scope, RELIABILITY))


def _stable_edges(scope: Scope, _: object) -> Any:
    return html.Div([map_widget(scope, STABLE_MAP), map_downloads(scope, STABLE_MAP)])


def _exits(scope: Scope, source: str) -> Any:
    edges = class_intervals(scope).edges
    rows = edges[edges["from"] == source].nlargest(MOST_ACTIONS, "probability")
    figure = forest_plot(
        rows,
        list(rows["to"]),
        title="Probability",
        value="probability",
        reference=None,
        number_format=".1%",
        dark=scope.dark,
    )
    return chart(figure, "intervals")


@callback(
    Output("interval-plot", "children"), Input("interval-source", "value"), SCOPE, prevent_initial_call=True
)
def show_exits(source: str, data: ScopeData) -> Any:
    scope = Scope.of(data)
    scope.change(EvidenceChoices, source=source)
    return _exits(scope, source)
