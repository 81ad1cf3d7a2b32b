"""Which actions hold the map together, and which go together."""

from typing import Any

import pandas as pd
from dash import Input, Output, callback, html

from learnmap.dashboard.analyses import (
    required,
)
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.map_panel import map_downloads, map_kind, map_widget
from learnmap.dashboard.components.on_request import requested
from learnmap.dashboard.components.parts import aria, card, folded, hint, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.map.choices import EvidenceChoices
from learnmap.dashboard.pages.map.class_map import COMMUNITY_MAP, class_model, class_scene
from learnmap.dashboard.pages.map.picture import clicked_edge
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.centralities import CENTRALITIES
from learnmap.pipelines.analyses.centrality_stability import ABOUT_DROPPING, CENTRALITY_STABILITY
from learnmap.pipelines.figures.charts.evidence_charts import dropping_plot
from learnmap.pipelines.figures.charts.forest_plot import forest_plot
from learnmap.pipelines.figures.maps.evidence_figures import MOST_ACTIONS, community_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.maps.sentences import about_centrality, about_communities
from learnmap.pipelines.inference.maps.structure import Communities, communities

MEASURES = {
    "in_strength": ("in-strength", "how strongly other actions lead to it"),
    "out_strength": ("out-strength", "how often it is followed by another action, and not by itself"),
    "betweenness": ("betweenness", "how many of the likeliest routes between other actions pass through it"),
    "closeness": ("closeness", "how near it is to all other actions, in either direction"),
    "closeness_in": ("in-closeness", "how easily it is reached from other actions"),
    "closeness_out": ("out-closeness", "how easily other actions are reached from it"),
}


def _centralities(scope: Scope) -> pd.DataFrame:
    return required(scope, CENTRALITIES)


def _communities(scope: Scope) -> Communities:
    return scope.cached("communities", lambda: communities(scope.sessions))


@map_kind(COMMUNITY_MAP)
def community_map(scope: Scope, part: str = "") -> Scene:
    return community_scene(class_scene(scope, ""), _communities(scope))


def render(scope: Scope) -> list[Any]:
    measure, found = scope.chosen(EvidenceChoices).centrality, _communities(scope)
    choice = dropdown(
        {key: name.capitalize() for key, (name, _) in MEASURES.items()},
        id="centrality",
        value=measure,
        w=160,
        **aria("Measure of centrality"),
    )
    numbers = _centralities(scope).reset_index().rename(columns=str.capitalize)
    members = found.membership.sort_values(kind="stable").rename_axis("Action").reset_index(name="Community")
    return [
        card(
            html.Div(_ranking(scope, measure), id="centrality-plot", className="stack"),
            folded("All the numbers", table(numbers, "centralities", digits=4)),
            title="Which actions hold the map together?",
            actions=choice,
        ),
        requested(
            scope,
            CENTRALITY_STABILITY,
            "The case-dropping stability of the centralities, and tests of the differences between actions.",
            lambda scope, found: html.Div(
                [chart(dropping_plot(found, dark=scope.dark), "dropping"), hint(ABOUT_DROPPING)]
            ),
        ),
        card(
            map_widget(scope, COMMUNITY_MAP),
            folded("Every action's community", table(members, "communities")),
            title="Which actions go together?",
            about=about_communities(found),
            actions=map_downloads(scope, COMMUNITY_MAP),
        ),
        clicked_edge(),
    ]


def _ranking(scope: Scope, measure: str) -> list[Any]:
    name, meaning = MEASURES[measure]
    values = _centralities(scope).loc[measure][class_model(scope).frequencies.to_numpy() > 0]
    rows = values.dropna(subset="value").nlargest(MOST_ACTIONS, "value")
    figure = forest_plot(
        rows,
        list(rows.index),
        title=name.capitalize(),
        value="value",
        reference=None,
        number_format=".3g",
        dark=scope.dark,
    )
    return [
        lead(f"{about_centrality(values, name)} An action's {name} is {meaning}."),
        chart(figure, measure),
        hint("Lines are 95% intervals.") if rows["low"].notna().any() else None,
    ]


@callback(
    Output("centrality-plot", "children"), Input("centrality", "value"), SCOPE, prevent_initial_call=True
)
def show_measure(measure: str, data: ScopeData) -> Any:
    scope = Scope.of(data)
    scope.change(EvidenceChoices, centrality=measure)
    return _ranking(scope, measure)
