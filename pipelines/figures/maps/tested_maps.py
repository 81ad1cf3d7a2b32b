"""Maps of what passed a test: the transitions above chance, and the edges that survive resampling."""

from dataclasses import replace
from math import sqrt

from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.scene import Edge, Layout, LegendEntry, Reading, Scene
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.palette import NEUTRAL
from learnmap.pipelines.inference.maps.lag import ABOVE, LagAnalysis
from learnmap.pipelines.inference.maps.reliability import Reliability
from learnmap.pipelines.models.markov import MarkovModel

THIN = 0.06


def lag_scene(found: LagAnalysis, layout: Layout | None = None) -> Scene:
    """Return the map of the transitions above chance, which are solid if the test by learner agrees."""
    scene = markov_scene(MarkovModel(found.sequences), layout=layout)
    above = found.table[found.table["classical"] == ABOVE]
    edges = []
    for row in above.to_dict("records"):
        is_solid, size = row["by_learner"] == ABOVE, sqrt(row["z"] / above["z"].max())
        labels = {"z": f"{row['z']:.1f}", "Yule's Q": f"{row['yules_q']:.2f}", "Count": f"{row['count']:,}"}
        edges.append(
            Edge(
                source=row["from"],
                target=row["to"],
                weight=size if is_solid else size / 2,
                count=row["count"],
                colour=None if is_solid else NEUTRAL,
                dash="solid" if is_solid else "dotted",
                readings=tuple(Reading(label, 0.7 * size if is_solid else THIN) for label in labels.values()),
                tooltip=(
                    *(f"{name} {label}" for name, label in labels.items()),
                    f"Expected {row['expected']:,.1f}; in learners' own shuffles {row['shuffled']:,.1f}",
                ),
            )
        )
    return replace(
        scene,
        nodes=tuple(replace(one, note="", ring=0, ends=0, tooltip=one.tooltip[:1]) for one in scene.nodes),
        edges=tuple(edges),
        title="Transitions above chance",
        measures={"z": "Adjusted residual (z)", "yules-q": "Yule's Q", "count": "Count"},
        legend=(
            LegendEntry("Above chance, also by learner"),
            LegendEntry("Only in the classical test", "dotted"),
        ),
        transitions=0,
        view=MapView(hide_below=0, fade_below=0, keep_strongest=False),
    )


def stable_scene(scene: Scene, found: Reliability) -> Scene:
    """Return a Markov scene in which only the edges that survive resampling are solid."""
    stable = set(found.edges.loc[found.edges["stable"], ["from", "to"]].itertuples(index=False, name=None))

    def marked(edge: Edge) -> Edge:
        if (edge.source, edge.target) in stable:
            return replace(edge, dash="solid", tooltip=(*edge.tooltip, "Survives resampling"))
        thin = tuple(replace(reading, size=min(reading.size, THIN)) for reading in edge.readings)
        tooltip = (*edge.tooltip, "Does not survive resampling")
        return replace(edge, colour=NEUTRAL, dash="dotted", readings=thin, tooltip=tooltip)

    return replace(
        scene,
        edges=tuple(map(marked, scene.edges)),
        title="Edges that survive resampling",
        legend=(
            LegendEntry(f"Stays within {found.within:.0%} of its probability"),
            LegendEntry("Strays further among other learners", "dotted"),
            *(entry for entry in scene.legend if entry.mark not in ("solid", "dashed")),
        ),
    )
