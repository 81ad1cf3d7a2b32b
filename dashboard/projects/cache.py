"""What one server process holds: the data folder, and what it has computed from projects."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

from flask import current_app

from learnmap.dashboard.projects.demos import DEMOS
from learnmap.dashboard.projects.memo import Memo
from learnmap.dashboard.projects.opened import Project, Upload
from learnmap.dashboard.settings import ServerSettings
from learnmap.dashboard.storage.conversion import still_in_force
from learnmap.dashboard.storage.data_folder import DataFolder
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.dashboard.storage.record import DAMAGED, DamagedError, Record, StoredUpload, stored_recipe
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.reading import interpret

# Sizes are counted in rows. A small log weighs more than its rows, and the largest still fit.
ROWS_KEPT = 3_000_000
MOST_LOGS, FEWEST_LOGS = 24, 4
ROWS_OF_LEARNERS = 2_000
MOST_LIVE_CLASSES = 64  # any other is read again from its journal
RESULTS_OF_SESSIONS = 96
HOSTED_SECONDS = 3_600  # so that a deleted log also leaves the memory of other processes


class Workspace:
    """A log with everything computed from it, so that both are freed together."""

    def __init__(self, log: EventLog) -> None:
        self.log = log
        self.weight = min(max(len(log.report.table), ROWS_KEPT // MOST_LOGS), ROWS_KEPT // FEWEST_LOGS)
        self._cuts = Memo(ROWS_KEPT // self.weight)

    def results(self, sessions_key: Hashable) -> Memo:
        return self._cuts.get(sessions_key, lambda: Memo(RESULTS_OF_SESSIONS))

    def shed(self) -> bool:
        return self._cuts.drop_oldest()


class Library:
    def __init__(self, settings: ServerSettings, *, hosted: bool) -> None:
        self.settings, self.hosted = settings, hosted
        self.data = DataFolder(settings, hosted=hosted)
        seconds = HOSTED_SECONDS if hosted else math.inf
        # Their keys start with a project's id. The ids of uploads may come from an imported file.
        self._tables = Memo(MOST_LOGS * FEWEST_LOGS, seconds=seconds, weigh=_weight_of_tables)
        self._workspaces = Memo(ROWS_KEPT, seconds=seconds, weigh=lambda workspace: workspace.weight)
        self.live = Memo(MOST_LIVE_CLASSES, seconds=seconds)

    def project(self, folder: ProjectFolder, record: Record) -> Project:
        project_id = folder.path.name

        def upload(stored: StoredUpload) -> Upload:
            read = partial(self._tables.get, (project_id, stored.id), partial(folder.tables, stored))
            return Upload(stored.name, read, stored.id, stored.source_names)

        if record.log:
            project = Project(id=project_id, log=upload(record.log), simulated=record.simulated)
        elif project_id in DEMOS:
            project = DEMOS[project_id]()
        else:
            raise DamagedError(DAMAGED)
        if "learners" in record.model_fields_set:
            project = replace(project, learners=tuple(map(upload, record.learners)))
        if "recipe" in record.model_fields_set:
            recipe, refused = stored_recipe(record)
            project = replace(project, recipe=recipe, not_understood=tuple(refused))
        old_defaults = still_in_force(record.settings) if record.old_defaults else []
        return replace(
            project,
            draft=record.draft,
            expires=self.data.expiry(record),
            from_format=record.from_format,
            new_defaults=tuple(dict.fromkeys(one.news for one in old_defaults if one.news)),
        )

    def workspace(self, project: Project, read: Callable[[], EventLog] | None = None) -> Workspace:
        """Cutting sessions in another way does not read the log again."""
        uncut = replace(project.recipe, gap=None, min_length=1, max_length=None)

        def interpreted() -> EventLog:
            return interpret(project.log.tables, [one.tables for one in project.learners], uncut)

        key = (project.id, project.log.id, project.learner_ids, uncut)
        return self._workspaces.get(key, lambda: Workspace((read or interpreted)()))

    def forget(self, project_id: str | None) -> None:
        for memo in (self._tables, self._workspaces, self.live):
            memo.forget(lambda key: key[0] == project_id)

    def shed(self) -> bool:
        """Free something, but keep the log that was used last. Say whether there was anything to free."""
        if self._tables.drop_oldest() | self._workspaces.drop_oldest():
            return True
        return any(workspace.shed() for workspace in self._workspaces.values()) or self.live.drop_oldest()

    def sweep(self) -> None:
        self.data.sweep()
        self.forget(None)


def _weight_of_tables(opened: Tables) -> int:
    """A few logs fill the cache, but a project's many small tables of learners do not."""
    return MOST_LOGS // 2 if sum(len(table.cells) for table in opened.tables) > ROWS_OF_LEARNERS else 1


def library() -> Library:
    """That of the app that is answering this request."""
    return current_app.extensions["projects"]
