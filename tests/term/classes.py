"""Simulated classes whose truth is known."""

import numpy as np
import pandas as pd

import learnmap as lm

MONDAY = pd.Timestamp("2025-09-01")


def steady_class(*, learners=40, weeks=10, seed=0, start=MONDAY, prefix="L", holidays=()):
    """Everyone comes two to four days a week, reads the week's notes and hands in its lab."""
    random, rows = np.random.default_rng(seed), []
    for learner in range(learners):
        for week in sorted(set(range(weeks)) - set(holidays)):
            days = np.sort(random.choice(7, random.integers(2, 5), replace=False))
            for day in days:
                time = start + pd.Timedelta(days=7 * week + day, hours=random.integers(8, 22))
                steps = [("Course page", "Course: Demo"), ("Read", f"File: Notes {week + 1}")]
                if day == days[1]:
                    steps.append(("Submit", f"Assignment: Lab {week + 1}"))
                rows += [
                    (f"{prefix}{learner:02}", time + pd.Timedelta(minutes=minute), action, item)
                    for minute, (action, item) in enumerate(steps)
                ]
    return pd.DataFrame(rows, columns=["user", "time", "action", "resource"])


def leaving(events, learners, day):
    """The same class, with these learners gone from a day of the course on."""
    return events[~(events["user"].isin(learners) & (events["time"] >= MONDAY + pd.Timedelta(days=day)))]


def read(events, **options):
    return lm.read_log(events, learner="user", action="action", time="time", **options)
