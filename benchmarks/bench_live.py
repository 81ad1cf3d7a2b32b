"""40 robots post 2 events a second each to a live class, while its board is open.

They do so for half a minute when the class is new. Then an hour's events are sent in lists, and they do so
again. One event in 50 is a repeat, and one in 50 is five seconds late. A delay runs from when an event was
due to its answer. `python -m benchmarks.bench_live hosted` or `local` runs one kind of server.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from urllib.parse import urlsplit

import numpy as np
import orjson
import psutil

from benchmarks.visiting import (
    Visitor,
    browser_session,
    cancel_demo_models,
    hosted_server,
)
from learnmap.pipelines.activity.live.sending import Sender
from learnmap.pipelines.activity.robot import CODES

ROBOTS, PER_SECOND, SECONDS, HOUR = 40, 2, 30, 3_600
BETWEEN_ASKS = 0.35  # as in assets/pages/live.js


@contextmanager
def local(data):
    """The classroom's listener is opened on loopback."""
    settings = {"DATA": str(data), "CLASSROOM_HOST": "127.0.0.1", "CLASSROOM_PORT": "0"}
    command = [sys.executable, "-u", "-m", "learnmap", "--no-browser", "--port", "0"]
    environment = os.environ | {f"LEARNMAP_{name}": value for name, value in settings.items()}
    server = subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    )
    try:
        (session := browser_session()).get(url := re.search(r"http\S+", server.stdout.readline())[0])
        teacher = Visitor(session, url.partition("/?")[0])
        project, _ = teacher.start_live_class()
        teacher.click({"type": "live-button", "does": "open"})
        yield psutil.Process(server.pid), teacher, project, teacher.live_address(project)
    finally:
        os.killpg(server.pid, signal.SIGKILL)


@contextmanager
def hosted(data):
    """Two web processes, without the demos' models that a new host would now compute."""
    with hosted_server(data, None, web_processes=2) as (server, url):
        cancel_demo_models(data)
        teacher = Visitor(browser_session(), url)
        yield server, teacher, *teacher.start_live_class()


def robot(number, address, first_time, began):
    random, parts, delays, event = Random(number), urlsplit(address), [], None
    with closing(HTTPConnection(parts.netloc)) as connection:
        for second in (np.arange(SECONDS * PER_SECOND) + random.random()) / PER_SECOND:
            time.sleep(max(began + second - time.perf_counter(), 0))
            if event is None or random.random() > 0.02:
                when = first_time + float(second) - 5 * (random.random() < 0.02)
                event = {"learner": f"Robot {number}", "action": random.choice(CODES), "time": when}
            connection.request("POST", parts.path, orjson.dumps(event))
            assert b'"state":"' in (answer := connection.getresponse().read()), answer
            delays.append(time.perf_counter() - began - second)
    return delays


def cpu_of(server):
    """Of the processes that answer requests, and not of their workers."""
    family = [server, *server.children()]
    return sum(sum(one.cpu_times()[:2]) for one in family if "multiprocessing" not in " ".join(one.cmdline()))


def lesson(title, server, teacher, project, address, first_time):
    asks, ended = [], threading.Event()

    def watch():
        while not ended.wait(BETWEEN_ASKS):
            answer = teacher.client.get(f"{teacher.url}/live-board/{project}")
            answer.raise_for_status()
            asks.append(answer.elapsed.total_seconds())

    cpu, began = cpu_of(server), time.perf_counter() + 0.5
    with ThreadPoolExecutor(ROBOTS + 1) as pool:
        watching = pool.submit(watch)
        try:
            delays = np.concatenate(
                list(pool.map(lambda one: robot(one, address, first_time, began), range(ROBOTS)))
            )
        finally:
            ended.set()
        watching.result()
    median, high, top = np.percentile(delays * 1_000, [50, 95, 100])
    print(
        f"{title}: median {median:.1f} ms, 95th percentile {high:.1f}, longest {top:.0f}; "
        f"{(cpu_of(server) - cpu) / len(delays) * 1_000:.1f} ms of the server's CPU an event. "
        f"The board was answered in {np.percentile(asks, 95) * 1_000:.0f} ms at the 95th percentile. "
        f"Load {os.getloadavg()[0]:.1f}.",
        flush=True,
    )


def send_an_hour(address, first_time):
    """Each list goes on a new connection, so that every web process gets its share, as in a real hour."""
    random = Random(0)
    for start in range(0, HOUR * PER_SECOND, 50):
        events = [
            {
                "learner": f"Robot {number}",
                "action": random.choice(CODES),
                "time": first_time + step / PER_SECOND,
            }
            for step in range(start, start + 50)
            for number in range(ROBOTS)
        ]
        list(Sender(address).send(events))


def main(start):
    print(start.__name__)
    with tempfile.TemporaryDirectory() as folder, start(Path(folder, "data")) as live:
        time.sleep(SECONDS)  # a server that has just started is still preparing its pages and its worker
        first = time.time() - 2 * HOUR
        _, teacher, project, address = live
        lesson("A new class", *live, first)
        send_an_hour(address, first + SECONDS)
        count = teacher.client.get(f"{teacher.url}/live-board/{project}").json()["count"]
        lesson(f"With {count}", *live, first + SECONDS + HOUR)


if __name__ == "__main__":
    for kind in (local, hosted):
        if kind.__name__ in sys.argv or not sys.argv[1:]:
            main(kind)
