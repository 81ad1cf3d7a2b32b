"""The path that the teacher intended, and the job that checks the class against it."""

import base64
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback, ctx, dcc, html

from learnmap.dashboard.analyses import (
    change_settings,
    job_of,
    settings_of,
)
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import aria, card, folded, hint, icon, row
from learnmap.dashboard.components.undo import undoable
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.conformance import CONFORMANCE, MOST_STEPS
from learnmap.pipelines.figures.palette import NEUTRAL, action_colours
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.mining.bpmn_reading import MOST_BYTES, parse_bpmn

ALLOWED = {
    "detours": "Other actions and repeats",
    "anything": "Anything, if no step is skipped",
    "nothing": "Nothing",
}
PER = {"session": "One session", "learner": "All of a learner's sessions"}


def conformance_job(scope: Scope) -> Job[Any, Any] | None:
    job = job_of(scope, CONFORMANCE)
    return job if job.settings.chart or job.settings.path else None


def editor(scope: Scope) -> html.Section:
    intended, actions = settings_of(scope, CONFORMANCE), scope.sessions.actions
    colours = action_colours(actions)
    steps = [
        html.Span(
            html.Button(
                [action, icon("x")],
                id={"type": "drop-step", "at": place, "of": len(intended.path)},
                style={"--action": colours.get(action, NEUTRAL)},
                **aria(f"Remove step {place + 1}, {action}"),
            )
        )
        for place, action in enumerate(intended.path)
    ]
    add = dmc.Select(
        id="add-step",
        data=list(actions),
        value=None,
        placeholder="Add a step" if steps else "Choose the first step",
        searchable=True,
        disabled=len(steps) == MOST_STEPS,
        size="xs",
        **aria("Add a step"),
    )
    upload = dcc.Upload(
        dmc.Button("Use a BPMN file", leftSection=icon("upload"), variant="default", size="xs"),
        id="bpmn-upload",
        className="own-upload",
        max_size=20 * MOST_BYTES,  # this refuses in silence, so what is merely too large goes on to be told
    )
    given: Any = html.Div(steps, className="path-steps intended-steps") if steps else None
    if intended.chart:
        given = hint(f"From a BPMN file with {counted(len(intended.chart.tasks), 'action')}.")
    clear = dmc.Button("Clear", id="clear-intended", variant="subtle", size="xs", disabled=given is None)
    rules = folded(
        "What counts as following it",
        row(
            dropdown(
                ALLOWED, id="intended-allow", label="Allowed between the steps", value=intended.allow, w=270
            ),
            dropdown(PER, id="intended-per", label="To be completed within", value=intended.per, w=270),
        ),
        open=intended.changed(path=(), chart=None) != CONFORMANCE.settings(),
    )
    return card(given, row(add, upload, clear), rules, title="The intended path")


def _change(scope: Scope, **changes: object) -> None:
    if change_settings(scope, CONFORMANCE, **changes):
        if job := conformance_job(scope):
            job.start()
        redraw()


def _replace(scope: Scope, done: str, chart: object) -> None:
    before = settings_of(scope, CONFORMANCE)
    _change(scope, path=(), chart=chart)
    if before.path or before.chart:
        offer_undo(scope, done, before.model_dump(mode="json", include={"path", "chart"}))


@undoable("intended path")
def offer_undo(scope: Scope, lost: dict[str, Any]) -> None:
    _change(scope, **lost)


@callback(Input("add-step", "value"), SCOPE, prevent_initial_call=True)
def add_step(action: str | None, data: ScopeData) -> None:
    if action:
        scope = Scope.of(data)
        _change(scope, path=(*settings_of(scope, CONFORMANCE).path, action), chart=None)


@callback(Input({"type": "drop-step", "at": ALL, "of": ALL}, "n_clicks"), SCOPE, prevent_initial_call=True)
def drop_step(clicks: list[int | None], data: ScopeData) -> None:
    scope = Scope.of(data)
    path = settings_of(scope, CONFORMANCE).path
    # A double click must not take the next step too.
    if any(clicks) and (step := ctx.triggered_id) and step["of"] == len(path):
        _change(scope, path=path[: step["at"]] + path[step["at"] + 1 :])


@callback(Input("clear-intended", "n_clicks"), SCOPE, prevent_initial_call=True)
def clear(clicks: int | None, data: ScopeData) -> None:
    if clicks:
        _replace(Scope.of(data), "Cleared the intended path.", chart=None)


@callback(Input("intended-allow", "value"), Input("intended-per", "value"), SCOPE, prevent_initial_call=True)
def change_rules(allow: str, per: str, data: ScopeData) -> None:
    _change(Scope.of(data), allow=allow, per=per)


@callback(
    Input("bpmn-upload", "contents"), State("bpmn-upload", "filename"), SCOPE, prevent_initial_call=True
)
def use_bpmn(contents: str | None, name: str | None, data: ScopeData) -> None:
    """A file that is refused leaves the path as it was."""
    if contents:
        scope = Scope.of(data)
        chart = parse_bpmn(base64.b64decode(contents.partition(",")[2]), (name or "The file")[:150])
        _replace(scope, "Replaced the intended path.", chart=chart.among(scope.sessions.actions))
