"""The offer, on every page of a project from an earlier release, to use the defaults of this one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, callback, ctx, html

from learnmap.dashboard.analyses import names_to_carry
from learnmap.dashboard.components.map_names import first_actions_kept
from learnmap.dashboard.components.parts import row
from learnmap.dashboard.components.undo import undoable
from learnmap.dashboard.projects.owned import Project, store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.errors import LearnmapError


def new_defaults_offer(project: Project) -> list[html.Div]:
    """Returns the offer, or nothing if the project has no old defaults."""
    if not project.new_defaults:
        return []
    what = html.Details(
        [
            html.Summary("This project keeps the settings of the release that made it. What is new?"),
            html.Ul([html.Li(sentence) for sentence in project.new_defaults]),
            html.P(
                "With the new defaults, models may have to be fitted again. Under “Manage projects” you can "
                "go back, to the same models and names."
            ),
        ]
    )
    buttons = row(
        dmc.Button("Use the new defaults", id={"type": "new-defaults", "taken": True}, size="xs"),
        dmc.Button("Keep mine", id={"type": "new-defaults", "taken": False}, size="xs", variant="default"),
    )
    return [html.Div([what, buttons], className="caution lead")]


def settle_defaults(before: Scope, *, take_new: bool) -> None:
    with _carrying_over(before):
        store().settle_defaults(before.project.id, take_new=take_new)


def go_back(before: Scope) -> None:
    """Returns to the defaults of the release that made the project, and so to its models and names."""
    with _carrying_over(before):
        store().restore_old_defaults(before.project.id)


@undoable("new defaults")
def offer_undo(scope: Scope, _: None) -> None:
    go_back(scope)


@contextmanager
def _carrying_over(before: Scope) -> Iterator[None]:
    """Other defaults may change the actions and the models, so layouts and names are carried over."""
    with suppress(LearnmapError):  # a log that cannot be read has nothing to carry
        before.choose(names_to_carry(before))
    yield
    with suppress(LearnmapError):
        before.choose(first_actions_kept(before, Scope(before.query).whole.actions))


@callback(Input({"type": "new-defaults", "taken": ALL}, "n_clicks"), SCOPE, prevent_initial_call=True)
def answer_offer(clicks: list[Any], scope: ScopeData) -> None:
    if any(clicks) and ctx.triggered_id:
        whole, take_new = Scope.of(scope).unfiltered, ctx.triggered_id["taken"]
        settle_defaults(whole, take_new=take_new)
        if take_new:
            offer_undo(whole, "This project now uses the new defaults.", None)
        redraw()
