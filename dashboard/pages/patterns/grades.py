"""Which patterns go with grades, or with any other attribute of the learners."""

from typing import Any

import numpy as np
from dash import Input, callback, html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import aria, card, file_button, folded, hint, lead, notice
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.patterns.found import PatternChoices
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.patterns import fingerprint
from learnmap.pipelines.figures.charts.forest_plot import forest_plot
from learnmap.pipelines.inference.comparison.defaults import grade_attribute, usable_attributes
from learnmap.pipelines.inference.comparison.sentences import without_p
from learnmap.pipelines.inference.comparison.splits import MOST_GROUPS, is_cut_by_default
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.sentences import about_shares


def attributes(scope: Scope) -> list[str]:
    """Those that divide the learners on show into groups, the likeliest grade first."""
    learners = usable_attributes(scope.whole.learners.iloc[np.unique(scope.sessions.learner)])
    names = [name for name, one in learners.items() if is_cut_by_default(one) or one.nunique() <= MOST_GROUPS]
    grade = grade_attribute(learners)
    return sorted(names, key=lambda name: name != grade)


def render(scope: Scope, patterns: Patterns) -> Any:
    if not (names := attributes(scope)):
        text = "Add a table of grades or other attributes to see which patterns go with them."
        return notice(
            "No grades to compare", text, file_button("Add grades", kind="learners", variant="filled")
        )
    chosen = scope.chosen(PatternChoices).attribute
    by = chosen if chosen in names else names[0]
    comparison = scope.cached(
        ("pattern shares", fingerprint(patterns), patterns.model.names, by),
        lambda: patterns.stretches.compare(by),
    )
    pair, (verdict, *findings) = comparison.main, about_shares(comparison)
    rows = pair.table.sort_values("difference", ascending=False)
    figure = forest_plot(
        rows,
        rows["item"].tolist(),
        title="Difference in share",
        sides=(f"More in {pair.first.name}", f"More in {pair.second.name}"),
        number_format="+.1%",
        dark=scope.dark,
    )
    titles = {
        "item": "Pattern",
        "first": pair.first.name,
        "second": pair.second.name,
        "difference": "Difference",
    }
    numbers = rows[[*titles, "low", "high", "p", "q"]].rename(columns=titles)
    select = dropdown(names, id="pattern-attribute", value=by, size="xs", **aria("Compare by"))
    return [
        lead(without_p(verdict), select),
        card(
            chart(figure, "patterns-by-group"),
            html.Ul([html.Li(one) for one in findings], className="facts") if findings else None,
            hint(
                f"{pair.first.size:,} learners against {pair.second.size:,}, "
                "with 95% intervals. The test shuffles "
                "whole learners, and allows for the number of patterns. The network never saw these groups."
            ),
            folded("The numbers", table(numbers, "patterns-by-group", digits=4), hint(verdict)),
        ),
    ]


@callback(Input("pattern-attribute", "value"), SCOPE, prevent_initial_call=True)
def change_attribute(name: str, data: ScopeData) -> None:
    scope = Scope.of(data)
    if name != (scope.chosen(PatternChoices).attribute or attributes(scope)[0]):
        scope.change(PatternChoices, attribute=name)
        redraw()
