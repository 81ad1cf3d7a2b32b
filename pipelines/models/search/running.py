"""Keeping an executor busy with the work of several searches, with progress, cancel and a time limit."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

POLL_SECONDS = 0.05
Result = TypeVar("Result")


class Cancelled(Exception):
    """This is raised when the caller's `cancel()` returns true during a search."""


@dataclass(frozen=True)
class Progress:
    """This says how far a search has come, as a `fraction` from 0 to 1 and a `message`."""

    fraction: float  # from 0 to 1, and never falling
    message: str


class Batch(NamedTuple):
    """A batch holds independent calls on arrays, and how far the search that wants them has come."""

    calls: list[partial[Any]]
    fraction: float


Steps = Generator[Batch, list[Any], Result]


@dataclass(frozen=True, kw_only=True)
class Runner:
    executor: Executor | None = None
    workers: int = os.cpu_count() or 1
    progress: Callable[[Progress], None] | None = None
    cancel: Callable[[], bool] | None = None
    check: Callable[[], None] | None = None  # polled too; raises if the executor will never answer
    time_limit: float | None = None
    began: float = field(default_factory=time.perf_counter)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.began

    @property
    def out_of_time(self) -> bool:
        return self.time_limit is not None and self.seconds > self.time_limit

    def part(self, start: float, stop: float) -> "Runner":
        """Return a runner for one stage of a search, whose progress runs between these fractions."""
        if (report := self.progress) is None:
            return self
        return replace(
            self, progress=lambda step: report(Progress(start + (stop - start) * step.fraction, "Fitting"))
        )

    def run(self, searches: Sequence[Steps[Result]]) -> list[Result]:
        """Drive each search to its end. Callbacks are called from this thread only."""
        pool = ThreadPoolExecutor(self.workers) if self.executor is None else nullcontext(self.executor)
        waiting, fractions = deque(range(len(searches))), [0.0] * len(searches)
        running: dict[int, list[Any]] = {}
        results: dict[int, Result] = {}
        woken: SimpleQueue[object] = SimpleQueue()

        def resume(executor: Executor, index: int, answers: Any) -> None:
            try:
                calls, fraction = searches[index].send(answers)
            except StopIteration as ended:
                results[index], fraction = ended.value, 1.0
            else:
                running[index] = [executor.submit(call.func, *call.args) for call in calls]
                for future in running[index]:
                    future.add_done_callback(woken.put)
            if self.progress and fraction > fractions[index]:
                fractions[index] = fraction
                message = f"Fitted {len(results):,} of {len(searches):,} models"
                self.progress(
                    Progress(sum(fractions) / len(searches), message if searches[1:] else "Fitting")
                )

        with pool as executor:
            try:
                while waiting or running:
                    if self.cancel and self.cancel():
                        raise Cancelled
                    if self.check:
                        self.check()
                    if waiting and len(running) <= self.workers:
                        resume(executor, waiting.popleft(), None)
                        continue
                    try:
                        woken.get(timeout=POLL_SECONDS)
                    except Empty:
                        continue
                    for index in [one for one, futures in running.items() if all(f.done() for f in futures)]:
                        resume(executor, index, [future.result() for future in running.pop(index)])
            finally:
                for futures in running.values():
                    for future in futures:
                        future.cancel()
        return [results[index] for index in range(len(searches))]
