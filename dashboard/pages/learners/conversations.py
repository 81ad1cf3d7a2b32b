"""The teacher's record of having talked to a learner. It leaves only in the project's own file."""

from datetime import date
from typing import Annotated, Any

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, callback, html, no_update
from pydantic import Field

from learnmap.dashboard import address
from learnmap.dashboard.analyses import analysis_of
from learnmap.dashboard.components.parts import aria, hint
from learnmap.dashboard.pages.learners.who import learner_in
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData
from learnmap.pipelines.analyses.attention import visits_of
from learnmap.pipelines.checking import Written
from learnmap.pipelines.inference.term.attention import change_since

LONGEST_NOTE = 2_000


class Conversation(Written):
    day: date  # of the list on which the learner was marked
    note: Annotated[str, Field(max_length=LONGEST_NOTE)] = ""
    is_marked: bool = True


class Conversations(Choices):
    stored_as = "conversations"
    learners: dict[str, Conversation] = Field(default_factory=dict)


def talked_to(scope: Scope) -> dict[str, Conversation]:
    """Return the learners who are marked. An entry whose mark was taken off keeps its note."""
    if scope.project.read_only:
        return {}
    return {name: one for name, one in scope.chosen(Conversations).learners.items() if one.is_marked}


def conversation(scope: Scope, name: str, day: date) -> html.Div | None:
    """Draw the tick and the private note for a learner, and what has changed since they were marked."""
    if scope.project.read_only:
        return None
    which = {"who": address.learner_token(scope.project.id, name), "day": day.isoformat()}
    known = talked_to(scope).get(name)
    tick = dmc.Checkbox(
        id=which | {"type": "talked-to"}, label="Talked to", checked=bool(known), size="xs", radius="xs"
    )
    since = html.Div(_since(scope, name, which), id=which | {"type": "talked-since"})
    return html.Div([tick, since], className="conversation")


def _since(scope: Scope, name: str, which: dict[str, str]) -> list[Any]:
    if not (known := talked_to(scope).get(name)):
        return []
    note = dmc.Textarea(
        id=which | {"type": "talked-note"},
        value=known.note,
        placeholder="A note that only you see",
        autosize=True,
        debounce=500,
        size="xs",
        inputProps={"maxLength": LONGEST_NOTE},
        **aria(f"Your private note on {name}"),
    )
    return [note, hint(change_since(visits_of(analysis_of(scope.unfiltered)), name, known.day))]


def _keep(scope: Scope, name: str, entry: Conversation) -> None:
    scope.change(Conversations, learners=scope.chosen(Conversations).learners | {name: entry})


def _each(kind: str) -> dict[str, Any]:
    return {"type": kind, "who": MATCH, "day": MATCH}


@callback(
    Output(_each("talked-since"), "children"),
    Input(_each("talked-to"), "checked"),
    State(_each("talked-to"), "id"),
    SCOPE,
    prevent_initial_call=True,
)
def mark(checked: bool, which: dict[str, str], data: ScopeData) -> Any:
    scope = Scope.of(data)
    name = learner_in(scope, which["who"]).name
    if scope.project.read_only or checked == (name in talked_to(scope)):
        return no_update
    earlier = scope.chosen(Conversations).learners.get(name)
    day = date.fromisoformat(which["day"])
    _keep(scope, name, Conversation(day=day, note=earlier.note if earlier else "", is_marked=checked))
    return _since(scope, name, which)


@callback(
    Input(_each("talked-note"), "value"), State(_each("talked-note"), "id"), SCOPE, prevent_initial_call=True
)
def write_note(note: str | None, which: dict[str, str], data: ScopeData) -> None:
    scope = Scope.of(data)
    name = learner_in(scope, which["who"]).name
    if known := talked_to(scope).get(name):
        _keep(scope, name, known.model_copy(update={"note": (note or "")[:LONGEST_NOTE]}))
