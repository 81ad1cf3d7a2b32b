"""The tables of grades and attributes, and who they were matched to."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, callback, ctx, html

from learnmap.dashboard.components.controls import Settables, dropdown
from learnmap.dashboard.components.parts import card, columns, file_button, folded, hint, lead, notice, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.projects.learner_tables import with_setting, without_table
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, log_of, redraw
from learnmap.pipelines.logs.report import LearnerMatch
from learnmap.pipelines.logs.wording import about_match, counted
from learnmap.pipelines.text.names import quoted

HOW = (
    "A gradebook, a quiz report or any other table about the learners, "
    "under the names, ids or e-mail addresses of the log."
)
MATCHING = (
    "Only letter case, spacing and leading zeros are overlooked. "
    "To match anyone who is missing, correct the file and drop it again."
)
table_key = Settables("table-key")  # named after their tables


def render(scope: Scope) -> list[Any]:
    log = scope.whole
    if match := log.report.match:
        parts = _tables(match)
    else:
        choose = file_button("Choose a file", kind="learners", variant="filled")
        parts = [notice("Add grades", HOW, choose, symbol="upload")]
    if len(log.learners.columns):
        listed = log.learners.reset_index(names="Learner", allow_duplicates=True)
        own = "These columns of the log never change within a learner, so they describe the learner."
        parts.append(
            card(table(listed, "learners", digits=2), title="Learners", about=None if match else own)
        )
    return parts


def removal_button(name: str, text: str, **look: Any) -> dmc.Button:
    """Returns a button that removes the table or file of learners that has this name."""
    return dmc.Button(text, id={"type": "remove-table", "name": name}, variant="default", **look)


def _tables(match: LearnerMatch) -> list[Any]:
    parts: list[Any] = [lead(about_match(match), file_button("Add another table", kind="learners"))]
    parts += [_table(one, number, is_alone=len(match.tables) == 1) for number, one in enumerate(match.tables)]
    if match.only_in_log or match.only_in_table:
        missing = [
            _unmatched("In the log, without a row in any table", match.only_in_log, "only-in-log"),
            _unmatched("In a table, but not a learner in the log", match.only_in_table, "only-in-file"),
        ]
        parts += [hint(MATCHING), columns(*missing)]
    return parts


def _table(match: LearnerMatch, number: int, *, is_alone: bool) -> html.Section:
    keys = list(dict.fromkeys([match.key, *match.key_choices]))
    missing = None
    if match.only_in_log and not is_alone:
        people = table(pd.DataFrame({"Person": match.only_in_log}), f"not-in-table-{number}", rows_shown=6)
        missing = folded(f"{counted(len(match.only_in_log), 'learner')} without a row in it", people)
    return card(
        row(dropdown(keys, **table_key(match.file, match.key), label="Match people by", w=260)),
        html.Ul([html.Li(note) for note in match.notes], className="facts") if match.notes else None,
        missing,
        title=match.file,
        about=f"For {counted(len(match.matched), 'learner')}: {quoted(match.columns)}.",
        actions=removal_button(match.file, "Remove", size="xs"),
    )


def _unmatched(title: str, people: tuple[str, ...], name: str) -> html.Section:
    return card(
        table(pd.DataFrame({"Person": people}), name, rows_shown=6) if people else hint("Nobody."),
        title=title,
    )


@callback(table_key.input, SCOPE, prevent_initial_call=True)
def change_key(_: list[Any], scope: ScopeData) -> None:
    for name, key in table_key.edits().items():
        redraw()  # also if the key is refused, so that the old one shows again
        project = Scope.of(scope).project
        changed = replace(project, recipe=with_setting(project, name, key=key))
        log_of(changed)
        store().change_data(project, changed)


@callback(Input({"type": "remove-table", "name": ALL}, "n_clicks"), SCOPE, prevent_initial_call=True)
def remove_table(clicks: list[int | None], scope: ScopeData) -> None:
    if any(clicks) and ctx.triggered_id:
        project = Scope.of(scope).project
        store().change_data(project, without_table(project, ctx.triggered_id["name"]))
        redraw()
