"""What a read-only link shows of a project. Its pages get only what is made here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from pydantic import BaseModel

from learnmap.dashboard.projects.cache import Library, Workspace
from learnmap.dashboard.projects.opened import Project, Upload, digest
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.dashboard.storage.record import Plain, Record
from learnmap.pipelines.activity.robot import CODES, LEFT_OUT
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.privacy.pseudonyms import pseudonymise, session_settings

SHARED = "shared-"  # with a link's token, the id of the project that it opens
NAME = "Shared project"  # the owner's name for it is often a file's, which may be a person's
READ_ONLY = "This link is read-only. Ask the owner of the project to do that."
REVOKED = "This link was revoked, or its project has expired. Ask its owner for a new one."
UNREADABLE = "This project cannot be read at the moment. Ask its owner to look at its Data page."
DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, eq=False, repr=False)
class SharedProject:
    library: Library
    id: str
    folder: ProjectFolder
    record: Record
    secret: str

    @classmethod
    def open(cls, library: Library, project_id: str) -> "SharedProject":
        """The link is looked up at every request, so revoking it takes effect at once."""
        found = library.data.links.follow(project_id.removeprefix(SHARED))
        if not found or not (record := library.data.record(found[0])):
            raise LearnmapError(REVOKED)
        return cls(library, project_id, found[0], record, found[1].secret)

    @cached_property
    def original(self) -> Project:
        """With its names, so never for a page."""
        return self.library.project(self.folder, self.record)

    @cached_property
    def project(self) -> Project:
        original = self.original

        def tables() -> Tables:
            return Tables((Table("the log", self.workspace.log.report.table),))

        return Project(
            id=self.id,
            log=Upload(NAME, tables, digest(self.secret, original.fingerprint)),
            recipe=session_settings(original.recipe),
            simulated=original.simulated,
            expires=original.expires,
            read_only=True,
        )

    @property
    def workspace(self) -> Workspace:
        return self.library.workspace(self.project, self._hidden)

    def _hidden(self) -> EventLog:
        try:
            return pseudonymise(self.library.workspace(self.original).log, secret=self.secret)
        except LearnmapError:  # its message may quote the file
            raise LearnmapError(UNREADABLE) from None

    def harmless(self, kind: type[BaseModel], plain: Plain) -> Plain:
        """The owner's fields that hold no text but dates, words of the code, and words of the shared log.

        Whatever was typed stays behind, so this holds for any page's choices.
        """
        log = self.workspace.log
        groups = log.learners.select_dtypes(exclude="number")
        known = {*_words_of(kind), *log.actions, *log.events, *log.learners, *groups.to_numpy().ravel()}
        known |= {*CODES, LEFT_OUT}
        return {
            name: value
            for name, value in plain.items()
            if all(text in known or DATE.fullmatch(text) for text in _texts({name: value}))
        }


@cache
def _words_of(kind: type[BaseModel]) -> frozenset[str]:
    return frozenset(_texts(kind.model_json_schema()))


def _texts(plain: Any) -> Iterator[str]:
    if isinstance(plain, str):
        yield plain
    elif isinstance(plain, dict | list | tuple):
        for part in plain.items() if isinstance(plain, dict) else plain:
            yield from _texts(part)
