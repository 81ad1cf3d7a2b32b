"""The caution, on every page, that a setting names a column which no table of learners has any more."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, callback, html

from learnmap.dashboard.analyses import keep_settings
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.core.definition import AnyDefinition, definitions
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.analyses.covariates import OWN_WORDS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.design import ACTIVITY, LEARNER
from learnmap.pipelines.text.names import first_column, quoted


def gone_columns_caution(scope: Scope) -> list[html.Div]:
    """Returns the caution, or nothing if every column that a setting names is there."""
    try:
        found = [] if scope.project.read_only else _naming_gone_columns(scope)
    except LearnmapError:  # the page says why the log cannot be read
        return []
    if not found:
        return []
    gone = list(dict.fromkeys(name for _, _, names in found for name in names))
    text = (
        f"No table of learners has {quoted(gone)} any more, but the settings of "
        f"{quoted(one.title for one, _, _ in found)} use {'it' if len(gone) == 1 else 'them'}. "
        "Add the table again, or clear those settings."
    )
    clear = dmc.Button("Clear them", id="clear-gone-columns", size="xs", variant="default")
    return [html.Div([html.P(text), clear], className="caution lead")]


def clear_gone_columns(scope: Scope) -> None:
    for one, settings, gone in _naming_gone_columns(scope):
        lists = {
            field: tuple(name for name in value if name not in gone)
            for field, value in settings
            if isinstance(value, tuple) and any(name in gone for name in value)
        }
        cleared = settings.changed(**lists)
        # Where the column was the very subject, as of a comparison, the other choices were made for it.
        keep_settings(scope, one, one.settings() if set(gone) & set(cleared.used_attributes) else cleared)


def _naming_gone_columns(scope: Scope) -> list[tuple[AnyDefinition, Settings, list[str]]]:
    # A design may also name a column of the events, or a word of its own.
    found, columns = [], [*scope.whole.learners, *scope.whole.events, LEARNER, ACTIVITY, "none", *OWN_WORDS]
    for one in definitions():
        if one.settings.used_attributes is not Settings.used_attributes:
            settings = store().chosen(scope.project.id, "choices", one.name, one.settings)
            if gone := [name for name in settings.used_attributes if not first_column(columns, name)]:
                found.append((one, settings, gone))
    return found


@callback(Input("clear-gone-columns", "n_clicks"), SCOPE, prevent_initial_call=True)
def clear(clicks: Any, scope: ScopeData) -> None:
    if clicks:
        clear_gone_columns(Scope.of(scope))
        redraw()
