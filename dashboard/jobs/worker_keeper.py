"""The server's end of its worker process: starting it, replacing it, and knowing whether it can start."""

import logging
import time
from contextlib import suppress

from learnmap.dashboard.jobs import failures
from learnmap.dashboard.jobs.task import TASKS
from learnmap.dashboard.jobs.worker import work
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.server.processes import Child, ThreadChild

SECONDS_BETWEEN_ATTEMPTS = 30  # to start a worker that failed to
SECONDS_AFTER_A_SIGNAL = 3  # the server has probably had it too, and is about to end
SECONDS_IDLE = 10  # on a small host, after which the worker's memory is given back


class WorkerLost(Exception):
    """The worker is gone. Without a `cause` it was asked to stop, and its job is not at fault."""

    def __init__(self, cause: str | None) -> None:
        self.cause = cause


class WorkerKeeper:
    """Only the supervisor's thread uses it, except to read `trouble`."""

    def __init__(self) -> None:
        self.child: Child | None = None
        self.trouble: str | None = None  # why the last worker did not start
        self._ready, self._has_worked = False, False
        self._next_attempt = 0.0
        self._idle_since: float | None = None

    def ready(self, *, in_thread: bool = False) -> Child | None:
        """Return the worker if it can take a job, starting one if there is none. Raises `WorkerLost`."""
        is_other_kind = isinstance(self.child, ThreadChild) != in_thread
        if self.child and (is_other_kind or (self._ready and not self.child.is_alive)):
            self.dismiss()
        self._idle_since = None
        try:
            child = self.child or self._spawn(in_thread)
            greeting = None if self._ready else child.hear()
        except (EOFError, OSError) as error:
            raise self.lost(error) from None
        if greeting and greeting.status == "failed":
            raise self._did_not_start(greeting.message)
        if greeting:
            self._ready, self._has_worked, self.trouble = True, True, None
        return child if self._ready else None

    def tend(self) -> None:
        """Between jobs, keep a worker ready. A small host only makes sure that one can start."""
        on_demand = library().hosted and library().settings.is_small and self._has_worked
        if on_demand and self._ready:
            self._idle_since = self._idle_since or time.monotonic()
            if time.monotonic() > self._idle_since + SECONDS_IDLE:
                self.dismiss()
        elif self.child or ((self.trouble or not on_demand) and time.monotonic() > self._next_attempt):
            with suppress(WorkerLost):
                self.ready()

    def lost(self, error: Exception) -> WorkerLost:
        """Find out why the worker stopped answering, and clear it away."""
        if self.child is None:
            return self._did_not_start(failures.cause_of(error))
        ending = self.child.ending()
        if ending.was_asked_to_stop:
            self.dismiss()
            time.sleep(SECONDS_AFTER_A_SIGNAL)
            return WorkerLost(None)
        cause = failures.KILLED if ending.was_killed else failures.CRASHED.format(ending)
        if not self._ready:
            return self._did_not_start(cause)
        self.dismiss()
        return WorkerLost(cause)

    def dismiss(self) -> None:
        if self.child:
            self.child.kill()
        self.child, self._ready = None, False

    def _spawn(self, in_thread: bool) -> Child:
        if in_thread:
            self.child = ThreadChild(work, [])
            return self.child
        modules = sorted({task.run.__module__ for task in TASKS.values()})
        if library().hosted:  # memory counts for more there than the second that a first job then waits
            modules = []
        self.child = Child(work, modules, hosted=library().hosted)
        self.child.give_way_to_pages()
        return self.child

    def _did_not_start(self, cause: str) -> WorkerLost:
        self.dismiss()
        self.trouble = failures.CANNOT_START.format(cause)
        self._next_attempt = time.monotonic() + SECONDS_BETWEEN_ATTEMPTS
        logging.getLogger("learnmap").error(self.trouble)
        return WorkerLost(self.trouble)
