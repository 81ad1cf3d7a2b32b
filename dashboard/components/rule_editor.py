"""An editor for rules, which checks them as they are typed and previews their effect.

A page makes one at the top level of a module, and then asks it for the rules and for its card:

    EDITOR = RuleEditor("robot", sessions=lambda scope: scope.sessions)
    labels = label(scope.sessions, EDITOR.rules(scope))
    EDITOR.render(scope)
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, MATCH, Input, Output, State, callback, ctx, dcc, html, no_update
from pydantic import Field

from learnmap.dashboard.components.parts import aria, card, folded, hint, icon, row
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.activity.labelling import Labels, label
from learnmap.pipelines.activity.places import Place, place_of_error, place_of_name
from learnmap.pipelines.activity.rules import RuleSet, parse_rules, rules_text
from learnmap.pipelines.activity.settings_files import MOST_CHARACTERS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted

Listener = Callable[[Scope, RuleSet, RuleSet], None]

CHANGES_LISTED = 6
UNSPOKEN: dict[str, Any] = {"aria-hidden": "true"}
LANGUAGE = {
    "A B": "A, then B. Each is an action or a category; 'quote' a name with spaces",
    "A | B": "either",
    ". and !A": "any action; any but A",
    "A? A* A+ A{3,}": "at most once; any number of times; at least once; three times or more",
    "A:fast": "by the pause before it. Also :regular, :long, and :slow for both",
    "A:first": "opens a session. :repeat repeats the last action; :switch changes category",
    "A:passed": "by its outcome. Also :failed; and :moved or :stayed, by a change of exercise",
    "after, before": "time since the session began",
    "within": "the longest that the pattern may take",
    "counts": 'a list such as [{ of = "A", last = "5min", min = 2 }]; also max and distinct',
    "priority": "the highest wins when several rules match",
}


class EditedRules(Choices):
    """The TOML of each editor, by its name. A draft has been typed but not put to use."""

    stored_as = "rules"
    used: dict[str, str] = Field(default_factory=dict)
    drafts: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class RuleEditor:
    name: str
    sessions: Callable[[Scope], Sequences]  # what the rules label
    shipped: str | None = None  # the name or file of the rules to start from, if it is not `name`
    listeners: list[Listener] = field(default_factory=list)

    def __post_init__(self) -> None:
        _EDITORS[self.name] = self

    @property
    def original(self) -> str:
        return rules_text(self.shipped or self.name)

    def text(self, scope: Scope) -> str:
        """Of the rules in use. Put it in the key of whatever is cached from them."""
        return scope.chosen(EditedRules).used.get(self.name) or self.original

    def rules(self, scope: Scope) -> RuleSet:
        return parse_rules(self.text(scope))

    def on_change(self, listener: Listener) -> Listener:
        """Has the listener called with the old and the new rules, whenever new ones are put to use."""
        self.listeners.append(listener)
        return listener

    def render(self, scope: Scope) -> html.Div:
        text = dmc.Textarea(
            id=_id("text", self.name),
            value=scope.chosen(EditedRules).drafts.get(self.name, self.text(scope)),
            debounce=250,
            spellCheck=False,
            **aria("Rules"),
        )
        buttons = row(
            dmc.Button("Use these rules", id=_id("use", self.name), disabled=True),
            dmc.Button("Show the original", id=_id("reset", self.name), variant="default"),
            dmc.Button("TOML", id=_id("save", self.name), leftSection=icon("download"), variant="subtle"),
        )
        terms = [part for term, meaning in LANGUAGE.items() for part in (html.Dt(term), html.Dd(meaning))]
        effect = card(
            html.Div(id=_id("effect", self.name), className="stack", role="status"),
            buttons,
            folded("How to write rules", html.Dl(terms)),
            dcc.Download(id=_id("file", self.name)),
            title="What would change",
        )
        numbered = html.Div([html.Div(className="rule-lines", **UNSPOKEN), text], className="rule-text")
        return html.Div([card(numbered), effect], className="rule-editor")


_EDITORS: dict[str, RuleEditor] = {}


def _id(part: str, name: Any) -> dict[str, Any]:
    return {"type": f"rules-{part}", "name": name}


def _problem(message: str, place: Place | None) -> html.P:
    """assets/components/rule-editor.js marks the place, and goes there at a click."""
    if not place:
        return html.P([icon("alert-triangle"), message], className="rule-problem")
    where: dict[str, Any] = {"data-place": " ".join(map(str, place))}
    line = f"Line {place.line}"
    parts: list[Any] = [html.Button(line, **where), ": ", message.removeprefix(f"{line}: ")]
    return html.P([icon("alert-triangle"), html.Span(parts)], className="rule-problem")


def _effect(editor: RuleEditor, scope: Scope, text: str) -> list[Any]:
    sessions = editor.sessions(scope)
    after = label(sessions, parse_rules(text))
    try:
        before = label(sessions, editor.rules(scope))
    except LearnmapError:  # the log's actions have changed under the rules in use
        before = after
    shares = pd.concat([before.shares, after.shares], axis="columns", sort=False)
    head = html.Tr([html.Th(title) for title in ("Share of events", "In use", "As typed")])
    body = [
        html.Tr([html.Td(state), *(html.Td("–" if pd.isna(share) else f"{share:.1%}") for share in both)])
        for state, *both in shares.itertuples()
    ]
    name, slip = after.rules.misspelt_member(sessions.actions) or ("", "")
    return [
        _problem(slip, place_of_name(text, name)) if slip else html.P("The rules are valid."),
        *_changes(before, after),
        html.Table([html.Thead(head), html.Tbody(body)]),
        *(hint(note) for note in after.notes if note != slip),
    ]


def _changes(before: Labels, after: Labels) -> list[Any]:
    moves = pd.DataFrame({"old": before.events["state"], "new": after.events["state"]}).value_counts()
    changes = [(old, new, count) for (old, new), count in moves.items() if count and old != new]
    if not changes:
        return [html.P("No event would change its label.")]
    total = sum(count for *_, count in changes)
    items = [html.Li(f"{count:,} from {old} to {new}") for old, new, count in changes[:CHANGES_LISTED]]
    return [
        html.P(f"{counted(total, 'event')} of {len(after.codes):,} would change label:"),
        html.Ul(items, className="facts"),
    ]


TEXT, WHICH = State(_id("text", MATCH), "value"), State(_id("text", MATCH), "id")


@callback(
    Output(_id("effect", MATCH), "children"),
    Output(_id("use", MATCH), "disabled"),
    Input(_id("text", MATCH), "value"),
    WHICH,
    SCOPE,
)
def preview(text: str, which: dict[str, str], data: ScopeData) -> Any:
    scope, editor = Scope.of(data), _EDITORS[which["name"]]
    try:
        return _effect(editor, scope, text), text == editor.text(scope)
    except LearnmapError as error:
        return _problem(str(error), place_of_error(text, error)), True


@callback(Input(_id("text", ALL), "value"), SCOPE, prevent_initial_call=True)
def keep_drafts(_: list[str], data: ScopeData) -> None:
    """Apart from the preview, so that the next page waits for the draft and not for the labelling."""
    scope = Scope.of(data)
    for control in ctx.inputs_list[0]:
        name, text = control["id"]["name"], control.get("value") or ""
        drafts = scope.chosen(EditedRules).drafts
        if len(text) <= MOST_CHARACTERS and text != drafts.get(name, _EDITORS[name].text(scope)):
            scope.change(EditedRules, drafts=drafts | {name: text})


@callback(Output(_id("use", MATCH), "loading"), Input(_id("use", MATCH), "n_clicks"), TEXT, WHICH, SCOPE)
def use(clicks: int | None, text: str, which: dict[str, str], data: ScopeData) -> Any:
    if clicks:
        scope, editor = Scope.of(data), _EDITORS[which["name"]]
        before, after = editor.rules(scope), parse_rules(text)
        after.check_names(editor.sessions(scope).actions)
        for listener in editor.listeners:
            listener(scope, before, after)
        edited = scope.chosen(EditedRules)
        scope.choose(edited.model_copy(update={"used": edited.used | {editor.name: text}}))
        redraw()
    return no_update


@callback(
    Output(_id("text", MATCH), "value"),
    Input(_id("reset", MATCH), "n_clicks"),
    WHICH,
    prevent_initial_call=True,
)
def show_original(clicks: int | None, which: dict[str, str]) -> Any:
    return _EDITORS[which["name"]].original if clicks else no_update


@callback(Output(_id("file", MATCH), "data"), Input(_id("save", MATCH), "n_clicks"), TEXT)
def save(clicks: int | None, text: str) -> Any:
    return dcc.send_string(text, "rules.toml") if clicks else no_update
