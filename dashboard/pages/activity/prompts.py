"""Editing what is said to a learner in each state."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
import tomli_w
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update
from pydantic import Field

from learnmap.dashboard.components.controls import download_button
from learnmap.dashboard.components.parts import aria, card, hint, lead, row
from learnmap.dashboard.components.table import MOST_ROWS, table
from learnmap.dashboard.pages.activity.labelled import EDITOR, labels_key, labels_of, state_name
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.activity.board import Board, clock_of
from learnmap.pipelines.activity.interventions import MOST_PROMPTS, Prompts, read_prompts
from learnmap.pipelines.activity.sentences import moment_text
from learnmap.pipelines.activity.settings_files import LONGEST_SENTENCE
from learnmap.pipelines.checking import checked
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.wording import counted

COOL_DOWN, QUIET_AFTER = "After a prompt, say nothing for", "A learner is quiet after"
TEXT, CALL = "Prompts for {}", "Call the teacher for {}"


class ChosenPrompts(Choices):
    stored_as = "activity prompts"
    prompts: Prompts | None = None


class PromptDraft(Choices):
    """The fields of the form that were edited but not saved, by their labels."""

    stored_as = "activity prompts draft"
    fields: dict[str, str | bool] = Field(default_factory=dict)


def prompts_of(scope: Scope) -> Prompts:
    return read_prompts(scope.chosen(ChosenPrompts).prompts, EDITOR.rules(scope))


def board_of(scope: Scope) -> Board:
    prompts = prompts_of(scope)
    key = ("board", labels_key(scope), prompts.model_dump_json())
    return scope.cached(key, lambda: Board(labels_of(scope), prompts))


def _form(
    states: Sequence[str], texts: list[str], calls: list[bool], cool_down: str, quiet_after: str
) -> dict[str, Any]:
    return {
        **{TEXT.format(state): text or "" for state, text in zip(states, texts, strict=True)},
        **{CALL.format(state): bool(call) for state, call in zip(states, calls, strict=True)},
        COOL_DOWN: cool_down or "",
        QUIET_AFTER: quiet_after or "",
    }


def _saved_form(states: Sequence[str], prompts: Prompts) -> dict[str, Any]:
    texts = ["\n".join(prompts.say.get(state, ())) for state in states]
    calls = [state in prompts.call_teacher for state in states]
    return _form(states, texts, calls, prompts.cool_down, prompts.quiet_after)


def render(scope: Scope) -> list[Any]:
    board = board_of(scope)
    labels, draft = board.labels, scope.chosen(PromptDraft).fields
    saved = _saved_form(labels.states, board.prompts)
    form = {label: draft.get(label, value) for label, value in saved.items()}
    fields = [
        html.Div(
            [
                state_name(state, labels.states),
                dmc.Textarea(
                    id={"type": "prompt-text", "state": number},
                    value=form[TEXT.format(state)],
                    placeholder="Say nothing",
                    autosize=True,
                    **aria(TEXT.format(state)),
                ),
                dmc.Checkbox(
                    id={"type": "prompt-teacher", "state": number},
                    label="Call the teacher",
                    checked=form[CALL.format(state)],
                ),
            ],
            className="prompt-field",
        )
        for number, state in enumerate(labels.states)
    ]
    controls = row(
        dmc.TextInput(id="cool-down", label=COOL_DOWN, value=form[COOL_DOWN], w=220),
        dmc.TextInput(id="quiet-after", label=QUIET_AFTER, value=form[QUIET_AFTER], w=220),
        dmc.Button("Save the prompts", id="keep-prompts"),
        download_button("TOML", id="save-prompts", variant="subtle", size="sm"),
        dcc.Download(id="prompts-file"),
    )
    said = table(_said(board, MOST_ROWS), "prompts", total=len(board.said), whole=lambda: _said(board))
    return [
        lead(
            "What a robot or a teacher might say. In this log that makes "
            f"{counted(len(board.said), 'prompt')}."
        ),
        card(
            hint("One prompt a line. The prompts of a state take turns."),
            *fields,
            controls,
            hint("Your edits are kept, but not in use until you save them.") if form != saved else None,
        ),
        card(said, title="What would have been said"),
    ]


def _said(board: Board, most: int | None = None) -> pd.DataFrame:
    said, sessions = board.said.iloc[:most], board.labels.sessions
    events = board.labels.events.loc[said.index]
    when = [moment_text(moment, sessions.log.clock, date=True) for moment in clock_of(sessions)[said.index]]
    return pd.DataFrame(
        {"Learner": events["learner"], "When": when, "State": events["state"], "Prompt": said}
    )


FORM = (
    State({"type": "prompt-text", "state": ALL}, "value"),
    State({"type": "prompt-teacher", "state": ALL}, "checked"),
    State("cool-down", "value"),
    State("quiet-after", "value"),
)


@callback(
    *(Input(one.component_id, one.component_property) for one in FORM), SCOPE, prevent_initial_call=True
)
def keep_draft(
    texts: list[str], calls: list[bool], cool_down: str, quiet_after: str, data: ScopeData
) -> None:
    scope = Scope.of(data)
    states = labels_of(scope).states
    if len(texts) == len(states):  # or else another window has changed the rules
        saved = _saved_form(states, prompts_of(scope))
        form = _form(states, texts, calls, cool_down, quiet_after)
        scope.choose(PromptDraft(fields={label: one for label, one in form.items() if one != saved[label]}))


def _check_form(say: dict[str, list[str]], lengths: dict[str, str]) -> None:
    """Names what is wrong as the page labels it, where the file's check would name its keys."""
    for state, lines in say.items():
        if len(lines) > MOST_PROMPTS:
            raise LearnmapError(f"Keep at most {MOST_PROMPTS} prompts for “{state}”. It has {len(lines):,}.")
        for number, line in enumerate(lines, start=1):
            if len(line) > LONGEST_SENTENCE:
                raise LearnmapError(
                    f"Shorten prompt {number} for “{state}” to {LONGEST_SENTENCE} characters. "
                    f"It has {len(line):,}."
                )
    for label, length in lengths.items():
        try:
            checked(Prompts, {"cool_down": length}, "prompts")
        except LearnmapError:
            raise LearnmapError(f"Under “{label}”, type a length of time, such as 90s or 4min.") from None


@callback(
    Output("prompts-file", "data"),
    Input("keep-prompts", "n_clicks"),
    Input("save-prompts", "n_clicks"),
    *FORM,
    SCOPE,
    prevent_initial_call=True,
)
def keep(
    kept: int | None,
    saved: int | None,
    texts: list[str],
    calls: list[bool],
    cool_down: str,
    quiet_after: str,
    data: ScopeData,
) -> Any:
    if not (kept or saved):
        return no_update
    scope = Scope.of(data)
    states, before = labels_of(scope).states, prompts_of(scope)
    lines = ([line.strip() for line in (text or "").splitlines() if line.strip()] for text in texts)
    say = dict(zip(states, lines, strict=True))
    _check_form(say, {COOL_DOWN: cool_down, QUIET_AFTER: quiet_after})
    plain = {
        # Prompts for a state that the rules lack just now are kept for its return.
        "say": before.say | say,
        "cool_down": cool_down,
        "quiet_after": quiet_after,
        "call_teacher": [
            *(state for state in before.call_teacher if state not in states),
            *(state for state, call in zip(states, calls, strict=True) if call),
        ],
    }
    prompts = checked(Prompts, plain, "prompts")
    if ctx.triggered_id == "save-prompts":
        return dcc.send_string(tomli_w.dumps(prompts.model_dump()), "prompts.toml")
    scope.choose(ChosenPrompts(prompts=prompts))
    scope.choose(PromptDraft())
    redraw()
    return no_update
