"""For `gunicorn --config python:learnmap.dashboard.hosting.gunicorn_settings`. Options after it win."""

from typing import Any

from gunicorn.glogging import Logger

from learnmap.dashboard.hosting.memory import allocate_sparingly
from learnmap.dashboard.settings import read_settings


class WithoutAddresses(Logger):
    """The address of a read-only link is its key, so no option makes gunicorn log a request's address.

    Heroku turns the access log on through GUNICORN_CMD_ARGS, which would win over a setting in this file.
    """

    def access(self, *request: Any) -> None:
        pass

    def exception(self, msg: Any, *args: Any, **kwargs: Any) -> None:
        super().exception(msg, *["(withheld)"] * len(args), **kwargs)

    def warning(self, msg: Any, *args: Any, **kwargs: Any) -> None:
        if str(msg).startswith("Invalid request"):  # the rest quotes it
            msg = "Invalid request"
        super().warning(msg, *args, **kwargs)


allocate_sparingly()

wsgi_app = "learnmap.dashboard.hosting.wsgi:application()"
workers = read_settings().web_processes  # not WEB_CONCURRENCY, which hosts work out for far smaller apps
worker_class = "gthread"
threads = 64  # most of them only ever wait for a turn: see turns.py
keepalive = 95  # longer than a proxy keeps an idle connection, or its next request may meet a closed one
timeout = 120
graceful_timeout = 10
forwarded_allow_ips = ""  # LEARNMAP_PROXIES alone decides whom to believe
control_socket_disable = True
logger_class = WithoutAddresses
