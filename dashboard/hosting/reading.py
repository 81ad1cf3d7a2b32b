"""Reading a visitor's files in a process of their own, within limits of time, memory and size."""

import logging
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

from learnmap.dashboard.server.processes import Child
from learnmap.dashboard.settings import ServerSettings
from learnmap.dashboard.storage.disk import saving
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs import limits

Result = TypeVar("Result")
UNPACKING = 4  # an upload may unpack to this many times the limit on its size
MOST_AT_ONCE = 4  # uploads in one web process, so that its other threads stay free for pages
REMEDY = "Export a shorter period or fewer columns, as CSV, or run learnmap on your own machine."

_uploading: set[str] = set()
_readers: list[Child] = []  # the one that is running, if any
_counting, _reading = threading.Lock(), threading.Lock()


@contextmanager
def turn_of(visitor: str) -> Iterator[None]:
    with _counting:
        if visitor in _uploading:
            raise LearnmapError("Another of your files is still being read. Try again when it is done.")
        if len(_uploading) >= MOST_AT_ONCE:
            raise LearnmapError("This server is busy reading other files. Try again in a minute.")
        _uploading.add(visitor)
    try:
        yield
    finally:
        _uploading.discard(visitor)


def read_apart(read: Callable[[], Result], settings: ServerSettings, scratch: Path) -> Result:
    """`read` is a function of a module, or a partial of one."""
    with _reading:
        _readers.append(reader := Child(_work, read, settings, scratch, hosted=True))
        try:
            answer = _await(reader, settings)
        finally:
            reader.kill()
            _readers.clear()
    if isinstance(answer, LearnmapError):
        raise answer
    return answer  # type: ignore[return-value]


def megabytes_for_reading() -> float:
    """Return the memory of this web process's reader, which is 0 while no upload is being read."""
    return sum(reader.megabytes for reader in list(_readers))


def _await(reader: Child, settings: ServerSettings) -> object:
    overdue = time.monotonic() + settings.read_seconds
    with suppress(EOFError, OSError):
        while (answer := reader.hear()) is None:
            if reader.megabytes > (limit := settings.limit_mb()):
                return LearnmapError(
                    f"Reading it needs more than the limit of {limit:g} MB of memory. {REMEDY}"
                )
            if time.monotonic() > overdue:
                return LearnmapError(
                    f"Reading it takes longer than the limit of {settings.read_seconds:g} seconds. {REMEDY}"
                )
        return answer
    ending = reader.ending()
    if ending.was_asked_to_stop:
        return LearnmapError("The server is restarting. Send the file again in a minute.")
    if ending.was_killed:
        return LearnmapError(f"The system stopped reading it, as it does when memory runs out. {REMEDY}")
    return LearnmapError(f"That file could not be read. {REMEDY}")


def _work(server: Connection, read: Callable[[], object], settings: ServerSettings, scratch: Path) -> None:
    tempfile.tempdir = str(scratch)  # which the server removes, also when this process is killed
    limits.lower(size=int(UNPACKING * settings.upload_mb * limits.MEGABYTE), cells=settings.upload_cells)
    try:
        with saving():
            answer = read()
    except LearnmapError as error:
        answer = error
    except Exception:
        logging.getLogger("learnmap").exception("A file could not be read.")
        return
    server.send(answer)
