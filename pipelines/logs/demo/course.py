"""A simulated ten-week course, written as the Moodle export and the gradebook that its teacher would have."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from random import Random

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from learnmap.pipelines.logs.demo import tactics
from learnmap.pipelines.logs.demo.tactics import CLICKS, END, START, Tactic
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import table_from_frame
from learnmap.pipelines.logs.reading import interpret
from learnmap.pipelines.logs.recipe import Recipe

LEARNERS = 120
WEEKS = 10
DEADLINES = (3, 6, 10)  # reports are due on the Sunday of these weeks
FIRST_MONDAY = datetime(2025, 9, 1)
HOUR, DAY = 3_600, 86_400
BUSY_HOURS = (1, 0, 0, 0, 0, 0, 0, 1, 3, 6, 8, 8, 6, 7, 8, 8, 7, 6, 6, 8, 9, 8, 5, 2)
FIRST_USER_ID = 101

Row = tuple[float, int, str, int]  # seconds into the course, person, click, week


@dataclass(frozen=True)
class _Learner:
    """Planning and effort shape both the clicks and the grade; sociability shapes the clicks alone."""

    planning: float
    effort: float
    sociability: float
    last_week: int


def demo_course(seed: int = 0) -> EventLog:
    """Return a simulated course of 120 learners with grades. No real person is in it."""
    return interpret(*demo_tables(seed), Recipe())


def demo_tables(seed: int = 0) -> tuple[Tables, Tables]:
    log, grades = simulate_course(seed)
    return (
        Tables((table_from_frame("the simulated course", log),)),
        Tables((table_from_frame("the simulated gradebook", grades),)),
    )


def simulate_course(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    random = Random(seed)
    learners = [_draw_learner(random) for _ in range(LEARNERS)]
    rows = [row for person, learner in enumerate(learners) for row in _study(random, person, learner)]
    for week in range(1, WEEKS + 1):
        for day in (0, 1, 3, 4):
            rows += _session(random, tactics.TEACHING, LEARNERS + day % 2, week, _moment(random, week, day))
    names = [f"Learner {number:03}" for number in range(1, LEARNERS + 1)]
    return _export(rows, [*names, "Teacher 1", "Teacher 2"]), _gradebook(random, learners, names)


def _draw_learner(random: Random) -> _Learner:
    planning = random.gauss()
    fades = random.random() < 0.2 * _logistic(-1.5 * planning)
    last_week = random.randint(5, 8) if fades else WEEKS
    return _Learner(planning, 0.4 * planning + 0.9 * random.gauss(), random.gauss(), last_week)


def _study(random: Random, person: int, learner: _Learner) -> Iterator[Row]:
    planful = _logistic(1.3 * learner.planning)
    for week in range(1, learner.last_week + 1):
        due = week in DEADLINES
        mix = (
            (tactics.READING, (1.6 + 1.2 * planful) * (1.3 if week < 3 else 1)),
            (tactics.PRACTISING, 0.3 + 2.2 * planful),
            (tactics.GUESSING, 0.2 + 1.8 * (1 - planful)),
            (tactics.WRITING, 4.5 - 1.5 * planful if due else 0.2 + 1.6 * planful * (week + 1 in DEADLINES)),
            (tactics.DISCUSSING, 0.8 * math.exp(0.7 * learner.sociability)),
        )
        expected = 5 * math.exp(0.3 * learner.effort) * (1.4 if due else 1)
        for _ in range(round(random.gammavariate(8, expected / 8))):
            [tactic] = random.choices([tactic for tactic, _ in mix], [weight for _, weight in mix])
            cramming = due and random.random() > planful
            [day] = random.choices(range(7), (0, 0, 1, 1, 2, 5, 12) if cramming else (5, 5, 5, 4, 3, 1, 3))
            yield from _session(random, tactic, person, week, _moment(random, week, day))


def _moment(random: Random, week: int, day: int) -> float:
    [hour] = random.choices(range(24), BUSY_HOURS)
    return ((week - 1) * 7 + day) * DAY + (hour + random.random()) * HOUR


def _session(random: Random, tactic: Tactic, person: int, week: int, second: float) -> Iterator[Row]:
    next_deadline = min(one for one in DEADLINES if one >= week)
    click = START
    while (click := random.choices(list(tactic[click]), list(tactic[click].values()))[0]) != END:
        yield second, person, click, next_deadline if CLICKS[click].component == "Assignment" else week
        haste = 0.3 if tactic is tactics.GUESSING else 1
        second += 2 + min(840, haste * CLICKS[click].typical_seconds * random.lognormvariate(0, 0.6))


def _export(rows: list[Row], names: list[str]) -> pd.DataFrame:
    rows.sort(reverse=True)
    seconds, people, kinds, weeks = zip(*rows, strict=True)
    clicks = [CLICKS[kind] for kind in kinds]
    contexts = [click.context.format(week) for click, week in zip(clicks, weeks, strict=True)]
    modules = {context: number for number, context in enumerate(sorted(set(contexts)), 1)}
    times = pa.array(np.datetime64(FIRST_MONDAY, "s") + np.array(seconds).astype("timedelta64[s]"))
    columns = {
        "Time": pc.utf8_ltrim(pc.strftime(times, "%d/%m/%y, %H:%M:%S"), "0").to_pandas(),
        "User full name": [names[person] for person in people],
        "Event context": contexts,
        "Component": [click.component for click in clicks],
        "Event name": [click.event for click in clicks],
        "Description": [
            f"The user with id '{FIRST_USER_ID + person}' {CLICKS[kind].description.format(modules[context])}"
            for person, kind, context in zip(people, kinds, contexts, strict=True)
        ],
        "Origin": "web",
    }
    return pd.DataFrame(columns)


def _gradebook(random: Random, learners: list[_Learner], names: list[str]) -> pd.DataFrame:
    def grade(learner: _Learner) -> float:
        merit = 0.45 * learner.planning + 0.2 * learner.effort + random.gauss(0, 0.4)
        return round(100 * _logistic(0.8 + merit - 0.2 * (WEEKS - learner.last_week)), 1)

    return pd.DataFrame(
        {
            "Full name": names,
            "Final grade": [grade(learner) for learner in learners],
            "Programme": random.choices(("Business", "Education", "Psychology"), k=len(names)),
            "Study mode": [
                "Online" if one.sociability + random.gauss() > 0.6 else "On campus" for one in learners
            ],
        }
    )


def _logistic(value: float) -> float:
    return 1 / (1 + math.exp(-value))
