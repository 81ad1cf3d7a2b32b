"""Keeping the other accounts of a shared computer out of the dashboard on its local port.

As in Jupyter, the address carries a token, and a browser that shows it is given a cookie. The token is new
at each start. The cookie lasts, so that bookmarks and open tabs go on working after a restart.
"""

import hashlib
import hmac
import os
import secrets
from pathlib import Path
from urllib.parse import urlencode

from flask import Flask, Response, abort, after_this_request, redirect, request
from werkzeug import Response as Answer

from learnmap.dashboard.hosting.visitors import LONGEST_COOKIE_SECONDS
from learnmap.dashboard.server.guard import HEALTH, STATIC
from learnmap.dashboard.storage.disk import saving

TOKEN = "token"
SECRET_LENGTH = 48
LOCKED = (
    "This browser has not been let in yet. Open the whole address that learnmap printed when it started, "
    "with its token. That keeps other accounts on this computer out of your projects."
)
LOCKED_PAGE = f"""<!DOCTYPE html><html lang="en"><title>learnmap</title>
<meta name="viewport" content="width=device-width">
<body style="font: 18px/1.5 system-ui; max-width: 34em; margin: 15vh auto; padding: 0 1em">
<h1>learnmap is locked</h1><p>{LOCKED}</p></body></html>"""


class LocalSecret:
    def __init__(self, server: Flask, data: Path) -> None:
        self.token = _new_secret()
        # A browser's command line is visible to every account, so the token there works only once.
        self.single_use_token = _new_secret()
        self._unused = [self.single_use_token]
        self._cookie = _stored_secret(data / "cookie")
        # Browsers send a host's cookies to all its ports, where dashboards of other data folders may be.
        self._cookie_name = "learnmap-" + hashlib.sha256(bytes(data)).hexdigest()[:12]
        server.before_request(self._admit)

    def _admit(self) -> Answer | None:
        if request.path == HEALTH or request.path.startswith(STATIC):
            return None
        is_page = request.method == "GET" and "text/html" in request.headers.get("Accept", "")
        if self._accepts(request.args.get(TOKEN, "")):
            after_this_request(self._remember)
        elif not _same(request.cookies.get(self._cookie_name, ""), self._cookie):
            return Response(LOCKED_PAGE, 401) if is_page else abort(401, LOCKED)
        if is_page and TOKEN in request.args:  # so that it stays out of bookmarks and screenshots
            rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != TOKEN])
            return redirect(request.base_url + (f"?{rest}" if rest else ""))
        return None

    def _accepts(self, token: str) -> bool:
        if self._unused and _same(token, self.single_use_token):
            self._unused.clear()
            return True
        return _same(token, self.token)

    def _remember(self, response: Response) -> Response:
        response.set_cookie(
            self._cookie_name, self._cookie, LONGEST_COOKIE_SECONDS, httponly=True, samesite="Lax"
        )
        return response


def with_token(url: str, token: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{TOKEN}={token}"


def _new_secret() -> str:
    return secrets.token_hex(SECRET_LENGTH // 2)


def _same(sent: str, secret: str) -> bool:
    return hmac.compare_digest(sent.encode(), secret.encode())


def _stored_secret(path: Path) -> str:
    """Read the secret from a file that only this account can open, and make one if there is none."""
    with saving(), open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.seek(0)
        if len(secret := file.read()) != SECRET_LENGTH:
            file.truncate(0)
            file.write(secret := _new_secret())
    return secret
