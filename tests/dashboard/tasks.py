"""Tasks that misbehave on request. The worker imports this module."""

import errno
import os
import time

import numpy as np
import plotly.graph_objects as go

from learnmap.dashboard.jobs import Saved, Settings, Task
from learnmap.pipelines.errors import LearnmapError


class Behaviour(Settings):
    does: str = "count"
    number: int = 0


def run(sessions, settings, reporter):
    if settings.does == "refuse":
        raise LearnmapError("Ask for less.")
    if settings.does == "crash":
        raise KeyError("a learner's name")
    if settings.does == "miss a package":
        __import__("absent_package")
    if settings.does == "fill the disk":
        raise OSError(errno.ENOSPC, "a learner's name")
    while settings.does in ("report", "hang"):
        if settings.does == "report":
            reporter.progress(0.5, "Halfway", {"loss": np.array([2.0, 1.0])})
        time.sleep(0.02)
    return Saved({"pid": os.getpid(), "number": settings.number}, {"lengths": sessions.lengths})


def rebuild(saved, sessions):
    assert (saved.arrays["lengths"] == sessions.lengths).all()
    return saved.data | {"sessions": len(sessions)}


PROBE = Task(
    "probe", Behaviour, run, rebuild, sketch=lambda data, dark: go.Figure(go.Scatter(y=data["loss"]))
)
BRIEF = Task("brief probe", Behaviour, run, rebuild, time_limit=0.2)
