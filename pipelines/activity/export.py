"""Labelled events as plain values, for JSON and CSV."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.activity.interventions import GivenPrompts, prompts_for
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.robot import LOGGED
from learnmap.pipelines.logs.report import Clock


def events_table(labels: Labels, prompts: GivenPrompts, hidden: HiddenActivity | None = None) -> pd.DataFrame:
    """`action` is the log's own, and `code` the one of the nine that it was mapped to."""
    sessions, table = labels.sessions, (hidden or labels).events
    table = table.assign(
        time=written_times(sessions.times, sessions.log.clock), prompt=prompts_for(labels, prompts)
    )
    if LOGGED in sessions.log.events:
        table.insert(table.columns.get_loc("action") + 1, "code", table["action"])
        table["action"] = sessions.log.events[LOGGED].array[sessions.rows]
    return table


def written_times(times: NDArray[np.datetime64], clock: Clock) -> list[str] | list[float] | list[None]:
    """ISO 8601, or seconds from the log's start, or nothing."""
    if clock == "steps":
        return [None] * len(times)
    if clock == "elapsed":
        return ((times - np.datetime64(0, "us")) / np.timedelta64(1, "s")).tolist()
    whole = (times == times.astype("datetime64[s]")).all()
    return np.datetime_as_string(times, "s" if whole else "us").tolist()
