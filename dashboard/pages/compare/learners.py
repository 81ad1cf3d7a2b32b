"""Each learner's own value of a clicked transition."""

from typing import Any

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, hint
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.compare.current import required_comparison
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.figures.charts.comparison_charts import learner_plot
from learnmap.pipelines.inference.comparison.compared_maps import MapPair
from learnmap.pipelines.inference.comparison.sentences import about_edge

TITLES = {
    "learner": "Learner",
    "group": "Group",
    "period": "Period",
    "count": "Times",
    "exits": "Out of",
    "probability": "Own probability",
    "weight": "Weight in the group",
}


def learner_details(scope: Scope, pair: MapPair, source: str, target: str, name: str) -> Any:
    """`name` tells apart the places on one page where this can appear."""
    comparison = required_comparison(scope)
    title, rows = (
        f"{source} → {target}",
        pair.edges[(pair.edges["from"] == source) & (pair.edges["to"] == target)],
    )
    if rows.empty:
        return card(title=title, about="Nobody in these groups took this step.")
    values = comparison.learner_values(source, target).sort_values(
        ["weight", "learner"], ascending=[False, True]
    )
    sizes = " A larger dot counts for more." if comparison.weight == "events" else ""
    value = "change" if pair.kind == "change" else "value"
    return card(
        chart(learner_plot(comparison, pair, rows.iloc[0], dark=scope.dark), "learners"),
        hint(
            f"Each dot is a learner who went on from “{source}”, and each line is a group's {value}.{sizes}"
        ),
        folded("Every learner", table(values.rename(columns=TITLES), name)),
        title=title,
        about=about_edge(pair, rows.iloc[0]),
    )
