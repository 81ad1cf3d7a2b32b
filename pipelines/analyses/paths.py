"""Runs of 2 to 5 actions that one of the compared groups takes more often."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from learnmap.pipelines.analyses.compare import COMPARE, differences
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Chart,
    ResultTable,
)
from learnmap.pipelines.analyses.core.definition import Definition, Saved
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.analyses.core.stored_tables import from_plain_table, to_plain_table
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.comparison_charts import difference_plot
from learnmap.pipelines.inference.comparison.differences import ShareComparison, SharePair
from learnmap.pipelines.inference.comparison.paths import LONGEST, compare_paths
from learnmap.pipelines.inference.comparison.sentences import about_shares
from learnmap.pipelines.logs.sequences import Sequences

PairTests = list[tuple[float, pd.DataFrame]]  # the overall p and the table of each pair of groups, in order


class Paths(Definition[Settings, ShareComparison]):
    name = "paths"
    title = "Paths"
    part_of = COMPARE.title
    settings = Settings
    needs = (COMPARE,)
    is_job = True
    is_quick_when_small = True

    def run(self, settings: Settings, analysis: Analysis) -> PairTests:
        comparison, draws = analysis.require(COMPARE), analysis.settings(COMPARE).draws
        if comparison.edges.empty:
            raise LearnmapError("No session has two actions in a row. Lengthen the session gap.")
        analysis.reporter.progress(0.4, "Counting and testing the paths")
        found = compare_paths(
            comparison.grouping, weight=comparison.weight, draws=draws, seed=comparison.seed
        )
        return [(pair.p, pair.table) for pair in found.pairs]

    def save(self, found: PairTests) -> Saved:
        return Saved([to_plain_table(table) for _, table in found], {"p": np.array([p for p, _ in found])})

    def load(self, saved: Saved, sessions: Sequences) -> PairTests:
        return list(zip(saved.arrays["p"].tolist(), map(from_plain_table, saved.data), strict=True))

    def choose(self, found: PairTests, settings: Settings, analysis: Analysis) -> ShareComparison:
        comparison = analysis.require(COMPARE)
        pairs = zip(comparison.pairs, found, strict=True)
        tests = tuple(SharePair(pair.first, pair.second, p, table) for pair, (p, table) in pairs)
        return ShareComparison(comparison.grouping, tests)

    def pair(self, analysis: Analysis) -> SharePair:
        """Return the tests of the two groups that are drawn."""
        return analysis.require(self).pair(*COMPARE.pair(analysis).names)

    def sentences(self, found: ShareComparison, analysis: Analysis) -> list[str]:
        pair = self.pair(analysis)
        return [about_shares(pair, pair.table, "path", pair.p)]

    def tables(self, found: ShareComparison, analysis: Analysis) -> Iterator[ResultTable]:
        pair = self.pair(analysis)
        rows = pair.table.assign(path=pair.table["path"].map(" → ".join))
        yield differences("path", pair, rows, ["path", "length"])

    def charts(self, found: ShareComparison, analysis: Analysis) -> Iterator[Chart]:
        pair = self.pair(analysis)
        if pair.table["significant"].any():
            yield Chart(difference_plot(pair, pair.table), "Which paths differ?", "A line is a 95% interval.")

    def methods(self, found: ShareComparison) -> Iterator[str]:
        if any(pair.tested for pair in found.pairs):
            yield (
                f"The commonest paths of 2 to {LONGEST} actions, chosen without regard to the groups, were "
                "tested in the same way, as shares of all paths of their length."
            )


PATHS = Paths()
