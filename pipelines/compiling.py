"""Compiling a function with numba, and keeping the result for later runs wherever that is possible."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Use this decorator for a cached `numba.njit`, which raises where none of its folders is writable."""

    def compile_later(function: Callable[..., Any]) -> Any:
        for folder in _cache_folders():
            if folder:
                os.environ["NUMBA_CACHE_DIR"] = folder  # for the processes that this one starts, too
                numba.config.reload_config()
            with suppress(RuntimeError):
                return numba.njit(cache=True, **options)(function)
        return numba.njit(**options)(function)

    return compile_later


def _cache_folders() -> Iterator[str | None]:
    """Yield `None` for numba's own choice, then a place in the data folder, then a temporary one."""
    yield None
    if data := os.environ.get("LEARNMAP_DATA"):
        yield str(Path(data).expanduser().resolve() / "compiled")
    with suppress(OSError):
        # numba runs what it finds there, so this must not be a name that another account could take first.
        temporary = tempfile.mkdtemp(prefix="learnmap-")
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
        yield temporary
