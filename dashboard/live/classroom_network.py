"""A second listener on a teacher's own machine, which gives the classroom the events' address alone."""

import ipaddress
import socket
import threading
from contextlib import suppress

import psutil
from flask import current_app
from waitress import create_server, wasyncore
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from learnmap.dashboard.live.classes import LiveClasses
from learnmap.dashboard.live.events_address import MOUNT, NO_CLASS, EventsAddress, refusal
from learnmap.dashboard.projects.owned import LOCAL
from learnmap.pipelines.activity.live.events import MOST_BYTES
from learnmap.pipelines.errors import LearnmapError

MOST_CONNECTIONS = 400
THREADS = 32  # so that on a slow disk many events share one wait for it
IDLE_SECONDS = 30


def network_addresses() -> dict[str, str]:
    """Return this machine's IPv4 addresses on its networks, each with the name of its adapter."""
    adapters = psutil.net_if_stats()
    return {
        one.address: name
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if one.family == socket.AF_INET
        and name in adapters
        and adapters[name].isup
        and not ipaddress.ip_address(one.address).is_loopback
    }


class ClassroomNetwork:
    """It listens only while a class has been opened to it, and never by itself after a restart."""

    def __init__(self, classes: LiveClasses) -> None:
        self._classes = classes
        self._lock = threading.Lock()
        self._opened: set[str] = set()
        self._listener: _Listener | None = None

    def addresses(self) -> dict[str, str]:
        """Return the addresses on which it may listen, each with a name for the teacher."""
        library = self._classes.library
        if library.hosted:
            return {}
        chosen = library.settings.classroom_host
        return {chosen: "as set"} if chosen else network_addresses()

    def origin_of(self, project_id: str) -> str | None:
        return self._listener.origin if self._listener and project_id in self._opened else None

    def open(self, project_id: str, host: str) -> None:
        if host not in self.addresses():
            raise LearnmapError("This computer is not on that network. Reload the page, and choose again.")
        with self._lock:
            if self._listener and self._listener.host != host:
                self._stop()
            if not self._listener:
                events = EventsAddress(self._classes, self._opened.__contains__)
                self._listener = _Listener(events, host, self._classes.library.settings.classroom_port)
            self._opened.add(project_id)

    def close(self, project_id: str) -> None:
        with self._lock:
            self._opened.discard(project_id)
            if not self._opened:
                self._stop()

    def close_deleted(self) -> None:
        for project_id in list(self._opened):
            if not self._classes.library.data.folder(LOCAL, project_id).path.exists():
                self.close(project_id)

    def _stop(self) -> None:
        self._opened.clear()
        if self._listener:
            self._listener.stop()
            self._listener = None


class _Listener:
    def __init__(self, events: EventsAddress, host: str, port: int) -> None:
        try:
            listening = socket.create_server((host, port))
        except OSError as error:
            raise LearnmapError(
                f"Port {port} of {host} cannot be opened. If another program uses it, close that one, or "
                "start learnmap with another port in LEARNMAP_CLASSROOM_PORT."
            ) from error
        self.host, self.origin = host, f"http://{host}:{listening.getsockname()[1]}"
        self._connections: dict[int, wasyncore.dispatcher] = {}
        self._server = create_server(
            DispatcherMiddleware(refusal(404, NO_CLASS), {MOUNT: events}),
            map=self._connections,
            sockets=[listening],
            threads=THREADS,
            connection_limit=MOST_CONNECTIONS,
            channel_timeout=IDLE_SECONDS,
            max_request_body_size=4 * MOST_BYTES,  # past this, waitress refuses before it has read the body
            max_request_header_size=16_000,
        )
        self._thread = threading.Thread(target=self._server.run, daemon=True, name="classroom")
        self._thread.start()

    def stop(self) -> None:
        """Close the port and every open connection, from the listener's own thread."""
        self._server.task_dispatcher.shutdown()
        with suppress(OSError):  # the loop may close its own trigger before it is pulled
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._connections))
        self._thread.join(timeout=5)


def classroom_network() -> ClassroomNetwork:
    return current_app.extensions["classroom"]
