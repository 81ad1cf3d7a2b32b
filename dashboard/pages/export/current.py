"""What was chosen on the other pages as a plan, and their results as an analysis. Nothing is fitted here."""

from dataclasses import replace

from learnmap.dashboard.analyses import analysis_of
from learnmap.dashboard.components.chart import FigureChoices
from learnmap.dashboard.components.map_panel import SceneBuilder, saved_view
from learnmap.dashboard.components.on_request import is_asked_for
from learnmap.dashboard.pages.clusters import maps as cluster_maps
from learnmap.dashboard.pages.clusters.current import found_clusters
from learnmap.dashboard.pages.compare.current import (
    DIFFERENCE_MAP,
    GROUP_MAP,
    current_comparison,
    difference_map,
    group_map,
)
from learnmap.dashboard.pages.map.class_map import class_scene, shown_map, shown_scene
from learnmap.dashboard.pages.states import picture as state_graph
from learnmap.dashboard.pages.states.current import current_states
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.definition import definitions
from learnmap.pipelines.analyses.core.plan import MapName, Plan
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.output.printing import FigureStyle
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.privacy.disclosure import Disclosure


class ShownChoices(Choices):
    """The attributes that the report and its tables hold. None is those being compared."""

    stored_as = "shown"
    shown: Disclosure | None = None


def current_analysis(scope: Scope) -> Analysis:
    analysis = analysis_of(scope)
    layout = class_scene(scope, "").layout if analysis.result(MAP) else None
    return replace(analysis, recipe=current_recipe(scope), plan=current_plan(scope), layout=layout)


def current_recipe(scope: Scope) -> Recipe:
    return replace(scope.project.recipe, filters=scope.filters)


def current_plan(scope: Scope) -> Plan:
    analysis = analysis_of(scope)
    offered = (one for one in definitions() if not one.on_request or is_asked_for(scope, one))
    asked = (one for one in offered if one.always or analysis.result(one) is not None)
    return Plan(
        tables={one.name: one.for_recipe(analysis.settings(one), analysis) for one in asked},
        figures=FigureStyle(**dict(scope.chosen(FigureChoices))),
        maps=_views(scope) if analysis.result(MAP) else {},
        shown=scope.chosen(ShownChoices).shown,
    )


def _views(scope: Scope) -> dict[MapName, MapView]:
    """Only what differs from how each map opens."""
    views: dict[MapName, MapView] = {}

    def add(name: MapName, kind: str, build: SceneBuilder, part: str = "", *, linked: bool = False) -> None:
        usual, saved = build(scope, part).view, saved_view(scope, kind, part, linked=linked)
        if changes := {setting: value for setting, value in saved if value != getattr(usual, setting)}:
            views[name] = MapView(**changes)

    add("class", shown_map(scope), shown_scene)
    if current_comparison(scope):
        add("difference", DIFFERENCE_MAP, difference_map)
        add("groups", GROUP_MAP, group_map, "0", linked=True)
    if (found := found_clusters(scope)) and not found.clusters.fit.model.hidden:
        part = cluster_maps.part_of(found, 0, found.settings.view)
        add("clusters", cluster_maps.CLUSTER, cluster_maps.scene, part, linked=True)
    if current := current_states(scope):
        add("states", state_graph.GRAPH, state_graph.graph_scene, state_graph.part_of(current))
    return views
