"""This is the application that gunicorn makes once in each of its workers."""

import gc
import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from learnmap.dashboard.app import create_app
from learnmap.dashboard.hosting.compression import compress_scripts
from learnmap.dashboard.hosting.server_log import log_without_data
from learnmap.dashboard.hosting.shedding import keep_lean
from learnmap.dashboard.hosting.turns import take_turns
from learnmap.dashboard.hosting.upkeep import keep_up


def application() -> WSGIApplication:
    log_without_data()
    app = create_app(hosted=True)
    gc.freeze()  # or each full collection would walk all that was imported, for 0.2 s
    app.logger.handlers.clear()  # Dash adds one of its own
    server, settings = app.server, app.server.extensions["projects"].settings
    server.after_request(compress_scripts)
    take_turns(server)
    threading.Thread(target=keep_lean, args=(server.extensions["projects"],), daemon=True).start()
    threading.Thread(target=keep_up, args=(server,), daemon=True, name="upkeep").start()

    def under_prefix(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        """A proxy may take the prefix off or leave it on."""
        path = environ["PATH_INFO"]
        if f"{path}/".startswith(settings.path_prefix):
            environ["PATH_INFO"] = "/" + path[len(settings.path_prefix) :]
        return server(environ, start)

    return ProxyFix(under_prefix, x_for=settings.proxies, x_proto=settings.proxies, x_host=settings.proxies)
