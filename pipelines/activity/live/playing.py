"""A recorded or growing log as the events that robots would have posted, and when."""

import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnmap.pipelines.activity.growing_log import SECONDS_BETWEEN_LOOKS, GrowingLog
from learnmap.pipelines.activity.live.events import EARLIEST, LONGEST_TEXT, SECOND
from learnmap.pipelines.activity.robot import ACTIONS, ActionMapping, logged_actions, robot_mapping
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.recipe import DEFAULT_GAP
from learnmap.pipelines.logs.runs import OUTCOMES, exercises, verdicts
from learnmap.pipelines.logs.sequences import parse_gap

HOUR = 3_600
LONGEST_WAIT = 3.0  # seconds, for a break between two meetings
SHORTEST_WAIT = 0.1  # events that are closer go in one request


class Posted(NamedTuple):
    second: float  # since 1970
    fields: dict[str, Any]
    row: int  # of the file


def posted_events(log: EventLog, mapping: ActionMapping = None) -> list[Posted]:
    """Return the log's events, oldest first. An action that is mapped goes by the robot action's name.

    Ids count a learner's events at one time, so sending a log again, or a longer one, repeats nothing.
    """
    if log.clock == "steps":
        raise LearnmapError("This log has no times, so it cannot be played. Name their column (--time).")
    names = {name: ACTIONS[code].name if code else name for name, code in robot_mapping(log, mapping).items()}
    times = log.events["time"].to_numpy().astype("datetime64[us]")
    if log.clock == "elapsed":
        times = times + np.timedelta64(EARLIEST, "s")
    logged = logged_actions(log, mapping)
    judged = verdicts(log.events, logged)
    table = pd.DataFrame(
        {
            "learner": log.events["learner"].to_numpy(),
            "action": [names[name][:LONGEST_TEXT] for name in logged],
            "time": np.datetime_as_string(times),
            "outcome": [OUTCOMES[verdict] for verdict in judged],
            "exercise": [
                None if pd.isna(one) else str(one)[-LONGEST_TEXT:] for one in exercises(log.events, judged)
            ],
        }
    )
    table["id"] = table.groupby(["learner", "time"]).cumcount() + 1
    rows = [
        {name: value for name, value in row.items() if pd.notna(value)} for row in table.to_dict("records")
    ]
    seconds = times.view(np.int64) / SECOND
    places = log.events["row"].tolist()
    return [Posted(float(seconds[at]), rows[at], places[at]) for at in np.argsort(times, kind="stable")]


def in_time(events: Sequence[Posted], speed: float) -> Iterator[list[dict[str, Any]]]:
    """Yield the events as they fall due at `speed` times their own pace, or all at once if that is 0."""
    seconds = np.array([event.second for event in events])
    pauses = np.diff(seconds, prepend=seconds[:1])
    waits = pauses / speed if speed > 0 else np.zeros(len(pauses))
    is_break = pauses > pd.Timedelta(parse_gap(DEFAULT_GAP)).total_seconds()
    due = np.where(is_break, np.minimum(waits, LONGEST_WAIT), waits).cumsum().tolist()
    began, done = time.monotonic(), 0
    while done < len(events):
        time.sleep(max(began + due[done] - time.monotonic(), SHORTEST_WAIT if done else 0))
        ready = max(bisect_right(due, time.monotonic() - began), done + 1)
        yield [event.fields for event in events[done:ready]]
        done = ready


def as_written(file: GrowingLog, mapping: ActionMapping = None) -> Iterator[list[dict[str, Any]]]:
    """Yield the events that a file holds, and then those that are added to it, without end."""
    sent: set[int] = set()
    while True:
        if (log := file.grown()) is not None:
            events = posted_events(log, mapping)
            # The file's clock as it stands now, so that the board knows how old the earlier rows are.
            now = events[-1].second + min(max(time.time() - file.path.stat().st_mtime, 0), HOUR)
            if new := [one.fields | {"sent": now} for one in events if one.row not in sent]:
                yield new
            sent.update(one.row for one in events)
        time.sleep(SECONDS_BETWEEN_LOOKS)
