"""The comparison on the page, which other pages and the report show too."""

from collections.abc import Hashable

from learnmap.dashboard.analyses import (
    analysis_of,
    required,
    result_of,
)
from learnmap.dashboard.components.map_panel import map_kind
from learnmap.dashboard.pages.map.class_map import class_scene
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.comparison_maps import group_scene, pair_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair
from learnmap.pipelines.inference.comparison.groups import Group

DIFFERENCE_MAP, GROUP_MAP = "difference", "group"


def current_comparison(scope: Scope) -> Comparison | None:
    """As chosen on the Compare page, or else by the final grade. None if there is nothing to compare."""
    return result_of(scope, COMPARE)


def required_comparison(scope: Scope) -> Comparison:
    """Return the same, or raise with the reason."""
    return required(scope, COMPARE)


def current_pair(scope: Scope) -> MapPair:
    return COMPARE.pair(analysis_of(scope))


def comparison_key(scope: Scope) -> Hashable:
    """Return the key for caching what is computed from the comparison."""
    return analysis_of(scope).cache_key(COMPARE)


@map_kind(DIFFERENCE_MAP)
def difference_map(scope: Scope, part: str = "") -> Scene:
    pair = current_pair(scope)
    return scope.cached(
        (DIFFERENCE_MAP, comparison_key(scope), pair.names),
        lambda: pair_scene(pair, layout=class_scene(scope, "").layout),
    )


@map_kind(GROUP_MAP, file=lambda scope, part: f"group-{int(part) + 1}")
def group_map(scope: Scope, part: str) -> Scene:
    comparison, group = required_comparison(scope), group_at(scope, part)
    return scope.cached(
        (GROUP_MAP, comparison_key(scope), part),
        lambda: group_scene(comparison, group, class_scene(scope, "").layout),
    )


def group_at(scope: Scope, position: str) -> Group:
    """The group whose map has this `part`."""
    known = {str(place): group for place, group in enumerate(required_comparison(scope).groups)}
    if position not in known:
        raise LearnmapError("The groups have changed. Reload the page.")
    return known[position]
