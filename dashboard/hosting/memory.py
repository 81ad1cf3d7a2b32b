"""How much memory the host gives, which in a container is less than the machine has."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

from learnmap.pipelines.logs.limits import MEGABYTE

ARENAS = 2
M_ARENA_MAX = -8  # the number of that setting in glibc


def host_megabytes(root: Path = Path("/")) -> float:
    """Return the lowest of the machine's memory and the limits on this process's control groups."""
    limits = [psutil.virtual_memory().total]
    for file in _limit_files(root):
        with suppress(OSError, ValueError):  # there is no such group here, or its limit is "max"
            limits.append(int(file.read_text()))
    return min(limits) // MEGABYTE


def allocate_sparingly() -> None:
    """Make this process and its children reuse freed memory. Call it before pandas is imported.

    By default each thread keeps what it has freed for itself, and Arrow keeps a heap of its own.
    """
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        os.environ["MALLOC_ARENA_MAX"] = str(ARENAS)
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, ARENAS)


def megabytes_of(pid: int | None) -> float:
    """Return the memory that a process holds, without its libraries, which others share. 0 if it is gone."""
    with suppress(psutil.Error):
        memory = psutil.Process(pid).memory_info()
        return (memory.rss - getattr(memory, "shared", 0)) / MEGABYTE
    return 0


def _limit_files(root: Path) -> Iterator[Path]:
    """A limit may be on any group above this process's own. A container sees its own as the topmost."""
    groups = root / "sys/fs/cgroup"
    with suppress(OSError):  # only Linux has them
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            own = PurePosixPath(path.lstrip("/"))
            for group in (own, *own.parents):
                if not controllers:
                    yield from (groups / group / name for name in ("memory.max", "memory.high"))
                elif "memory" in controllers.split(","):
                    yield groups / "memory" / group / "memory.limit_in_bytes"
