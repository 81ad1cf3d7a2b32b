"""Action coding: the level, names, merges and drops."""

import base64
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, callback, dcc

from learnmap.dashboard.components.controls import download_button
from learnmap.dashboard.components.parts import aria, card, icon, lead, row
from learnmap.dashboard.components.table import grid_id, table
from learnmap.dashboard.components.undo import undoable
from learnmap.dashboard.pages.data.editing import change, change_coding
from learnmap.dashboard.pages.data.rules import rules_card
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, log_of
from learnmap.pipelines.logs import recipe_files
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.limits import MEGABYTE
from learnmap.pipelines.logs.recipe import Coding, Rename
from learnmap.pipelines.logs.wording import counted

KEEP_FIELD = "c2"


def render(scope: Scope) -> list[Any]:
    log = scope.whole
    coding = log.recipe.coding
    levels = [{"value": level, "label": level.capitalize()} for level in log.report.levels]
    files = [
        download_button("Save the coding", id="save-coding"),
        dcc.Upload(
            dmc.Button("Load a coding", leftSection=icon("upload"), variant="default", size="xs"),
            id="load-coding",
            max_size=MEGABYTE,
            className="own-upload",
        ),
        dcc.Download(id="coding-file"),
    ]
    options: dict[str, dict[str, Any]] = {
        "Call it": {"editable": True, "cellClass": "editable"},
        "Keep": {"editable": True, "maxWidth": 90},
    }
    return [
        lead(
            f"The events are grouped into {counted(len(log.actions), 'action')}. "
            "Click a name to change it; give two the same name to merge them.",
            *files,
        ),
        card(
            row(
                dmc.SegmentedControl(id="level", data=levels, value=_level(log), **aria("Level of detail"))
                if len(levels) > 1
                else None,
                dmc.Switch(
                    id="collapse", label="Count a run of one action once", checked=coding.collapse_repeats
                ),
            ),
            table(
                _actions(scope),
                "actions",
                rows_shown=16,
                column_options=options,
                grid_options={"singleClickEdit": True, "stopEditingWhenCellsLoseFocus": True},
            ),
        ),
        rules_card(scope),
    ]


def _level(log: EventLog) -> str:
    return next(
        (level for level, name in log.report.levels.items() if name == log.report.columns["action"]), ""
    )


def _before_renaming(scope: Scope) -> EventLog:
    recipe = scope.project.recipe
    plain = replace(recipe.coding, rename=(), drop=())
    return log_of(replace(scope.project, recipe=replace(recipe, coding=plain)))


def _actions(scope: Scope) -> pd.DataFrame:
    """Returns one row for each action as it is before renaming and dropping."""
    recipe, log = scope.project.recipe, _before_renaming(scope)
    counts = log.events["action"].value_counts()
    names = [_new_name(recipe.coding, name) for name in counts.index]
    listed = pd.DataFrame(
        {
            "In the log": counts.index,
            "Call it": names,
            "Keep": [name not in recipe.coding.drop for name in names],
            "Events": counts.to_numpy(),
        }
    )
    finer = log.report.levels.get("event")
    if finer in log.events and finer != log.report.columns["action"]:
        common = (
            log.events.groupby(["action", finer], observed=True)
            .size()
            .sort_values(ascending=False)
            .reset_index(name="")
        )
        mostly = common.astype("str").groupby("action")[finer].agg(lambda events: "; ".join(events[:2]))
        listed["Mostly"] = mostly.reindex(counts.index.astype("str")).to_numpy()
    return listed


def _new_name(coding: Coding, name: str) -> str:
    return next((one.new for one in coding.rename if one.old == name), name)


@callback(Input("level", "value"), SCOPE, prevent_initial_call=True)
def change_level(level: str, data: ScopeData) -> None:
    scope = Scope.of(data)
    if level != _level(scope.whole):
        change(scope, action=None, coding=replace(scope.project.recipe.coding, level=level))


@callback(Input("collapse", "checked"), SCOPE, prevent_initial_call=True)
def collapse_repeats(checked: bool, scope: ScopeData) -> None:
    change_coding(Scope.of(scope), lambda coding: replace(coding, collapse_repeats=checked))


@callback(Input(grid_id("actions"), "cellValueChanged"), SCOPE, prevent_initial_call=True)
def edit_actions(edits: list[dict[str, Any]] | None, data: ScopeData) -> None:
    if edits:
        scope = Scope.of(data)
        logged = _before_renaming(scope).actions
        change_coding(scope, lambda coding: _edited(coding, logged, edits))


def _edited(coding: Coding, logged: tuple[str, ...], edits: list[dict[str, Any]]) -> Coding:
    """Only the edited cell counts, because the rest of its row may be older than the project."""
    names = {name: name for name in logged} | {one.old: one.new for one in coding.rename}
    hidden = set(coding.drop)
    for edit in edits:
        action = edit["data"]["c0"]
        old = names.get(action, action)
        if edit["colId"] == KEEP_FIELD:
            hidden = hidden - {old} if edit["value"] else hidden | {old}
            continue
        new = str(edit["value"] or "").strip() or action
        if old in hidden and new not in names.values():  # in a merger, the action merged into decides
            hidden.add(new)
        names[action] = new
        if old not in names.values():
            hidden.discard(old)
    renames = tuple(Rename(old, new) for old, new in names.items() if old != new)
    return replace(coding, rename=renames, drop=tuple(sorted(hidden)))


@callback(Output("coding-file", "data"), Input("save-coding", "n_clicks"), SCOPE, prevent_initial_call=True)
def save_coding(_: int, scope: ScopeData) -> Any:
    return dcc.send_bytes(recipe_files.to_toml(Scope.of(scope).project.recipe.coding).encode(), "coding.toml")


@callback(Input("load-coding", "contents"), SCOPE, prevent_initial_call=True)
def load_coding(contents: str | None, data: ScopeData) -> None:
    if contents:
        before = (scope := Scope.of(data)).project.recipe.coding
        change(scope, coding=recipe_files.from_toml(Coding, base64.b64decode(contents.partition(",")[2])))
        if before not in (Coding(), scope.unfiltered.project.recipe.coding):
            offer_undo(scope, "Replaced the coding of the actions.", recipe_files.to_plain(before))


@undoable("coding")
def offer_undo(scope: Scope, lost: dict[str, Any]) -> None:
    change(scope, coding=recipe_files.from_plain(Coding, lost))
