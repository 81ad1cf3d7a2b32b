"""Running the dashboard on the user's own machine."""

import errno
import hashlib
import logging
import socket
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from waitress import create_server

from learnmap.dashboard import address
from learnmap.dashboard.app import create_app
from learnmap.dashboard.pages.export.restoring import restore
from learnmap.dashboard.pages.map.class_map import shown_scene
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.mending import mend
from learnmap.dashboard.projects.opened import digest, upload_name
from learnmap.dashboard.projects.owned import DEMO, Project, Upload, store
from learnmap.dashboard.scope import Scope, log_of
from learnmap.dashboard.server.local_secret import LocalSecret, with_token
from learnmap.dashboard.storage.record import DamagedError
from learnmap.pipelines.analyses.core.plan import Plan
from learnmap.pipelines.disk import opening
from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs import limits
from learnmap.pipelines.logs.reading import open_input, open_learners
from learnmap.pipelines.logs.recipe import Filters, Recipe
from learnmap.pipelines.logs.recipe_files import to_plain

HOST = "127.0.0.1"
USUAL_PORT = 8050
SECONDS_TO_WORKER = 1.0


@dataclass(frozen=True)
class Given:
    """Files named on the command line."""

    logs: list[Path]
    learners: list[Path]
    recipe: Recipe
    plan: Plan = field(default_factory=Plan)


def serve(
    given: Given | None, *, port: int | None, open_browser: bool, announce: Callable[[str], None]
) -> None:
    """Runs until it is interrupted. Without files it opens on the demo."""
    app = create_app()
    secret = LocalSecret(app.server, app.server.extensions["projects"].data.root)

    def prepare() -> None:
        """The first map is laid out while the browser loads. The worker would only slow both."""
        with app.server.app_context(), suppress(LearnmapError):  # the page tells
            library().sweep()
            shown_scene(Scope(address.query_of(project_id)), "")
        time.sleep(SECONDS_TO_WORKER)
        app.server.extensions["jobs"].start()

    with app.server.app_context():
        project_id = project_of(given) if given else DEMO
    listener = _listen(port)
    threading.Thread(target=prepare, daemon=True).start()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(app.server, sockets=[listener], threads=8, max_request_body_size=limits.MAX_BYTES)
    query = address.query_of(project_id, given.recipe.filters) if given else ""
    url = f"http://{HOST}:{listener.getsockname()[1]}/{query}"
    announce(with_token(url, secret.token))
    if open_browser:
        opened = with_token(url, secret.single_use_token)
        threading.Thread(target=webbrowser.open, args=(opened,), daemon=True).start()
    server.run()


def project_of(given: Given) -> str:
    """The same files and options lead to the same project, with all that was done to it since."""
    recipe = replace(given.recipe, filters=Filters())
    logs = [(path.name, _content(path)) for path in given.logs]
    plan = given.plan.to_plain()
    tables = " ".join(map(_content, given.learners)) or None
    project_id = digest(logs, tables, to_plain(recipe) | plan)

    def open_log() -> Upload:
        names = [path.name for path in given.logs]
        return Upload(upload_name(names), open_input(given.logs), sources=tuple(names))

    try:
        if store().has(project_id):
            log_of(store().get(project_id))
    except DamagedError:
        mend(store(), project_id, open_log())
    except LearnmapError:
        pass  # the page tells
    if not store().has(project_id):
        log, paths = open_log(), list(dict.fromkeys(given.learners))
        learners = tuple(map(Upload, (path.name for path in paths), open_learners(paths)))
        project = Project(id=project_id, log=log, learners=learners, recipe=recipe)
        try:
            log_of(project)
        except AmbiguityError:  # the page asks
            project = replace(project, draft=True)
        store().add(project)
        library().forget(project_id)  # what was read still has its private columns
        if plan:
            restore(Scope(address.query_of(project_id)), given.plan)
    return project_id


def _content(path: Path) -> str:
    with opening():
        limits.check_size(path.name, path.stat().st_size, limits.MAX_BYTES)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def _listen(port: int | None) -> socket.socket:
    """With no port named, any free one will do when the usual one is taken."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((HOST, 0))
        cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise LearnmapError(f"Port {port} {cause}. Choose another with --port.") from error
