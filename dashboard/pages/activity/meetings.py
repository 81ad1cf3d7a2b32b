"""Choosing one meeting of the class, for the timelines and the board."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import plotly.graph_objects as go
from dash import callback

from learnmap.dashboard.components.controls import Settables, dropdown
from learnmap.dashboard.components.parts import aria
from learnmap.dashboard.pages.activity.labelled import mapping_key, sessions_of
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.activity.board import Meeting, meetings_of
from learnmap.pipelines.activity.sentences import moment_text
from learnmap.pipelines.figures.timelines.learner_rows import timeline_plot
from learnmap.pipelines.figures.timelines.raster import Window
from learnmap.pipelines.figures.timelines.tracks import Track
from learnmap.pipelines.logs.wording import counted

EVERYTHING = "all"
MOST_LISTED = 300
meeting = Settables("meeting")


class ChosenMeeting(Choices):
    stored_as = "activity meeting"
    start: str | None = None  # or EVERYTHING


def _meetings(scope: Scope) -> dict[str, Meeting]:
    """The busiest ones, by their start."""

    def find() -> dict[str, Meeting]:
        busiest = sorted(meetings_of(sessions_of(scope)), key=lambda one: -len(one.sessions))[:MOST_LISTED]
        return {str(one.start): one for one in busiest}

    return scope.cached(("meetings", mapping_key(scope)), find)


def meeting_of(scope: Scope) -> Meeting:
    meetings = _meetings(scope)
    return meetings.get(scope.chosen(ChosenMeeting).start or "") or next(iter(meetings.values()))


def _shows_everything(scope: Scope) -> bool:
    """Unless told, when even the busiest meeting misses most of the learners."""
    chosen, learner = scope.chosen(ChosenMeeting).start, sessions_of(scope).learner
    if chosen == EVERYTHING or chosen in _meetings(scope):
        return chosen == EVERYTHING
    return 2 * len(set(learner[meeting_of(scope).sessions])) < len(set(learner))


def meeting_select(scope: Scope, *, offer_everything: bool) -> dmc.Select | None:
    sessions, meetings = sessions_of(scope), _meetings(scope)
    if len(meetings) == 1:
        return None
    options = {EVERYTHING: "All meetings, step by step"} if offer_everything else {}
    for value, one in sorted(meetings.items(), key=lambda item: item[1].start):
        when = moment_text(one.start, sessions.log.clock, date=True)
        present = counted(len(set(sessions.learner[one.sessions])), "learner")
        options[value] = f"{when} ({present})"
    shown = EVERYTHING if offer_everything and _shows_everything(scope) else str(meeting_of(scope).start)
    return dropdown(options, **meeting("start", shown), w=270, **aria("Meeting"))


def meeting_timelines(scope: Scope, tracks: Sequence[Track], window: Window, height: int) -> go.Figure:
    sessions = sessions_of(scope)
    if _shows_everything(scope):
        return timeline_plot(sessions, tracks, by="step", window=window, height=height, dark=scope.dark)
    chosen = np.isin(np.arange(len(sessions)), meeting_of(scope).sessions)
    parts = [track.select(np.repeat(chosen, sessions.lengths)) for track in tracks]
    return timeline_plot(sessions.select(chosen), parts, window=window, height=height, dark=scope.dark)


@callback(meeting.input, SCOPE, prevent_initial_call=True)
def choose_meeting(_: list[Any], data: ScopeData) -> None:
    if start := meeting.edits().get("start"):
        Scope.of(data).choose(ChosenMeeting(start=start))
        redraw()
