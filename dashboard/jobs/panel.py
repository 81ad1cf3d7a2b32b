"""What a page shows of a job until it has a result: the start button, progress, cancel and failure."""

import secrets
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
from dash import (
    MATCH,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    dcc,
    html,
    no_update,
    set_props,
)

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import aria, hint, icon, row
from learnmap.dashboard.jobs.board import JobState, OwnJob
from learnmap.dashboard.jobs.job import Job
from learnmap.dashboard.jobs.supervisor import supervisor
from learnmap.dashboard.jobs.task import TASKS
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.dashboard.storage.data_folder import HOUSE
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.text.names import quoted

POLL_MILLISECONDS = 300
Request = dict[str, Any]  # the job's task and settings, and whom to tell when its state changes


def job_panel(
    job: Job[Any, Any], title: str, text: Any, *, button: str, signal: str | None = None
) -> html.Section:
    """One for each task on a page. `text` says what the job will do.

    When the job starts or ends the page is drawn again. To fill in only a part of it, name a
    `dcc.Store` as the `signal` and make that the input of a callback.
    """
    state, name = job.state, job.task.name
    request = {"task": name, "settings": job.settings.model_dump_json(), "signal": signal}
    parts: list[Any] = [html.H2(title), html.P(text), dcc.Store(_id("request", name), data=request)]
    # A job that ended after its page asked for the result is picked up by the first poll.
    if state.active or state.status == "done":
        words, ahead = _words(job, state)
        parts += [
            dmc.Progress(id=_id("bar", name), value=_percent(state), animated=True, **aria("Progress")),
            html.P(words, id=_id("words", name), className="hint", role="status"),
            html.Div(id=_id("sketch", name), className="job-sketch"),
            row(
                dmc.Button("Cancel", id=_id("cancel", name), variant="default", size="xs"),
                dmc.Button(
                    "Cancel the one ahead",
                    id=_id("cancel-ahead", name),
                    display=_shown_if(ahead),
                    variant="default",
                    size="xs",
                ),
            ),
            dcc.Store(_id("ahead", name), data=ahead),
            dcc.Interval(_id("poll", name), interval=POLL_MILLISECONDS),
            dcc.Store(_id("asked", name)),
            dcc.Store(_id("answered", name)),
        ]
    elif job.scope.project.read_only:
        parts.append(hint("This link is read-only. It shows only the models that its owner has fitted."))
    else:
        if state.status == "failed":
            parts.append(
                html.P([icon("alert-triangle"), state.message], className="job-failure", role="alert")
            )
        if state.status == "cancelled":
            parts.append(hint("Cancelled."))
        parts.append(
            row(dmc.Button("Try again" if state.status == "failed" else button, id=_id("start", name)))
        )
    attributes: dict[str, Any] = {"data-status": state.status, "key": f"{job.key}-{secrets.token_hex(4)}"}
    return html.Section(parts, className="card notice job", **attributes)


def _id(part: str, task: Any) -> dict[str, Any]:
    return {"type": f"job-{part}", "task": task}


def _percent(state: JobState) -> float:
    return max(3.0, round(100 * state.fraction, 1))


def _words(job: Job[Any, Any], state: JobState) -> tuple[str, int | None]:
    """Say what the job is doing or waiting for. If that is a job of the user's, also give its number."""
    if state.status != "waiting":
        return state.message, None
    board, project = supervisor().board, job.scope.project.id
    owner = store().owner if board.state(store().owner, project, job.key).active else HOUSE
    own, others = board.ahead(owner, project, job.key)
    if own and owner != HOUSE:
        progress = f"{own.fraction:.0%} done" if own.status == "running" else "which is waiting too"
        return f"Waiting for {_described(own, project)}, {progress}. Analyses run one at a time.", own.number
    if own:
        return "Waiting for the demos' other models, which a new server computes once.", None
    if others:
        return f"Waiting for {others} other {'analysis' if others == 1 else 'analyses'} on this server.", None
    return "Starting", None


def _described(job: OwnJob, open_project: str) -> str:
    title = f"your analysis {quoted([TASKS[job.task].title if job.task in TASKS else job.task])}"
    if job.project != open_project:
        with suppress(LearnmapError):
            return f"{title} of {quoted([store().get(job.project).log.name])}"
    return title


def _shown_if(ahead: int | None) -> str:
    return "none" if ahead is None else "inline-block"


def _job(request: Request, scope: ScopeData) -> Job[Any, Any]:
    if request["task"] not in TASKS:
        raise LearnmapError("There is no such analysis. Reload the page.")
    task = TASKS[request["task"]]
    return Job(Scope.of(scope), task, task.settings.model_validate_json(request["settings"]))


def _announce(request: Request) -> None:
    if request["signal"]:
        set_props(request["signal"], {"data": secrets.token_hex(4)})
    else:
        redraw()


REQUEST = State(_id("request", MATCH), "data")


@callback(Output(_id("start", MATCH), "loading"), Input(_id("start", MATCH), "n_clicks"), REQUEST, SCOPE)
def start(clicks: int | None, request: Request, scope: ScopeData) -> Any:
    if clicks:
        _job(request, scope).start()
        _announce(request)
    return no_update


@callback(Output(_id("cancel", MATCH), "loading"), Input(_id("cancel", MATCH), "n_clicks"), REQUEST, SCOPE)
def cancel(clicks: int | None, request: Request, scope: ScopeData) -> Any:
    if clicks:
        _job(request, scope).cancel()
        _announce(request)
    return no_update


@callback(
    Output(_id("cancel-ahead", MATCH), "loading"),
    Input(_id("cancel-ahead", MATCH), "n_clicks"),
    State(_id("ahead", MATCH), "data"),
)
def cancel_ahead(clicks: int | None, number: int | None) -> Any:
    if clicks and isinstance(number, int):
        supervisor().board.cancel_number(store().owner, number)
    return no_update


clientside_callback(
    ClientsideFunction("jobs", "ask"),
    Output(_id("asked", MATCH), "data"),
    Input(_id("poll", MATCH), "n_intervals"),
    State(_id("asked", MATCH), "data"),
    State(_id("answered", MATCH), "data"),
    prevent_initial_call=True,
)


@callback(
    Output(_id("answered", MATCH), "data"),
    Output(_id("bar", MATCH), "value"),
    Output(_id("words", MATCH), "children"),
    Output(_id("ahead", MATCH), "data"),
    Output(_id("cancel-ahead", MATCH), "display"),
    Output(_id("sketch", MATCH), "children"),
    Input(_id("asked", MATCH), "data"),
    REQUEST,
    SCOPE,
    prevent_initial_call=True,
)
def poll(asked: dict[str, Any] | None, request: Request, scope: ScopeData) -> Any:
    """Answer one question from assets/components/jobs.js, which asks again when an answer is lost."""
    try:
        job = _job(request, scope)
        state = job.state
    except LearnmapError as error:
        return no_update, no_update, error.on_screen, None, _shown_if(None), no_update
    if not state.active:
        _announce(request)
        set_props(_id("poll", job.task.name), {"disabled": True})
        done = state.status == "done"
        return (
            no_update,
            100 if done else no_update,
            "Drawing" if done else "",
            None,
            _shown_if(None),
            no_update,
        )
    sketch: Any = no_update
    if job.task.sketch and state.payload is not None:
        sketch = chart(job.task.sketch(state.payload, job.scope.dark), "progress", id="job-chart")
    words, ahead = _words(job, state)
    return asked and asked["at"], _percent(state), words, ahead, _shown_if(ahead), sketch
