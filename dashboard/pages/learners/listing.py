"""A table in which a click on a row opens that learner."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from dash import Input, callback, html

from learnmap.dashboard.components.table import grid_id, table
from learnmap.dashboard.pages.learners.who import learner_link
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, go_to

ONE_ROW = {"rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True}}


def learner_list(name: str) -> Callable[..., html.Div]:
    """Call it at the top level of a module. What it returns draws a frame whose first column is "Learner"."""

    @callback(Input(grid_id(name), "selectedRows"), SCOPE, prevent_initial_call=True)
    def open_learner(rows: list[dict[str, Any]] | None, scope: ScopeData) -> None:
        if rows:
            go_to(learner_link(Scope.of(scope), str(rows[0]["c0"])))

    def draw(frame: pd.DataFrame, **options: Any) -> html.Div:
        names = {"pinned": "left" if frame.shape[1] > 1 else None, "cellClass": "learner-name"}
        listed = table(frame, name, column_options={"Learner": names}, grid_options=ONE_ROW, **options)
        return html.Div(listed, className="learner-list")

    return draw
