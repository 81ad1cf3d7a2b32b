"""A map in colours that the user chose."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from learnmap.pipelines.figures.maps.scene import LegendEntry, Node, Scene, Slice

LIKELIER = "Likelier for "  # in a difference map's legend, before a group's name


def colourable(scene: Scene) -> list[str]:
    """Return the names that can be given a colour: the nodes', and those in the legend."""
    return [*(node.name for node in scene.nodes), *(_name(one) for one in scene.legend if one.colour)]


def in_colours(scene: Scene, colours: Mapping[str, str]) -> Scene:
    """Return the scene with these colours. One for a legend's entry goes to all that the entry explains."""
    swaps = {one.colour: colours[_name(one)] for one in scene.legend if one.colour and _name(one) in colours}

    def new(colour: Any) -> Any:
        return swaps.get(colour, colour)

    def node(old: Node) -> Node:
        pie = tuple(tuple(Slice(one.share, new(one.colour)) for one in ring) for ring in old.pie)
        return replace(
            old, colour=colours.get(old.name, old.colour), ring_colour=new(old.ring_colour), pie=pie
        )

    return replace(
        scene,
        nodes=tuple(map(node, scene.nodes)),
        edges=tuple(replace(edge, colour=new(edge.colour)) for edge in scene.edges),
        legend=tuple(replace(one, colour=new(one.colour)) for one in scene.legend),
    )


def _name(entry: LegendEntry) -> str:
    return entry.text.removeprefix(LIKELIER)
