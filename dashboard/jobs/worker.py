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
from learnmap.dashboard.jobs.task import TASKS, Saved
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.search.running import Cancelled

STOP = "stop"
SECONDS_BETWEEN_REPORTS = 0.05
BROKEN = "Something went wrong inside learnmap. Your data is unchanged, and the server's log has the details."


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
    """Says once that it is idle, then answers each assignment with states, and last a result or an ending."""
    for module in modules:
        import_module(module)
    from learnmap.pipelines.models.fitting import warm_up

    warm_up()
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
    except MemoryError:
        return JobState("failed", message="There was not enough memory. Filter the log, or ask for less.")
    except Exception:
        logging.getLogger("learnmap").exception("A job failed.")
        return JobState("failed", message=BROKEN)


def _plain(data: Any) -> Any:
    return orjson.loads(orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY))
