"""Whether the last action is enough to predict the next: the test of the chain's order."""

from typing import Any

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.figures.maps.evidence_figures import order_plot
from learnmap.pipelines.inference.maps.order import order_test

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
    ]
