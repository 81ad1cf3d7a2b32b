"""A small map for each cluster, under a name that the user can edit."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback, dcc, html

from learnmap.dashboard.components.map_panel import map_downloads, map_kind, map_widget
from learnmap.dashboard.components.parts import aria, card, folded, hint, lead, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.clusters.current import CHANGED, Found, found_clusters, shown_clusters
from learnmap.dashboard.pages.clusters.frame import count_switch, swatch, switch
from learnmap.dashboard.pages.map.class_map import class_model, class_scene
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.clusters import cluster_tables
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.cluster_maps import RARE, cluster_difference_scene, cluster_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.tactics.sentences import about_cluster, about_clusters, about_stability
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.naming import LONGEST_NAME

CLUSTER = "cluster"
VIEWS = {"map": "Own map", "difference": "Difference from the class"}
ABOUT = {
    "map": "Every map has the same layout. Arrows under 0.1 are hidden, and so are those from an "
    f"action with under {RARE:.0%} of the cluster's transitions. Click a name to change it.",
    "tactics": "Each map has only the actions that its sessions use, and no arrows under 0.1. "
    "Click a name to change it.",
    "difference": "Blue steps are likelier than in the whole class, and orange ones less likely. "
    "These differences formed the clusters, so they are described and not tested.",
    "states": "Each pie is a hidden state, a phase of a session, cut by the actions that occur in it. "
    "Click a name to change it.",
}
ABOUT_TABLES = (
    "Transitions are the chance of each hidden state at the next action, and an empty row means no data. "
    "Emissions are the chance of each action in a state."
)


def render(found: Found) -> list[Any]:
    view = "states" if found.clusters.fit.model.hidden else found.settings.view
    views = None if view == "states" else switch("view", view, VIEWS, "What the maps show")
    why = dmc.Anchor(f"Why {found.proposed}?", href=found.scope.link("/clusters/number"), className="why")
    return [
        lead(about_clusters(found.clusters)),
        *map(hint, filter(None, [about_stability(found.clusters), *found.fit.notes])),
        row(count_switch(found), None if found.fit.applied else why, views),
        html.Div([_card(found, cluster, view) for cluster in range(found.count)], className="cluster-grid"),
        hint(ABOUT["tactics" if view == "map" and found.clusters.by_purpose else view]),
        _tables(found) if view == "states" else None,
        dcc.Store(id="named-fit", data=found.key),
    ]


def part_of(found: Found, cluster: int, view: str) -> str:
    return f"{view}:{cluster}:{found.key}"


def _card(found: Found, cluster: int, view: str) -> html.Section:
    clusters, scope, part = found.clusters, found.scope, part_of(found, cluster, view)
    count, share = clusters.sizes["count"].iloc[cluster], clusters.sizes["share"].iloc[cluster]
    marks = found.cached(("marks", cluster), lambda: about_cluster(clusters, cluster, class_model(scope)))
    name = dmc.TextInput(
        id={"type": "cluster-name", "cluster": cluster},
        value=clusters.names[cluster],
        debounce=True,
        variant="unstyled",
        className="cluster-name",
        inputProps={"maxLength": LONGEST_NAME},
        **aria(f"Name of cluster {cluster + 1}"),
    )
    return html.Section(
        [
            html.Div(
                [swatch(found, cluster), name, map_downloads(scope, CLUSTER, part)], className="card-head"
            ),
            hint([html.B(f"{counted(count, clusters.unit)} ({share:.0%}). "), marks]),
            map_widget(scope, CLUSTER, part, linked=found.shares_layout, controls=False),
        ],
        className="card cluster",
    )


def _tables(found: Found) -> html.Section:
    parts = [
        part
        for one in cluster_tables(found.clusters)
        for part in (html.H3(one.caption), table(one.frame, one.name))
    ]
    return card(folded("Transitions and emissions", hint(ABOUT_TABLES), *parts))


def file_name(scope: Scope, part: str) -> str:
    view, number, _ = part.split(":", 2)
    return f"cluster-{int(number) + 1}{'-difference' * (view == 'difference')}"


@map_kind(CLUSTER, file=file_name)
def scene(scope: Scope, part: str) -> Scene:
    view, number, key = part.split(":", 2)
    found = shown_clusters(scope)
    if found.key != key:
        raise LearnmapError(CHANGED)

    def build() -> Scene:
        if view == "states":
            from learnmap.pipelines.figures.maps.state_graph import state_scene

            return state_scene(found.clusters.fit, int(number))
        if view == "difference":
            return cluster_difference_scene(
                found.clusters, int(number), class_model(scope), class_scene(scope, "")
            )
        return cluster_scene(found.clusters, int(number), class_scene(scope, ""))

    return found.cached(part, build)


@callback(
    Input({"type": "cluster-name", "cluster": ALL}, "value"),
    State("named-fit", "data", allow_optional=True),
    SCOPE,
    prevent_initial_call=True,
)
def rename(names: list[str], key: str | None, scope: ScopeData) -> None:
    found = found_clusters(Scope.of(scope)) if names else None
    if found and found.key == key and tuple(names) != found.clusters.names:
        try:
            found.rename(names)
        finally:
            redraw()
