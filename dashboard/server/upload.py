"""Files in and out. A multipart route streams them to disk; dcc.Upload would hold them in memory."""

import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from dash import get_relative_path
from flask import Blueprint, abort, redirect, request, send_file
from werkzeug.exceptions import NotFound, RequestEntityTooLarge
from werkzeug.wrappers import Response

from learnmap.dashboard import address
from learnmap.dashboard.hosting.reading import read_apart, turn_of
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.owned import Project, Upload, store
from learnmap.dashboard.projects.sharing import READ_ONLY
from learnmap.dashboard.scope import log_of
from learnmap.dashboard.storage.archive import ENDING
from learnmap.dashboard.storage.disk import saving
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.dashboard.storage.intake import open_project, open_tables
from learnmap.pipelines.errors import AmbiguityError, LearnmapError, NotALogError
from learnmap.pipelines.logs import limits, wording

uploads = Blueprint("uploads", __name__)
Answer = dict[str, Any]  # for assets/upload.js: "open" is an address, "redraw" a flag, the rest is shown
Result = TypeVar("Result")


def most_bytes() -> int:
    return int(library().settings.upload_mb * limits.MEGABYTE) if library().hosted else limits.MAX_BYTES


@uploads.post("/upload")
def receive() -> Answer:
    """Whatever goes wrong, the project that was open stays as it was."""
    request.max_content_length = most_bytes()
    try:
        with (
            turn_of(store().owner) if library().hosted else nullcontext(),
            library().data.scratch() as scratch,
        ):
            return _take(_received(scratch), scratch)
    except LearnmapError as error:
        return {"error": error.on_screen}
    except RequestEntityTooLarge:
        return {
            "error": (
                f"That is past the limit of {most_bytes() / limits.MEGABYTE:,g} MB "
                f"and {limits.MAX_FILES:,} files. Export a shorter period."
            )
        }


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
            store().export(project_id, file)
    except LearnmapError as error:
        return NotFound(error.on_screen).get_response()
    file.seek(0)
    stem = "".join(letter if letter.isalnum() or letter in " ._-" else "_" for letter in name)
    return send_file(file, "application/zip", as_attachment=True, download_name=stem + ENDING)


def upload_name(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"


def _received(scratch: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for number, sent in enumerate(request.files.getlist("files"), start=1):
        name = PureWindowsPath(sent.filename or "the file").name[-150:]
        files[f"{number}/{name}" if name in files else name] = path = scratch / str(number)
        sent.save(path)
    return files


def _take(files: dict[str, Path], scratch: Path) -> Answer:
    hosted, kind = library().hosted, request.form.get("kind")

    def read(function: Callable[..., Result], *arguments: Any) -> Result:
        call = partial(function, *arguments, rehearsing=hosted)
        return read_apart(call, library().settings, scratch) if hosted else call()

    if kind == "project" or any(name.lower().endswith(ENDING) for name in files):
        if len(files) != 1:
            raise LearnmapError("Import one project at a time, with no other file.")
        folder = ProjectFolder(scratch / "project")
        return _opened(store().adopt(folder, read(open_project, *files.values(), folder)))

    def as_grades() -> Answer:
        project = store().get(address.project_in(request.form.get("query", "")))
        if project.read_only:
            raise LearnmapError(READ_ONLY)
        recipe = replace(project.recipe, learners_key=None)
        grades = Upload(upload_name(list(files)), read(open_tables, files, (project.log.tables, recipe)))
        return _add_learners(replace(project, learners=grades, recipe=recipe))

    if kind == "learners":
        return as_grades()
    return _open_log(Project(log=Upload(upload_name(list(files)), read(open_tables, files, None))), as_grades)


def _open_log(project: Project, as_grades: Callable[[], Answer]) -> Answer:
    unread = []
    try:
        report = log_of(project).report
        unread = [] if report.match else report.unread  # it may have been meant as the gradebook
    except AmbiguityError:
        project = replace(project, draft=True)  # the page asks
    except LearnmapError as error:
        cause = error.on_screen
        if isinstance(error, NotALogError):
            try:
                return as_grades()
            except LearnmapError as unmatched:
                cause += f"\n\nIt was also tried as grades for the open log. {unmatched.on_screen}"
        store().add(replace(project, draft=True))
        return {"error": cause, "mend": get_relative_path("/data/columns") + address.query_of(project.id)}
    store().add(project)
    return _opened(project.id) | ({"unread": unread[0]} if unread else {})


def _opened(project_id: str) -> Answer:
    return {"open": get_relative_path("/") + address.query_of(project_id)}


def _add_learners(project: Project) -> Answer:
    try:
        match = log_of(project).report.match
    except AmbiguityError:
        match = None
    store().update(project.id, learners=project.learners, recipe=project.recipe)
    return {"redraw": True, "news": match and wording.about_match(match)}
