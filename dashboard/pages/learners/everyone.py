"""The searchable table of learners."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, callback, html

from learnmap.dashboard.components.parts import aria, card, icon, lead
from learnmap.dashboard.components.table import MOST_ROWS
from learnmap.dashboard.components.whole_table import csv_download
from learnmap.dashboard.components.window_memory import recalled, remember
from learnmap.dashboard.pages.learners.listing import learner_list
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.inference.timelines.learner_tables import learner_table, matching
from learnmap.pipelines.logs.wording import counted

LONGEST_QUERY = 100


def learners(scope: Scope) -> pd.DataFrame:
    return scope.cached("learner table", lambda: learner_table(scope.sessions))


all_rows_button = csv_download("all-learners", learners)
linked_table = learner_list("all-learners")


def render(scope: Scope) -> list[Any]:
    everyone, query = learners(scope), recalled(scope, "learner-search", "")
    search = dmc.TextInput(
        id="learner-search",
        value=query,
        placeholder="Search by name or group",
        leftSection=icon("search"),
        debounce=200,
        w=280,
        **aria("Search the learners"),
    )
    return [
        lead(f"{counted(len(everyone), 'learner')}. Click one to see how they work.", search),
        card(
            html.Div(_list(everyone, query), id="learner-list"),
            all_rows_button() if len(everyone) > MOST_ROWS else None,
        ),
    ]


def _list(everyone: pd.DataFrame, query: str) -> html.Div:
    return linked_table(matching(everyone, query[:LONGEST_QUERY]), digits=2, rows_shown=17)


remember(Input("learner-search", "value"))


@callback(
    Output("learner-list", "children"), Input("learner-search", "value"), SCOPE, prevent_initial_call=True
)
def search(query: str | None, scope: ScopeData) -> html.Div:
    return _list(learners(Scope.of(scope)), query or "")
