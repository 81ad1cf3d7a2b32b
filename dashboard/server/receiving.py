"""What becomes of dropped files: a new project, an update, tables of learners, or a mended log."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from dash import get_relative_path

from learnmap.dashboard import address
from learnmap.dashboard.hosting.reading import read_apart
from learnmap.dashboard.live.lifecycle import has_journal
from learnmap.dashboard.projects.learner_tables import is_of_few, matched_alone, matches_of, with_table
from learnmap.dashboard.projects.mending import mend
from learnmap.dashboard.projects.opened import upload_name
from learnmap.dashboard.projects.owned import DEMOS, Project, ProjectStore, Upload
from learnmap.dashboard.projects.sharing import READ_ONLY
from learnmap.dashboard.scope import Scope, log_of
from learnmap.dashboard.server.questions import ask
from learnmap.dashboard.server.updating import Update
from learnmap.dashboard.storage.archive import ENDING
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.dashboard.storage.intake import check_together, open_learner_files, open_log, open_project
from learnmap.pipelines.errors import AmbiguityError, LearnmapError, NotALogError
from learnmap.pipelines.logs import wording
from learnmap.pipelines.logs.learners.attributes import is_grade_name
from learnmap.pipelines.logs.learners.matching import TableQuestionError
from learnmap.pipelines.logs.learners.telling import kind_of
from learnmap.pipelines.logs.updating import two_exports

Answer = dict[str, Any]  # for assets/upload.js: "open" is an address, "redraw" a flag, the rest is shown
Result = TypeVar("Result")


@dataclass(frozen=True)
class Dropped:
    """Received files. Every question about them is asked before anything is stored."""

    files: dict[str, Path]
    scratch: Path
    store: ProjectStore
    open_id: str  # of the project that was open

    def take(self, kind: str | None) -> Answer:
        """`kind` is that of the button with which the files were chosen."""
        if kind == "project" or any(name.lower().endswith(ENDING) for name in self.files):
            if len(self.files) != 1:
                raise LearnmapError("Import one project at a time, with no other file.")
            folder = ProjectFolder(self.scratch / "project")
            return _opened(self.store.adopt(folder, self._read(open_project, *self.files.values(), folder)))
        if kind == "learners":
            return self._add_learners(self._as_learners())
        log = Upload(upload_name(list(self.files)), self._read(open_log, self.files), sources=(*self.files,))
        if kind == "mend":
            mend(self.store, self.open_id, log)
            return {"redraw": True, "title": "The project is whole again", "news": "Its log was read anew."}
        return self._take_either(Project(log=log))

    def _read(self, function: Callable[..., Result], *arguments: Any) -> Result:
        library = self.store.library
        call = partial(function, *arguments, rehearsing=library.hosted)
        found = read_apart(call, library.settings, self.scratch) if library.hosted else call()
        self.store.check_wanted()
        return found

    def _take_either(self, new: Project) -> Answer:
        """A table whose rows are the open log's learners is about them, unless the user says otherwise."""
        kind, problem = kind_of(new.log.tables.tables), _problem_of(new)
        is_log = kind != "learners" and (problem is None or isinstance(problem, AmbiguityError))
        if kind != "learners" and (updated := self._update_with(new.log)):
            return updated
        is_on_a_demo = self.open_id in DEMOS  # whose learners a real log can only share by chance
        if (kind == "log" and not isinstance(problem, NotALogError)) or (is_log and is_on_a_demo):
            return self._open(new, problem)
        try:
            uploads = self._as_learners()
            is_about_them = self._is_about_the_learners(uploads)
        except LearnmapError as unmatched:
            if is_log:
                return self._open(new, problem)
            cause = (
                f"{new.log.name} is a table about learners, not a log of their events. Open their log first."
            )
            if kind != "learners" and problem:
                cause = problem.on_screen
            tried = f"\n\nIt was also tried as grades for the open log. {unmatched.on_screen}"
            return self._open(new, LearnmapError(cause + tried))
        if is_log and not (is_about_them and self._is_meant_as_learners(new.log.name)):
            return self._open(new, problem)
        return self._add_learners(uploads)

    def _update_with(self, export: Upload) -> Answer | None:
        """Returns None unless the export is of the open project's course, and its owner wants it there."""
        scope = Scope(address.query_of(self.open_id))
        try:
            project = scope.project
            if project.read_only or project.id in DEMOS or has_journal(project.id) or _problem_of(project):
                return None
        except LearnmapError:  # nothing is open
            return None
        if not (both := two_exports(project.log.tables, export.tables, project.recipe)):
            return None
        self.store.check_wanted()
        update = Update(scope, export, both)
        after, learners = update.project, [one.tables for one in project.learners]
        try:
            if not update.is_wanted(
                partial(self._read, check_together, after.log.tables, learners, after.recipe)
            ):
                return None
            update.apply(self.store)
        except LearnmapError as error:
            raise LearnmapError(f"{error.on_screen} The project is as it was.") from error
        return _opened(project.id) | {"redraw": True, "updated": True}

    def _open_project(self) -> Project:
        project = self.store.get(self.open_id)
        if project.read_only:
            raise LearnmapError(READ_ONLY)
        return project

    def _as_learners(self) -> list[Upload]:
        project = self._open_project()
        earlier = [one.tables for one in project.learners]
        opened = self._read(open_learner_files, self.files, project.log.tables, earlier, project.recipe)
        return [Upload(name, tables) for name, tables in zip(self.files, opened, strict=True)]

    def _is_about_the_learners(self, uploads: list[Upload]) -> bool:
        """Raises if one of them matches nobody, and is false if they match too few for that to be sure."""
        try:
            matches = [matched_alone(self._open_project(), one) for one in uploads]
        except TableQuestionError as error:
            return len(error.choices) > 1  # two keys match well, as against one that may match by chance
        return not any(map(is_of_few, matches))

    def _is_meant_as_learners(self, name: str) -> bool:
        question = (
            f"The rows of {name} are about the learners of {self._open_project().log.name}. "
            "Its columns could describe them, or be sequences of their own."
        )
        choices = {"learners": "Add it to this project", "log": "Open it as a log"}
        return ask(f"What is {name}?", question, choices) == "learners"

    def _open(self, project: Project, problem: LearnmapError | None) -> Answer:
        """A log that cannot be read yet is kept as a draft, whose page asks or lets the user mend it."""
        self.store.add(replace(project, draft=problem is not None))
        if problem is None:
            report = log_of(project).report  # an unread table may have been meant as the gradebook
            return _opened(project.id) | (
                {"unread": report.unread[0]} if report.unread and not report.match else {}
            )
        if isinstance(problem, AmbiguityError):
            return _opened(project.id)
        mend_at = get_relative_path("/data/columns") + address.query_of(project.id)
        return {"error": problem.on_screen, "mend": mend_at}

    def _add_learners(self, uploads: list[Upload]) -> Answer:
        project = before = self._open_project()
        for upload in uploads:
            project = with_table(project, upload, ask)
        if log_of(project).learners.equals(log_of(before).learners):
            news = f"The project already has everything in {upload_name(list(self.files))}."
            return {"redraw": True, "title": "Nothing was changed", "news": news}
        self.store.change_data(before, project)
        names = {name for one in project.learners if one not in before.learners for name in one.table_names}
        added = [one for one in matches_of(project) if one.file in names]
        what = "Grades" if any(is_grade_name(name) for one in added for name in one.columns) else "Table"
        replaced = any(
            one.overlap == "replace" for one in project.recipe.learner_tables if one.table in names
        )
        news = " ".join(wording.about_match(one) for one in added[:3])
        return {"redraw": True, "title": f"{what} {'replaced' if replaced else 'added'}", "news": news}


def _problem_of(project: Project) -> LearnmapError | None:
    try:
        log_of(project)
    except LearnmapError as error:
        return error
    return None


def _opened(project_id: str) -> Answer:
    return {"open": get_relative_path("/") + address.query_of(project_id)}
