"""Opening files by their content, whatever their names say, within the limits."""

import gzip
import re
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet

from learnmap.pipelines.disk import opening
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs import limits
from learnmap.pipelines.logs.files.delimited import read_delimited
from learnmap.pipelines.logs.files.json_records import read_json, starts_like_json
from learnmap.pipelines.logs.files.spreadsheet import read_spreadsheet
from learnmap.pipelines.logs.files.table import Table, table_from_frame
from learnmap.pipelines.logs.files.xes import read_xes
from learnmap.pipelines.logs.values import natural_order

ACCEPTED = "CSV, TSV, XLSX, ODS, JSON, Parquet or XES, plain or in a zip or gzip"
SPREADSHEET_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# What a ProgSnap2 data set has beside its tables of events and learners, and programs in any archive.
PROGSNAP_PARTS = re.compile(r"(^|/)((CodeStates|Resources)/|(DatasetMetadata|CodeStates)\.csv$)")
PROGRAM = re.compile(r"(?i)\.(py|ipynb|java|c|h|cc|cpp|cs|js|ts|r|rmd|m|rb|go|rs|php|sql|sh|md|html?|css)$")
TELLING_BYTES = 32_768
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
KINDS = {"image": "a picture", "video": "a video", "audio": "a sound recording", "application/pdf": "a PDF"}
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, pa.ArrowException)


class _NoTableError(LearnmapError):
    """An error for a file given by itself, but only a note for a picture or a read-me in a zip."""


@dataclass(frozen=True, eq=False)
class Tables:
    """All that some files hold. Opening is the slow step, and no setting changes its result."""

    tables: tuple[Table, ...]
    notes: tuple[str, ...] = ()


def open_files(files: Mapping[str, Path]) -> Tables:
    """Open files, each under the name that messages call it by."""
    if not files:
        raise LearnmapError("Give at least one file.")
    with tempfile.TemporaryDirectory(prefix="learnmap-") as scratch:
        opener = _Opener(Path(scratch))
        with opening(*files.values()):
            total = sum(path.stat().st_size for path in files.values())
            limits.check_size(" with ".join(list(files)[:2]), total, limits.MAX_BYTES)
            tables = [table for name, path in files.items() for table in opener.open(name, path, 0)]
    return Tables(tuple(tables), tuple(opener.notes))


def from_frame(frame: pd.DataFrame) -> Tables:
    return Tables((table_from_frame("the DataFrame", frame),))


@dataclass
class _Opener:
    scratch: Path
    notes: list[str] = field(default_factory=list)
    files: int = 0
    unpacked: int = 0

    def open(self, name: str, path: Path, depth: int) -> list[Table]:
        self.files += 1
        _check_file_count(self.files)
        try:
            tables = self._tables(name, path, depth)
        except DAMAGE as error:
            raise LearnmapError(f"Download it again: {name} is damaged or cut off ({error}).") from error
        except UnicodeDecodeError as error:
            raise LearnmapError(f"Save it again as UTF-8: {name} mixes text encodings.") from error
        if not tables:
            raise _NoTableError(f"Export it again: {name} is empty, and holds no table.")
        return tables

    def _tables(self, name: str, path: Path, depth: int) -> list[Table]:
        content, has_zeros = _telling_bytes(path)
        size, start = path.stat().st_size, content[:4]
        found = chardet.detect(
            content, max_bytes=len(content) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB
        )
        kind, encoding = found["mime_type"] or "", found["encoding"]
        if encoding and has_zeros and not encoding.lower().startswith(("utf-16", "utf-32")):
            raise LearnmapError(f"Export it again: {name} holds zero bytes, so it is damaged or is not text.")
        if encoding:
            return _text_tables(name, path, encoding, size)
        if kind == "application/gzip":
            _check_depth(name, depth)
            with gzip.open(path) as packed:
                return self.open(name.removesuffix(".gz"), self._unpack(name, packed), depth + 1)
        if kind == "application/vnd.apache.parquet":
            return _parquet_tables(name, path)
        if start == OLD_EXCEL:
            return read_spreadsheet(name, path)
        if start.startswith(b"PK"):
            return self._zip_tables(name, path, depth)
        what = KINDS.get(kind) or KINDS.get(kind.partition("/")[0]) or "neither text nor a spreadsheet"
        raise _NoTableError(f"Give a log as {ACCEPTED}: {name} is {what}, not a log.")

    def _zip_tables(self, name: str, path: Path, depth: int) -> list[Table]:
        with zipfile.ZipFile(path) as archive:
            members = {one.filename: one for one in archive.infolist() if not one.is_dir()}
            size = sum(one.file_size for one in members.values())
            if "word/document.xml" in members or "ppt/presentation.xml" in members:
                raise _NoTableError(f"Give a log as {ACCEPTED}: {name} is a document, not a log.")
            if members.keys() & SPREADSHEET_MEMBERS:
                limits.check_size(f"{name}, unpacked,", size, limits.MAX_DOCUMENT_BYTES)
                return read_spreadsheet(name, path, is_ods="content.xml" in members)
            _check_depth(name, depth)
            members = self._without_programs(name, members)
            size = sum(one.file_size for one in members.values())
            _check_file_count(self.files + len(members))
            limits.check_size(f"{name}, unpacked,", self.unpacked + size, limits.MAX_BYTES)
            if any(one.flag_bits & 1 for one in members.values()):
                raise LearnmapError(f"Unpack it, and give the files inside: {name} has a password.")
            tables = []
            for member in natural_order(members):
                if PurePosixPath(member).name.startswith(".") or member.startswith("__MACOSX/"):
                    continue
                with archive.open(member) as packed:
                    unpacked = self._unpack(name, packed)
                try:
                    tables += self.open(member, unpacked, depth + 1)
                except _NoTableError:
                    self.notes.append(f"{member} in {name} holds no table and was not read.")
            return tables

    def _without_programs(self, name: str, members: dict[str, zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
        is_progsnap = any(PurePosixPath(member).name == "MainTable.csv" for member in members)
        others = {
            member: one
            for member, one in members.items()
            if not PROGRAM.search(member) and not (is_progsnap and PROGSNAP_PARTS.search(member))
        }
        if skipped := len(members) - len(others):
            self.notes.append(f"{skipped:,} file(s) of code or documentation in {name} were not read.")
        return others

    def _unpack(self, name: str, packed: IO[bytes] | gzip.GzipFile) -> Path:
        """Into a file named by us, never by the archive."""
        path = self.scratch / str(self.files)
        with path.open("wb") as target:
            while block := packed.read(4 * limits.MEGABYTE):
                self.unpacked += target.write(block)
                limits.check_size(f"{name}, unpacked,", self.unpacked, limits.MAX_BYTES)
        return path


def _telling_bytes(path: Path) -> tuple[bytes, bool]:
    """The start of a file and its lines beyond ASCII, which may come late; and whether it has zero bytes."""
    with path.open("rb") as content:
        telling = content.read(TELLING_BYTES)
        has_zeros = b"\0" in telling
        telling += b"" if has_zeros else content.readline(TELLING_BYTES)
        while not has_zeros and (block := content.read(limits.MEGABYTE) + content.readline(limits.MEGABYTE)):
            has_zeros = b"\0" in block
            if len(telling) < 4 * TELLING_BYTES and not block.isascii():
                telling += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return telling, has_zeros


def _text_tables(name: str, path: Path, encoding: str, size: int) -> list[Table]:
    with path.open(encoding=encoding) as text:
        start = text.read(200).lstrip()
    is_markup = start.lower().startswith(("<?xml", "<log", "<!", "<html"))
    if not is_markup and not starts_like_json(path, encoding):
        return read_delimited(name, path, encoding)
    limits.check_size(name, size, limits.MAX_DOCUMENT_BYTES)
    return (read_xes if is_markup else read_json)(name, path, encoding)


def _parquet_tables(name: str, path: Path) -> list[Table]:
    shape = parquet.read_metadata(path)
    limits.check_shape(name, shape.num_rows, shape.num_columns)
    size = sum(shape.row_group(group).total_byte_size for group in range(shape.num_row_groups))
    limits.check_size(f"{name}, unpacked,", size, limits.MAX_BYTES)
    # As dictionaries, so that a long value repeated in every row stays one value.
    table = parquet.read_table(path, read_dictionary=shape.schema.names)
    return [table_from_frame(name, table.to_pandas())]


def _check_depth(name: str, depth: int) -> None:
    if depth >= limits.MAX_ARCHIVE_DEPTH:
        raise LearnmapError(
            f"Unpack {name} first: it lies in archives nested more than {limits.MAX_ARCHIVE_DEPTH} deep."
        )


def _check_file_count(files: int) -> None:
    if files > limits.MAX_FILES:
        raise LearnmapError(f"Join the files into one table: there are more than {limits.MAX_FILES:,} files.")
