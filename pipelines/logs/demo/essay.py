"""A simulated reading-and-writing task, as the raw trace of keys, scrolls and clicks that it would leave.

Learners move between seven planted processes. The column `PLANTED` says which, and no analysis reads it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import table_from_frame
from learnmap.pipelines.logs.reading import interpret
from learnmap.pipelines.logs.recipe import Coding, Recipe, Rule

LEARNERS = 80
TASK_SECONDS = 60 * 60
START = np.datetime64("2025-10-06T09:00", "ms")
PLANTED = "Simulated process"
SECONDS_PER_EVENT = 6

# The part of the screen, and the raw event that goes on there after the click that opens it.
TOOLS = {
    "Instructions": ("instructions", "scroll"),
    "Rubric": ("rubric", "scroll"),
    "Navigate": ("contents", "mouse move"),
    "Read": ("unread page", "scroll"),
    "Re-read": ("visited page", "scroll"),
    "Annotate": ("highlighter", "text selected"),
    "Notes": ("notes", "scroll"),
    "Write": ("essay", "key press"),
    "Planner": ("planner", "key press"),
    "Timer": ("timer", "mouse move"),
}
ESSAY_RECIPE = Recipe(
    learner="Learner",
    time="Time",
    action="Event",
    coding=Coding(
        rules=tuple(Rule("Event", "starts with", f"{tool}:", action) for action, (tool, _) in TOOLS.items()),
        collapse_repeats=True,
    ),
)


@dataclass(frozen=True)
class _Process:
    routine: tuple[tuple[str, int], ...]  # actions with their usual seconds, gone through again and again
    appeal: tuple[float, float, float]  # at the start, the middle and the end of the task
    regulated: float  # how much more it appeals to learners who regulate their work


PROCESSES = {
    "Orientation": _Process(
        (("Instructions", 16), ("Rubric", 14), ("Navigate", 4), ("Read", 4)), (3, 0.1, 0), 0.2
    ),
    "Planning": _Process(
        (("Planner", 14), ("Instructions", 5), ("Planner", 12), ("Timer", 2)), (1.5, 0.5, 0.1), 0.6
    ),
    "First reading": _Process((("Navigate", 3), ("Read", 35), ("Annotate", 6), ("Read", 25)), (4, 3, 0.2), 0),
    "Re-reading": _Process(
        (("Navigate", 3), ("Re-read", 20), ("Notes", 6), ("Re-read", 16)), (0, 2, 1), -0.4
    ),
    "Elaboration": _Process((("Notes", 7), ("Write", 35), ("Re-read", 6), ("Write", 30)), (0, 2.5, 4), 0.1),
    "Monitoring": _Process((("Timer", 2), ("Planner", 4), ("Notes", 4), ("Navigate", 3)), (0.4, 1, 1.2), 0.5),
    "Evaluation": _Process(
        (("Rubric", 9), ("Write", 7), ("Instructions", 6), ("Write", 6)), (0, 0.4, 2.5), 0.7
    ),
}
STRAY = 0.12  # the share of actions that belong to no routine


def demo_essay(seed: int = 0) -> EventLog:
    """Return a simulated one-hour essay task of 80 learners with scores. No real person is in it."""
    return interpret(*essay_tables(seed), ESSAY_RECIPE)


def essay_tables(seed: int = 0) -> tuple[Tables, Tables]:
    random = Random(seed)
    regulation = {f"Writer {number + 1:02}": random.gauss() for number in range(LEARNERS)}
    rows = [(name, *event) for name, level in regulation.items() for event in _work(random, level)]
    trace = pd.DataFrame(rows, columns=["Learner", "Time", "Event", PLANTED])
    trace["Time"] = START + (trace["Time"].to_numpy() * 1000).astype("timedelta64[ms]")
    scores = pd.DataFrame(
        {
            "Learner": list(regulation),
            "Essay score": [
                round(min(max(12 + 2.4 * level + random.gauss(0, 2), 0), 20), 1)
                for level in regulation.values()
            ],
            "Class": random.choices(("Morning", "Evening"), k=LEARNERS),
        }
    )
    return (
        Tables((table_from_frame("the simulated essay task", trace),)),
        Tables((table_from_frame("the simulated scores", scores),)),
    )


def _work(random: Random, regulation: float) -> Iterator[tuple[float, str, str]]:
    second, name, speed = random.uniform(0, 60), "Orientation", random.lognormvariate(0, 0.2)
    while second < TASK_SECONDS:
        routine = PROCESSES[name].routine
        place = random.randrange(len(routine))
        for _ in range(random.randint(8, 20)):
            if random.random() < STRAY:
                action, usual = random.choice(list(TOOLS)), 4
            else:
                place += 1 + (random.random() < 0.15)
                action, usual = routine[place % len(routine)]
            seconds = usual * speed * random.lognormvariate(0, 0.45)
            tool, gesture = TOOLS[action]
            yield second, f"{tool}: click", name
            for share in sorted(random.random() for _ in range(int(seconds / SECONDS_PER_EVENT))):
                yield second + share * seconds, f"{tool}: {gesture}", name
            second += seconds
        appeal = {
            other: np.interp(second / TASK_SECONDS, (0, 0.5, 1), one.appeal)
            * math.exp(one.regulated * regulation)
            for other, one in PROCESSES.items()
            if other != name
        }
        [name] = random.choices(list(appeal), list(appeal.values()))
