"""Where everyone's projects lie, how much they may store, and for how long."""

import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock

from learnmap.dashboard.projects.memo import Memo
from learnmap.dashboard.settings import ServerSettings
from learnmap.dashboard.storage.disk import move, saving, size_of
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.dashboard.storage.links import Links
from learnmap.dashboard.storage.record import ID, Record
from learnmap.pipelines.disk import UNFINISHED
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.limits import MEGABYTE

HOUSE = "demos"  # the owner of the results that all visitors share; a visitor's name is a digest
DRAFT_LIFE = timedelta(days=1)
SCRATCH_SECONDS = 3_600
MOST_PROJECTS = 100  # of one visitor


class DataFolder:
    """A path starts from its owner, so the id of another's project leads nowhere."""

    def __init__(self, settings: ServerSettings, *, hosted: bool) -> None:
        self.settings, self.hosted = settings, hosted
        self.root = settings.data.expanduser().resolve()
        self.links = Links(self.root)
        self.addresses = Links(self.root, "addresses", "address.json")  # of live classes
        self._total = Memo(size=1, seconds=10)
        try:
            self.root.mkdir(0o700, parents=True, exist_ok=True)
            for name in ("visitors" if hosted else "projects", "scratch", "locks"):
                (self.root / name).mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise LearnmapError(
                f"Cannot keep projects in {self.root}: {error.strerror}. Set LEARNMAP_DATA to another folder."
            ) from error

    def home(self, owner: str) -> Path:
        return self.root / "visitors" / owner if self.hosted else self.root / "projects"

    def folder(self, owner: str, project_id: str) -> ProjectFolder:
        if not re.fullmatch(ID, project_id):
            raise self.missing()
        return ProjectFolder(self.home(owner) / project_id)

    def owner_of(self, folder: ProjectFolder) -> str:
        """Return whose project this is. Only a host has several owners, and only a host makes links."""
        return folder.path.parent.name

    def folders(self, owner: str) -> list[ProjectFolder]:
        return [ProjectFolder(path) for path in self.home(owner).glob("*/")]

    def missing(self) -> LearnmapError:
        """The same words whether the project is gone or is someone else's."""
        cause = "has expired, was deleted, or belongs to another browser" if self.hosted else "was deleted"
        return LearnmapError(f"That project {cause}. Drop its file here to open it again.")

    def record(self, folder: ProjectFolder) -> Record | None:
        """Nothing is read past its time, whenever the sweep comes."""
        record = folder.record()
        return None if record is None or self._has_expired(folder, record) else record

    def expiry(self, record: Record) -> datetime | None:
        lives = [timedelta(hours=self.settings.keep_hours)] * self.hosted + [DRAFT_LIFE] * record.draft
        return record.created + min(lives) if lives else None

    def _has_expired(self, folder: ProjectFolder, record: Record) -> bool:
        expiry = self.expiry(record)
        return expiry is not None and expiry <= datetime.now(UTC) and folder.path.parent.name != HOUSE

    @contextmanager
    def changing(self, owner: str) -> Iterator[None]:
        """One change at a time, across processes. Owners share a few locks, which never need removing."""
        with saving(), FileLock(self.root / "locks" / owner[:2], fallback_to_soft=False):
            yield

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with saving(), tempfile.TemporaryDirectory(dir=self.root / "scratch") as path:
            yield Path(path)

    def check_room(self, owner: str, more: int) -> None:
        if not self.hosted or owner == HOUSE or more <= 0:
            return
        if size_of(self.home(owner)) + more > self.settings.visitor_mb * MEGABYTE:
            raise LearnmapError(
                f"That would take you past the {self.settings.visitor_mb:g} MB that a visitor may store. "
                "Delete a project on the Projects page."
            )
        if more > MEGABYTE / 10:
            self._total.forget(lambda _: True)
        if (
            self._total.get(None, lambda: size_of(self.root / "visitors")) + more
            > self.settings.total_mb * MEGABYTE
        ):
            raise LearnmapError(
                "This server's storage is full. Try later, or run learnmap on your own machine."
            )

    def place(self, finished: ProjectFolder, owner: str, project_id: str) -> None:
        """Moves a whole project in from the scratch folder, in one step. Call it while `changing`."""
        target = self.folder(owner, project_id)
        self.check_room(owner, size_of(finished.path))
        if self.hosted and len(self.folders(owner)) >= MOST_PROJECTS:
            raise LearnmapError(
                f"A visitor may have {MOST_PROJECTS} projects. Delete one on the Projects page."
            )
        if not self.record(target):
            self.remove(target)
        self.home(owner).mkdir(exist_ok=True)
        move(finished.path, target.path)

    def remove(self, folder: ProjectFolder) -> None:
        if folder.path.exists():
            self.links.revoke(folder)
            self.addresses.revoke(folder)
            move(folder.path, doomed := self.root / "scratch" / secrets.token_hex(8))
            shutil.rmtree(doomed)

    def sweep(self) -> None:
        """Removes what has expired, and what a killed process left unfinished."""
        for owner in [path.name for path in self.root.glob("visitors/*/")] if self.hosted else ["local"]:
            for folder in self.folders(owner):
                with suppress(LearnmapError), self.changing(owner):
                    self._sweep_project(folder)
            if self.hosted:
                with suppress(LearnmapError), self.changing(owner):
                    self.home(owner).rmdir()  # refused unless it is empty
        for path in self.root.glob("scratch/*/"):
            with suppress(OSError):
                if _age(path) > SCRATCH_SECONDS:
                    shutil.rmtree(path)

    def _sweep_project(self, folder: ProjectFolder) -> None:
        try:
            record = folder.record()
        except LearnmapError:
            record = None
        if record is None:
            if self.hosted and _age(folder.path) > 3_600 * self.settings.keep_hours:
                self.remove(folder)
        elif self._has_expired(folder, record):
            self.remove(folder)
        else:
            for path in folder.path.rglob(f"*{UNFINISHED}"):
                path.unlink()


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
