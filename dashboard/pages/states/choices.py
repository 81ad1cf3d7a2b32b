"""What a user chooses on the States page, and the controls that save it."""

from typing import Any, Literal

from dash import callback

from learnmap.dashboard.analyses import (
    change_settings,
)
from learnmap.dashboard.components.controls import Settables
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.checking import checked


class StateChoices(Choices):
    """What the page is merely looking at, which no recipe holds."""

    stored_as = "states page"

    session_sort: str = "start"
    group_by: str | None = None
    learner_view: Literal["clock", "step", "session"] = "clock"


choice = Settables("state-choice")  # for the fields of StateChoices and of StateSettings


def change(scope: Scope, **fields: Any) -> None:
    own = {name: fields.pop(name) for name in StateChoices.model_fields if name in fields}
    scope.choose(checked(StateChoices, dict(scope.chosen(StateChoices)) | own, "settings"))
    change_settings(scope, STATES, **fields)
    redraw()


@callback(choice.input, SCOPE, prevent_initial_call=True)
def save_choice(_: list[Any], scope: ScopeData) -> None:
    if changed := {name: value for name, value in choice.edits().items() if value not in (None, "")}:
        change(Scope.of(scope), **changed)
