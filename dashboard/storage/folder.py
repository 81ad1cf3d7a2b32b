"""The folder of one project."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from learnmap.dashboard.storage.disk import content_of, replacing
from learnmap.dashboard.storage.record import (
    DAMAGED,
    DamagedError,
    Record,
    StoredTable,
    StoredUpload,
    table_file,
)
from learnmap.dashboard.storage.tables import read_cells, write_cells
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import Table

RECORD = "project.json"


@dataclass(frozen=True)
class ProjectFolder:
    """Its record is written last and names the tables in use, so that one write commits any change."""

    path: Path

    def record(self) -> Record | None:
        try:
            return Record.parse(content_of(self.path / RECORD))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, record: Record) -> None:
        content = record.to_bytes()
        with replacing(self.path / RECORD) as file:
            file.write(content)

    def tables(self, upload: StoredUpload) -> Tables:
        tables = []
        try:
            for table, file in zip(upload.tables, upload.files, strict=True):
                if table.checksum and table.checksum != _checksum(self.path / file):
                    raise ValueError("not the file that was written")
                tables.append(Table(table.name, read_cells(self.path / file), table.notes))
        except LearnmapError:
            raise
        except (OSError, ValueError, pa.ArrowException) as error:
            raise DamagedError(DAMAGED) from error
        return Tables(tuple(tables), upload.notes)

    def write_tables(self, upload_id: str, name: str, opened: Tables) -> StoredUpload:
        described = []
        for number, table in enumerate(opened.tables):
            with replacing(path := self.path / table_file(upload_id, number)) as file:
                write_cells(table.cells, file)
            described.append(StoredTable(name=table.name, notes=table.notes, checksum=_checksum(path)))
        return StoredUpload(id=upload_id, name=name, tables=tuple(described), notes=opened.notes)

    def remove_unused_tables(self, record: Record) -> None:
        used = {self.path / file for upload in record.uploads for file in upload.files}
        for path in set(self.path.glob("tables/*")) - used:
            path.unlink()

    def result(self, key: str) -> Path:
        return self.path / "results" / f"{key}.json"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
