"""A task with its settings, on the sessions of one scope."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic

from learnmap.dashboard import address
from learnmap.dashboard.jobs.board import JobState, Order
from learnmap.dashboard.jobs.keys import job_key
from learnmap.dashboard.jobs.supervisor import supervisor
from learnmap.dashboard.jobs.task import Given, Result, Saved, Task
from learnmap.dashboard.projects.owned import DEMOS, store
from learnmap.dashboard.projects.sharing import READ_ONLY, SharedProject
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.storage.conversion import result_settings
from learnmap.dashboard.storage.data_folder import HOUSE
from learnmap.dashboard.storage.results import read_result, sessions_digest
from learnmap.pipelines.errors import LearnmapError

OUTDATED = "The saved result does not fit this release of learnmap. It is kept, but has to be computed again."


@dataclass(frozen=True)
class Job(Generic[Given, Result]):
    scope: Scope
    task: Task[Given, Result]
    settings: Given

    @cached_property
    def key(self) -> str:
        """Never taken from a request, and only ever looked up within the asker's own project."""
        return job_key(self.scope, self.task.name, self.settings)

    @property
    def state(self) -> JobState:
        project, board = self.scope.project.id, supervisor().board
        # The board is read first, because a result is written before its job leaves the board.
        own = board.state(store().owner, project, self.key)
        house = board.state(HOUSE, project, self.key) if project in DEMOS else JobState()
        if self.result() is not None:
            return JobState("done", 1.0)
        if own.status != "idle":
            return own
        if house.active:
            return house
        outdated = not self.scope.project.read_only and store().result(project, self.key)
        return JobState("failed", message=OUTDATED) if outdated else own

    def result(self) -> Result | None:
        if not (file := self._file):
            return None
        # The file is part of the name, since visitors share a demo's cache but not their results.
        return self.scope.cached((file, file.stat().st_mtime_ns), lambda: self._rebuilt(file))

    @property
    def _file(self) -> Path | None:
        # A model can be applied to the pseudonymised log. Other results follow the owner's order of learners.
        if self.scope.project.read_only and (not self.task.is_portable or self.scope.filters.learners):
            return None
        return store().result(self.scope.project.id, self.key)

    def _rebuilt(self, file: Path) -> Result | None:
        sessions = self.scope.sessions
        try:
            stored = read_result(file)
            same_sessions = self.scope.project.read_only or stored.sessions == sessions_digest(sessions)
            settings = self.task.settings.model_validate(result_settings(stored.task, stored.settings))
            if same_sessions and settings == self.settings:
                project, data = self.scope.project, stored.data
                if project.read_only:
                    data = SharedProject.open(store().library, project.id).masked_fits(data)
                return self.task.rebuild(Saved(data, stored.arrays), sessions)
        except Exception:  # whatever another release or an imported file holds, the project stays usable
            logging.getLogger("learnmap").info("A saved result was not understood.", exc_info=True)
        return None

    def start(self, *, asked: bool = True) -> None:
        """A job that nobody `asked` for gives way to others, and does not undo a cancel or a failure.

        A refusal takes back the settings that were just chosen for it, so the earlier result stays on show.
        """
        try:
            self._submit(asked)
        except LearnmapError:
            store().take_back_choices()
            raise

    def _submit(self, asked: bool) -> None:
        project, status = self.scope.project, self.state.status
        if project.read_only and asked:
            raise LearnmapError(READ_ONLY)
        if not project.read_only and (status == "idle" or (asked and status != "done")):
            _ = self.scope.sessions  # a mistake in the filters is told now
            order = Order(
                owner=store().owner,
                project=project.id,
                key=self.key,
                task=self.task.name,
                settings=self.settings.model_dump_json(),
                query=address.query_of(project.id, self.scope.filters),
                asked=asked,
            )
            supervisor().submit(order)

    def cancel(self) -> None:
        supervisor().board.cancel(store().owner, self.scope.project.id, self.key)
