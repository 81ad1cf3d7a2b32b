"""The class's Markov model and its scene, which other pages lay their own maps out by."""

from learnmap.dashboard.components.map_panel import map_kind
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.logs.recipe import Filters
from learnmap.pipelines.models.markov import MarkovModel

CLASS_MAP = "class"
INTERVAL_MAP, COMMUNITY_MAP = "interval", "community"  # the same edges, drawn in other ways


def class_model(scope: Scope) -> MarkovModel:
    return scope.cached("markov", lambda: MarkovModel(scope.sessions))


@map_kind(CLASS_MAP)
def class_scene(scope: Scope, part: str = "") -> Scene:
    """Nodes stay in their places when the filters change."""

    def build() -> Scene:
        layout = None if scope.filters == Filters() else class_scene(scope.unfiltered, "").layout
        return markov_scene(class_model(scope), layout=layout)

    return scope.cached("class scene", build)
