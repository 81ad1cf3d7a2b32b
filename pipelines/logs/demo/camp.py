"""A simulated robotics camp. Children follow scripted behaviours, which know nothing of any rules."""

import math
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from random import Random

import pandas as pd

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import table_from_frame
from learnmap.pipelines.logs.reading import interpret
from learnmap.pipelines.logs.recipe import Recipe

LEARNERS = 14
MEETINGS = [datetime(2025, 7, day, 10) for day in (7, 9, 14, 16)]
HOUR, LONGEST_PAUSE = 3_600, 780
SCRIPT = "Scripted behaviour"  # the column that keeps the truth

SA, SR, BA, BU, BR = "Sensor add", "Sensor remove", "Block add", "Block update", "Block remove"
TALK, FILM, CUT, RUN = "Dialogue", "Video start", "Video end", "Code run"

Moves = Iterator[tuple[str, float]]  # an action, and the typical seconds before it


def _look_around(random: Random) -> Moves:
    for part in random.sample([[SA], [BA], [FILM, CUT], [RUN], [SA, SR], [BA, BU]], random.randint(3, 4)):
        yield from ((action, 24) for action in part)


def _build(random: Random) -> Moves:
    for _ in range(random.randint(4, 9)):
        piece = random.choices([[BA], [BA, BU], [BA, BU, BU], [SA, BA], [BR, BA], [SA]], [3, 5, 2, 2, 1, 1])[
            0
        ]
        yield from ((action, 19) for action in piece)


def _try_out(random: Random) -> Moves:
    yield from [(RUN, 24)] * random.randint(1, 5)


def _mend(random: Random) -> Moves:
    yield from (
        (action, 24) for action in random.choices([BU, BR, SR, BA], [14, 3, 2, 1], k=random.randint(1, 3))
    )


def _go_in_circles(random: Random) -> Moves:
    circle = random.choice([[SA, SR], [BA, BR], [BU, RUN], [BA, RUN, BR]])
    yield from ((action, 58) for action in circle * random.randint(4, 6))


def _drift(random: Random) -> Moves:
    yield from ((action, 330) for action in random.sample([SA, SR, BA, BU, BR, RUN], random.randint(1, 3)))


def _potter(random: Random) -> Moves:
    for part in random.sample([[TALK], [TALK, TALK], [FILM, CUT], [SA], [BA, BU]], random.randint(1, 3)):
        yield from ((action, 26) for action in part)


PLAN, BUILD, TEST, REPAIR = (
    "Forethought",
    "Engaged Concentration",
    "Monitoring and Testing",
    "Reflect and Repair",
)
STUCK, DRIFT, POTTER = "Wheel Spinning", "Mind Wandering", "Acting"
BEHAVIOURS: dict[str, Callable[[Random], Moves]] = {
    PLAN: _look_around,
    BUILD: _build,
    TEST: _try_out,
    REPAIR: _mend,
    STUCK: _go_in_circles,
    DRIFT: _drift,
    POTTER: _potter,
}
WHAT_FOLLOWS: dict[str, dict[str, float]] = {
    PLAN: {BUILD: 6, POTTER: 3, DRIFT: 1},
    BUILD: {TEST: 7, POTTER: 2, DRIFT: 1.6},
    TEST: {REPAIR: 5, BUILD: 1.5, POTTER: 3, STUCK: 0.6, DRIFT: 1.2},
    REPAIR: {TEST: 8, POTTER: 1, STUCK: 0.6, DRIFT: 0.8},
    STUCK: {DRIFT: 3, POTTER: 5, TEST: 2},
    DRIFT: {POTTER: 4, BUILD: 4, TEST: 2},
    POTTER: {BUILD: 5, TEST: 3, DRIFT: 1.5},
}


def demo_camp(seed: int = 0) -> EventLog:
    """Return a simulated robotics camp of 14 learners and four meetings. No real person is in it."""
    return interpret(camp_tables(seed), None, Recipe())


def camp_tables(seed: int = 0) -> Tables:
    random, rows = Random(seed), []
    for number in range(1, LEARNERS + 1):
        stamina = random.uniform(22, 72)
        leanings = {STUCK: random.uniform(0.2, 1.8), DRIFT: random.uniform(0.3, 1.7)}
        for start in MEETINGS:
            for second, action, behaviour in _meeting(random, stamina * random.uniform(0.8, 1.2), leanings):
                rows.append((f"Camper {number:02}", start + timedelta(seconds=second), action, behaviour))
    log = pd.DataFrame(rows, columns=["Learner", "Time", "Action", SCRIPT]).sort_values("Time", kind="stable")
    return Tables((table_from_frame("the simulated camp", log.reset_index(drop=True)),))


def _meeting(random: Random, stamina: float, leanings: dict[str, float]) -> Iterator[tuple[int, str, str]]:
    """A child works until the hour is over, or until they have done about `stamina` things."""
    second, behaviour = random.randint(0, 420), PLAN if random.random() < 0.75 else BUILD
    while stamina > 0:
        for action, typical in BEHAVIOURS[behaviour](random):
            second += min(math.ceil(typical * random.lognormvariate(0, 0.45)), LONGEST_PAUSE)
            if second >= HOUR:
                return
            stamina -= 1
            yield second, action, behaviour
        choices = WHAT_FOLLOWS[behaviour]
        weights = [weight * leanings.get(name, 1) for name, weight in choices.items()]
        behaviour = random.choices(list(choices), weights)[0]
