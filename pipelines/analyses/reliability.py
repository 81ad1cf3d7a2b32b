"""Which edges survive resampling, and how well the maps of two halves of the class agree."""

from collections.abc import Iterator

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import ResultTable, flat
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.intervals import IntervalSettings
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.tested_maps import stable_scene
from learnmap.pipelines.inference.maps.reliability import Reliability, reliability


class MapReliability(Definition[IntervalSettings, Reliability]):
    name = "reliability"
    title = "Would other learners give the same map?"
    called = "the map's reliability"
    part_of = MAP.title
    settings = IntervalSettings
    always, on_request = False, True
    result_type = Reliability

    def run(self, settings: IntervalSettings, analysis: Analysis) -> Reliability:
        return reliability(analysis.sessions, seed=settings.seed)

    def sentences(self, found: Reliability, analysis: Analysis) -> list[str]:
        return found.sentences

    def tables(self, found: Reliability, analysis: Analysis) -> Iterator[ResultTable]:
        yield ResultTable("stable-edges", "Which transitions survive resampling", found.edges)
        yield flat("split-half", "How well two halves of the class agree", found.split_half, "measure")

    def maps(self, found: Reliability, analysis: Analysis) -> dict[str, Scene]:
        return {"stable-edges": stable_scene(analysis.class_scene, found)}

    def methods(self, found: Reliability) -> Iterator[str]:
        yield (
            f"A transition was taken to be stable if at most 5% of {found.draws:,} bootstrap draws of "
            f"learners (seed {found.seed}) strayed from its probability by {found.within:.0%} of it or more. "
            "Split-half reliability is the Pearson correlation of the transition matrices of two random "
            "halves of the learners, averaged over as many splits."
        )


RELIABILITY = MapReliability()
