"""The first meeting of the simulated camp, played into a live class.

Whoever looks at the board adds the events that are due, so playing needs no thread and outlasts a restart.
"""

import time
from bisect import bisect_right
from functools import cache
from typing import Any

from learnmap.dashboard.live.classes import live_class
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.activity.live.events import event_from
from learnmap.pipelines.activity.live.playing import posted_events
from learnmap.pipelines.logs.demo.camp import HOUR, demo_camp

SPEED = 20
HEAD_START = 240  # seconds of the meeting, so that the board is not empty when it opens


class Playback(Choices):
    stored_as = "live demo"
    began: float | None = None


def playback_from_now() -> Playback:
    return Playback(began=time.time() - HEAD_START / SPEED)


def play_on(scope: Scope) -> None:
    """Add the events whose time has come, if this class is a demo's."""
    if (began := scope.chosen(Playback).began) is None:
        return
    live, (seconds, posted) = live_class(scope.project.id), _meeting()
    played, due = live.demo_events_played, bisect_right(seconds, (time.time() - began) * SPEED)
    if due > played:
        live.receive([event_from(posted[at], began + seconds[at] / SPEED) for at in range(played, due)])
        live.demo_events_played = due


@cache
def _meeting() -> tuple[list[float], list[dict[str, Any]]]:
    """Return the seconds into the meeting of each event, and what a robot would post for it."""
    events = posted_events(demo_camp())
    first = [one for one in events if one.second - events[0].second < HOUR]
    return [one.second - first[0].second for one in first], [one.fields for one in first]
