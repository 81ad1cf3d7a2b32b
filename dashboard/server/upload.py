"""Files in and out. A multipart route streams them to disk; dcc.Upload would hold them in memory."""

import tempfile
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from dash import get_relative_path
from flask import Blueprint, abort, redirect, request, send_file
from werkzeug.exceptions import NotFound, RequestEntityTooLarge
from werkzeug.wrappers import Response

from learnmap.dashboard import address
from learnmap.dashboard.hosting.reading import turn_of
from learnmap.dashboard.live import lifecycle
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.server.questions import Unanswered
from learnmap.dashboard.server.receiving import Answer, Dropped
from learnmap.dashboard.storage.archive import ENDING
from learnmap.dashboard.storage.cancellations import cancel_check, cancel_upload
from learnmap.dashboard.storage.disk import saving
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs import limits

uploads = Blueprint("uploads", __name__)


def most_bytes() -> int:
    return int(library().settings.upload_mb * limits.MEGABYTE) if library().hosted else limits.MAX_BYTES


@uploads.post("/upload")
def receive() -> Answer:
    """Whatever goes wrong, the project that was open stays as it was."""
    request.max_content_length = most_bytes()
    check = cancel_check(library().data, store().owner, request.args.get("ticket", ""))
    try:
        with (
            turn_of(store().owner) if library().hosted else nullcontext(),
            library().data.scratch() as scratch,
        ):
            open_id = address.project_in(request.form.get("query", ""))
            dropped = Dropped(_received(scratch), scratch, replace(store(), check_wanted=check), open_id)
            return dropped.take(request.form.get("kind"))
    except Unanswered as question:
        return question.for_browser
    except LearnmapError as error:
        return {"error": error.on_screen}
    except RequestEntityTooLarge:
        return {
            "error": (
                f"That is past the limit of {most_bytes() / limits.MEGABYTE:,g} MB "
                f"and {limits.MAX_FILES:,} files. Export a shorter period."
            )
        }


@uploads.post("/upload/cancel")
def cancel() -> Answer:
    """Once this has answered, the upload with this ticket is either stored whole or never will be."""
    with suppress(LearnmapError):  # a disk too full for this stores no upload either
        cancel_upload(library().data, store().owner, request.args.get("ticket", ""))
    return {}


@uploads.get("/export/<project_id>")
def export(project_id: str) -> Response:
    try:
        name = store().get(project_id).log.name
    except LearnmapError as error:
        if "text/html" not in request.accept_mimetypes.values():
            abort(404, error.on_screen)
        return redirect(get_relative_path("/") + address.query_of(project_id))  # which says why it is gone
    try:
        with saving():
            file = tempfile.TemporaryFile(dir=library().data.root / "scratch")  # noqa: SIM115  the answer closes it
            lifecycle.save(project_id)
            store().export(project_id, file)
    except LearnmapError as error:
        return NotFound(error.on_screen).get_response()
    file.seek(0)
    stem = "".join(letter if letter.isalnum() or letter in " ._-" else "_" for letter in name)
    return send_file(file, "application/zip", as_attachment=True, download_name=stem + ENDING)


def _received(scratch: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for number, sent in enumerate(request.files.getlist("files"), start=1):
        name = PureWindowsPath(sent.filename or "the file").name[-150:]
        files[f"{number}/{name}" if name in files else name] = path = scratch / str(number)
        sent.save(path)
    return files
