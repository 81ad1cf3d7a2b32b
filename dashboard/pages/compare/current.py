"""The comparison on the page, which other pages and the report show too."""

from collections.abc import Hashable

from learnmap.dashboard.components.map_panel import map_kind
from learnmap.dashboard.pages.compare.choices import current_choices
from learnmap.dashboard.pages.map.class_map import class_scene
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.comparison_maps import group_scene, pair_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair, compare_maps
from learnmap.pipelines.inference.comparison.groups import Group, Grouping

DIFFERENCE_MAP, GROUP_MAP = "difference", "group"


def current_comparison(scope: Scope) -> Comparison | None:
    """As chosen on the Compare page, or else by the final grade. None if there is nothing to compare."""
    try:
        return required_comparison(scope)
    except LearnmapError:
        return None


def required_comparison(scope: Scope) -> Comparison:
    """The same, but raises with the reason."""
    weight = current_choices(scope).weight
    return scope.cached(
        comparison_key(scope),
        lambda: compare_maps(current_grouping(scope), weight=weight, seed=0),
    )


def current_grouping(scope: Scope) -> Grouping:
    choices = current_choices(scope)
    key = choices.model_copy(update={"pair": None, "weight": "events"})
    return scope.cached(("grouping", key), lambda: choices.grouping(scope.sessions))


def current_pair(scope: Scope) -> MapPair:
    comparison, names = required_comparison(scope), current_choices(scope).pair
    return next((pair for pair in comparison.pairs if pair.names == names), comparison.main)


def comparison_key(scope: Scope) -> Hashable:
    """For caching what is computed from the comparison."""
    return "comparison", current_choices(scope).model_copy(update={"pair": None})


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
