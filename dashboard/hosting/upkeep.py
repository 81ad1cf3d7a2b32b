"""What a host does by itself: computing the demos' results, and deleting what has expired."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from typing import Any

from flask import Flask, g

from learnmap.dashboard import address, analyses
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.pages.activity.hidden_model import hidden_job
from learnmap.dashboard.pages.clusters.current import clusters_job
from learnmap.dashboard.pages.patterns.found import job_of as patterns_job
from learnmap.dashboard.pages.states.current import states_job
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.owned import DEMOS
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.storage.data_folder import HOUSE
from learnmap.pipelines.analyses.flowchart import FLOWCHART
from learnmap.pipelines.errors import LearnmapError

# The most wanted first.
DEMO_JOBS: tuple[Callable[[Scope], Job[Any, Any]], ...] = (
    clusters_job,
    states_job,
    hidden_job,
    lambda scope: analyses.job_of(scope, FLOWCHART),
    patterns_job,
)
SECONDS_BETWEEN_SWEEPS = 60


def prepare_demos() -> None:
    """Results that are stored already, or that another process has ordered, are not computed again."""
    g.visitor = HOUSE
    for job_of, demo in product(DEMO_JOBS, DEMOS):
        with suppress(LearnmapError):  # not every analysis suits every demo
            job = job_of(Scope(address.query_of(demo)))
            job.start(asked=job.state.status == "failed")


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
