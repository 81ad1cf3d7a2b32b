"""A project as one file: a zip of its folder."""

import re
import shutil
import zipfile
from pathlib import Path
from typing import IO

from learnmap.dashboard.storage import record
from learnmap.dashboard.storage.disk import replacing
from learnmap.dashboard.storage.folder import RECORD, ProjectFolder
from learnmap.dashboard.storage.record import DAMAGED, ID, Record
from learnmap.dashboard.storage.results import read_result
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs import limits
from learnmap.pipelines.logs.files.containers import DAMAGE

ENDING = ".learnmap"
MEMBER = re.compile(
    rf"project\.json|tables/{ID}\.\d{{1,4}}\.parquet|results/[0-9a-f-]{{1,64}}\.(json|parquet)"
)
MOST_MEMBERS = 4 * limits.MAX_FILES


def pack(folder: ProjectFolder, file: IO[bytes]) -> None:
    """Its read-only link stays behind."""
    with zipfile.ZipFile(
        file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for path in sorted(folder.path.rglob("*")):
            if MEMBER.fullmatch(name := path.relative_to(folder.path).as_posix()):
                archive.write(path, name)


def unpack(path: Path, folder: ProjectFolder) -> Record:
    """Into an empty folder. Everything is read once, so that what is past a limit is refused now."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_members(archive.infolist())
            for member in archive.infolist():
                with archive.open(member) as packed, replacing(folder.path / member.filename) as file:
                    shutil.copyfileobj(packed, file)  # zipfile stops at the size that was declared
    except DAMAGE as error:
        raise LearnmapError(DAMAGED) from error
    found = folder.record()
    if not found or not found.log:
        raise LearnmapError(DAMAGED)
    folder.remove_unused_tables(found)
    limits.check_size(
        "The project's results", sum(map(_size, folder.path.glob("results/*.json"))), limits.MAX_BYTES
    )
    return found


def _check_members(members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MOST_MEMBERS:
        raise LearnmapError(f"A project holds at most {MOST_MEMBERS:,} files. Open its log instead.")
    for member in members:
        if not MEMBER.fullmatch(member.filename) or member.flag_bits & 1:
            raise LearnmapError(
                f"“{member.filename[:80]}” does not belong in a learnmap project. Export the project again."
            )
        if member.filename.endswith(".json"):
            most = record.MOST_BYTES if member.filename == RECORD else 5 * record.MOST_BYTES
            limits.check_size(member.filename, member.file_size, most)
    limits.check_size("The project, unpacked,", sum(one.file_size for one in members), limits.MAX_BYTES)


def _size(result: Path) -> int:
    try:
        return read_result(result).size
    except (ValueError, TypeError, LookupError, AttributeError, OSError, *DAMAGE) as error:
        raise LearnmapError(DAMAGED) from error
