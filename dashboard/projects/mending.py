"""Making a damaged project whole again, with all that is still sound in it."""

import shutil
from contextlib import suppress
from dataclasses import replace

from learnmap.dashboard.projects.demos import DEMOS
from learnmap.dashboard.projects.opened import Upload
from learnmap.dashboard.projects.owned import ProjectStore, write_upload
from learnmap.dashboard.storage.folder import RECORD
from learnmap.dashboard.storage.record import DAMAGED, stored_recipe
from learnmap.dashboard.storage.salvage import salvage
from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs.reading import interpret

DAMAGED_RECORD = "project.damaged.json"


def mend(store: ProjectStore, project_id: str, log: Upload | None = None) -> None:
    """Drops what cannot be read. `log` is the log read again, which is needed if its own tables are lost."""
    data = store.library.data
    folder = data.folder(store.owner, project_id)
    with data.changing(store.owner):
        store.check_wanted()
        if not folder.path.exists():
            raise data.missing()
        found = salvage(folder)
        record = found.record
        if not found.log_is_sound and project_id not in DEMOS:
            if not log:
                raise LearnmapError(DAMAGED)
            recipe = stored_recipe(record)[0]
            with suppress(AmbiguityError):  # the page asks
                interpret(log.tables, None, recipe.of_log_alone)
            # Results are found by the log's id, and shown only if their sessions come out the same.
            log = replace(log, id=record.log.id, name=record.log.name) if record.log else log
            data.check_room(store.owner, sum(table.cells.size for table in log.tables.tables))
            record = record.changed(log=write_upload(folder, log, recipe))
        if found.record_is_damaged:
            shutil.copyfile(folder.path / RECORD, folder.path / DAMAGED_RECORD)
        folder.write(record)
        folder.remove_unused_tables(record)
    store.library.forget(project_id)
