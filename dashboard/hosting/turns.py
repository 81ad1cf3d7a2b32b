"""Sharing a web process fairly: one visitor's requests may use only some of its threads and its time."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from weakref import WeakValueDictionary

from flask import Flask, abort, g, request

MOST_OF_ONE_VISITOR = 24  # requests, computing or waiting
COMPUTING_FOR_ONE_VISITOR = 3
COMPUTING = 8  # for all visitors, since each computation needs memory
TOO_MANY = "Your earlier requests are still being computed. Wait for those, then try again."


class Turns:
    def __init__(self) -> None:
        self._counting = threading.Lock()
        self._open: Counter[str] = Counter()
        self._own: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._all = threading.Semaphore(COMPUTING)

    @contextmanager
    def of(self, visitor: str) -> Iterator[None]:
        """Wait for the visitor's turn, or refuse at once if too many of their requests are open."""
        with self._counting:
            if self._open[visitor] >= MOST_OF_ONE_VISITOR:
                abort(429, TOO_MANY, retry_after=5)
            self._open[visitor] += 1
            own = self._own.setdefault(visitor, threading.Semaphore(COMPUTING_FOR_ONE_VISITOR))
        try:
            with own, self._all:
                yield
        finally:
            with self._counting:
                self._open -= Counter([visitor])


def take_turns(server: Flask) -> None:
    """Make every callback wait for its turn. Uploads have turns of their own."""
    turns = Turns()

    @server.before_request
    def begin() -> None:
        if request.path == "/_dash-update-component":
            request.get_data()  # first, so that a slow connection holds nobody's turn
            g.turn = ExitStack()
            g.turn.enter_context(turns.of(g.visitor))

    @server.teardown_request
    def end(_: BaseException | None) -> None:
        if "turn" in g:
            g.pop("turn").close()
