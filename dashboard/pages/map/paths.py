"""The commonest runs of 2 to 5 actions."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, callback, html

from learnmap.dashboard.components.controls import options
from learnmap.dashboard.components.parts import aria, card, folded, hint, lead, notice
from learnmap.dashboard.components.path_list import path_list
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.map.choices import EvidenceChoices
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.figures.charts.forest_plot import row_labels
from learnmap.pipelines.figures.palette import action_colours
from learnmap.pipelines.inference.comparison.paths import LONGEST, frequent_paths
from learnmap.pipelines.logs.wording import counted

LISTED, KEPT = 12, 50


def _paths(scope: Scope) -> pd.DataFrame:
    return scope.cached("frequent paths", lambda: frequent_paths(scope.sessions, top=KEPT))


def render(scope: Scope) -> list[Any]:
    paths, length = _paths(scope), scope.chosen(EvidenceChoices).path_length
    if paths.empty:
        return [notice("No paths", "No session has two actions in a row. Lengthen the session gap.")]
    choice = dmc.SegmentedControl(
        id="path-length",
        data=options({one: f"{one} actions" for one in range(2, LONGEST + 1)}),
        value=str(length),
        size="xs",
        **aria("Length of the paths"),
    )
    return [
        lead("The commonest paths: actions taken one after another in a session.", choice),
        card(
            html.Div(_listing(scope, length), id="path-list"),
            folded(
                "All the numbers",
                table(paths.assign(path=row_labels(paths)).rename(columns=str.capitalize), "paths"),
            ),
        ),
    ]


def _listing(scope: Scope, length: int) -> Any:
    paths, colours = _paths(scope), action_colours(scope.sessions.actions)
    rows = paths[paths["length"] == length].head(LISTED)
    if rows.empty:
        return hint(f"No session has {length} actions in a row.")
    amounts = [
        f"{counted(times, 'time')} · {counted(learners, 'learner')}"
        for times, learners in zip(rows["count"], rows["learners"], strict=True)
    ]
    return path_list(rows["path"], rows["share"].tolist(), amounts, colours)


@callback(Output("path-list", "children"), Input("path-length", "value"), SCOPE, prevent_initial_call=True)
def show_length(length: str, data: ScopeData) -> Any:
    scope = Scope.of(data)
    scope.change(EvidenceChoices, path_length=length)
    return _listing(scope, int(length))
