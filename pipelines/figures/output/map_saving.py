"""The settings that a user gives for a map's file, applied to one map or to several that become panels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from learnmap.pipelines.checking import checked
from learnmap.pipelines.figures.maps.layout import lay_out
from learnmap.pipelines.figures.maps.scene import Node, Scene
from learnmap.pipelines.figures.maps.view import read_view
from learnmap.pipelines.figures.output.colouring import colourable, in_colours
from learnmap.pipelines.figures.output.printing import FigureStyle, check_colours
from learnmap.pipelines.figures.palette import action_colours
from learnmap.pipelines.logs.values import natural_order


def arranged(scenes: Sequence[Scene], settings: Mapping[str, Any]) -> tuple[list[Scene], FigureStyle]:
    """Return the scenes with their views and colours as `settings` say, and the rest as their style."""
    plain = {name: value for name, value in settings.items() if name in FigureStyle.model_fields}
    changes = {name: value for name, value in settings.items() if name not in plain}
    style = checked(FigureStyle, plain, "figure")
    check_colours(style, dict.fromkeys(name for scene in scenes for name in colourable(scene)))
    viewed = [
        replace(in_colours(scene, style.colours), view=read_view(scene.view.model_dump() | changes))
        for scene in _on_one_layout(scenes)
    ]
    return viewed, style.model_copy(update={"colours": {}})


def _on_one_layout(scenes: Sequence[Scene]) -> list[Scene]:
    """Give a node one place and one colour in all maps. The states of different models stay as they are."""
    first = scenes[0]
    if all(scene.layout == first.layout for scene in scenes) or any(node.pie for node in first.nodes):
        return list(scenes)
    nodes: dict[str, Node] = {}
    for place in range(max(len(scene.layout.names) for scene in scenes)):  # the most important first
        for scene in scenes:
            for node in scene.drawn_nodes[place : place + 1]:
                nodes.setdefault(node.name, node)
    layout = lay_out(list(nodes.values()), [edge for scene in scenes for edge in scene.edges])
    usual = action_colours(natural_order(nodes))
    are_alike = all(
        node.colour == nodes.get(node.name, node).colour for scene in scenes for node in scene.nodes
    )
    return [replace(scene if are_alike else in_colours(scene, usual), layout=layout) for scene in scenes]
