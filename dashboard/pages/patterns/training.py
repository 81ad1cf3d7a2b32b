"""Whether the network was worth training, and how the number of clusters was chosen."""

from typing import Any

from dash import html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, columns, folded, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.patterns.starting import settings_card
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.figures.charts.pattern_plots import candidates_plot, loss_curve
from learnmap.pipelines.patterns.clustering import STABLE, proposed
from learnmap.pipelines.patterns.results import Patterns

PROPOSAL = f"A number is proposed only if its stability across seeds is {STABLE}, or the best."


def render(scope: Scope, patterns: Patterns) -> list[Any]:
    worth, model = patterns.worth, patterns.model
    found, verdict, coding = patterns.sentences
    losses = worth.table.set_axis(["Model", "Error"], axis="columns")
    gain = (
        "The network's gain over the best chain is between "
        f"{worth.interval[0]:.3f} and {worth.interval[1]:.3f} (95%)."
        if worth.interval
        else "Too few learners are held out for an interval."
    )
    apart = f" Over all windows it is {patterns.silhouette:.2f}." * (len(patterns.table) > 1)
    return [
        lead(verdict),
        columns(
            card(
                table(losses, "held-out-loss"),
                folded("In detail", html.P(f"The error is in nats per action. {gain}")),
                title="Beside simpler models",
                about=f"Lower is better, on the same {worth.actions:,} actions of learners that no model "
                "saw. A chain of order 3 looks at the last three actions; the network looks at the whole "
                "session and its durations.",
            ),
            card(
                chart(loss_curve(patterns.curve, scope.dark), "loss"),
                title="Learning",
                about=f"The network, an LSTM, has {model.dimensions} dimensions. {found} {coding}",
            ),
        ),
        columns(
            card(
                chart(candidates_plot(patterns.candidates, len(model.names), dark=scope.dark), "clusters"),
                folded(
                    "In detail",
                    html.P(f"Separation is the silhouette, from −1 to 1.{apart} {PROPOSAL}"),
                    table(patterns.table.reset_index().rename(columns=str.capitalize), "patterns"),
                ),
                title="How many patterns",
                about=f"The data suggest {proposed(patterns.candidates)}: they stand best apart, among the "
                "numbers that come out alike when tried again.",
            ),
            settings_card(scope),
        ),
    ]
