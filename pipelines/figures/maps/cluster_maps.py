"""The map of one cluster, from the model's own probabilities, on the class's layout."""

from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.figures.maps.difference_map import difference_scene
from learnmap.pipelines.figures.maps.markov_map import FEWEST_EXITS, LEGEND, THIN_EVIDENCE, probability_text
from learnmap.pipelines.figures.maps.scene import Edge, Node, Reading, Scene
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.palette import NEUTRAL
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.models.markov import MarkovModel

# What follows an action that a cluster hardly uses says little about it, yet would get the thickest arrows.
RARE = 0.02
VIEW = MapView(hide_below=0.1, fade_below=0.2, keep_strongest=False)
DIFFERENCE_VIEW = MapView(hide_below=0.1, fade_below=0, keep_strongest=False)


def cluster_scene(clusters: Clusters, cluster: int, class_scene: Scene) -> Scene:
    """Return the map of one cluster in a mixture of chains.

    Counts are expected ones, in which a session counts by its probability.
    """
    counts, initial = clusters.fit.transition_counts(cluster), clusters.fit.model.initial(cluster)
    exits, probabilities = counts.sum(axis="columns"), _common_rows(clusters, cluster)
    members = MarkovModel(clusters.members(cluster))
    use = members.frequencies / max(members.n, 1)
    nodes = tuple(_node(node, use[node.name], initial[node.name]) for node in class_scene.drawn_nodes)
    drawn = list(class_scene.layout.names)
    table, expected = probabilities.loc[drawn, drawn].to_numpy(), counts.loc[drawn, drawn].to_numpy()
    edges = tuple(
        _edge(drawn[one], drawn[other], float(table[one, other]), expected[one, other], exits[drawn[one]])
        for one, other in zip(*np.nonzero((expected >= 0.5) & ~np.isnan(table)), strict=True)
    )
    return Scene(
        nodes=(*nodes, *(node for node in class_scene.nodes if node.name not in drawn)),
        edges=edges,
        layout=class_scene.layout,
        title=clusters.names[cluster],
        measures={"probability": "Probability"},
        legend=(*LEGEND, THIN_EVIDENCE) if any(edge.dash == "dashed" for edge in edges) else LEGEND,
        transitions=int(counts.round().to_numpy().sum()),
        view=VIEW,
    )


def cluster_difference_scene(
    clusters: Clusters, cluster: int, everyone: MarkovModel, class_scene: Scene
) -> Scene:
    """Return the map of one cluster minus the class.

    It describes and does not test, because these very edges formed the clusters.
    """
    scene = difference_scene(
        _common_rows(clusters, cluster),
        everyone.probabilities,
        clusters.fit.model.initial(cluster),
        everyone.initial,
        names=(clusters.names[cluster], "the class"),
        layout=class_scene.layout,
    )
    return replace(scene, view=DIFFERENCE_VIEW)


def _common_rows(clusters: Clusters, cluster: int) -> pd.DataFrame:
    exits = clusters.fit.transition_counts(cluster).sum(axis="columns")
    return clusters.fit.transitions(cluster).where((exits >= max(RARE * exits.sum(), 0.5)), axis="index")


def _node(node: Node, share: float, initial: float) -> Node:
    use = f"{share:.0%} of events in this cluster" if share >= RARE else f"Rare here: {share:.1%} of events"
    return replace(
        node,
        colour=node.colour if share >= RARE else NEUTRAL,
        note=f"{share:.0%} of events" if share >= RARE else "rare here",
        ring=initial,
        tooltip=(use, f"Starts {initial:.1%} of its sessions"),
    )


def _edge(source: str, target: str, probability: float, count: float, exits: float) -> Edge:
    label = probability_text(probability)
    return Edge(
        source=source,
        target=target,
        weight=probability,
        count=round(count),
        dash="dashed" if exits < FEWEST_EXITS else "solid",
        readings=(Reading(label, probability * min(exits / FEWEST_EXITS, 1)),),
        tooltip=(f"Probability {label}", f"About {count:,.0f} of {exits:,.0f} transitions from this action"),
    )
