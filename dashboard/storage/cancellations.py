"""Uploads that were cancelled while they were being read, which every server process must know of."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from learnmap.dashboard.storage.data_folder import DataFolder
from learnmap.pipelines.errors import LearnmapError

TICKETS_KEPT = 20
LONGEST_TICKET = 64


class CancelledUploadError(LearnmapError):
    """Its owner no longer wants the upload, so nothing of it is stored."""


def cancel_upload(data: DataFolder, owner: str, ticket: str) -> None:
    """`ticket` is the browser's name for the upload, which may have yet to arrive."""
    with data.changing(owner):
        tickets = [*_read(data, owner, "tickets").split(), "".join(ticket.split())[:LONGEST_TICKET]]
        _write(data, owner, "tickets", " ".join(tickets[-TICKETS_KEPT:]))


def cancel_all_uploads(data: DataFolder, owner: str) -> None:
    """Cancels those that have begun. On a full disk it does nothing, so that deleting still works."""
    with suppress(LearnmapError), data.changing(owner):
        _write(data, owner, "all", str(time.time_ns()))


def cancel_check(data: DataFolder, owner: str, ticket: str) -> Callable[[], None]:
    """For an upload that begins now, returns a function that raises once the upload has been cancelled."""
    before = _read(data, owner, "all")

    def check() -> None:
        if ticket in _read(data, owner, "tickets").split() or _read(data, owner, "all") not in ("", before):
            raise CancelledUploadError("The upload was cancelled, and nothing of it was stored.")

    return check


def _folder(data: DataFolder, owner: str) -> Path:
    return data.root / "scratch" / f"cancelled-{owner}"  # swept an hour after its last change


def _read(data: DataFolder, owner: str, name: str) -> str:
    try:
        return (_folder(data, owner) / name).read_text("utf-8")
    except FileNotFoundError:
        return ""


def _write(data: DataFolder, owner: str, name: str, text: str) -> None:
    (folder := _folder(data, owner)).mkdir(exist_ok=True)
    (folder / name).write_text(text, "utf-8")
    folder.touch()
