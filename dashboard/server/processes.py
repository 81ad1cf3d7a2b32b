"""Processes that work for the server, and may be killed without harm to it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from learnmap.dashboard.hosting.memory import megabytes_of
from learnmap.dashboard.hosting.server_log import log_without_data

POLL_SECONDS = 0.05
NICENESS = 5
SECONDS_TO_END = 5


@dataclass(frozen=True)
class Ending:
    code: int  # the exit code, or minus the number of the signal that ended the process

    def __str__(self) -> str:
        names = {-known.value: known.name for known in signal.Signals}
        return names.get(self.code, f"exit code {self.code}")

    @property
    def was_asked_to_stop(self) -> bool:
        """systemd and Heroku stop a server by signalling all its processes at once."""
        return str(self) in ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT")

    @property
    def was_killed(self) -> bool:
        return str(self) == "SIGKILL"


class Child:
    """The server's end of a process that runs `work(pipe, *arguments)`."""

    def __init__(self, work: Callable[..., None], *arguments: Any, hosted: bool) -> None:
        context = multiprocessing.get_context("spawn")  # forking a server that has threads can deadlock
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_live, args=(work, theirs, arguments, hosted), daemon=True)
        self.process.start()
        theirs.close()

    def give_way_to_pages(self) -> None:
        if sys.platform != "win32" and self.process.pid:
            own = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, self.process.pid, own + NICENESS)

    def hear(self) -> Any:
        """`None` if it says nothing for a moment. Raises `EOFError` or `OSError` if it is gone."""
        return self.pipe.recv() if self.pipe.poll(POLL_SECONDS) else None

    @property
    def is_alive(self) -> bool:
        return self.process.is_alive()

    @property
    def megabytes(self) -> float:
        """This is watched, since a cap on address space would stop Arrow and JAX, which reserve far more."""
        return megabytes_of(self.process.pid)

    def ending(self) -> Ending:
        """Say how it ended, once `hear` has found it gone."""
        self.process.join(SECONDS_TO_END)
        return Ending(self.process.exitcode or 0)

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class ThreadChild(Child):
    """The same work in a thread, which needs no second copy of the libraries but cannot be killed.

    So it is only for work that no visitor chose. Once its pipe is closed, it ends at its next report.
    """

    def __init__(self, work: Callable[..., None], *arguments: Any) -> None:
        self.pipe, theirs = multiprocessing.Pipe()

        def live() -> None:
            with theirs, suppress(EOFError, ConnectionError):
                work(theirs, *arguments)

        self._thread = threading.Thread(target=live, daemon=True, name="demo models")
        self._thread.start()

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    @property
    def megabytes(self) -> float:
        return 0  # its memory counts as the server's

    def ending(self) -> Ending:
        return Ending(1)

    def kill(self) -> None:
        self.pipe.close()


def _live(work: Callable[..., None], server: Connection, arguments: tuple[Any, ...], hosted: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches both processes, and is the server's
    threading.Thread(target=_end_with_server, daemon=True).start()
    with suppress(OSError):  # when memory runs out, Linux is to kill this process and not the server
        Path("/proc/self/oom_score_adj").write_text("1000")
    if hosted:
        log_without_data()
    with suppress(EOFError, ConnectionError):
        work(server, *arguments)


def _end_with_server() -> None:
    """Also when the server is killed outright, in the middle of a job."""
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)
