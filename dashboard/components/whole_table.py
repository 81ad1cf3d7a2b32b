"""Downloading all of a table that the page shows cut short."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from dash import Input, Output, callback, dcc, html, no_update

from learnmap.dashboard.components.controls import download_button
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.reports.tables import csv_bytes


def csv_download(
    name: str, build: Callable[[Scope], pd.DataFrame], text: str = "All rows as CSV"
) -> Callable[[], html.Div]:
    """Call it once, at the top level of a page's module. The result draws a button that saves `name`.csv."""

    @callback(
        Output(f"{name}-file", "data"), Input(f"save-{name}", "n_clicks"), SCOPE, prevent_initial_call=True
    )
    def save(clicks: int | None, scope: ScopeData) -> Any:
        return dcc.send_bytes(csv_bytes(build(Scope.of(scope))), f"{name}.csv") if clicks else no_update

    def button() -> html.Div:
        saving = download_button(text, id=f"save-{name}")
        return html.Div([saving, dcc.Download(id=f"{name}-file")])

    return button
