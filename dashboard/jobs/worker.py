"""The worker process. It talks to nobody but the server that spawned it."""

import logging
import time
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

import orjson

from learnmap.dashboard.jobs.board import JobState
from learnmap.dashboard.jobs.failures import cause_of
from learnmap.dashboard.jobs.task import TASKS, Saved
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.search.running import Cancelled

STOP = "stop"
SECONDS_BETWEEN_REPORTS = 0.05


@dataclass(frozen=True)
class Assignment:
    module: str
    task: str
    settings: str
    sessions: Sequences
    earlier: Saved | None  # for the task's shortcut


class PipeReporter:
    def __init__(self, server: Connection) -> None:
        self._server, self._reported = server, 0.0

    def cancelled(self) -> bool:
        return self._server.poll()  # during a job the server sends nothing but STOP

    def progress(self, fraction: float, message: str, payload: Any = None) -> None:
        if self.cancelled():
            raise Cancelled
        if payload is not None or time.monotonic() - self._reported > SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            self._server.send(JobState("running", float(fraction), message, _plain(payload)))


def work(server: Connection, modules: list[str]) -> None:
    """Say once whether it could start, then answer each assignment with states, and last with its outcome."""
    try:
        for module in modules:
            import_module(module)
        from learnmap.pipelines.models.fitting import warm_up

        warm_up()
    except Exception as error:
        logging.getLogger("learnmap").exception("The worker could not start.")
        server.send(JobState("failed", message=cause_of(error)))
        return
    server.send(JobState("idle"))
    while True:
        if (message := server.recv()) != STOP:
            server.send(_run(message, PipeReporter(server)))
        del message  # an idle worker holds nobody's log


def _run(assignment: Assignment, reporter: PipeReporter) -> Saved | JobState:
    try:
        import_module(assignment.module)
        task = TASKS[assignment.task]
        earlier, settings = assignment.earlier, task.settings.model_validate_json(assignment.settings)
        run = partial(task.shortcut.run, earlier) if task.shortcut and earlier else task.run
        saved = run(assignment.sessions, settings, reporter)
        return Saved(_plain(saved.data), saved.arrays)
    except Cancelled:
        return JobState("cancelled")
    except LearnmapError as error:
        return JobState("failed", message=error.on_screen)
    except Exception as error:
        logging.getLogger("learnmap").exception("A job failed.")
        return JobState("failed", message=cause_of(error))


def _plain(data: Any) -> Any:
    return orjson.loads(orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY))
