"""30 visitors browse the hosted dashboard on loopback while another's fit runs.

Each opens a random tab of a random page, sends the callbacks that follow, and reads for 2 to 8 seconds.
Five browse uploads of their own, and the rest the demos. The visitors run on the server's cores.
`python -m benchmarks.bench_load 900` goes on for that many seconds instead of 120.
"""

import os
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.visiting import Visitor, browser_session, hosted_server, jobs_on_board, until
from learnmap.dashboard.jobs.failures import BROKEN
from learnmap.dashboard.pages import PAGES
from learnmap.pipelines.logs.demo.course import simulate_course

VISITORS, UPLOADERS = 30, 5
SECONDS, PARTS = float(sys.argv[1]) if sys.argv[1:] else 120, 6
READING = (2, 8)
DEMOS = ["demo"] * 3 + ["camp", "essay"]


def jobs(data, condition):
    return len(jobs_on_board(data, condition))


def arrive(url, number):
    visitor = Visitor(browser_session(), url)
    if number >= UPLOADERS:
        return visitor, DEMOS[number % len(DEMOS)]
    log = simulate_course(seed=number + 1)[0].to_csv(index=False)
    answer = visitor.client.post(url + "/upload", files={"files": ("simulated.csv", log)}).json()
    return visitor, answer["open"].partition("=")[2]


def browse(visitor, project, random, end):
    """The path of each page, when it was opened, and the seconds and the success of each of its requests."""
    visits = []
    time.sleep(random.uniform(0, READING[1]))
    while time.monotonic() < end:
        page = random.choice(PAGES)
        path, opened = page.path(random.choice(page.sections)), time.monotonic()
        answers = [visitor.open(path, project), *map(visitor.send, visitor.requests())]
        visits.append(
            (
                path,
                opened,
                [(one.elapsed.total_seconds(), one.ok and BROKEN not in one.text) for one in answers],
            )
        )
        time.sleep(random.uniform(*READING))
    return visits


def keep_fitting(url, stop):
    """Hidden states of the demo, under ever other filters so that none is stored yet."""
    visitor = Visitor(browser_session(), url)
    for year in range(1900, 2000):
        project = f"demo&from={year}-01-01"
        visitor.open("/states", project)
        visitor.click({"type": "job-start", "task": "states"})
        while "job-poll" in visitor.open("/states", project).text:
            if stop.wait(0.3):
                return


def main():
    with tempfile.TemporaryDirectory() as folder, hosted_server(data := Path(folder), None) as (server, url):
        began = time.monotonic()
        until(lambda: jobs(data, "task = 'patterns'"))
        until(lambda: not jobs(data, "status IN ('waiting', 'running')"), seconds=900)
        print(f"The demos' results took {time.monotonic() - began:.0f} s; {jobs(data, 'true')} failed.")
        visitors = [arrive(url, number) for number in range(VISITORS)]

        stop, began = threading.Event(), time.monotonic()
        with ThreadPoolExecutor(VISITORS + 1) as pool:
            fitting = pool.submit(keep_fitting, url, stop)
            browsing = [
                pool.submit(browse, *one, Random(number), began + SECONDS)
                for number, one in enumerate(visitors)
            ]
            memory, running = [], []
            while time.monotonic() < began + SECONDS:
                memory.append(sum(web.memory_info().rss for web in server.children()) / 1e6)
                running.append(jobs(data, "task = 'states' AND status = 'running'"))
                time.sleep(1)
            stop.set()
            fitting.result()
            visits = [visit for one in browsing for visit in one.result()]
    report(visits, began, memory)
    print(f"A fit was running {np.mean(running):.0%} of the time, on {os.cpu_count()} cores.")


def report(visits, began, memory):
    requests = np.array([one for *_, made in visits for one in made])
    pages = [sum(seconds for seconds, _ in made) for *_, made in visits]
    print(f"{len(visits):,} pages, {len(requests):,} requests, {int((requests[:, 1] == 0).sum())} errors")
    for title, seconds in (("A request", requests[:, 0]), ("A page with its callbacks, one by one", pages)):
        median, high, most = np.percentile(seconds, [50, 95, 100])
        print(f"{title}: median {median:.2f} s, 95th percentile {high:.2f} s, longest {most:.2f} s")
    by_part, by_path = defaultdict(list), defaultdict(list)
    for path, opened, made in visits:
        by_part[min(int((opened - began) * PARTS / SECONDS), PARTS - 1)] += [seconds for seconds, _ in made]
        by_path[path] += [seconds for seconds, _ in made]
    for part, megabytes in enumerate(np.array_split(memory, PARTS)):
        print(
            f"Part {part + 1}: 95th percentile {np.percentile(by_part[part], 95):.2f} s, "
            f"web processes {megabytes.mean():,.0f} MB"
        )
    slowest = sorted(by_path, key=lambda path: -sum(by_path[path]))[:5]
    print("Most time: " + ", ".join(f"{path} {sum(by_path[path]):.0f} s" for path in slowest))


if __name__ == "__main__":
    main()
