"""Where the map's chain spends its steps, and how far apart its actions are."""

from typing import Any

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, lead, notice
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.map.class_map import class_model
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.figures.maps.evidence_figures import MOST_ACTIONS, long_run_bars
from learnmap.pipelines.inference.maps.sentences import about_long_run
from learnmap.pipelines.inference.maps.structure import long_run


def render(scope: Scope) -> list[Any]:
    found = scope.cached("long run", lambda: long_run(scope.sessions))
    shares = found.stationary.dropna().sort_values(ascending=False)
    if shares.empty:
        return [notice("There is no long run", "No action on this map ever leads back to itself.")]
    names = shares.index[:MOST_ACTIONS]
    steps = found.steps.loc[names, names].reset_index(names="From", allow_duplicates=True)
    part = f" These are the {len(names)} commonest actions." * (len(names) < len(shares))
    return [
        lead(about_long_run(found)),
        card(
            chart(
                long_run_bars(found.stationary, class_model(scope).frequencies, dark=scope.dark), "long-run"
            ),
            folded(
                "All the numbers", table(shares.rename_axis("Action").reset_index(name="Share"), "stationary")
            ),
            title="Where do the steps go?",
            about="The stationary distribution. It differs from the log because real sessions start and end.",
        ),
        card(
            table(
                steps, "expected-steps", digits=1, rows_shown=14, column_options={"From": {"pinned": "left"}}
            ),
            title="How many steps from one action to another?",
            about="On average, from the row's action to the column's. From an action to itself is its "
            f"return.{part}",
        ),
    ]
