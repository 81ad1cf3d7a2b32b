"""What every request has to pass, and what every answer carries."""

import base64
import hashlib
import os
import re
from functools import cache
from urllib.parse import urlsplit

from dash import Dash
from flask import Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.sansio.utils import host_is_trusted

from learnmap.dashboard.hosting import visitors
from learnmap.dashboard.jobs.supervisor import supervisor
from learnmap.dashboard.projects.cache import library
from learnmap.pipelines.logs.limits import MEGABYTE

LOOPBACK = ["127.0.0.1", "localhost"]
HEALTH = "/healthz"
STATIC = ("/assets/", "/_dash-component-suites/")  # the same for everyone
# Of any request but an upload. JSON takes many times its size in memory.
MOST_BYTES, MOST_HOSTED_BYTES = 200 * MEGABYTE, 8 * MEGABYTE
# Plotly's WebGL plots compile their drawing code. No script in a page's markup can run all the same.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval' {scripts}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def guard(app: Dash) -> None:
    @cache
    def policy() -> str:
        """Allows the inline scripts of Dash's own page, which holds nothing from a user."""
        scripts = re.findall(r"<script(?![^>]*(?:src=|json))[^>]*>(.*?)</script>", app.index(), re.DOTALL)
        hashes = (base64.b64encode(hashlib.sha256(one.encode()).digest()).decode() for one in scripts)
        return POLICY.format(scripts=" ".join(f"'sha256-{one}'" for one in hashes))

    def finish(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy()
        return _keep_private(response)

    app.server.before_request(_admit)
    app.server.after_request(finish)
    app.server.register_error_handler(HTTPException, _refusal)
    app.server.register_error_handler(RecursionError, lambda _: ({"error": "That is nested too deep."}, 400))
    app.server.add_url_rule(HEALTH, view_func=_health)


def _admit() -> None:
    if request.path == HEALTH:
        return
    hosted, settings = library().hosted, library().settings
    # A page elsewhere could point its own name at the user's machine and read the answers.
    hosts = settings.hosts.replace(",", " ").split() if hosted else LOOPBACK
    if hosts and not host_is_trusted(request.host, hosts):
        abort(400, "This dashboard does not answer to that name.")
    if request.method not in ("GET", "HEAD") and _from_another_site():
        abort(403, "Other sites may not write to this dashboard.")
    request.max_content_length = MOST_HOSTED_BYTES if hosted else MOST_BYTES
    if hosted and not request.path.startswith(STATIC):
        visitors.admit(settings)


def _from_another_site() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):  # also right when a proxy rewrites the host
        return site != "same-origin"
    return "Origin" in request.headers and urlsplit(request.headers["Origin"]).netloc != request.host


def _keep_private(response: Response) -> Response:
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    if not request.path.startswith(STATIC):
        response.headers["Cache-Control"] = "no-store"
        response.headers["X-Robots-Tag"] = "noindex"
        visitors.remember(response, library().settings)
    return response


def _refusal(error: HTTPException) -> Response:
    """assets/host.js and assets/upload.js show its words."""
    too_large = f"That is past the limit of {(request.max_content_length or 0) / MEGABYTE:,g} MB. Send less."
    response = jsonify(error=too_large if error.code == 413 else error.description)
    response.status_code = error.code or 500
    response.headers.extend(one for one in error.get_headers() if one[0] != "Content-Type")
    return response


def _health() -> tuple[str, int]:
    if not os.access(library().data.root, os.W_OK):
        return "cannot write the data folder", 503
    trouble = supervisor().trouble
    return (trouble, 503) if trouble else ("ok", 200)
