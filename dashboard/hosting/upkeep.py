"""What a host does by itself: computing the demos' results, and deleting what has expired."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

from flask import Flask, g

from learnmap.dashboard import address, analyses
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.jobs.supervisor import supervisor
from learnmap.dashboard.pages.activity.hidden_model import hidden_job
from learnmap.dashboard.pages.clusters.current import clusters_job
from learnmap.dashboard.pages.patterns.found import job_of as patterns_job
from learnmap.dashboard.pages.states.current import states_job
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.owned import DEMOS
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.storage.data_folder import HOUSE
from learnmap.pipelines.analyses.core.analysis import NotRunError
from learnmap.pipelines.analyses.core.definition import AnyDefinition
from learnmap.pipelines.analyses.flowchart import FLOWCHART
from learnmap.pipelines.analyses.weeks import WEEKS
from learnmap.pipelines.errors import LearnmapError


def _job_if_suited(one: AnyDefinition, scope: Scope) -> Job[Any, Any]:
    with suppress(NotRunError):
        analyses.required(scope, one)
    return analyses.job_of(scope, one)


# The most wanted first.
DEMO_JOBS: tuple[Callable[[Scope], Job[Any, Any]], ...] = (
    clusters_job,
    states_job,
    partial(_job_if_suited, WEEKS),
    hidden_job,
    partial(_job_if_suited, FLOWCHART),
    patterns_job,
)
SECONDS_BETWEEN_SWEEPS = 60


def prepare_demos() -> None:
    """Results that are stored already, or that another process has ordered, are not computed again."""
    g.visitor, ordered = HOUSE, []
    is_small = library().settings.is_small
    supervisor().only_for = HOUSE if is_small else None
    try:
        for job_of, demo in product(DEMO_JOBS, DEMOS):
            with suppress(LearnmapError):  # not every analysis suits every demo
                job = job_of(Scope(address.query_of(demo)))
                if (status := job.state.status) != "done":
                    job.start(asked=status == "failed")
                    ordered.append(job)
        if is_small:
            _start_afresh_after(ordered)
    finally:
        supervisor().only_for = None
        supervisor().start()  # only now, or it would start a worker that a small host has no room for


def _start_afresh_after(jobs: list[Job[Any, Any]]) -> None:
    """These run inside this process, and leave it too large for a visitor's job. gunicorn replaces it."""
    while any(job.state.active for job in jobs):
        time.sleep(1)
    if any(job.state.status == "done" for job in jobs):  # one that always fails must not restart it for ever
        os.kill(os.getpid(), signal.SIGTERM)
        threading.main_thread().join()


def keep_up(server: Flask) -> None:
    chores = [lambda: library().sweep(), prepare_demos]
    while True:
        for chore in chores:
            try:
                with server.app_context():
                    chore()
            except Exception:
                logging.getLogger("learnmap").exception("A chore failed.")
        chores = chores[:1]
        time.sleep(SECONDS_BETWEEN_SWEEPS)
