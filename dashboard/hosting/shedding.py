"""Giving memory back when a web process has more than its part, so that jobs and uploads still fit."""

import gc
import os
import time

import pyarrow as pa

from learnmap.dashboard.hosting.memory import megabytes_of
from learnmap.dashboard.projects.cache import Library

SECONDS_BETWEEN_LOOKS = 1
FLOOR_MB = 320  # about what the libraries and one small log take, so shedding cannot go below it


def keep_lean(library: Library) -> None:
    """Run for ever in a thread. What is dropped is read or computed again when a page needs it."""
    most = max(FLOOR_MB, library.settings.share_mb / 2)
    while True:
        time.sleep(SECONDS_BETWEEN_LOOKS)
        _give_back_what_is_free()
        while megabytes_of(os.getpid()) > most and library.shed():
            gc.collect()
            _give_back_what_is_free()


def _give_back_what_is_free() -> None:
    pa.system_memory_pool().release_unused()  # this trims the whole heap, not only what Arrow has used
