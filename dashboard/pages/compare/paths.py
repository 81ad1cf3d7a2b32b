"""Runs of 2 to 5 actions that one group takes more often."""

from typing import Any

from learnmap.dashboard.analyses import (
    analysis_of,
)
from learnmap.dashboard.components.analysis_section import with_result
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, lead
from learnmap.dashboard.pages.compare.tables import numbers
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.paths import PATHS
from learnmap.pipelines.figures.charts.comparison_charts import MOST_ROWS, difference_plot
from learnmap.pipelines.inference.comparison.differences import ShareComparison
from learnmap.pipelines.inference.comparison.sentences import about_shares, without_p


def _section(scope: Scope, _: ShareComparison) -> list[Any]:
    pair = PATHS.pair(analysis_of(scope))
    verdict = about_shares(pair, pair.table, "path", pair.p)
    return [
        lead(without_p(verdict)),
        card(
            chart(difference_plot(pair, pair.table, dark=scope.dark), "path-differences"),
            numbers(pair, pair.table, "Path", "path-differences", verdict),
            title="Which paths differ?",
            about="A path is 2 to 5 actions in a row, counted as a share of all paths of its length. The "
            f"commonest paths are tested, and up to {MOST_ROWS} are drawn, the reliable ones first, with "
            "95% intervals.",
        ),
    ]


render = with_result(PATHS, _section, "Runs of 2 to 5 actions are being compared between the groups.")
