"""What a user chooses on the States page, and the controls that save it."""

from typing import Any, Literal

from dash import callback
from pydantic import Field, ValidationError

from learnmap.dashboard.components.controls import Settables
from learnmap.dashboard.jobs import Settings
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.settings import HiddenSearch, StatesShown
from learnmap.pipelines.errors import LearnmapError


class StateSearch(HiddenSearch, Settings):
    pass


class StateChoices(StatesShown, Choices):
    stored_as = "states"

    search: StateSearch = StateSearch()
    names: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # by the fingerprint of their model
    session_sort: str = "start"
    group_by: str | None = None
    learner_view: Literal["clock", "step", "session"] = "clock"


choice = Settables("state-choice")  # for the fields of StateChoices


def change(scope: Scope, **fields: Any) -> None:
    try:
        scope.change(StateChoices, **fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise LearnmapError(f"Check “{problem['loc'][-1]}”: {problem['msg'].lower()}.") from error
    redraw()


@callback(choice.input, SCOPE, prevent_initial_call=True)
def save_choice(_: list[Any], scope: ScopeData) -> None:
    if changed := {name: value for name, value in choice.edits().items() if value not in (None, "")}:
        change(Scope.of(scope), **changed)
