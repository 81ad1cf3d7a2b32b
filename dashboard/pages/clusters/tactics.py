"""Clusters of sessions as study tactics: each learner's mix by week, strategies, and their grades."""

from typing import Any

import numpy as np
import pandas as pd
from dash import html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import (
    aria,
    card,
    columns,
    file_button,
    folded,
    hint,
    lead,
    link_button,
    notice,
    row,
)
from learnmap.dashboard.components.table import table
from learnmap.dashboard.components.whole_table import csv_download
from learnmap.dashboard.pages.clusters.current import Found, shown_clusters
from learnmap.dashboard.pages.clusters.frame import PROPOSED, choice_id, count_switch, switch
from learnmap.pipelines.figures.charts.cluster_charts import (
    MOST_LEARNER_ROWS,
    grades_plot,
    learner_weeks_plot,
    mix_plot,
    weekly_plot,
)
from learnmap.pipelines.inference.comparison.defaults import grade_attribute
from learnmap.pipelines.inference.comparison.sentences import without_p
from learnmap.pipelines.inference.tactics.sentences import about_strategies, about_strategy_grades
from learnmap.pipelines.inference.tactics.strategies import MOST_STRATEGIES

weeks_button = csv_download(
    "tactics-by-week",
    lambda scope: shown_clusters(scope).clusters.by_week.reset_index(allow_duplicates=True),
    "CSV",
)


def render_weeks(found: Found) -> list[Any]:
    clusters, dark = found.clusters, found.scope.dark
    if clusters.sequences.log.clock == "steps":
        return [notice("No weeks to show", "This log has steps but no times.")]
    learners, noun = len(clusters.mix), "tactic" if clusters.are_tactics else "cluster"
    sample = f" Evenly spaced learners stand for all {learners:,}." * (learners > MOST_LEARNER_ROWS)
    weeks, each = found.cached(
        ("weeks", dark, found.settings.strategies),
        lambda: (weekly_plot(clusters, dark=dark), learner_weeks_plot(found.strategies, dark=dark)),
    )
    return [
        lead(f"Which {noun}s were used in each week, by the class and by each learner."),
        row(count_switch(found)),
        card(chart(weeks, "tactics-by-week"), title="The class"),
        card(
            chart(each, "tactics-by-learner-and-week"),
            title="Each learner",
            about=f"Similar learners are together. A gap is a week without a session.{sample}",
            actions=weeks_button(),
        ),
    ]


def render_strategies(found: Found) -> list[Any]:
    strategies, dark = found.strategies, found.scope.dark
    cards = [_grades(found)]
    if found.clusters.are_tactics:
        mix = strategies.mix.rename(index=lambda name: f"{name} ({strategies.sizes[name]:,})")
        about = "The share of sessions in each tactic. The number of learners is in brackets."
        cards.insert(
            0,
            card(
                chart(mix_plot(mix, dark=dark), "strategies"), title="The mix of each strategy", about=about
            ),
        )
    learners = pd.concat(
        [strategies.of_learner.astype("str").rename("Strategy"), found.clusters.mix], axis="columns"
    )
    return [
        lead(about_strategies(strategies)),
        row(count_switch(found), _number(found) if found.clusters.are_tactics else None),
        columns(*cards),
        card(
            table(learners.reset_index(names="Learner", allow_duplicates=True), "strategies"),
            title="Learners",
            about="Their sessions in each cluster.",
        ),
    ]


def _number(found: Found) -> html.Div:
    counts = {PROPOSED: "Proposed"} | {str(count): str(count) for count in range(2, MOST_STRATEGIES + 1)}
    control = switch("strategies", found.settings.strategies or PROPOSED, counts, "Number of strategies")
    return html.Div([hint("Strategies"), control], className="count")


def _grades(found: Found) -> Any:
    attributes = found.clusters.sequences.log.learners.select_dtypes("number")
    if attributes.columns.empty:
        text = "Drop a gradebook with a column of numbers on the page to see them here."
        return notice("No grades yet", text, file_button("Add grades", kind="learners"))
    if len(found.strategies.names) == 1:
        text = "With no groups to compare, see how each tactic and the amount of work go with the grade."
        return notice("Grades", text, link_button("What goes with grades", found.scope.link("/compare")))
    column = found.settings.grade
    if column is None or column not in attributes:
        column = grade_attribute(attributes) or attributes.columns[-1]
    grades = found.cached(
        ("grades", column, found.settings.strategies), lambda: found.strategies.grades(column)
    )
    select = dropdown(list(attributes), id=choice_id("grade"), value=column, size="xs", **aria("Grade"))
    noun = "strategy" if found.clusters.are_tactics else "cluster"
    verdict = about_strategy_grades(grades, "strategies" if found.clusters.are_tactics else "clusters")
    return card(
        chart(grades_plot(grades, dark=found.scope.dark), "grades-by-strategy"),
        folded(
            "As a table",
            table(grades.table.reset_index().rename(columns=str.capitalize), "grades-by-strategy"),
            hint(verdict),
            *(_pairs(grades.pairs) if len(grades.tested) > 1 and not np.isnan(grades.p) else ()),
        ),
        title=f"Grades by {noun}",
        about=without_p(verdict),
        actions=select,
    )


def _pairs(pairs: pd.DataFrame) -> list[Any]:
    about = "“Higher” is the chance that a learner of the first has the higher grade. P is corrected."
    return [table(pairs.rename(columns=str.capitalize), "grades-by-pair"), hint(about)]
