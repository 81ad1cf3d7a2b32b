"""The same model as numbers."""

from typing import Any

import pandas as pd
from dash import Input, Output, callback, html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.on_request import requested
from learnmap.dashboard.components.parts import card, folded, lead, wide
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.map.class_map import class_model
from learnmap.dashboard.pages.map.edge_details import model_edge_details
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.times import TIMES
from learnmap.pipelines.figures.charts.evidence_charts import times_plot
from learnmap.pipelines.figures.charts.heat_map import transition_heat_map

START = "(start of a session)"


def render(scope: Scope) -> list[Any]:
    model = class_model(scope)

    def with_start(first: pd.Series, rest: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([first.to_frame(START).T, rest]).reset_index(names="From", allow_duplicates=True)

    pinned = {"From": {"pinned": "left"}}
    heat = transition_heat_map(model, dark=scope.dark)
    least_width = min(230 + 36 * len(heat.data[0].z), 900)
    fit = (
        f"A first-order Markov model: log-likelihood {model.loglik:,.3f}, df {model.df:,}, n {model.n:,}, "
        f"BIC {model.bic:,.3f}."
    )
    return [
        lead("Each row shows what follows that action. Click a cell to see who takes that step."),
        card(wide(chart(heat, "transition-matrix", id="heat-map"), least_width, "What follows each action")),
        html.Div(id="cell-details", className="details"),
        card(
            table(
                with_start(model.initial, model.probabilities),
                "probabilities",
                rows_shown=14,
                column_options=pinned,
            ),
            folded(
                "Counts",
                table(
                    with_start(model.initial_counts, model.counts),
                    "counts",
                    rows_shown=14,
                    column_options=pinned,
                ),
            ),
            folded("Fit of the model", html.P(fit)),
            title="Probabilities",
            about="An empty row is an action that nothing followed.",
        ),
        requested(
            scope,
            TIMES,
            "The seconds from each event to the next one of its session, by action and by transition.",
            lambda scope, found: chart(times_plot(found, dark=scope.dark), "times"),
        ),
    ]


@callback(
    Output("cell-details", "children"), Input("heat-map", "clickData"), SCOPE, prevent_initial_call=True
)
def show_cell(click: dict[str, Any] | None, scope: ScopeData) -> Any:
    return click and model_edge_details(class_model(Scope.of(scope)), *click["points"][0]["customdata"][:2])
