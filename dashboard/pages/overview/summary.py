"""The findings, beside the class's map and above its activity over time."""

from typing import Any

from dash import Output, callback, html

from learnmap.dashboard.analyses import analysis_of
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.map_panel import SELECTION, map_downloads, map_widget
from learnmap.dashboard.components.parts import card
from learnmap.dashboard.pages.map.class_map import CLASS_MAP, THROUGH_MAP, shown_map
from learnmap.dashboard.pages.map.edge_details import edge_details
from learnmap.dashboard.pages.map.picture import about_class
from learnmap.dashboard.pages.overview.findings import findings_card
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.figures.charts.activity_plot import activity_plot
from learnmap.pipelines.logs.event_log import NO_ORDER


def render(scope: Scope) -> list[Any]:
    sessions = scope.sessions
    figure = scope.cached(("activity plot", scope.dark), lambda: activity_plot(sessions, dark=scope.dark))
    title = "Activity by step" if sessions.log.clock == "steps" else "Activity over time"
    if scope.whole.holds_totals:
        activity = card(chart(figure, "activity"), title=title, about=f"There is no map. {NO_ORDER}")
        return [html.Div([findings_card(), activity], className="overview")]
    kind = shown_map(scope)
    picture = card(
        map_widget(scope, kind, "overview", controls=False),
        title=about_class(scope),
        about=f"{MAP.about_width(analysis_of(scope))} Click one to see who takes it.",
        actions=map_downloads(scope, kind, "overview"),
    )
    return [
        html.Div([findings_card(), picture], className="overview"),
        html.Div(id="overview-edge", className="details"),
        card(chart(figure, "activity"), title=title),
    ]


@callback(Output("overview-edge", "children"), SELECTION, SCOPE)
def show_edge(selection: dict[str, Any] | None, scope: ScopeData) -> Any:
    if selection and selection["map"] in (CLASS_MAP, THROUGH_MAP) and selection["kind"] == "edge":
        return edge_details(Scope.of(scope), selection)
    return None
