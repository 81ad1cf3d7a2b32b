"""A live class as one web process knows it: its journal, labelled by the project's present settings."""

import threading
import time
from collections.abc import Callable, Sequence

from flask import Flask, current_app, g

from learnmap.dashboard import address
from learnmap.dashboard.projects.cache import Library
from learnmap.dashboard.projects.opened import Upload
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.storage.folder import RECORD, ProjectFolder
from learnmap.dashboard.storage.journal import Journal
from learnmap.pipelines.activity.live.board import LiveBoard, board_at
from learnmap.pipelines.activity.live.classroom import MOST_EVENTS, Answer, Classroom, FullError, events_table
from learnmap.pipelines.activity.live.events import Event
from learnmap.pipelines.activity.live.history import Labelling
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import Table, table_from_frame
from learnmap.pipelines.logs.wording import counted

SAVED = "live-"  # with the journal's size at the time, the id of the log that is saved from it
TABLE = "the live class"
CELLS_OF_EVENT = 5
BYTES_BETWEEN_CHECKS = 64_000  # of a visitor's room, since each check walks their folders


class LiveClass:
    def __init__(self, classes: "LiveClasses", folder: ProjectFolder) -> None:
        self._classes, self._folder = classes, folder
        self._owner = classes.library.data.owner_of(folder)
        self._lock = threading.Lock()
        self._journal = Journal(folder)
        self._stamp: tuple[int, int] | None = None
        self._room_until = 0
        self._classroom = Classroom(self._read_settings())
        self.demo_events_played = 0

    @property
    def has_expired(self) -> bool:
        return self._expires is not None and self._expires.timestamp() <= time.time()

    def receive(self, events: Sequence[Event]) -> list[Answer]:
        """Save the events that are new, and answer each. When this returns, they are on the disk."""
        library = self._classes.library
        most = library.settings.upload_cells // CELLS_OF_EVENT if library.hosted else MOST_EVENTS
        with self._lock:
            classroom = self._up_to_date()
            if new := classroom.unseen(events, most=min(most, MOST_EVENTS)):
                self._check_room()
                self._journal.append(new)
                classroom.add(self._journal.read_on())
            firsts = {id(event) for event in new}
            answers = [classroom.answer(event, repeated=id(event) not in firsts) for event in events]
        self._journal.flush()  # outside the lock, so that requests wait for the disk together
        return answers

    def board(self, *, speed: float = 1) -> LiveBoard:
        with self._lock:
            return board_at(self._up_to_date(), time.time(), speed=speed)

    def log(self, name: str) -> Upload:
        """Return all events so far as a project's log."""
        with self._lock:
            cells = table_from_frame(TABLE, events_table(self._up_to_date().histories.values())).cells
            size, broken = self._journal.bytes_read, self._journal.broken_lines
        note = (
            f"{counted(broken, 'line')} of the live class's journal had been cut off, and could not be read."
        )
        return Upload(name, Tables((Table(TABLE, cells, (note,) if broken else ()),)), f"{SAVED}{size}")

    def _up_to_date(self) -> Classroom:
        has_changed = self._stamp != self._record_stamp()
        if has_changed and (labelling := self._read_settings()) != self._classroom.labelling:
            self._classroom.use(labelling)
        self._classroom.add(self._journal.read_on())
        return self._classroom

    def _record_stamp(self) -> tuple[int, int]:
        try:
            status = (self._folder.path / RECORD).stat()
        except FileNotFoundError:
            raise self._classes.library.data.missing() from None
        return status.st_ino, status.st_mtime_ns

    def _read_settings(self) -> Labelling:
        stamp = self._record_stamp()
        with self._classes.server.app_context():
            g.visitor = self._owner
            scope = Scope(address.query_of(self._folder.path.name))
            labelling, self._expires = self._classes.labelling_of(scope), scope.project.expires
        self._stamp = stamp
        return labelling

    def _check_room(self) -> None:
        if self._journal.bytes_read >= self._room_until:
            try:
                self._classes.library.data.check_room(self._owner, BYTES_BETWEEN_CHECKS)
            except LearnmapError as error:
                raise FullError(str(error)) from None
            self._room_until = self._journal.bytes_read + BYTES_BETWEEN_CHECKS


class LiveClasses:
    """`labelling_of` reads a project's rules, mapping and prompts, which its pages keep."""

    def __init__(self, server: Flask, labelling_of: Callable[[Scope], Labelling]) -> None:
        self.server, self.labelling_of = server, labelling_of

    @property
    def library(self) -> Library:
        return self.server.extensions["projects"]

    def in_folder(self, folder: ProjectFolder) -> LiveClass:
        key = (folder.path.name, folder.path)
        return self.library.live.get(key, lambda: LiveClass(self, folder), renew=True)


def live_class(project_id: str) -> LiveClass:
    """Return a live class of whoever sent this request."""
    classes: LiveClasses = current_app.extensions["live"]
    return classes.in_folder(classes.library.data.folder(store().owner, project_id))
