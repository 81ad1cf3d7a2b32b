"""The Dash app."""

import logging
from functools import cache

import dash_mantine_components as dmc
from dash import Dash
from flask import Flask
from werkzeug.middleware.dispatcher import DispatcherMiddleware

import learnmap.dashboard.routing  # noqa: F401  registers the callbacks
from learnmap.dashboard.components.parts import tell
from learnmap.dashboard.jobs.board import JobBoard
from learnmap.dashboard.jobs.failures import cause_of
from learnmap.dashboard.jobs.supervisor import Supervisor
from learnmap.dashboard.live.board_feed import board_feed
from learnmap.dashboard.live.classes import LiveClasses
from learnmap.dashboard.live.classroom_network import ClassroomNetwork
from learnmap.dashboard.live.events_address import MOUNT, EventsAddress
from learnmap.dashboard.pages.activity.live import labelling_of
from learnmap.dashboard.projects.cache import Library
from learnmap.dashboard.server.guard import guard
from learnmap.dashboard.server.upload import uploads
from learnmap.dashboard.settings import read_settings
from learnmap.dashboard.shell import shell
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.fonts import ASSETS
from learnmap.pipelines.logs import limits

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="ICON">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


@cache  # Dash hands its callbacks to the first app of a process
def create_app(*, hosted: bool = False) -> Dash:
    library = Library(read_settings(), hosted=hosted)
    dmc.pre_render_color_scheme()
    app = Dash(
        __name__,
        title="learnmap",
        update_title=None,
        assets_folder=str(ASSETS),
        suppress_callback_exceptions=True,
        on_error=_report,
        requests_pathname_prefix=library.settings.path_prefix if hosted else "/",
        routes_pathname_prefix="/",
    )
    app.index_string = INDEX.replace("ICON", app.get_asset_url("icons/logo.svg"))
    app.layout = shell
    server = app.server
    server.config["MAX_FORM_PARTS"] = limits.MAX_FILES + 10
    server.extensions["projects"] = library
    server.extensions["jobs"] = Supervisor(
        server, JobBoard(library.data.root / "jobs-1.sqlite" if hosted else None)
    )
    server.register_blueprint(uploads)
    _add_live_classes(server)
    guard(app)
    return app


def _add_live_classes(server: Flask) -> None:
    classes = server.extensions["live"] = LiveClasses(server, labelling_of)
    network = server.extensions["classroom"] = ClassroomNetwork(classes)
    server.teardown_request(lambda _: network.close_deleted())
    server.register_blueprint(board_feed)
    # In front of Flask, whose guards are for browsers and whose log quotes addresses.
    server.wsgi_app = DispatcherMiddleware(server.wsgi_app, {MOUNT: EventsAddress(classes)})  # type: ignore[method-assign]


def _report(error: Exception) -> None:
    if isinstance(error, LearnmapError):
        tell(error.on_screen)
    else:
        logging.getLogger("learnmap").error("A callback failed.", exc_info=error)
        tell(cause_of(error))
