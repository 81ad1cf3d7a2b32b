"""The map of one cluster, and its difference from the class's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.figures.maps.difference_map import difference_scene
from learnmap.pipelines.figures.maps.layout import lay_out
from learnmap.pipelines.figures.maps.markov_map import FEWEST_EXITS, LEGEND, THIN_EVIDENCE, probability_text
from learnmap.pipelines.figures.maps.scene import Edge, Layout, Node, Reading, Scene
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.palette import NEUTRAL, action_colours
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.models.markov import MarkovModel

# What follows an action that a cluster hardly uses says little about it, yet would get the thickest arrows.
RARE = 0.02
USED, MOST_IN_A_TACTIC = 0.03, 8  # an action's share of the events, to be on a tactic's own map
WIDER = 1.25
VIEW = MapView(hide_below=0.1, fade_below=0.2, keep_strongest=False)
DIFFERENCE_VIEW = MapView(hide_below=0.1, fade_below=0, keep_strongest=False)


def cluster_scene(clusters: Clusters, cluster: int, class_scene: Scene) -> Scene:
    """Return the map of one cluster. In a mixture of chains a session counts by its probability."""
    counts, initial = clusters.source.transition_counts(cluster), clusters.source.initial(cluster)
    exits, probabilities = counts.sum(axis="columns"), _common_rows(clusters, cluster)
    use, layout = clusters.actions.iloc[cluster], class_scene.layout
    # Tactics differ in their actions, so each has only its own. Chains are compared arrow by arrow.
    own_layout = clusters.by_purpose and use.any()
    drawn = _used(use) if own_layout else list(layout.names)
    colours = action_colours(clusters.sequences.actions)
    nodes = tuple(_node(name, colours.get(name), use.get(name, 0), initial.get(name, 0)) for name in drawn)
    table, expected = (one.reindex(index=drawn, columns=drawn).to_numpy() for one in (probabilities, counts))
    edges = tuple(
        _edge(drawn[one], drawn[other], float(table[one, other]), expected[one, other], exits[drawn[one]])
        for one, other in zip(*np.nonzero((expected >= 0.5) & ~np.isnan(table)), strict=True)
    )
    hidden = () if own_layout else (node for node in class_scene.nodes if node.name not in drawn)
    return Scene(
        nodes=(*nodes, *hidden),
        edges=edges,
        layout=_roomy_layout(nodes, edges) if own_layout else layout,
        title=clusters.names[cluster],
        measures={"probability": "Probability"},
        legend=(*LEGEND, THIN_EVIDENCE) if any(edge.dash == "dashed" for edge in edges) else LEGEND,
        transitions=int(counts.round().to_numpy().sum()),
        view=VIEW,
        absent="rare here",
    )


def _roomy_layout(nodes: tuple[Node, ...], edges: tuple[Edge, ...]) -> Layout:
    """A small card gets the tall layout, whose neighbours stand too close for a pair of arrows."""
    layout = lay_out(nodes, [one for one in edges if one.weight >= VIEW.hide_below])
    return replace(layout, tall=tuple((round(WIDER * x), y) for x, y in layout.tall))


def _used(shares: pd.Series) -> list[str]:
    commonest = shares.sort_values(ascending=False, kind="stable")[:MOST_IN_A_TACTIC]
    return commonest.index[commonest >= min(USED, commonest.iloc[0] / 4)].tolist()


def cluster_difference_scene(
    clusters: Clusters, cluster: int, everyone: MarkovModel, class_scene: Scene
) -> Scene:
    """Return the map of one cluster minus the class.

    It describes and does not test, because these very edges formed the clusters.
    """
    scene = difference_scene(
        _common_rows(clusters, cluster).reindex_like(everyone.probabilities),
        everyone.probabilities,
        clusters.source.initial(cluster).reindex_like(everyone.initial).fillna(0),
        everyone.initial,
        names=(clusters.names[cluster], "the class"),
        layout=class_scene.layout,
    )
    return replace(scene, view=DIFFERENCE_VIEW)


def _common_rows(clusters: Clusters, cluster: int) -> pd.DataFrame:
    exits = clusters.source.transition_counts(cluster).sum(axis="columns")
    return clusters.source.transitions(cluster).where((exits >= max(RARE * exits.sum(), 0.5)), axis="index")


def _node(name: str, colour: str | None, share: float, initial: float) -> Node:
    use = f"{share:.0%} of events in this cluster" if share >= RARE else f"Rare here: {share:.1%} of events"
    return Node(
        name=name,
        colour=colour if colour and share >= RARE else NEUTRAL,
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
