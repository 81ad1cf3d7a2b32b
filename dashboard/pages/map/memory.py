"""Whether the last action is enough to predict the next: the test of the chain's order."""

from typing import Any

from dash import html

from learnmap.dashboard.analyses import required, settings_of
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.map_panel import map_downloads, map_kind, map_widget
from learnmap.dashboard.components.on_request import SETTING, requested
from learnmap.dashboard.components.parts import card, lead, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.map.class_map import class_scene
from learnmap.dashboard.pages.map.covariates import covariates_card
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.lag import LAG
from learnmap.pipelines.figures.maps.evidence_figures import order_plot
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.tested_maps import lag_scene
from learnmap.pipelines.inference.maps.lag import MOST_LAG
from learnmap.pipelines.inference.maps.order import order_test

LAG_MAP = "above-chance"
ABOUT_LAG = "Lag sequential analysis: adjusted residuals (z) and Yule's Q, tested by learner and classically."
TITLES = {
    "order": "Order",
    "loglik": "Log-likelihood",
    "bic": "BIC",
    "held_out_loss": "Held-out loss",
    "gain": "Gain",
    "gain_low": "Low",
    "gain_high": "High",
}


def render(scope: Scope) -> list[Any]:
    test = scope.cached("order test", lambda: order_test(scope.sessions))
    parts: list[Any] = [lead(test.sentences[0])]
    if test.by_held_out is not None:
        parts.append(
            card(
                chart(order_plot(test, dark=scope.dark), "order-test"),
                title="How far back is it worth looking?",
                about="What each earlier action adds when predicting learners who were held out of the fit, "
                "with 95% intervals. Loss is surprise at the next action, measured in nats.",
            )
        )
    return [
        *parts,
        card(
            table(
                test.table.reset_index().rename(columns=TITLES),
                "orders",
                column_options={"BIC": {"minWidth": 140}},
            ),
            title="Orders 0 to 3",
            about="The order is the number of earlier actions used. BIC weighs fit against the number of "
            f"parameters (df), and lower is better. {test.sentences[1]}",
        ),
        requested(scope, LAG, ABOUT_LAG, _lag_picture, _lag_controls(scope)),
        covariates_card(scope),
    ]


@map_kind(LAG_MAP)
def lag_map(scope: Scope, part: str = "") -> Scene:
    return lag_scene(required(scope, LAG), class_scene(scope, "").layout)


def _lag_picture(scope: Scope, _: object) -> Any:
    return html.Div([map_widget(scope, LAG_MAP), map_downloads(scope, LAG_MAP)])


def _lag_controls(scope: Scope) -> Any:
    settings = settings_of(scope, LAG)
    repeats = {True: "Counted", False: "A run counts once"}
    return row(
        dropdown(repeats, **SETTING("lag:repeats", str(settings.repeats)), label="Repeats", w=180),
        dropdown(
            map(str, range(1, MOST_LAG + 1)), **SETTING("lag:lag", str(settings.lag)), label="Lag", w=80
        ),
    )
