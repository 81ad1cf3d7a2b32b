"""Mapping a log's actions onto the nine of a robot log."""

import base64
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, Output, callback, dcc, html, no_update
from pydantic import Field

from learnmap.dashboard.components.controls import download_button
from learnmap.dashboard.components.parts import card, icon, lead, link_button, row
from learnmap.dashboard.components.table import grid_id, table
from learnmap.dashboard.components.undo import undoable
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.activity.robot import (
    ACTIONS,
    LEFT_OUT,
    SHIPPED,
    code_named,
    logged_actions,
    mapping_toml,
    parse_mapping,
    proposed_mapping,
    robot_mapping,
)

NAMES = {LEFT_OUT: "Leave out"} | {code: action.name for code, action in ACTIONS.items()}


class ChosenMapping(Choices):
    stored_as = "robot actions"
    actions: dict[str, str] = Field(default_factory=dict)


def mapping_of(scope: Scope) -> dict[str, str]:
    chosen = scope.chosen(ChosenMapping).actions
    return scope.cached(("robot mapping", *chosen.items()), lambda: robot_mapping(scope.whole, chosen))


def proposal_of(scope: Scope) -> dict[str, str]:
    chosen = scope.chosen(ChosenMapping).actions
    return scope.cached(("proposed mapping", *chosen.items()), lambda: proposed_mapping(scope.whole, chosen))


def proposal_card(scope: Scope, *, offer_table: bool = True) -> html.Section:
    proposed = [html.Li(f"“{action}” counts as {NAMES[code]}") for action, code in proposal_of(scope).items()]
    return card(
        html.Ul(proposed, className="facts"),
        row(
            dmc.Button("Yes, use this mapping", id={"type": "proposed-mapping", "does": "use"}),
            link_button("Choose for each action", scope.link("/data/robot")) if offer_table else None,
        ),
        title="Is this what the log's actions mean?",
        about="This is a guess from their names. With it, you see who is building, testing or stuck.",
    )


def render(scope: Scope) -> list[Any]:
    mapping, report = mapping_of(scope), scope.whole.report
    counts = logged_actions(scope.whole, scope.chosen(ChosenMapping).actions).value_counts()
    targets = [NAMES[mapping[action]] for action in counts.index]
    frame = pd.DataFrame(
        {"Action": counts.index.astype("str"), "Events": counts.to_numpy(), "Counts as": targets}
    )
    if new_names := {one.old: one.new for one in scope.whole.recipe.coding.rename}:
        frame["You call it"] = frame["Action"].map(new_names)
    mapped = sum(count for action, count in counts.items() if mapping[action])
    editable = {
        "editable": True,
        "cellClass": "editable",
        "cellEditor": "agSelectCellEditor",
        "cellEditorParams": {"values": list(NAMES.values())},
    }
    small: dict[str, Any] = {"variant": "default", "size": "xs"}
    files = row(
        download_button("Save the mapping", id="save-mapping"),
        dcc.Upload(
            dmc.Button("Load a mapping", leftSection=icon("upload"), **small),
            id="load-mapping",
            className="own-upload",
        ),
        dmc.Button("Start again", id="reset-mapping", **small),
        dcc.Download(id="mapping-file"),
    )
    shipped = f"This starts from learnmap's own mapping for {report.title}. " * (report.source in SHIPPED)
    return [
        lead(
            f"The Activity page reads nine robot actions. {mapped:,} of this log's {counts.sum():,} events "
            "count as one of them.",
            link_button("See the activity states", scope.link("/activity")) if mapped else None,
        ),
        proposal_card(scope, offer_table=False) if proposal_of(scope) else None,
        card(
            table(
                frame,
                "robot-actions",
                rows_shown=16,
                column_options={"Counts as": editable},
                grid_options={"singleClickEdit": True, "stopEditingWhenCellsLoseFocus": True},
            ),
            files,
            title="Robot actions",
            about=f"{shipped}Click in the last column to change it. Other pages are not affected. To split "
            "an action by another column, first add a rule on the Actions tab.",
        ),
    ]


def _in_force(scope: Scope) -> dict[str, str]:
    """Runs are found only while nothing is chosen, so a first choice must write them down."""
    return {name: code for name, code in mapping_of(scope).items() if code} | scope.chosen(
        ChosenMapping
    ).actions


def _choose(scope: Scope, actions: dict[str, str]) -> None:
    scope.choose(ChosenMapping(actions=actions))
    redraw()


@undoable("robot mapping")
def offer_undo(scope: Scope, mappings: dict[str, dict[str, str]]) -> None:
    since = scope.chosen(ChosenMapping).actions.items() - mappings["after"].items()
    scope.choose(ChosenMapping(actions=mappings["before"] | dict(since)))


def _replace(scope: Scope, actions: dict[str, str], done: str) -> None:
    before = scope.chosen(ChosenMapping).actions
    _choose(scope, actions)
    if before and before != actions:
        offer_undo(scope, done, {"before": before, "after": actions})


@callback(Input(grid_id("robot-actions"), "cellValueChanged"), SCOPE, prevent_initial_call=True)
def edit_mapping(edits: list[dict[str, Any]] | None, data: ScopeData) -> None:
    if edits:
        scope = Scope.of(data)
        changes = {edit["data"]["c0"]: code_named(edit["data"]["c2"]) or LEFT_OUT for edit in edits}
        _choose(scope, _in_force(scope) | changes)


@callback(Input({"type": "proposed-mapping", "does": ALL}, "n_clicks"), SCOPE, prevent_initial_call=True)
def confirm_proposal(clicks: list[int | None], data: ScopeData) -> None:
    if any(clicks):
        scope = Scope.of(data)
        _choose(scope, _in_force(scope) | proposal_of(scope))


@callback(Input("reset-mapping", "n_clicks"), SCOPE, prevent_initial_call=True)
def reset_mapping(clicks: int | None, data: ScopeData) -> None:
    if clicks:
        _replace(Scope.of(data), {}, "The mapping was started again.")


@callback(Input("load-mapping", "contents"), SCOPE, prevent_initial_call=True)
def load_mapping(contents: str | None, data: ScopeData) -> None:
    if contents:
        text = base64.b64decode(contents.partition(",")[2]).decode("utf-8-sig", "replace")
        _replace(Scope.of(data), parse_mapping(text), "The mapping was replaced.")


@callback(Output("mapping-file", "data"), Input("save-mapping", "n_clicks"), SCOPE, prevent_initial_call=True)
def save_mapping(clicks: int | None, data: ScopeData) -> Any:
    return dcc.send_string(mapping_toml(mapping_of(Scope.of(data))), "mapping.toml") if clicks else no_update
