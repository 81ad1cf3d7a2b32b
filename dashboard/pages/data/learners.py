"""Grades and attributes, and who they were matched to."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, callback, html

from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import card, columns, file_button, hint, lead, notice
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.data.editing import setting
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.logs.report import LearnerMatch
from learnmap.pipelines.logs.wording import about_match

HOW = (
    "A gradebook, a quiz report or any table with one row per learner, "
    "under the names, ids or e-mail addresses of the log."
)


def render(scope: Scope) -> list[Any]:
    log = scope.whole
    match = log.report.match
    parts = (
        _match(scope, match)
        if match
        else [
            notice(
                "Add grades",
                HOW,
                file_button("Choose a file", kind="learners", variant="filled"),
                symbol="upload",
            )
        ]
    )
    if len(log.learners.columns):
        listed = log.learners.reset_index(names="Learner", allow_duplicates=True)
        about = (
            None
            if match
            else "These columns of the log never change within a learner, so they describe the learner."
        )
        parts.append(card(table(listed, "learners", digits=2), title="Learners", about=about))
    return parts


def _match(scope: Scope, match: LearnerMatch) -> list[Any]:
    buttons = [file_button("Use another file", kind="learners")]
    if scope.project.learners:
        buttons.append(dmc.Button("Remove the grades", id="remove-learners", variant="default"))
    return [
        lead(about_match(match), *buttons),
        card(
            dropdown(
                list(dict.fromkeys([match.key, *match.key_choices])),
                **setting("learners_key", match.key),
                label="Match people by",
                w=260,
            ),
            hint(
                "Only letter case, spacing and leading zeros are overlooked. "
                "To match anyone below, correct the file and drop it again."
            ),
            html.Ul([html.Li(note) for note in match.notes], className="facts") if match.notes else None,
        ),
        columns(
            _unmatched("In the log, without a row in the file", match.only_in_log, "only-in-log"),
            _unmatched("In the file, but not a learner in the log", match.only_in_table, "only-in-file"),
        ),
    ]


def _unmatched(title: str, people: tuple[str, ...], name: str) -> html.Section:
    return card(
        table(pd.DataFrame({"Person": people}), name, rows_shown=6) if people else hint("Nobody."),
        title=title,
    )


@callback(Input("remove-learners", "n_clicks"), SCOPE, prevent_initial_call=True)
def remove_learners(clicks: int | None, scope: ScopeData) -> None:
    if clicks:
        project = Scope.of(scope).project
        store().update(project.id, learners=None, recipe=replace(project.recipe, learners_key=None))
        redraw()
