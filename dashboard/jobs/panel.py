"""What a page shows of a job until it has a result: the start button, progress, cancel and failure."""

import secrets
from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, callback, dcc, html, no_update, set_props

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import aria, hint, icon, row
from learnmap.dashboard.jobs.board import JobState
from learnmap.dashboard.jobs.job import Job
from learnmap.dashboard.jobs.task import TASKS
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.errors import LearnmapError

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
        parts += [
            dmc.Progress(id=_id("bar", name), value=_percent(state), animated=True, **aria("Progress")),
            html.P(_words(state), id=_id("words", name), className="hint", role="status"),
            html.Div(id=_id("sketch", name), className="job-sketch"),
            row(dmc.Button("Cancel", id=_id("cancel", name), variant="default", size="xs")),
            dcc.Interval(_id("poll", name), interval=POLL_MILLISECONDS, max_intervals=1),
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


def _words(state: JobState) -> str:
    return "Waiting for its turn" if state.status == "waiting" else state.message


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
    Output(_id("poll", MATCH), "max_intervals"),
    Output(_id("bar", MATCH), "value"),
    Output(_id("words", MATCH), "children"),
    Output(_id("sketch", MATCH), "children"),
    Input(_id("poll", MATCH), "n_intervals"),
    REQUEST,
    SCOPE,
    prevent_initial_call=True,
)
def poll(polls: int | None, request: Request, scope: ScopeData) -> Any:
    """Each answer allows one more poll, so that a slow server is never asked twice at once."""
    job = _job(request, scope)
    state = job.state
    if not state.active:
        _announce(request)
        done = state.status == "done"
        return no_update, 100 if done else no_update, "Drawing" if done else "", no_update
    sketch: Any = no_update
    if job.task.sketch and state.payload is not None:
        sketch = chart(job.task.sketch(state.payload, job.scope.dark), "progress", id="job-chart")
    return (polls or 0) + 1, _percent(state), _words(state), sketch
