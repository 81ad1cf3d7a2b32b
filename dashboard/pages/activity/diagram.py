"""One learner's sequence diagram, in which a stretch can be explained and coded."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import (
    ALL,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    no_update,
    set_props,
)

from learnmap.dashboard.address import learners_by_token
from learnmap.dashboard.components.chart import FigureChoices
from learnmap.dashboard.components.controls import download_menu, dropdown
from learnmap.dashboard.components.parts import aria, card, hint, lead, row
from learnmap.dashboard.components.window_memory import recalled, remember
from learnmap.dashboard.pages.activity.coders import KeptCodes, add_codes
from learnmap.dashboard.pages.activity.labelled import caution_notes, labels_of, state_name
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, go_to, redraw
from learnmap.pipelines.activity.diagram import learner_events
from learnmap.pipelines.activity.human_codes import human_code
from learnmap.pipelines.activity.sentences import action_name
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.output.printing import FORMATS
from learnmap.pipelines.figures.timelines.sequence_diagram import SequenceDiagram, sequence_diagram
from learnmap.pipelines.logs.filter_wording import filter_note
from learnmap.pipelines.logs.wording import counted

EVENTS_IN_A_PART = 2_000
EVIDENCE_LISTED = 12


class DiagramView(Choices):
    """What is stored is where a new window starts. From then on each window has its own."""

    stored_as = "activity diagram"
    learner: str | None = None
    part: int = 0
    fold: bool = True
    states: bool = True
    coder: str = ""  # never taken from the project, where it would be another coder's name


SHOWN = State("diagram-shown", "data")  # the view that this window's diagram was drawn in
CONTROLS = (
    Input("diagram-learner", "value"),
    Input("diagram-part", "value"),
    Input("diagram-fold", "checked"),
    Input("diagram-blind", "checked"),
)
remember(*CONTROLS, Input("coder", "value"), Input("code-state", "value"))


def _learners(scope: Scope) -> list[str]:
    sessions = labels_of(scope).sessions
    return sessions.log.learners.index[np.unique(sessions.learner)].tolist()


def _view(scope: Scope) -> tuple[DiagramView, int | None]:
    """Returns this window's view, unless a link asks for an event, and that event's number."""
    stored, learners, focus = scope.chosen(DiagramView), _learners(scope), None
    view = DiagramView(
        learner=recalled(scope, "diagram-learner", stored.learner or ""),
        part=int(recalled(scope, "diagram-part", str(stored.part))),
        fold=recalled(scope, "diagram-fold", stored.fold),
        states=not recalled(scope, "diagram-blind", not stored.states),
        coder=recalled(scope, "coder", ""),
    )
    learner, part = (view.learner, view.part) if view.learner in learners else (learners[0], 0)
    if token := scope.parameter("who"):
        linked = learners_by_token(scope.project.id, learners, [token])[0]
        learner, part = linked, part if linked == learner else 0
    events, asked = learner_events(labels_of(scope), str(learner)), scope.parameter("event") or ""
    if asked.isdecimal() and len(asked) < 12 and int(asked) in events:
        focus = int(asked) - events.start + 1
        part = (focus - 1) // EVENTS_IN_A_PART
    part = part if 0 <= part * EVENTS_IN_A_PART < len(events) else 0
    return view.model_copy(update={"learner": learner, "part": part}), focus


def _shown(shown: dict[str, Any], coder: str | None) -> DiagramView:
    return DiagramView.model_validate(shown | {"coder": coder or ""})


def _diagram(scope: Scope, view: DiagramView) -> SequenceDiagram:
    """The coder's own codes come first. Coding blind, there are no others."""
    codes = scope.chosen(KeptCodes).codes
    own = [code for code in codes if code.coder == view.coder.strip()]
    others = [code for code in codes if code.coder != view.coder.strip() and view.states]
    return sequence_diagram(
        labels_of(scope), str(view.learner), fold=view.fold, codes=own + others, states=view.states
    )


def _markup(diagram: SequenceDiagram, part: int) -> str:
    shown = replace(diagram, events=diagram.events[part * EVENTS_IN_A_PART :][:EVENTS_IN_A_PART])
    return shown.head() + "".join(shown.pieces())


def render(scope: Scope) -> list[Any]:
    view, focus = _view(scope)
    labels, diagram = labels_of(scope), _diagram(scope, view)
    count = len(diagram.events)
    parts = {
        part: f"Events {first + 1:,} to {min(first + EVENTS_IN_A_PART, count):,}"
        for part, first in enumerate(range(0, count, EVENTS_IN_A_PART))
    }
    controls = row(
        dropdown(
            _learners(scope),
            id="diagram-learner",
            value=view.learner,
            searchable=True,
            limit=200,
            w=210,
            **aria("Learner"),
        ),
        dropdown(
            parts,
            id="diagram-part",
            value=str(view.part),
            display="block" if len(parts) > 1 else "none",
            w=210,
            **aria("Part"),
        ),
        dmc.Switch(id="diagram-fold", label="Fold back-and-forth runs", checked=view.fold),
        dmc.Switch(id="diagram-blind", label="Code blind: hide others' states", checked=not view.states),
    )
    attributes: dict[str, Any] = {
        "data-diagram": _markup(diagram, view.part),
        "data-view": f"{view.learner} {view.part}",
    }
    picture = html.Div(
        id="diagram", className="diagram", tabIndex=0, role="img", **aria("Sequence diagram"), **attributes
    )
    items = [dmc.MenuItem(kind.upper(), id={"type": "save-diagram", "as": kind}) for kind in FORMATS]
    save = download_menu(*items)
    number: dict[str, Any] = {"min": 1, "max": count, "allowDecimal": False, "w": 100, "value": focus or ""}
    state = recalled(scope, "code-state", "")
    coding = card(
        row(
            dmc.NumberInput(id="stretch-from", label="From event", **number),
            dmc.NumberInput(id="stretch-to", label="To event", **number),
        ),
        dmc.TextInput(id="coder", label="Your name", value=view.coder),
        dropdown(
            labels.states,
            id="code-state",
            label="What is the learner doing?",
            value=state if state in labels.states else None,
        ),
        dmc.Button("Code this stretch", id="add-code"),
        html.P(id="code-words", className="hint", role="status"),
        title="Code it yourself",
    )
    why = card(html.Div(id="why", className="stack"), title="Why this state?")
    return [
        lead(f"What {view.learner} did, from the top down. Click a row, or drag over several.", save),
        *caution_notes(labels),
        html.Div(
            [card(controls, picture), html.Div([why, coding], className="stack")], className="diagram-page"
        ),
        dcc.Download(id="diagram-file"),
        dcc.Store("diagram-shown", data=view.model_dump()),
    ]


@callback(*CONTROLS, SHOWN, SCOPE, prevent_initial_call=True)
def change_view(
    learner: str, part: str, fold: bool, blind: bool, shown: dict[str, Any], data: ScopeData
) -> None:
    scope, view = Scope.of(data), _shown(shown, None)
    wanted = DiagramView(learner=learner, part=int(part), fold=fold, states=not blind)
    if wanted == view:
        return
    if learner != view.learner and wanted.part:
        wanted = wanted.model_copy(update={"part": 0})
        set_props("diagram-part", {"value": "0"})
    scope.choose(wanted)
    if scope.parameter("who"):
        go_to(scope.link("/activity/diagram"))
    else:
        redraw()


STRETCH = Input("stretch-from", "value"), Input("stretch-to", "value")
clientside_callback(ClientsideFunction("activity", "highlight"), *STRETCH)


def _events(scope: Scope, view: DiagramView, *numbers: int | str | None) -> list[int]:
    """The labelled events that the learner's own numbers stand for."""
    events = learner_events(labels_of(scope), str(view.learner))
    return sorted(
        events[number - 1] for number in numbers if isinstance(number, int) and 0 < number <= len(events)
    )


@callback(Output("why", "children"), *STRETCH, SHOWN, SCOPE)
def explain(first: int | str | None, last: int | str | None, shown: dict[str, Any], data: ScopeData) -> Any:
    scope = Scope.of(data)
    view, labels = _shown(shown, None), labels_of(scope)
    if not view.states:
        return hint("Hidden while you code blind.")
    if not (chosen := _events(scope, view, first, last)):
        return hint("Click a row to see the reason for its state, and the events that matched.")
    evidence = labels.evidence(chosen[-1])
    event, actions = evidence.iloc[-1], evidence["action"].iloc[-EVIDENCE_LISTED:]
    listed = "… " * (len(evidence) > EVIDENCE_LISTED) + ", ".join(map(action_name, actions)).lower()
    return [
        state_name(event["state"], labels.states),
        html.P(event["reason"]),
        hint(f"{counted(len(evidence), 'event')} matched, marked at the left edge: {listed}."),
    ]


@callback(
    Output("diagram", "data-diagram"),
    Input("coder", "value"),
    Input("code-words", "children"),
    SHOWN,
    SCOPE,
    prevent_initial_call=True,
)
def show_codes(coder: str | None, _: str | None, shown: dict[str, Any], data: ScopeData) -> Any:
    """Draws the diagram again when a code was added, or when another coder's name is in the box."""
    view = _shown(shown, coder)
    return _markup(_diagram(Scope.of(data), view), view.part)


@callback(
    Input("add-code", "n_clicks"),
    *(State(name, "value") for name in ("stretch-from", "stretch-to", "coder", "code-state")),
    SHOWN,
    SCOPE,
    prevent_initial_call=True,
)
def add_code(
    clicks: int | None,
    first: Any,
    last: Any,
    coder: str | None,
    state: str | None,
    shown: dict[str, Any],
    data: ScopeData,
) -> None:
    if not clicks:
        return
    scope, view = Scope.of(data), _shown(shown, coder)
    ends = _events(scope, view, first, last)
    if len(ends) < 2 or not (coder or "").strip() or not state:
        raise LearnmapError("Select a stretch of the diagram, type your name and choose a state.")
    code = human_code(labels_of(scope), *ends, coder=str(coder), state=state)
    add_codes(scope, [code])
    words = (
        f"Saved for {code.coder}: {code.learner}, events {min(first, last):,} to {max(first, last):,}, "
        f"{state}. The Coders tab lists every code."
    )
    set_props("code-words", {"children": words})


@callback(
    Output("diagram-file", "data"),
    Input({"type": "save-diagram", "as": ALL}, "n_clicks"),
    State("coder", "value"),
    SHOWN,
    SCOPE,
    prevent_initial_call=True,
)
def save_diagram(clicks: list[int | None], coder: str | None, shown: dict[str, Any], data: ScopeData) -> Any:
    if not any(clicks) or not ctx.triggered_id:
        return no_update
    scope, kind = Scope.of(data), ctx.triggered_id["as"]
    diagram, style = _diagram(scope, _shown(shown, coder)), scope.chosen(FigureChoices)
    content = diagram.file(kind, style, filter_note([scope.filters]), named=True)
    return dcc.send_bytes(content, f"sequence-diagram.{kind}")
