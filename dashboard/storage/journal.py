"""The events of a live class on disk, a JSON array on each line, in the order of their arrival."""

import os
from collections.abc import Sequence
from pathlib import Path

import orjson

from learnmap.dashboard.storage.disk import saving
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.pipelines.activity.live.events import Event

JOURNAL = "events.jsonl"


def journal_of(folder: ProjectFolder) -> Path:
    """Return the file that a project has if it is, or was, a live class."""
    return folder.path / JOURNAL


class Journal:
    """Several processes may append at once with no lock, and each reads what all have written."""

    def __init__(self, folder: ProjectFolder) -> None:
        self.path = journal_of(folder)
        self.bytes_read = 0
        self.broken_lines = 0

    def append(self, events: Sequence[Event]) -> None:
        """Write events to the end. They outlast a kill at once, and a power cut after `flush`."""
        # The first line break ends any line that a full disk or a power cut left unfinished.
        lines = b"\n" + b"".join(orjson.dumps(tuple(event)) + b"\n" for event in events)
        with saving(), open(self.path, "ab", opener=_existing) as file:
            file.write(lines)

    def flush(self) -> None:
        with saving(), open(self.path, "ab", buffering=0, opener=_existing) as file:
            os.fsync(file.fileno())

    def read_on(self) -> list[Event]:
        """Return the events that were written since the last call."""
        with saving(), self.path.open("rb", buffering=0) as file:
            file.seek(self.bytes_read)
            lines, line_break, _unfinished = file.readall().rpartition(b"\n")
        self.bytes_read += len(lines) + len(line_break)
        events = []
        for line in filter(None, lines.split(b"\n")):
            try:
                events.append(Event(*orjson.loads(line)))
            except (ValueError, TypeError):
                self.broken_lines += 1
        return events


def _existing(path: str, flags: int) -> int:
    """A journal that has gone must not begin again, with its readers part of the way through it."""
    return os.open(path, flags & ~os.O_CREAT)
