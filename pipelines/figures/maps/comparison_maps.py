"""The maps of a comparison: each group's own, and the difference of two."""

from dataclasses import replace

from learnmap.pipelines.figures.maps.difference_map import difference_scene
from learnmap.pipelines.figures.maps.markov_map import markov_scene, probability_text
from learnmap.pipelines.figures.maps.of_labels import in_its_terms
from learnmap.pipelines.figures.maps.scene import Edge, Layout, Node, Reading, Scene
from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair
from learnmap.pipelines.inference.comparison.groups import Group


def pair_scene(pair: MapPair, *, layout: Layout | None) -> Scene:
    initial = pair.initial.set_index("action")
    scene = difference_scene(
        pair.matrix("first"),
        pair.matrix("second"),
        initial["first"],
        initial["second"],
        names=pair.names,
        layout=layout,
        evidence=pair.edges,
        supported_starts=set(initial.index[initial["significant"]]),
        are_changes=pair.kind == "change",
    )
    return in_its_terms(scene, pair.first.sequences.log, pair.names)


def group_scene(comparison: Comparison, group: Group, layout: Layout) -> Scene:
    """Return a group's map, with the probabilities that were compared under either weighting.

    Fitted values and changes are not the group's own, so it then has its plain map.
    """
    scene = replace(markov_scene(group.model, layout=layout), title=group.name)
    grouping = comparison.grouping
    if comparison.weight == "events" or grouping.kind != "groups" or grouping.design.conditions:
        return scene
    pair = next(pair for pair in comparison.pairs if group in (pair.first, pair.second))
    side = "first" if group is pair.first else "second"
    probabilities = pair.edges.set_index(["from", "to"])[side].to_dict()
    initial = pair.initial.set_index("action")[side].fillna(0)

    def weighted_node(node: Node) -> Node:
        starts = f"Starts {initial[node.name]:.1%} of a learner's sessions, on average"
        return replace(node, ring=initial[node.name], tooltip=(node.tooltip[0], starts, *node.tooltip[2:]))

    def weighted_edge(edge: Edge) -> Edge:
        probability = probabilities[edge.source, edge.target]
        reading = replace(edge.readings[0], label=probability_text(probability))
        readings = dict(zip(scene.measures, edge.readings, strict=True))
        wide = readings["probability-width"].size * probability / edge.weight
        readings |= {"probability": reading, "probability-width": Reading(reading.label, wide)}
        return replace(
            edge,
            weight=probability,
            readings=tuple(readings.values()),
            tooltip=(f"Mean of the learners' own probabilities {reading.label}", *edge.tooltip[1:]),
        )

    return replace(
        scene, nodes=tuple(map(weighted_node, scene.nodes)), edges=tuple(map(weighted_edge, scene.edges))
    )
