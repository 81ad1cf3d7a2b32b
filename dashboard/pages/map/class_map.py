"""The class's Markov model and its scene, which other pages lay their own maps out by."""

from learnmap.dashboard.analyses import analysis_of
from learnmap.dashboard.components.map_panel import map_kind
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.figures.maps.markov_map import flow_scene, markov_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.maps.flow import Flow, flow_of
from learnmap.pipelines.logs.recipe import Filters
from learnmap.pipelines.models.markov import MarkovModel

CLASS_MAP, THROUGH_MAP = "class", "through-navigation"
INTERVAL_MAP, COMMUNITY_MAP = "interval", "community"  # the same edges, drawn in other ways


def class_model(scope: Scope) -> MarkovModel:
    return scope.cached("markov", lambda: MarkovModel(scope.sessions))


@map_kind(CLASS_MAP)
def class_scene(scope: Scope, part: str = "") -> Scene:
    """Nodes stay in their places when the filters change."""
    by_probability = analysis_of(scope).maps_by_probability

    def build() -> Scene:
        layout = None if scope.filters == Filters() else class_scene(scope.unfiltered, "").layout
        return markov_scene(class_model(scope), layout=layout, by_probability=by_probability)

    return scope.cached(("class scene", by_probability), build)


def class_flow(scope: Scope) -> Flow:
    return MAP.flow(analysis_of(scope))


def shown_map(scope: Scope) -> str:
    """Return the kind of map that stands for the class: through navigation, or with every click."""
    return THROUGH_MAP if class_flow(scope).through else CLASS_MAP


@map_kind(THROUGH_MAP, file=lambda scope, part: CLASS_MAP)
def through_scene(scope: Scope, part: str = "") -> Scene:
    def build() -> Scene:
        layout = None if scope.filters == Filters() else through_scene(scope.unfiltered, "").layout
        return flow_scene(flow_of(scope.sessions, "through"), layout=layout)

    return scope.cached("through scene", build)


def shown_scene(scope: Scope, part: str = "") -> Scene:
    return through_scene(scope, part) if class_flow(scope).through else class_scene(scope, part)
