"""The address to which robots post events.

It is a WSGI application of its own: it knows no cookie and no page, so it alone can be opened to a network.
No exception leaves it, because servers log a failed request's path, which holds the secret.
"""

import logging
import re
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import orjson
from werkzeug import Request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, abort

from learnmap.dashboard.live.classes import LiveClasses
from learnmap.pipelines.activity.live.classroom import FullError
from learnmap.pipelines.activity.live.events import EXAMPLE, MOST_BYTES, read_events
from learnmap.pipelines.errors import LearnmapError

MOUNT = "/events"
PATH = re.compile(r"/([^/]*)(?:/+statements)?/?")  # xAPI clients add the last part by themselves
OF_LEARNER, OF_CLASS = 20, 250  # requests a second
NO_CLASS = "No live class has this address. It is mistyped or revoked, or the class has ended."
HEADERS = {
    # An editor runs on a site of its own. The secret lets it in, and no cookie counts here.
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "POST, PUT",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, X-Experience-API-Version",
    "Access-Control-Max-Age": "7200",
    "Cache-Control": "no-store",
    "Content-Type": "application/json",
    "X-Content-Type-Options": "nosniff",
}
HEADERS_OF_STATUS = {405: {"Allow": "POST, PUT"}, 429: {"Retry-After": "1"}}


@lru_cache(maxsize=1)
def _requests_in(second: int) -> Counter[Hashable]:
    """Count by sender. The `limits` package would start a thread for nearly every one of these requests."""
    return Counter()


def _is_within(most: int, sender: Hashable) -> bool:
    counts = _requests_in(int(time.time()))
    counts[sender] += 1
    return counts[sender] <= most


class EventsAddress:
    """`serves` says, by a project's id, whether its class may be reached this way."""

    def __init__(self, classes: LiveClasses, serves: Callable[[str], bool] = lambda project_id: True) -> None:
        self._classes, self._serves = classes, serves

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        try:
            response = _json(self._answer(Request(environ)))
        except RequestEntityTooLarge:
            response = refusal(413, f"A request may have {MOST_BYTES // 1000} kB. Send fewer events at once.")
        except HTTPException as error:
            response = refusal(error.code or 400, error.description or "")
        except FullError as error:
            response = refusal(409, str(error))
        except LearnmapError as error:
            response = refusal(503, str(error))
        except Exception:
            logging.getLogger("learnmap").exception("A live event failed.")
            response = refusal(500, "Something went wrong inside learnmap. Its log has the details.")
        return response(environ, start)

    def _answer(self, request: Request) -> Any:
        if request.method == "OPTIONS":  # also for a wrong secret, or a browser would hide the refusal
            return {}
        path = PATH.fullmatch(request.path)
        found = path and self._classes.library.data.addresses.follow(path[1])
        if not found or not self._serves(project_id := found[0].path.name):
            abort(404, NO_CLASS)
        if request.method not in ("POST", "PUT"):
            abort(405, f"This is the address of a live class. POST events to it, such as {EXAMPLE}")
        request.max_content_length = MOST_BYTES + 1  # a body of no stated length is cut off there
        if len(body := request.get_data()) > MOST_BYTES:
            raise RequestEntityTooLarge
        try:
            events, is_list = read_events(body, time.time(), given_id=request.args.get("statementId"))
        except LearnmapError as error:
            abort(400, str(error))
        # The learner first, so that a robot in an endless loop uses up nothing of the others' share.
        if not _is_within(OF_LEARNER, (project_id, events[0].learner)):
            abort(429, f"One learner may send {OF_LEARNER} requests a second. Wait, or send a list.")
        if not _is_within(OF_CLASS, project_id):
            abort(429, f"A class may send {OF_CLASS} requests a second. Wait, or send lists.")
        try:
            live = self._classes.in_folder(found[0])
        except LearnmapError:
            if self._classes.library.data.record(found[0]):
                raise
            abort(404, NO_CLASS)
        if live.has_expired:
            abort(404, NO_CLASS)
        answers = live.receive(events)
        return answers if is_list else answers[0]


def refusal(status: int, message: str) -> WSGIApplication:
    return _json({"error": message}, status)


def _json(content: Any, status: int = 200) -> WSGIApplication:
    body = orjson.dumps(content)
    headers = HEADERS | HEADERS_OF_STATUS.get(status, {}) | {"Content-Length": str(len(body))}

    def respond(environ: WSGIEnvironment, start: StartResponse) -> list[bytes]:
        start(f"{status} {HTTPStatus(status).phrase}", list(headers.items()))
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    return respond
