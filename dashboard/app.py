"""The Dash app."""

import logging
from functools import cache

import dash_mantine_components as dmc
from dash import Dash

import learnmap.dashboard.routing  # noqa: F401  registers the callbacks
from learnmap.dashboard.components.parts import tell
from learnmap.dashboard.jobs.board import JobBoard
from learnmap.dashboard.jobs.failures import cause_of
from learnmap.dashboard.jobs.supervisor import Supervisor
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
    guard(app)
    return app


def _report(error: Exception) -> None:
    if isinstance(error, LearnmapError):
        tell(error.on_screen)
    else:
        logging.getLogger("learnmap").error("A callback failed.", exc_info=error)
        tell(cause_of(error))
