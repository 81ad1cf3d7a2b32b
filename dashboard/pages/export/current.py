"""What was chosen on the other pages as a plan, and their results as an analysis. Nothing is fitted here."""

from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel

from learnmap.dashboard.components.chart import FigureChoices
from learnmap.dashboard.components.map_panel import SceneBuilder, saved_view
from learnmap.dashboard.components.rule_editor import EditedRules
from learnmap.dashboard.pages.activity.hidden_model import current_hidden
from learnmap.dashboard.pages.activity.labelled import EDITOR, labels_of
from learnmap.dashboard.pages.clusters import maps as cluster_maps
from learnmap.dashboard.pages.clusters.current import ClusterChoices, found_clusters
from learnmap.dashboard.pages.compare.choices import CompareChoices, current_choices
from learnmap.dashboard.pages.compare.current import (
    DIFFERENCE_MAP,
    GROUP_MAP,
    current_comparison,
    difference_map,
    group_map,
)
from learnmap.dashboard.pages.data.robot import ChosenMapping, mapping_of
from learnmap.dashboard.pages.map.class_map import CLASS_MAP, class_scene
from learnmap.dashboard.pages.map.flowchart import flowchart_job
from learnmap.dashboard.pages.map.intended import conformance_job
from learnmap.dashboard.pages.patterns import found as patterns
from learnmap.dashboard.pages.states import picture as state_graph
from learnmap.dashboard.pages.states.choices import StateChoices
from learnmap.dashboard.pages.states.current import current_states
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.analyses.analysis import Analysis, own_names, proposal_key
from learnmap.pipelines.analyses.plan import (
    ActivityPlan,
    ClusterPlan,
    ComparePlan,
    HiddenActivityPlan,
    MapName,
    PatternPlan,
    Plan,
    StatePlan,
)
from learnmap.pipelines.analyses.settings import FlowchartSearch, IntendedPath
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.output.printing import FigureStyle
from learnmap.pipelines.logs.recipe import Recipe

Part = TypeVar("Part", bound=BaseModel)


def current_analysis(scope: Scope) -> Analysis:
    clusters, states, labels = found_clusters(scope), current_states(scope), _labels(scope)
    intended = conformance_job(scope)
    return Analysis(
        sessions=scope.sessions,
        recipe=current_recipe(scope),
        plan=current_plan(scope),
        layout=class_scene(scope, "").layout,
        comparison=current_comparison(scope),
        cluster_fits=clusters.selection if clusters else None,
        state_fits=states.selection if states else None,
        activity=labels,
        hidden_activity=current_hidden(scope) if labels else None,
        patterns=patterns.job_of(scope).result() and patterns.patterns_of(scope),
        conformance=intended.result() if intended else None,
        flowchart=flowchart_job(scope).result(),
        simulated=scope.project.simulated,
    )


def current_recipe(scope: Scope) -> Recipe:
    return replace(scope.project.recipe, filters=scope.filters)


def current_plan(scope: Scope) -> Plan:
    intended, flowchart = conformance_job(scope), flowchart_job(scope)
    return Plan(
        compare=_comparison(scope),
        clusters=_clusters(scope),
        states=_states(scope),
        activity=_activity(scope),
        patterns=_patterns(scope),
        intended=part_of(IntendedPath, intended.settings) if intended else None,
        flowchart=part_of(FlowchartSearch, flowchart.settings) if flowchart.result() else None,
        figures=part_of(FigureStyle, scope.chosen(FigureChoices)),
        maps=_views(scope),
    )


def part_of(kind: type[Part], *chosen: BaseModel, **more: Any) -> Part:
    """From the fields that a page's choices and a plan share."""
    given = {name: value for one in chosen for name, value in one if name in kind.model_fields}
    return kind(**given | more)


def _comparison(scope: Scope) -> ComparePlan | None:
    """Days and levels that the user left to the defaults stay so, to suit the next log."""
    if not current_comparison(scope):
        return None
    chosen, completed = scope.chosen(CompareChoices), current_choices(scope)
    if completed.periods:
        return part_of(ComparePlan, chosen, by=None, split=None, levels=None)
    levels = completed.levels if completed.levels == chosen.levels else None
    return part_of(ComparePlan, completed, levels=levels, day=None, first_range=None, second_range=None)


def _clusters(scope: Scope) -> ClusterPlan:
    chosen, found = scope.chosen(ClusterChoices), found_clusters(scope)
    names = own_names(found.described.names, found.clusters.names) if found else {}
    reference = min(chosen.reference, found.count - 1) if found else chosen.reference
    return part_of(ClusterPlan, chosen.mixture, chosen, names=names, reference=reference)


def _states(scope: Scope) -> StatePlan:
    chosen, names = scope.chosen(StateChoices), {}
    if current := current_states(scope):
        from learnmap.pipelines.figures.state_labels import state_names

        names = own_names(state_names(current.fit.model), current.names)
    return part_of(StatePlan, chosen.search, chosen, names=names)


def _labels(scope: Scope) -> Labels | None:
    try:
        return labels_of(scope) if any(mapping_of(scope).values()) else None
    except LearnmapError:
        return None


def _activity(scope: Scope) -> ActivityPlan | None:
    if not _labels(scope):
        return None
    model = None
    if hidden := current_hidden(scope):
        names = {proposal_key(hidden, state): (early, late) for state, early, late in hidden.renamed}
        model = HiddenActivityPlan(count=hidden.count, names=names)
    rules = scope.chosen(EditedRules).used.get(EDITOR.name)
    return ActivityPlan(rules=rules, mapping=scope.chosen(ChosenMapping).actions, hidden=model)


def _patterns(scope: Scope) -> PatternPlan | None:
    job = patterns.job_of(scope)
    if (found := job.result()) is None:
        return None
    names = own_names(found.model.names, patterns.patterns_of(scope).model.names)
    return PatternPlan(settings=job.settings.settings, names=names)


def _views(scope: Scope) -> dict[MapName, MapView]:
    """Only what differs from how each map opens."""
    views: dict[MapName, MapView] = {}

    def add(name: MapName, kind: str, build: SceneBuilder, part: str = "", *, linked: bool = False) -> None:
        usual, saved = build(scope, part).view, saved_view(scope, kind, part, linked=linked)
        if changes := {setting: value for setting, value in saved if value != getattr(usual, setting)}:
            views[name] = MapView(**changes)

    add("class", CLASS_MAP, class_scene)
    if current_comparison(scope):
        add("difference", DIFFERENCE_MAP, difference_map)
        add("groups", GROUP_MAP, group_map, "0", linked=True)
    if (found := found_clusters(scope)) and not found.clusters.fit.model.hidden:
        part = cluster_maps.part_of(found, 0, found.choices.view)
        add("clusters", cluster_maps.CLUSTER, cluster_maps.scene, part, linked=True)
    if current := current_states(scope):
        add("states", state_graph.GRAPH, state_graph.graph_scene, state_graph.part_of(current))
    return views
