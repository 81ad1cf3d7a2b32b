"""How often each action occurs, and how often it starts a session."""

from typing import Any

import pandas as pd

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.on_request import requested
from learnmap.dashboard.components.parts import card, columns, lead
from learnmap.dashboard.pages.compare.current import current_pair
from learnmap.dashboard.pages.compare.tables import numbers
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.centrality_differences import CENTRALITY_DIFFERENCES
from learnmap.pipelines.analyses.time_differences import TIME_DIFFERENCES
from learnmap.pipelines.figures.charts.comparison_charts import difference_plot, share_bars
from learnmap.pipelines.inference.comparison.sentences import about_shares, without_p


def render(scope: Scope) -> list[Any]:
    pair = current_pair(scope)
    verdict = about_shares(pair, pair.frequencies, "action", pair.frequencies_p)

    def shares(rows: pd.DataFrame, name: str, axis: str, tested: str, **words: str) -> Any:
        rows = rows[rows["first_count"] + rows["second_count"] > 0]
        return card(
            columns(
                chart(share_bars(pair, rows, title=axis, dark=scope.dark), name),
                chart(difference_plot(pair, rows, dark=scope.dark), f"{name}-differences"),
            ),
            numbers(pair, rows, "Action", name, tested),
            **words,
        )

    return [
        lead(without_p(verdict)),
        shares(
            pair.frequencies,
            "action-frequencies",
            "Share of events",
            verdict,
            title="How often does each action occur?",
            about="Each group's shares, then their differences. Lines are 95% intervals.",
        ),
        shares(
            pair.initial,
            "session-starts",
            "Share of sessions",
            pair.sentences[0],
            title="How do sessions start?",
            about="The first action of a session. These shares are tested with the map.",
        ),
        requested(
            scope,
            TIME_DIFFERENCES,
            "Time on each action and transition. A stay is long if it is over the median of all groups.",
        ),
        requested(scope, CENTRALITY_DIFFERENCES, "Tests of each action's centralities between the groups."),
    ]
