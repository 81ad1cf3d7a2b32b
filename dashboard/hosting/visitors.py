"""Who is asking, and whether they ask too often."""

import hashlib
import hmac
import re
import secrets

from flask import Response, abort, g, request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from learnmap.dashboard.settings import ServerSettings

PROOF = "X-Learnmap-Proxy-Secret"
VISITORS_AT_ONE_ADDRESS = 30  # a class behind one router
LONGEST_COOKIE_SECONDS = 400 * 86_400  # browsers keep none for longer

_rates = FixedWindowRateLimiter(MemoryStorage())


def admit(settings: ServerSettings) -> None:
    """Sets `g.visitor`, a digest. A cookie is only a random number, so there is no key to keep secret."""
    if settings.user_header:
        who = "user " + _signed_in(settings.user_header, settings.proxy_secret or "")
    else:
        sent = request.cookies.get(_cookie_name(), "")
        g.cookie = sent if re.fullmatch("[0-9a-f]{64}", sent) else secrets.token_hex(32)
        who = "cookie " + g.cookie
    g.visitor = hashlib.sha256(who.encode()).hexdigest()[:40]
    most = settings.requests_per_minute
    # The visitor first, so that one who is refused uses up nothing of their neighbours' share.
    if not _rates.hit(RateLimitItemPerMinute(most), g.visitor) or not _rates.hit(
        RateLimitItemPerMinute(most * VISITORS_AT_ONE_ADDRESS), request.remote_addr or ""
    ):
        abort(429, f"That is past the limit of {most:,} requests a minute. Wait a minute.", retry_after=60)


def remember(response: Response, settings: ServerSettings) -> None:
    if "cookie" in g:
        seconds = int(min(3_600 * (settings.keep_hours + 1), LONGEST_COOKIE_SECONDS))
        response.set_cookie(
            _cookie_name(), g.cookie, seconds, secure=is_https(), httponly=True, samesite="Lax"
        )


def is_https() -> bool:
    """This needs no trusted proxy: a false claim only makes the claimant's own cookie stricter."""
    return request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"


def _cookie_name() -> str:
    return "__Host-learnmap" if is_https() else "learnmap"  # a sibling domain cannot set the first


def _signed_in(header: str, secret: str) -> str:
    proven = hmac.compare_digest(request.headers.get(PROOF, "").encode(), secret.encode())
    if not proven or not (user := request.headers.get(header, "").strip()):
        abort(401, "You are not signed in. Reload the page through your institution's address for learnmap.")
    return user
