"""Processes that work for the server, and may be killed without harm to it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil

from learnmap.dashboard.hosting.server_log import log_without_data
from learnmap.pipelines.logs.limits import MEGABYTE

POLL_SECONDS = 0.05
NICENESS = 5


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
    def megabytes(self) -> float:
        """Of memory in use. A cap on address space would stop Arrow and JAX, which reserve far more."""
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid).memory_info().rss / MEGABYTE
        return 0

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _live(work: Callable[..., None], server: Connection, arguments: tuple[Any, ...], hosted: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches both processes, and is the server's
    threading.Thread(target=_end_with_server, daemon=True).start()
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
