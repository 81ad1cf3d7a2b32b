"""How certain the map is: a 95% interval for each of its probabilities."""

from collections.abc import Iterator
from typing import ClassVar

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    ResultTable,
)
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Seed, Settings
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.inference.intervals import MapIntervals, intervals
from learnmap.pipelines.inference.maps.sentences import about_intervals


class IntervalSettings(Settings):
    seed: Seed = 0


class Intervals(Definition[IntervalSettings, MapIntervals]):
    name = "intervals"
    title = "How certain the map is"
    called = "the map's intervals"
    part_of = MAP.title
    settings = IntervalSettings
    needs = (MAP,)
    result_type = MapIntervals
    references: ClassVar = {
        "Korn & Graubard, 1998": "Korn, E. L., & Graubard, B. I. (1998). Confidence intervals for "
        "proportions with small expected number of positive counts estimated from survey data. Survey "
        "Methodology, 24(2), 193–201."
    }

    def run(self, settings: IntervalSettings, analysis: Analysis) -> MapIntervals:
        return intervals(analysis.require(MAP).sequences, seed=settings.seed)

    def sentences(self, found: MapIntervals, analysis: Analysis) -> list[str]:
        return [about_intervals(found)]

    def tables(self, found: MapIntervals, analysis: Analysis) -> Iterator[ResultTable]:
        yield ResultTable("transition-intervals", "Transitions, with 95% intervals", found.edges)
        yield ResultTable("start-intervals", "Sessions' starts, with 95% intervals", found.initial)

    def methods(self, found: MapIntervals) -> Iterator[str]:
        if found.edges["low"].notna().any():
            yield (
                "The probabilities' 95% intervals are binomial, on the effective number of events that a "
                "bootstrap of learners gave (Korn & Graubard, 1998)."
            )


INTERVALS = Intervals()
