"""Feeding this process's worker from the board, and replacing it when it dies or passes a limit."""

import logging
import math
import threading
import time
from contextlib import suppress
from dataclasses import replace

import orjson
from flask import Flask, current_app, g

from learnmap.dashboard.hosting.reading import megabytes_for_reading
from learnmap.dashboard.jobs import failures
from learnmap.dashboard.jobs.board import JobBoard, JobState, Order, Room
from learnmap.dashboard.jobs.keys import job_key
from learnmap.dashboard.jobs.task import TASKS, Saved
from learnmap.dashboard.jobs.worker import STOP, Assignment
from learnmap.dashboard.jobs.worker_keeper import WorkerKeeper, WorkerLost
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.server.processes import Child
from learnmap.dashboard.storage.data_folder import HOUSE
from learnmap.dashboard.storage.results import StoredResult, sessions_digest
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences

LOCAL_ROOM = Room(own=9, total=9)
HOUSE_ROOM = Room(own=1_000, total=1_000)
WEB_MB = 250  # what a web process takes once it has shown a few pages
IDLE_SECONDS = 0.2
SECONDS_TO_STOP = 3.0
STARTING = "Getting ready. The first time after installing, this takes up to a minute."


class Supervisor:
    def __init__(self, server: Flask, board: JobBoard) -> None:
        self.board, self._server = board, server
        self.only_for: str | None = None  # the one owner whose jobs it takes for now
        self._worker = WorkerKeeper()
        self._thread = threading.Thread(target=self._supervise, daemon=True, name="jobs")
        self._starting, self._added = threading.Lock(), threading.Event()

    def start(self) -> None:
        """Start the worker, which compiles the model engine. The first job does so if nobody has."""
        with self._starting:
            if self._thread.ident is None:
                self._thread.start()

    @property
    def trouble(self) -> str | None:
        """Why this process can run no job, or `None` if it can."""
        has_ended = self._thread.ident is not None and not self._thread.is_alive()
        return failures.BROKEN if has_ended else self._worker.trouble

    def submit(self, order: Order) -> None:
        """Put a job on the board. One that could not end well is refused now, and not after it has run."""
        settings = library().settings
        if library().hosted and TASKS[order.task].megabytes > min(
            settings.memory_mb, settings.share_mb - WEB_MB
        ):
            raise LearnmapError(failures.TOO_SMALL)
        library().data.check_room(order.owner, 1)
        room = Room(settings.visitor_jobs, settings.total_jobs) if library().hosted else LOCAL_ROOM
        self.board.add(order, HOUSE_ROOM if order.owner == HOUSE else room)
        self._added.set()
        self.start()

    def _supervise(self) -> None:
        unfinished = None
        while threading.main_thread().is_alive():
            with suppress(LearnmapError), self._server.app_context():  # a full disk may pass
                if unfinished:
                    self.board.report(unfinished, JobState("failed", message=failures.NO_DISK))
                    unfinished = None
                if taken := self.board.take(self.only_for):
                    unfinished, g.visitor = taken[0], taken[1].owner
                    self._see_through(*taken)
                    unfinished = None
                    continue
                self._worker.tend()
            self._added.wait(IDLE_SECONDS)
            self._added.clear()

    def _see_through(self, number: int, order: Order) -> None:
        try:
            scope, task = Scope(order.query), TASKS[order.task]
            if job_key(scope, task.name, task.settings.model_validate_json(order.settings)) != order.key:
                self.board.report(number, JobState("cancelled"))  # the project changed while it waited
            elif saved := self._compute(number, order, scope.sessions):
                result = StoredResult(
                    task=task.name,
                    settings=orjson.loads(order.settings),
                    sessions=sessions_digest(scope.sessions),
                    data=saved.data,
                    arrays=saved.arrays,
                )
                store().keep_result(order.project, order.key, result)
                self.board.report(number, JobState("done"))
        except LearnmapError as error:
            self.board.report(number, JobState("failed", message=error.on_screen))
        except WorkerLost as lost:
            self._fail(number, lost.cause)
        except Exception as error:
            logging.getLogger("learnmap").exception("A job could not be run.")
            self._fail(number, failures.cause_of(error))

    def _fail(self, number: int, cause: str | None) -> None:
        """A job that ends because the server is stopping goes back to waiting, for the next server."""
        if cause and threading.main_thread().is_alive():
            self.board.report(number, JobState("failed", message=cause))
        else:
            self.board.release(number)

    def _compute(self, number: int, order: Order, sessions: Sequences) -> Saved | None:
        # A small host has no room for a worker that compiles, beside a web process that is being browsed.
        in_thread = order.owner == HOUSE and library().hosted and library().settings.is_small
        if not (worker := self._worker.ready(in_thread=in_thread)):
            self.board.report(number, JobState("running", message=STARTING))
        while not worker and self.board.wanted(number):
            worker = self._worker.ready(in_thread=in_thread)
        if not worker or not self.board.wanted(number):
            return None
        free = False
        try:
            free, saved = self._run(worker, number, order, sessions)
            return saved
        except (EOFError, OSError) as error:
            raise self._worker.lost(error) from None
        finally:
            # Memory that one job left behind must not count against the next.
            if not free or (library().hosted and worker.megabytes > library().settings.limit_mb() / 2):
                self._worker.dismiss()

    def _run(
        self, worker: Child, number: int, order: Order, sessions: Sequences
    ) -> tuple[bool, Saved | None]:
        """Whether the worker ended the job, and so is free for another; and the result, if it is wanted."""
        task, settings, hosted = TASKS[order.task], library().settings, library().hosted
        limited = hosted and order.owner != HOUSE
        seconds = min(task.time_limit or math.inf, settings.job_seconds if limited else math.inf)
        self.board.report(number, JobState("running", message="Starting"))
        given = task.settings.model_validate_json(order.settings)
        earlier = task.shortcut.earlier(Scope(order.query), given) if task.shortcut else None
        worker.pipe.send(Assignment(task.run.__module__, task.name, order.settings, _lean(sessions), earlier))
        overdue, given_up = time.monotonic() + seconds, math.inf
        while time.monotonic() < given_up:
            heard, stopping = worker.hear(), given_up < math.inf
            if isinstance(heard, Saved):
                return True, heard if not stopping and self.board.wanted(number) else None
            if heard and not stopping:
                self.board.report(number, heard)
            if heard and not heard.active:
                return True, None
            if hosted and self._is_short_of_memory(worker, number):
                break
            if not stopping and time.monotonic() > overdue:
                self.board.report(number, JobState("failed", message=failures.LATE.format(seconds)))
            if not stopping and not self.board.wanted(number):
                worker.pipe.send(STOP)
                given_up = time.monotonic() + SECONDS_TO_STOP
        return False, None

    def _is_short_of_memory(self, worker: Child, number: int) -> bool:
        """Fail a job that is past its limit, and put one back that leaves no room to read an upload."""
        settings, used = library().settings, worker.megabytes
        if used > (limit := settings.limit_mb()):
            self.board.report(number, JobState("failed", message=failures.GREEDY.format(limit)))
            return True
        if (reading := megabytes_for_reading()) and used + reading > settings.spare_mb():
            self.board.release(number)
            self._worker.dismiss()
            while megabytes_for_reading():
                time.sleep(IDLE_SECONDS)
            return True
        return False


def _lean(sessions: Sequences) -> Sequences:
    """Without the cells of the file as it was read, which no analysis needs."""
    log = sessions.log
    empty = log.report.table.iloc[:, :0]
    return replace(
        sessions,
        log=replace(log, report=replace(log.report, table=empty)),
        report=replace(sessions.report, table=empty),
    )


def supervisor() -> Supervisor:
    """That of the app that is answering this request."""
    return current_app.extensions["jobs"]
