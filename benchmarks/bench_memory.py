"""The memory of a hosted dashboard that is told how much it has, from its first start with nothing compiled.

A visitor opens every tab of the three demos while their models are computed, and again afterwards. Then
they upload a simulated Moodle export and fit it: 5,000 events with 512 MB, and 100,000 with 1,024 MB.
The figure is the peak of the proportional set size (PSS) of all the server's processes.
`python -m benchmarks.bench_memory 512 --compiled` runs one size, with kernels that are compiled already.
`--course` leaves the demos out.
"""

import os
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from pyarrow import csv
from requests.adapters import HTTPAdapter, Retry

from benchmarks.simulated_log import simulated_log
from benchmarks.visiting import (
    Visitor,
    browser_session,
    cancel_demo_models,
    hosted_server,
    jobs_on_board,
    until,
)
from learnmap.dashboard.jobs.failures import BROKEN
from learnmap.dashboard.pages import PAGES
from learnmap.dashboard.projects.demos import DEMOS
from learnmap.pipelines.logs.demo.tactics import CLICKS

EVENTS, FEW_EVENTS = 100_000, 5_000
MEGABYTE = 2**20  # as hosts count it
DEMO_ROUNDS = ("The demos, while their models are computed", "The demos with their models")
PATHS = [page.path(section) for page in PAGES for section in page.sections]


@contextmanager
def peak_of(server, title):
    samples, ended = [], threading.Event()

    def sample():
        while not ended.wait(0.2):
            with suppress(psutil.Error):
                family = [server, *server.children(recursive=True)]
                memory = [(one.memory_full_info().pss, one.memory_info()) for one in family]
                own = sum(info.rss - info.shared for _, info in memory) // MEGABYTE
                samples.append(([pss // MEGABYTE for pss, _ in memory], own))

    watcher = threading.Thread(target=sample)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
    peak, own = max((pss for pss, _ in samples), key=sum), max(own for _, own in samples)
    print(f"{title}: {sum(peak)} MB {peak}; without files that the system can drop, {own} MB", flush=True)


def browse(visitor, project):
    for path in PATHS:
        answers = [visitor.open(path, project), *map(visitor.send, visitor.requests())]
        assert all(one.ok and BROKEN not in one.text for one in answers), (project, path)


def course_in(folder, events):
    log, grades = Path(folder, "moodle.csv"), Path(folder, "grades.csv")
    clicks = list(CLICKS.values())[:-2]  # not the teacher's
    course = simulated_log(events, len(clicks))
    csv.write_csv(course.moodle_table(clicks), log)
    names = [f"Learner {10 + number}" for number in range(len(course.grades))]
    course.grades.set_axis(names).rename_axis("Full name").to_csv(grades)
    return log, grades


def await_jobs(data):
    until(lambda: not jobs_on_board(data, "status IN ('waiting', 'running')"), seconds=1_500)


def main(megabytes):
    print(f"A host with {megabytes} MB")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data")
        if "--compiled" not in sys.argv:
            os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, "compiled"))
        with hosted_server(data, None, host_mb=megabytes * MEGABYTE // 10**6, requests_per_minute=10**6) as (
            server,
            url,
        ):
            visitor = Visitor(browser_session(), url)
            # Like a browser, it tries again on a kept connection that a replaced web process has closed.
            visitor.client.mount(url, HTTPAdapter(max_retries=Retry(1, allowed_methods=None)))
            if is_course_alone := "--course" in sys.argv:
                cancel_demo_models(data)
            for title in () if is_course_alone else DEMO_ROUNDS:
                with peak_of(server, title):
                    for demo in DEMOS:
                        browse(visitor, demo)
                    await_jobs(data)
            events = EVENTS if megabytes >= 1_000 else FEW_EVENTS
            with peak_of(server, f"A course of {events:,} events, uploaded, browsed and fitted"):
                project = visitor.upload(*course_in(folder, events))
                visitor.start_fit(project)
                for _ in ("while it is fitted", "with its models"):
                    browse(visitor, project)
                    await_jobs(data)
                print(f"Its fit is {visitor.state_of_fit(project)}.")
            for task, project, message in jobs_on_board(data, "status = 'failed'"):
                print(f"Failed: {task} of {project}. {message}")


if __name__ == "__main__":
    for size in [int(word) for word in sys.argv[1:] if word.isdigit()] or (512, 1_024):
        main(size)
