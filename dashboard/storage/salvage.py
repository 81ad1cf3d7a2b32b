"""What is still sound in a damaged project."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic_core import from_json

from learnmap.dashboard.storage.conversion import converted
from learnmap.dashboard.storage.folder import RECORD, ProjectFolder
from learnmap.dashboard.storage.record import FORMAT, DamagedError, Record, StoredUpload, understood


@dataclass(frozen=True)
class Salvage:
    record: Record  # without the tables of learners that are lost
    lost: tuple[str, ...]  # the names of the uploads that cannot be read
    record_is_damaged: bool
    log_is_sound: bool


def salvage(folder: ProjectFolder) -> Salvage:
    """Reads every table of the project, and changes nothing."""
    try:
        record, record_is_damaged = folder.record() or Record.new(), False
    except DamagedError:
        record, record_is_damaged = _readable_part(folder), True
    lost = [one for one in record.uploads if not _is_sound(folder, one)]
    if any(one in lost for one in record.learners):
        record = record.changed(learners=tuple(one for one in record.learners if one not in lost))
    log_is_sound = record.log is not None and record.log not in lost
    return Salvage(record, tuple(one.name for one in lost), record_is_damaged, log_is_sound)


def _is_sound(folder: ProjectFolder, upload: StoredUpload) -> bool:
    try:
        folder.tables(upload)
    except DamagedError:
        return False
    return True


def _readable_part(folder: ProjectFolder) -> Record:
    """Returns the fields of project.json that come before the damage, and are still valid."""
    plain: dict[str, Any] = {}
    with suppress(OSError, ValueError, TypeError):
        plain = dict(from_json((folder.path / RECORD).read_bytes().partition(b"\0")[0], allow_partial=True))
    if plain.get("format") == 1:
        plain = converted(plain)
    made = datetime.fromtimestamp(folder.path.stat().st_mtime, UTC)
    fields = {name: value for name, value in plain.items() if name != "format"}
    record = understood(
        lambda some: Record.model_validate({"format": FORMAT, "created": made} | some), fields
    )[0]
    if record.log and not record.log.tables[0].checksum:  # so its results have the keys of format 1
        record = record.changed(from_format=1)
    unnamed = [
        one for one in _uploads_on_disk(folder) if one.id not in {known.id for known in record.uploads}
    ]
    if unnamed and not record.log:
        record = record.changed(log=unnamed.pop(0).model_copy(update={"name": "Recovered project"}))
    return record.changed(learners=(*record.learners, *unnamed)) if unnamed else record


def _uploads_on_disk(folder: ProjectFolder) -> list[StoredUpload]:
    """Returns them from the largest, which is taken for the log. Only the record knew their names."""
    sizes: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for path in folder.path.glob("tables/*.parquet"):
        sizes[upload_id := path.name.partition(".")[0]] += path.stat().st_size
        counts[upload_id] += 1
    found = []
    for number, (upload_id, _) in enumerate(sizes.most_common()):
        name = f"Recovered table {number}" if number else "the recovered log"
        tables = [{"name": f"{name}/{at + 1}" if at else name} for at in range(counts[upload_id])]
        with suppress(ValueError):
            found.append(StoredUpload.model_validate({"id": upload_id, "name": name, "tables": tables}))
    return found
