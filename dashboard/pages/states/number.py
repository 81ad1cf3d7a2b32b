"""Why this many states."""

from typing import Any

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, hint, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.states.controls import number_control
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.states import ChosenStates

TITLES = {
    "model": "Model",
    "loglik": "Log-likelihood",
    "df": "df",
    "n": "n",
    "bic": "BIC",
    "aic": "AIC",
    "converged": "Converged",
    "starts": "Starts",
    "starts_at_best": "Starts at best",
}
WIDE = {title: {"minWidth": 130} for title in ("BIC", "AIC")}


def render(scope: Scope, current: ChosenStates) -> list[Any]:
    from learnmap.pipelines.figures.charts.state_charts import states_plot

    candidates = current.candidates
    return [
        lead(current.about_number if current.is_shown else current.worth.reason, number_control(current)),
        card(
            chart(states_plot(current.table, len(current.names), dark=scope.dark), "number-of-states"),
            hint("Two scores, called BIC and AIC, weigh a model's fit against its size. BIC is stricter."),
        ),
        card(
            folded(
                "Every model that was tried",
                table(
                    candidates[list(TITLES)].rename(columns=TITLES), "state-candidates", column_options=WIDE
                ),
            )
        ),
    ]
