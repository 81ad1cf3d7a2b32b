"""The difference map, what was found, and the forest plot."""

from typing import Any

from dash import Input, Output, callback, html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.map_panel import SELECTION, map_downloads, map_widget
from learnmap.dashboard.components.on_request import is_asked_for
from learnmap.dashboard.components.parts import card, folded, hint, lead
from learnmap.dashboard.pages.compare import labels
from learnmap.dashboard.pages.compare.current import (
    DIFFERENCE_MAP,
    GROUP_MAP,
    current_pair,
    difference_map,
    group_at,
    required_comparison,
)
from learnmap.dashboard.pages.compare.learners import learner_details
from learnmap.dashboard.pages.compare.tables import numbers
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.labels import LABELS
from learnmap.pipelines.figures.charts.comparison_charts import MOST_ROWS, difference_plot
from learnmap.pipelines.figures.maps.picture import shown_edges
from learnmap.pipelines.inference.comparison.sentences import about_method, about_sizes, without_p

INVITATION = "Click an arrow to see each learner's own value."


def render(scope: Scope) -> list[Any]:
    if is_asked_for(scope, LABELS):
        return labels.render(scope)
    comparison, pair = required_comparison(scope), current_pair(scope)
    sentences = comparison.sentences_on(pair)
    verdict, *findings = map(without_p, sentences)
    verdicts = [one for one in sentences if one != without_p(one)]
    return [
        lead(
            [html.Strong(verdict), " ", about_sizes(pair, verdict)],
            labels.choice(scope),
            map_downloads(scope, DIFFERENCE_MAP),
        ),
        html.Div(card(map_widget(scope, DIFFERENCE_MAP), _not_drawn(scope)), className="compare-map"),
        clicked_edge(),
        card(
            html.Ul([html.Li(sentence) for sentence in findings], className="facts"),
            folded(
                "How this was tested",
                html.P(" ".join(verdicts)),
                html.P(about_method(comparison.grouping, comparison.draws)),
            )
            if pair.tested
            else None,
            title="What was found",
            id="compare-findings",
        ),
        card(
            chart(difference_plot(pair, pair.edges, dark=scope.dark), "differences", id="forest"),
            numbers(pair, pair.edges, "Transition", "transition-differences"),
            title="How large is each difference?",
            about=f"Up to {MOST_ROWS} transitions, the reliable ones first. A line is a 95% interval: "
            "the range that the data leave open. Click a row to see its learners.",
        ),
        html.Div(id="forest-details", className="details"),
    ]


def _not_drawn(scope: Scope) -> Any:
    scene, found = difference_map(scope, ""), int(current_pair(scope).edges["significant"].sum())
    drawn = sum(edge.dash == "solid" for edge in shown_edges(scene, scene.view, scene.layout.shown))
    if drawn == found:
        return None
    return hint(
        f"The map opens with {drawn} of the {found:,} reliable differences. The table below has them all."
    )


def clicked_edge() -> html.Div:
    return html.Div(hint(INVITATION), id="compare-details", className="details")


@callback(Output("compare-details", "children"), SELECTION, SCOPE)
def show_edge(selection: dict[str, Any] | None, data: ScopeData) -> Any:
    if not selection or selection["map"] not in (DIFFERENCE_MAP, GROUP_MAP) or selection["kind"] != "edge":
        return hint(INVITATION)
    scope = Scope.of(data)
    pair = current_pair(scope)
    if selection["map"] == GROUP_MAP:
        group = group_at(scope, selection["part"])
        pair = next(one for one in (pair, *required_comparison(scope).pairs) if group.name in one.names)
    return learner_details(scope, pair, selection["source"], selection["target"], "learner-values")


@callback(
    Output("forest-details", "children"), Input("forest", "clickData"), SCOPE, prevent_initial_call=True
)
def show_row(click: dict[str, Any] | None, data: ScopeData) -> Any:
    if not click:
        return None
    scope = Scope.of(data)
    pair = current_pair(scope)
    source, target = pair.edges.loc[click["points"][0]["customdata"], ["from", "to"]]
    return learner_details(scope, pair, source, target, "own-values")
