"""Whether the ranking of actions by centrality would hold among other learners."""

from collections.abc import Iterator
from typing import ClassVar

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Chart, ResultTable, flat
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.intervals import IntervalSettings
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.figures.charts.evidence_charts import dropping_plot
from learnmap.pipelines.inference.maps.centrality_tests import CentralityStability, centrality_stability

ABOUT_DROPPING = "A line is the correlation with the whole class that 95% of the draws reach."


class Stability(Definition[IntervalSettings, CentralityStability]):
    name = "centrality-stability"
    title = "Would other learners give the same key actions?"
    called = "the stability of centralities"
    part_of = MAP.title
    settings = IntervalSettings
    always, on_request = False, True
    result_type = CentralityStability
    references: ClassVar = {
        "Epskamp et al., 2018": "Epskamp, S., Borsboom, D., & Fried, E. I. (2018). Estimating psychological "
        "networks and their accuracy: A tutorial paper. Behavior Research Methods, 50(1), 195–212."
    }

    def run(self, settings: IntervalSettings, analysis: Analysis) -> CentralityStability:
        return centrality_stability(analysis.sessions, seed=settings.seed)

    def sentences(self, found: CentralityStability, analysis: Analysis) -> list[str]:
        return found.sentences

    def tables(self, found: CentralityStability, analysis: Analysis) -> Iterator[ResultTable]:
        coefficients = found.coefficients.to_frame()
        yield flat(
            "centrality-stability", "The share of learners who can be dropped", coefficients, "measure"
        )
        yield ResultTable("centrality-dropping", "Correlations as learners are dropped", found.dropping)
        yield ResultTable("centrality-pairs", "Differences in centrality between actions", found.differences)

    def charts(self, found: CentralityStability, analysis: Analysis) -> Iterator[Chart]:
        yield Chart(dropping_plot(found), "Centralities as learners are dropped", ABOUT_DROPPING)

    def methods(self, found: CentralityStability) -> Iterator[str]:
        yield (
            f"The stability of centralities was measured by dropping 10% to 90% of the learners, "
            f"{found.draws:,} times each (seed {found.seed}); its coefficient is the largest share at which "
            "95% of the draws correlated at least 0.7 with the whole (Epskamp et al., 2018). Differences "
            "between actions were tested on a bootstrap of learners (Benjamini & Hochberg, 1995)."
        )


CENTRALITY_STABILITY = Stability()
