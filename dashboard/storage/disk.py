"""Writing so that a kill or a full disk leaves the old content or the new, never a mixture."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from learnmap.pipelines.disk import atomically
from learnmap.pipelines.errors import LearnmapError

_swapping = threading.Lock()  # Windows cannot replace a file while another thread reads it


@contextmanager
def saving() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LearnmapError(
            f"That could not be saved: {error.strerror or 'the disk refused it'}. "
            "Everything saved before is whole. Make room, for example by deleting a project, and try again."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Its folder is made, but not that one's parent, so a late write cannot revive a deleted project."""
    path.parent.mkdir(exist_ok=True)
    with atomically(path, move) as file:
        yield file


def move(source: Path, target: Path) -> None:
    with _swapping:
        source.replace(target)
    if sys.platform != "win32":  # so that the new name also outlasts a power cut
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def content_of(path: Path) -> bytes:
    with _swapping:
        return path.read_bytes()


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total
