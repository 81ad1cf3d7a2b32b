"""The events and the active learners of each period are counted here."""

from math import ceil

import numpy as np
import pandas as pd

from learnmap.pipelines.inference.timelines.rows import steps_of
from learnmap.pipelines.logs.sequences import Sequences

MOST_BARS = 200
A_MONDAY = np.datetime64("1970-01-05", "us")
MINUTE = np.timedelta64(1, "m")
PERIODS = {"Minute": 1, "Hour": 60, "Day": 24 * 60, "Week": 7 * 24 * 60}  # in minutes


def activity_over_time(sequences: Sequences) -> pd.DataFrame:
    """Return the `Events` and active `Learners` of each period that has any.

    The index is named after the period.

    A log with only steps is counted by the step within a session.
    """
    clock = sequences.log.clock
    if clock == "steps":
        places, name, width = steps_of(sequences.offsets), "Step", 1
    else:
        places = (sequences.times - (A_MONDAY if clock == "calendar" else np.datetime64(0, "us"))) // MINUTE
        fitting = [name for name, minutes in PERIODS.items() if np.ptp(places) / minutes < MOST_BARS]
        name = (fitting or ["Week"])[0]
        width = PERIODS[name]
    pooled = ceil((np.ptp(places) // width + 1) / MOST_BARS)
    period = places // (width * pooled)
    first, bar = period.min(), period - period.min()
    learner = sequences.event_learner
    changes = np.flatnonzero(np.diff(bar, prepend=-1) | np.diff(learner, prepend=-1))
    active = np.unique(learner[changes] * np.int64(bar.max() + 1) + bar[changes]) % (bar.max() + 1)
    starts = (first + np.arange(bar.max() + 1)) * pooled
    index = A_MONDAY + starts * width * MINUTE if clock == "calendar" else starts + 1
    table = pd.DataFrame({"Events": np.bincount(bar), "Learners": np.bincount(active)}, index)
    return table[table["Events"] > 0].rename_axis(name if pooled == 1 else f"{pooled:,} {name.lower()}s")
