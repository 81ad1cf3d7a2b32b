"""What a read-only link shows of a project. Its pages get only what is made here."""

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property
from operator import itemgetter
from typing import Any

from pydantic import BaseModel

from learnmap.dashboard.projects.cache import Library, Workspace
from learnmap.dashboard.projects.opened import Project, Upload, digest
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.dashboard.storage.links import Link
from learnmap.dashboard.storage.record import Plain, Record
from learnmap.pipelines.activity.robot import CODES, LEFT_OUT, REVISED, logged_actions, robot_mapping
from learnmap.pipelines.activity.rules import rules_text
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.defaults import grade_attribute, usable_attributes
from learnmap.pipelines.inference.comparison.teams import nesting_column
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.runs import with_runs
from learnmap.pipelines.privacy.disclosure import Disclosure, by_default
from learnmap.pipelines.privacy.mask import Mask, replacing_texts, texts_in
from learnmap.pipelines.privacy.pseudonyms import session_settings

SHARED = "shared-"  # with a link's token, the id of the project that it opens
NAME = "Shared project"  # the owner's name for it is often a file's, which may be a person's
READ_ONLY = "This link is read-only. Ask the owner of the project to do that."
REVOKED = "This link was revoked, or its project has expired. Ask its owner for a new one."
UNREADABLE = "This project cannot be read at the moment. Ask its owner to look at its Data page."
MAPPING = "robot actions"  # the name under which its choices are stored
DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, eq=False, repr=False)
class SharedProject:
    library: Library
    id: str
    folder: ProjectFolder
    record: Record
    link: Link

    @classmethod
    def open(cls, library: Library, project_id: str) -> "SharedProject":
        """The link is looked up at every request, so revoking it takes effect at once."""
        found = library.data.links.follow(project_id.removeprefix(SHARED))
        if not found or not (record := library.data.record(found[0])):
            raise LearnmapError(REVOKED)
        return cls(library, project_id, found[0], record, found[1])

    @cached_property
    def original(self) -> Project:
        """With its names, so never for a page."""
        return self.library.project(self.folder, self.record)

    @cached_property
    def shown(self) -> Disclosure:
        """A link from before owners chose gets today's default, once, so that it never widens unasked."""
        if self.link.shown is not None:
            return Disclosure(**self.link.shown)
        shown = compared_attribute(self._real.log, self.record)
        with self.library.data.changing(self.library.data.owner_of(self.folder)):
            if self.library.data.links.of(self.folder) == self.link:
                self.library.data.links.make(self.folder, shown.model_dump())
        return shown

    @cached_property
    def project(self) -> Project:
        original, mapping = self.original, self.record.choices.get(MAPPING)

        def tables() -> Tables:
            return Tables((Table("the log", self.workspace.log.report.table),))

        return Project(
            id=self.id,
            log=Upload(
                NAME, tables, digest(self.link.secret, original.fingerprint, dict(self.shown), mapping)
            ),
            recipe=session_settings(original.recipe),
            simulated=original.simulated,
            expires=original.expires,
            read_only=True,
        )

    @property
    def workspace(self) -> Workspace:
        return self.library.workspace(self.project, lambda: self.mask.shuffled_log)

    @property
    def mask(self) -> Mask:
        real, key = self._real, (self.link.secret, self.shown, self._is_mapped)

        def masking() -> Mask:
            log = real.log
            if self._is_mapped:  # its activity states depend on how its runs ended
                log = replace(log, events=with_runs(log.events, logged_actions(log)))
            return Mask(log, self.shown, self.link.secret)

        return real.results(Mask).get(key, masking)

    @cached_property
    def _mapping(self) -> dict[str, str]:
        """The robot mapping in force, under the names that the owner has given the actions."""
        real = self._real
        stored: Any = self.record.choices.get(MAPPING, {}).get("actions", {})

        def resolve() -> dict[str, str]:
            new_names = {one.old: one.new for one in real.log.recipe.coding.rename}
            codes = robot_mapping(real.log, stored)
            return {
                new_names.get(name, name): code for name, code in sorted(codes.items(), key=itemgetter(1))
            }

        try:
            return real.results(MAPPING).get(digest(stored), resolve)
        except (LearnmapError, AttributeError):  # a stored mapping that is damaged
            return {}

    @property
    def _is_mapped(self) -> bool:
        return any(self._mapping.values())

    @property
    def _real(self) -> Workspace:
        try:
            return self.library.workspace(self.original)
        except LearnmapError:  # its message may quote the file
            raise LearnmapError(UNREADABLE) from None

    def masked_fits(self, stored: Any) -> Any:
        """Return a stored result whose fits have the labels of the shared log, to which they then apply."""
        from learnmap.pipelines.models.masked import masked_json

        if not isinstance(stored, dict) or "fits" not in stored:  # the weekly states name nothing of the log
            return stored
        fits = [one | {"model": masked_json(one["model"], self.mask, sealed=False)} for one in stored["fits"]]
        return stored | {"fits": fits}

    def harmless(self, kind: type[BaseModel], plain: Plain) -> Plain:
        """The owner's fields that hold no text but dates, words of the code, and words of the shared log.

        Whatever was typed stays behind, so this holds for any page's choices.
        """
        if getattr(kind, "stored_as", None) == MAPPING:
            plain = {"actions": {**self._mapping}} if self._is_mapped else {}
        if not plain:
            return plain
        log, plain = (
            self.workspace.log,
            replacing_texts(plain, lambda text: self.mask.actions.get(text, text)),
        )
        groups = log.learners.select_dtypes(exclude="number")
        known = {*_words_of(kind), *log.actions, *log.events, *log.learners, *groups.to_numpy().ravel()}
        known |= {*CODES, LEFT_OUT, REVISED, "robot", rules_text("robot-1")}
        return {
            name: value
            for name, value in plain.items()
            if all(text in known or DATE.fullmatch(text) for text in texts_in({name: value}))
        }


def compared_attribute(log: EventLog, record: Record) -> Disclosure:
    """What a link shows until its owner chooses: the attribute that the Compare page opens with.

    The columns of its design come along, as the viewer's test would be another without them.
    """
    choices: dict[str, Any] = record.choices.get("compare", {})
    known = usable_attributes(log.learners)
    by = choices.get("by")
    if not (isinstance(by, str) and by in log.learners):
        by = grade_attribute(known)
    unit = choices.get("unit") or (nesting_column(known, known[by]) if by in known else None)
    return by_default(log, by, unit, choices.get("within"), *choices.get("adjust", ()))


@cache
def _words_of(kind: type[BaseModel]) -> frozenset[str]:
    return frozenset(texts_in(kind.model_json_schema()))
