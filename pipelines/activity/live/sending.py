"""Posting events to the address of a live class."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson
import requests
from requests.adapters import HTTPAdapter, Retry

from learnmap.pipelines.errors import LearnmapError

AT_ONCE = 200
# About two minutes in all, in which a server can restart. An event that is sent twice counts once.
PATIENCE = Retry(
    30,
    backoff_factor=0.2,
    backoff_max=4,
    allowed_methods=None,
    status_forcelist=(429, 502, 503, 504),
    raise_on_status=False,
)
SECONDS_TO_ANSWER = 60


class Sender:
    """No message of a sender quotes the address, which holds the class's secret."""

    def __init__(self, address: str) -> None:
        if not address.startswith(("http://", "https://")):
            raise LearnmapError("Give the whole address that the live class shows, from “http” on.")
        self._address, self._session = address, requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=PATIENCE))
        self._session.trust_env = address.startswith("https")  # a proxy would read anything else

    def send(self, events: Sequence[dict[str, Any]]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """Yield each event with the class's answer to it."""
        for first in range(0, len(events), AT_ONCE):
            part = events[first : first + AT_ONCE]
            yield from zip(part, self._post(part), strict=True)

    def _post(self, events: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        try:
            response = self._session.post(
                self._address,
                data=orjson.dumps(events),
                headers={"Content-Type": "application/json"},
                timeout=SECONDS_TO_ANSWER,
                allow_redirects=False,
            )
        except (requests.RequestException, ValueError):
            raise LearnmapError(
                "The live class cannot be reached. Check its address, and that it is open to this network."
            ) from None
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if response.ok and isinstance(answer, list) and len(answer) == len(events):
            return answer
        if isinstance(answer, dict) and "error" in answer:
            raise LearnmapError(f"The server refused the events. {answer['error']}")
        raise LearnmapError(f"That is not the address of a live class: it answered {response.status_code}.")
