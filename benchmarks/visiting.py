"""A visitor without a browser: it sends the requests that Dash's renderer would send for a page."""

import json
import os
import re
import shlex
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import requests

ROOT = Path(__file__).parents[1]
UNFINISHED = ("idle", "waiting", "running", "failed", "cancelled")


@contextmanager
def hosted_server(data, log, **settings):
    """The Procfile's command on a free loopback port. Gives its process and its address."""
    command = shlex.split((ROOT / "Procfile").read_text().removeprefix("web:"))
    variables = {f"LEARNMAP_{name.upper()}": str(value) for name, value in {"data": data, **settings}.items()}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = subprocess.Popen(
            [sys.executable, "-m", *command, "--bind", f"fd://{listener.fileno()}"],
            cwd=ROOT,
            env=os.environ | variables,
            pass_fds=[listener.fileno()],
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        browser_session().get(url + "/healthz", timeout=180).raise_for_status()
        yield psutil.Process(server.pid), url
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def jobs_on_board(data, condition):
    """The task, project and message of each job of a hosted server that meets an SQL condition."""
    with closing(sqlite3.connect(data / "jobs-1.sqlite")) as board:
        return board.execute(f"SELECT task, project, message FROM jobs WHERE {condition}").fetchall()


def cancel_demo_models(data):
    """Takes a new host's own jobs off its board, once each web process has had time to order them."""
    until(lambda: jobs_on_board(data, "task = 'patterns' AND project = 'essay'"))
    time.sleep(10)
    with closing(sqlite3.connect(data / "jobs-1.sqlite")) as board, board:
        board.execute("DELETE FROM jobs")


def browser_session():
    session = requests.Session()
    session.trust_env = False  # no proxy for loopback
    return session


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)
    return found


def components(tree):
    """The properties of each component with an id, wherever it lies in an answer."""
    if isinstance(tree, dict) and "namespace" in tree and "id" in tree.get("props", ()):
        yield tree["props"]
    if isinstance(tree, dict | list):
        for part in tree.values() if isinstance(tree, dict) else tree:
            yield from components(part)


class Visitor:
    """`client` is a `requests.Session`, or Flask's test client with an empty `url`."""

    def __init__(self, client, url=""):
        self.client, self.url = client, url
        self.callbacks = [
            one
            for one in json.loads(client.get(url + "/_dash-dependencies").text)
            if not one["clientside_function"]
        ]
        self.shell = list(components(json.loads(client.get(url + "/_dash-layout").text)))
        self.page = []

    def send(self, request):
        return self.client.post(self.url + "/_dash-update-component", json=request)

    def set(self, component, **properties):
        next(one for one in self.shell + self.page if one["id"] == component).update(properties)

    def open(self, path, project):
        """Draws a page, and returns the answer. Its own callbacks are left to `requests`."""
        self.set("address", pathname=urlsplit(self.url).path + path, search=f"?project={project}")
        self.page = []
        route = next(one for one in self.callbacks if "page.children" in one["output"])
        answer = self.send(self._requests(route, self.shell)[0])
        if answer.status_code == 200:
            drawn = json.loads(answer.text)["response"]
            self.page = list(components(drawn))
            self.set("scope", **drawn.get("scope", {}))
        return answer

    def requests(self, *, clicking=False):
        """Those that follow the page's appearing; or, `clicking`, one for every control on it."""
        return [
            request
            for callback in self.callbacks
            if clicking or not callback["prevent_initial_call"]
            for request in self._requests(callback, self.page, clicking)
        ]

    def click(self, component):
        changed = _written(component) + ".n_clicks"
        return self.send(
            next(one for one in self.requests(clicking=True) if one["changedPropIds"] == [changed])
        )

    def upload(self, *paths):
        """Sends files through a `requests.Session`, and returns the id of their project."""
        files = [("files", (path.name, path.read_bytes())) for path in paths]
        answer = self.client.post(self.url + "/upload", files=files).json()
        assert "open" in answer, answer
        return answer["open"].partition("=")[2]

    def start_fit(self, project):
        """Asks for the hidden states of a project, unless their page has started the fit by itself."""
        if "job-start" in self.open("/states", project).text:
            self.click({"type": "job-start", "task": "states"})

    def start_live_class(self):
        """Returns the id of a new live class, and the address for its events."""
        self.open("/activity/live", "camp")
        project = re.search(r"project=(\w+)", self.click({"type": "live-button", "does": "start"}).text)[1]
        return project, self.live_address(project)

    def live_address(self, project):
        page = json.dumps(json.loads(self.open("/activity/live", project).text))
        return re.search(r'"(http[^"]*/events/\w+)"', page)[1]

    def state_of_fit(self, project):
        page = self.open("/states", project).text
        assert "page" in json.loads(page).get("response", ()), page
        return next((one for one in UNFINISHED if f'status":"{one}' in page), "done")

    def ended_fit(self, project):
        """The state of the fit, or `None` while it waits or runs."""
        return None if (state := self.state_of_fit(project)) in ("waiting", "running") else state

    def _requests(self, callback, triggers, clicking=False):
        outputs = [] if callback["no_output"] else callback["output"].strip(".").split("...")
        outputs = [dict(zip(("id", "property"), one.rsplit(".", 1), strict=True)) for one in outputs]
        fired = [
            (one, wanted)
            for wanted in callback["inputs"]
            for one in triggers
            if _fits(wanted["id"], one["id"])
        ]
        if not fired and any(_fits(wanted["id"], one["id"]) for wanted in outputs for one in triggers):
            fired = [
                (one, wanted)
                for wanted in callback["inputs"]
                for one in self.shell
                if wanted["id"] == one["id"]
            ]
        found = {}
        for trigger, wanted in fired:
            if clicking and wanted["property"] == "n_clicks":
                trigger["n_clicks"] = 1
            parts = [
                [self._value(one, trigger["id"]) for one in part]
                for part in (outputs, callback["inputs"], callback["state"])
            ]
            if all(one is not None for part in parts for one in part):
                changed = [f"{_written(trigger['id'])}.{wanted['property']}"] if clicking else []
                many = callback["output"].startswith("..") or not outputs
                request = {
                    "output": callback["output"],
                    "outputs": parts[0] if many else parts[0][0],
                    "inputs": parts[1],
                    "state": parts[2],
                    "changedPropIds": changed,
                }
                found[json.dumps(request)] = request
            trigger.pop("n_clicks", None)
        return list(found.values())

    def _value(self, wanted, trigger):
        name = wanted["property"].partition("@")[0]
        values = [
            {"id": one["id"], "property": wanted["property"]} | ({"value": one[name]} if name in one else {})
            for one in self.shell + self.page
            if _fits(wanted["id"], one["id"], trigger)
        ]
        return values if '["ALL"]' in wanted["id"] else next(iter(values), None)


def _written(component):
    return (
        component
        if isinstance(component, str)
        else json.dumps(component, sort_keys=True, separators=(",", ":"))
    )


def _fits(pattern, component, trigger=None):
    if isinstance(component, str) or not pattern.startswith("{"):
        return pattern == component
    wanted = json.loads(pattern)
    if isinstance(trigger, dict):
        wanted = {key: trigger.get(key) if value == ["MATCH"] else value for key, value in wanted.items()}
    return wanted.keys() == component.keys() and all(
        isinstance(value, list) or value == component[key] for key, value in wanted.items()
    )
