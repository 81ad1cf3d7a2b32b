"""The jobs that are waiting, running or have failed. A job that is done is a file in its project."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson
import psutil

from learnmap.dashboard.storage.data_folder import HOUSE
from learnmap.pipelines.errors import LearnmapError

Status = Literal["idle", "waiting", "running", "done", "cancelled", "failed"]
SECONDS_REMEMBERED = 3_600
SECONDS_FOR_A_FREE_WORKER = 0.5

SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS jobs (
    number INTEGER PRIMARY KEY AUTOINCREMENT, owner, project, key, task, settings, query, asked, added,
    status DEFAULT 'waiting', fraction DEFAULT 0.0, message DEFAULT '', payload DEFAULT 'null', pid, born,
    UNIQUE (owner, project, key)
)"""
THE_JOB = "owner = ? AND project = ? AND key = ?"
OPEN = "status IN ('waiting', 'running')"
STILL_RUNNING = "number = ? AND status = 'running'"
TURNS = f"asked DESC, CASE WHEN asked OR owner = '{HOUSE}' THEN number ELSE -number END"
WAIT_AGAIN = "UPDATE jobs SET status = 'waiting', fraction = 0, payload = 'null'"


@dataclass(frozen=True)
class JobState:
    status: Status = "idle"
    fraction: float = 0.0
    message: str = ""
    payload: Any = None

    @property
    def active(self) -> bool:
        return self.status in ("waiting", "running")


@dataclass(frozen=True, kw_only=True)
class Order:
    """One request to run a job. It holds no data, so that any process can take it."""

    owner: str
    project: str
    key: str
    task: str
    settings: str  # JSON
    query: str
    asked: bool  # False for what a page starts by itself, which gives way to what a user starts


class Room(NamedTuple):
    """How many jobs may be open. Those that nobody asked for are counted apart."""

    own: int
    total: int


class OwnJob(NamedTuple):
    number: int
    task: str
    project: str
    status: Status
    fraction: float


class Ahead(NamedTuple):
    """What a waiting job waits for: the next of its owner's other jobs, and how many jobs of other owners."""

    own: OwnJob | None
    others: int


class JobBoard:
    """The processes of a host share one file. Without a file, the board is this process's alone."""

    def __init__(self, file: Path | None) -> None:
        self._lock = threading.RLock()
        self._jobs = sqlite3.connect(
            file or ":memory:", timeout=20, isolation_level=None, check_same_thread=False
        )
        self._jobs.executescript(SCHEMA)

    def _ask(self, statement: str, *values: Any) -> list[Any]:
        try:
            with self._lock:
                return self._jobs.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise LearnmapError(
                "The server cannot note its jobs, perhaps for a full disk. Try later."
            ) from error

    @contextmanager
    def _as_one_step(self) -> Iterator[None]:
        with self._lock:
            self._ask("BEGIN IMMEDIATE")
            try:
                yield
                self._ask("COMMIT")
            finally:
                self._jobs.rollback()

    def state(self, owner: str, project: str, key: str) -> JobState:
        found = self._ask(
            f"SELECT status, fraction, message, payload FROM jobs WHERE {THE_JOB}", owner, project, key
        )
        for status, fraction, message, payload in found:
            return JobState(status, fraction, message, orjson.loads(payload))
        return JobState()

    def ahead(self, owner: str, project: str, key: str) -> Ahead:
        """Find the jobs that are running, or will be taken before this one."""
        queue = self._ask(
            f"""SELECT {THE_JOB}, owner, number, task, project, status, fraction FROM jobs WHERE {OPEN}
            ORDER BY status = 'waiting', {TURNS}""",
            *(owner, project, key),
        )
        found = [job[1:] for job in takewhile(lambda job: not job[0], queue)]
        own = [OwnJob(*job) for whose, *job in found if whose == owner]
        return Ahead(next(iter(own), None), len(found) - len(own))

    def add(self, order: Order, room: Room) -> None:
        """Does nothing if the same job is open."""
        job = (order.owner, order.project, order.key)
        with self._as_one_step():
            for (asked,) in self._ask(f"SELECT asked FROM jobs WHERE {THE_JOB} AND {OPEN}", *job):
                if order.asked and not asked:
                    self._make_room(order, room)
                    self._ask(f"UPDATE jobs SET asked = 1 WHERE {THE_JOB}", *job)
                return
            if self._make_room(order, room):
                self._ask(
                    f"DELETE FROM jobs WHERE NOT {OPEN} AND added < ?", time.time() - SECONDS_REMEMBERED
                )
                self._ask(
                    "REPLACE INTO jobs (owner, project, key, task, settings, query, asked, added) "
                    "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    *astuple(order),
                    time.time(),
                )

    def _make_room(self, new: Order, room: Room) -> bool:
        alike = self._ask(
            f"SELECT number, owner FROM jobs WHERE {OPEN} AND asked = ? ORDER BY number", new.asked
        )
        own = [number for number, owner in alike if owner == new.owner]
        if len(own) >= room.own:
            if new.asked:
                raise LearnmapError(
                    f"{room.own} of your analyses are running or waiting already. "
                    "Try again when one has ended."
                )
            self._ask("DELETE FROM jobs WHERE number = ?", own[0])
        elif len(alike) >= room.total:
            if new.asked:
                raise LearnmapError("This server has too many analyses waiting. Try again in a few minutes.")
            return False
        return True

    def take(self, only: str | None = None) -> tuple[int, Order] | None:
        """The oldest job that a user asked for, else the newest that a page began, else a demo's.

        An owner has one running at a time. With `only`, the jobs of all other owners go on waiting.
        """
        for number, pid, born in self._ask("SELECT number, pid, born FROM jobs WHERE status = 'running'"):
            if _birth(pid) != born:  # its server was killed or restarted
                self._ask(f"{WAIT_AGAIN} WHERE {STILL_RUNNING} AND born = ?", number, born)
        following = f"""SELECT number, owner, project, key, task, settings, query, asked FROM jobs
            WHERE status = 'waiting' AND owner NOT IN (SELECT owner FROM jobs WHERE status = 'running')
            AND owner = COALESCE(?, owner) ORDER BY {TURNS} LIMIT 1"""
        if not self._ask(following, only):
            return None
        with self._as_one_step():
            for number, *fields in self._ask(following, only):
                mine = (os.getpid(), _birth(os.getpid()), number)
                self._ask("UPDATE jobs SET status = 'running', pid = ?, born = ? WHERE number = ?", *mine)
                return number, Order(**dict(zip(Order.__annotations__, fields, strict=True)))
        return None

    def wanted(self, number: int) -> bool:
        """Whether a job that was taken should go on. One that has to give way goes back to waiting."""
        found = self._ask(
            f"""SELECT NOT asked AND EXISTS (
                SELECT 1 FROM jobs other WHERE status = 'waiting' AND asked
                AND (owner = jobs.owner OR added < ?)
                AND owner NOT IN (SELECT owner FROM jobs WHERE status = 'running' AND asked)
            ) FROM jobs WHERE {STILL_RUNNING} AND pid = ?""",
            time.time() - SECONDS_FOR_A_FREE_WORKER,
            number,
            os.getpid(),
        )
        if found == [(True,)]:
            self.release(number)
        return found == [(False,)]

    def release(self, number: int) -> None:
        self._ask(f"{WAIT_AGAIN} WHERE {STILL_RUNNING} AND pid = ?", number, os.getpid())

    def report(self, number: int, state: JobState) -> None:
        """The first ending stands, so whatever arrives after a cancel is dropped."""
        if state.status == "done":
            self._ask("DELETE FROM jobs WHERE number = ?", number)
            return
        self._ask(
            "UPDATE jobs SET status = ?, fraction = ?, message = ?, payload = ? "
            f"WHERE {STILL_RUNNING} AND pid = ?",
            *(state.status, state.fraction, state.message, orjson.dumps(state.payload), number, os.getpid()),
        )

    def cancel(self, owner: str, project: str, key: str) -> None:
        self._ask(f"UPDATE jobs SET status = 'cancelled' WHERE {THE_JOB} AND {OPEN}", owner, project, key)

    def cancel_number(self, owner: str, number: int) -> None:
        self._ask(
            f"UPDATE jobs SET status = 'cancelled' WHERE owner = ? AND number = ? AND {OPEN}", owner, number
        )

    def clear(self, owner: str | None = None, project: str | None = None) -> None:
        """Stops and forgets the jobs of a project, of an owner, or of everyone."""
        self._ask(
            "DELETE FROM jobs WHERE owner = coalesce(?, owner) AND project = coalesce(?, project)",
            owner,
            project,
        )


def _birth(pid: int) -> float | None:
    """Tells a process from a later one with its number."""
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    except psutil.Error:
        return None
