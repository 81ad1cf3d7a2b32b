"""Which actions are more central in the map of one of the compared groups."""

from collections.abc import Iterator

from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import ResultTable
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.inference.maps.centrality_tests import CentralityComparison, compare_centralities


class CentralityDifferences(Definition[Settings, CentralityComparison]):
    name = "centrality-differences"
    title = "Do the groups have other key actions?"
    called = "the comparison of centralities"
    part_of = COMPARE.title
    settings = Settings
    always, on_request = False, True
    needs = (COMPARE,)
    result_type = CentralityComparison

    def run(self, settings: Settings, analysis: Analysis) -> CentralityComparison:
        maps = analysis.require(COMPARE)
        return compare_centralities(maps.grouping, weight=maps.weight, seed=maps.seed)

    def sentences(self, found: CentralityComparison, analysis: Analysis) -> list[str]:
        return found.sentences

    def tables(self, found: CentralityComparison, analysis: Analysis) -> Iterator[ResultTable]:
        rows = found.table.sort_values("p", kind="stable")
        yield ResultTable("centrality-differences", "Centralities: the first group minus the second", rows)

    def methods(self, found: CentralityComparison) -> Iterator[str]:
        yield (
            f"Each centrality was compared between the groups by {found.draws:,} permutations of learners "
            f"and as many bootstrap draws (seed {found.seed}). The larger p was corrected for all of these "
            "tests (Benjamini & Hochberg, 1995)."
        )


CENTRALITY_DIFFERENCES = CentralityDifferences()
