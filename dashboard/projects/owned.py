"""The projects of whoever is asking. Every change is saved at once."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal, TypeVar

from flask import g, has_request_context
from pydantic import BaseModel

from learnmap.dashboard.projects.cache import Library, Workspace, library
from learnmap.dashboard.projects.demos import CAMP, DEMO, DEMOS
from learnmap.dashboard.projects.opened import Project, Upload, new_id
from learnmap.dashboard.projects.sharing import READ_ONLY, SHARED, SharedProject, compared_attribute
from learnmap.dashboard.storage import archive
from learnmap.dashboard.storage.cancellations import cancel_all_uploads
from learnmap.dashboard.storage.conversion import with_new_defaults, with_old_defaults
from learnmap.dashboard.storage.data_folder import HOUSE
from learnmap.dashboard.storage.disk import size_of
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.dashboard.storage.record import LONGEST_NAME, Record, StoredUpload, stored_recipe, understood
from learnmap.dashboard.storage.results import StoredResult, write_result
from learnmap.dashboard.storage.tables import without_private
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.limits import MAX_FILES
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.recipe_files import to_plain
from learnmap.pipelines.privacy.disclosure import Disclosure

__all__ = ["CAMP", "DEMO", "DEMOS", "Listed", "Project", "ProjectStore", "Upload", "store"]

LOCAL = "local"  # the one owner on a user's own machine
MOST_VIEWS = 500
Model = TypeVar("Model", bound=BaseModel)
Shelf = Literal["choices", "views"]


@dataclass(frozen=True, kw_only=True)
class Listed:
    id: str
    name: str
    created: datetime
    expires: datetime | None = None
    problem: str | None = None  # why it cannot be opened


@dataclass(frozen=True)
class ProjectStore:
    """A demo or a shared project is the same for all. A visitor's choices there go to their own folder."""

    library: Library
    owner: str
    check_wanted: Callable[[], None] = lambda: None  # raises to stop a change at the last moment
    # What `choose` has written over, by project and name, for `take_back_choices`.
    replaced: dict[tuple[str, str], Any] = field(default_factory=dict, compare=False)

    def get(self, project_id: str) -> Project:
        if project_id.startswith(SHARED):
            return SharedProject.open(self.library, project_id).project
        return self.library.project(self._folder(project_id), self._record(project_id))

    def workspace(self, project: Project) -> Workspace:
        if project.id.startswith(SHARED):
            return SharedProject.open(self.library, project.id).workspace
        return self.library.workspace(project)

    def has(self, project_id: str) -> bool:
        """Whether anything is stored under this id."""
        return self.library.data.record(self._folder(project_id)) is not None

    def listed(self) -> list[Listed]:
        """The owner's own, the newest first."""
        found = []
        for folder in self.library.data.folders(self.owner):
            try:
                record = self.library.data.record(folder)
            except LearnmapError as error:
                found.append(
                    Listed(
                        id=folder.path.name,
                        name="Unreadable project",
                        created=datetime.now(UTC),
                        problem=f"{error} It lies in {self.where(folder.path.name)}.",
                    )
                )
                continue
            if record and record.log and not record.draft:
                expires = self.library.data.expiry(record)
                found.append(
                    Listed(id=folder.path.name, name=record.log.name, created=record.created, expires=expires)
                )
        return sorted(found, key=lambda one: one.created, reverse=True)

    def where(self, project_id: str) -> str:
        """Names the project's folder for its owner. A visitor is not told a server's paths."""
        path = self._folder(project_id).path
        return f"the folder {path.name} on this server" if self.library.hosted else f"the folder {path}"

    def size(self, project_id: str) -> int:
        return size_of(self._folder(project_id).path)

    def add(self, project: Project) -> None:
        if project.draft:
            self._remove_old_drafts()
        with self.library.data.scratch() as scratch:
            folder = ProjectFolder(scratch / "project")
            folder.path.mkdir()
            record = Record.new(
                log=write_upload(folder, project.log, project.recipe),
                learners=tuple(write_upload(folder, one, project.recipe) for one in project.learners),
                simulated=project.simulated,
                draft=project.draft,
                recipe=to_plain(project.recipe),
            )
            self.adopt(folder, record, project.id)

    def adopt(self, folder: ProjectFolder, record: Record, project_id: str | None = None) -> str:
        """Takes in a folder that was made in the scratch folder. Returns its id."""
        project_id = project_id or new_id()
        folder.write(record.changed(created=datetime.now(UTC)))
        with self.library.data.changing(self.owner):
            self.check_wanted()
            self.library.data.place(folder, self.owner, project_id)
        return project_id

    def update(self, project_id: str, **changes: Any) -> None:
        """Changes its `recipe`, or whether it is a `draft`."""
        self._writable(project_id)
        self._change(project_id, lambda record: _updated(record, **changes))

    def change_data(self, before: Project, after: Project, choices: Mapping[str, BaseModel] = {}) -> None:
        """Stores the log, the tables of learners and the recipe that a project has `after` a change.

        The `choices`, by name, are stored in the same write.
        """
        folder = self._writable(before.id)

        def change(record: Record) -> Record:
            if self.library.project(folder, record).fingerprint != before.fingerprint:
                raise LearnmapError("The project was changed meanwhile, in another window. Try again.")
            if len(after.learners) > MAX_FILES:
                raise LearnmapError(f"A project holds at most {MAX_FILES:,} tables of learners. Remove one.")
            stored, size = {one.id: one for one in record.learners}, size_of(folder.path)
            learners = tuple(
                stored.get(one.id) or write_upload(folder, one, Recipe()) for one in after.learners
            )
            if record.log and after.log.id != before.log.id:
                log = replace(after.log, name=record.log.name)
                record = record.changed(log=write_upload(folder, log, after.recipe))
            self.library.data.check_room(self.owner, int(size_of(folder.path) > size))
            for name, chosen in choices.items():
                record = _choosing(record, "choices", name, chosen)
            return _updated(record, learners=learners, recipe=after.recipe)

        self._change(before.id, change, tables=True)

    def replace_log(self, project_id: str, log_named: Callable[[str], Upload]) -> None:
        """Stores a live class's longer log. The one before stays for now, as a request may be reading it."""
        folder = self._own(project_id)

        def change(record: Record) -> Record:
            if not record.log or (log := log_named(record.log.name)).id == record.log.id:
                return record
            folder.remove_unused_tables(record)
            return record.changed(log=write_upload(folder, log, stored_recipe(record)[0]))

        self._change(project_id, change)

    def settle_defaults(self, project_id: str, *, take_new: bool) -> None:
        """Ends the offer of new defaults to a converted project, by taking or declining them."""
        self._writable(project_id)

        def change(record: Record) -> Record:
            if not record.old_defaults:  # it was answered already
                return record
            return record.changed(**with_new_defaults(record.settings) if take_new else {"old_defaults": ()})

        self._change(project_id, change)

    def restore_old_defaults(self, project_id: str) -> None:
        """Gives a converted project back the settings that the new defaults replaced."""
        self._writable(project_id)
        self._change(
            project_id,
            lambda old: old.changed(**with_old_defaults(old.settings)) if old.defaults_given_up else old,
        )

    def has_given_up_defaults(self, project_id: str) -> bool:
        return bool(self._record(project_id).defaults_given_up)

    def rename(self, project_id: str, name: str) -> None:
        self._own(project_id)
        if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
            raise LearnmapError(f"Give the project a name of 1 to {LONGEST_NAME} characters.")
        self._change(
            project_id, lambda old: old.changed(log=old.log and old.log.model_copy(update={"name": name}))
        )

    def delete(self, project_id: str) -> None:
        """Of a demo, this removes the owner's changes."""
        folder = self._folder(project_id)
        had_log = (folder.path / "tables").exists()
        with self.library.data.changing(self.owner):
            self.library.data.remove(folder)
        if had_log:
            self.library.forget(project_id)

    def delete_all(self) -> None:
        cancel_all_uploads(self.library.data, self.owner)
        for folder in self.library.data.folders(self.owner):
            self.delete(folder.path.name)

    def export(self, project_id: str, file: IO[bytes]) -> None:
        with self.library.data.changing(self.owner):
            archive.pack(self._own(project_id), file)

    def link(self, project_id: str) -> str | None:
        """The id under which anyone may read the project, if it is shared."""
        link = self.library.data.links.of(self._own(project_id))
        return SHARED + link.token if link else None

    def shown(self, project_id: str) -> Disclosure:
        """The attributes that the project's link shows, or that a new one would."""
        if link := self.link(project_id):
            return SharedProject.open(self.library, link).shown
        return compared_attribute(self.workspace(self.get(project_id)).log, self._record(project_id))

    def share(self, project_id: str, shown: Disclosure | None = None) -> None:
        """Make a read-only link, or change what it shows."""
        shown = shown or self.shown(project_id)
        with self.library.data.changing(self.owner):
            self.library.data.links.make(self._own(project_id), shown.model_dump())

    def revoke(self, project_id: str) -> None:
        with self.library.data.changing(self.owner):
            self.library.data.links.revoke(self._own(project_id))

    def chosen(self, project_id: str, shelf: Shelf, name: str, kind: type[Model]) -> Model:
        """A stored field that `kind` does not accept has its default."""
        plain = getattr(self._record(project_id), shelf).get(name)
        if plain is None and project_id.startswith(SHARED):
            shared = SharedProject.open(self.library, project_id)
            theirs = getattr(shared.record, shelf).get(name)
            plain = shared.harmless(kind, theirs or {})
        return understood(kind.model_validate, plain or {})[0]

    def choose(self, project_id: str, shelf: Shelf, name: str, chosen: BaseModel) -> None:
        if _plain(shelf, chosen) != _plain(shelf, self.chosen(project_id, shelf, name, type(chosen))):
            if shelf == "choices":
                self.replaced.setdefault((project_id, name), self._record(project_id).choices.get(name))
            self._change(project_id, lambda record: _choosing(record, shelf, name, chosen))

    def take_back_choices(self) -> None:
        """Puts back every choice that this request has changed so far."""

        def restored(name: str, plain: Any, record: Record) -> Record:
            others = {other: value for other, value in record.choices.items() if other != name}
            return record.changed(choices=others if plain is None else others | {name: plain})

        while self.replaced:
            (project_id, name), plain = self.replaced.popitem()
            self._change(project_id, partial(restored, name, plain))

    def result(self, project_id: str, key: str) -> Path | None:
        """The file of a job's result: the owner's own, or else one that they may read."""
        data = self.library.data
        if project_id.startswith(SHARED):
            folders = [SharedProject.open(self.library, project_id).folder]
        else:
            folders = [self._folder(project_id)]
            folders += [data.folder(HOUSE, project_id)] * (project_id in DEMOS and data.hosted)
        return next(filter(Path.exists, (folder.result(key) for folder in folders)), None)

    def result_files(self, project_id: str) -> list[Path]:
        """Returns the JSON files of the results that are stored in the project itself."""
        shared = project_id.startswith(SHARED)
        folder = SharedProject.open(self.library, project_id).folder if shared else self._folder(project_id)
        return sorted(folder.path.glob("results/*.json"))

    def keep_result(self, project_id: str, key: str, result: StoredResult) -> None:
        def change(record: Record) -> Record:
            self.library.data.check_room(self.owner, result.size)
            write_result(self._writable(project_id).result(key), result)
            return record

        self._change(project_id, change)

    def _remove_old_drafts(self) -> None:
        """Nobody can see them, so they must not pile up. The latest may be open in another tab."""
        drafts = []
        for folder in self.library.data.folders(self.owner):
            with suppress(LearnmapError):
                if (record := folder.record()) and record.draft:
                    drafts.append((record.created, folder.path.name))
        for _, project_id in sorted(drafts)[:-1]:
            self.delete(project_id)

    def _folder(self, project_id: str) -> ProjectFolder:
        return self.library.data.folder(self.owner, project_id)

    def _record(self, project_id: str) -> Record:
        if project_id.startswith(SHARED):
            SharedProject.open(self.library, project_id)
        record = self.library.data.record(self._folder(project_id))
        if record is None and project_id not in DEMOS and not project_id.startswith(SHARED):
            raise self.library.data.missing()
        return record or Record.new()

    def _writable(self, project_id: str) -> ProjectFolder:
        if project_id.startswith(SHARED):
            raise LearnmapError(READ_ONLY)
        return self._folder(project_id)

    def _own(self, project_id: str) -> ProjectFolder:
        folder = self._writable(project_id)
        if not self._record(project_id).log:
            raise LearnmapError("A demo cannot be renamed, exported or shared. Open a log of your own.")
        return folder

    def _change(self, project_id: str, change: Callable[[Record], Record], *, tables: bool = False) -> None:
        data, folder = self.library.data, self._folder(project_id)
        with data.changing(self.owner):
            self.check_wanted()
            record = self._record(project_id)
            if not self.has(project_id):  # the first change to a demo
                with data.scratch() as scratch:
                    (first := ProjectFolder(scratch / "project")).write(record)
                    data.place(first, self.owner, project_id)
            try:
                changed = change(record)
                data.check_room(self.owner, len(changed.to_bytes()) - len(record.to_bytes()))
                folder.write(changed)
            finally:
                if tables:
                    folder.remove_unused_tables(folder.record() or record)


def _plain(shelf: Shelf, model: BaseModel) -> dict[str, Any]:
    # A view lies over a scene's own, so a default that was chosen counts.
    return model.model_dump(mode="json", exclude_defaults=shelf == "choices", exclude_unset=shelf == "views")


def _choosing(record: Record, shelf: Shelf, name: str, chosen: BaseModel) -> Record:
    entries = dict(getattr(record, shelf))
    refused = understood(type(chosen).model_validate, entries.pop(name, {}))[1]
    latest = [*entries.items(), (name, _plain(shelf, chosen))][-MOST_VIEWS if shelf == "views" else 0 :]
    return record.setting_aside(f"{shelf}.{name}", refused).changed(**{shelf: dict(latest)})


def _updated(record: Record, **fields: Any) -> Record:
    if "recipe" in fields:
        record = record.setting_aside("recipe", stored_recipe(record)[1])
        fields["recipe"] = to_plain(fields["recipe"])
    return record.changed(**fields)


def write_upload(folder: ProjectFolder, upload: Upload, recipe: Recipe) -> StoredUpload:
    named = [recipe.learner, recipe.action, recipe.session, *(rule.column for rule in recipe.coding.rules)]
    tables = without_private(upload.tables, needed=list(filter(None, named)))
    stored = folder.write_tables(upload.id, upload.name[:LONGEST_NAME], tables)
    return stored.model_copy(update={"sources": upload.sources})


def store() -> ProjectStore:
    """That of whoever sent this request. On a host, there is none for a request without a visitor."""
    replaced = g.setdefault("replaced_choices", {}) if has_request_context() else {}
    return ProjectStore(library(), g.visitor if library().hosted else LOCAL, replaced=replaced)
