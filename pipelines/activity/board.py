"""The class at one moment: who is in which state, and who needs the teacher."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.activity.interventions import GivenPrompts, Prompts, prompts_for, read_prompts
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.pace import moments_of
from learnmap.pipelines.activity.robot import DIALOGUE
from learnmap.pipelines.activity.settings_files import microseconds
from learnmap.pipelines.activity.standing import Standing, standing
from learnmap.pipelines.logs.recipe import DEFAULT_GAP
from learnmap.pipelines.logs.runs import PASSED, verdicts
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import Frozen

SECOND = 1_000_000
GONE = microseconds(DEFAULT_GAP) / SECOND  # silent for longer, a learner has left
MOMENTS_TRIED = 40
TELLING = {"stuck": 4, "working": 1}


@dataclass(frozen=True, eq=False)
class Meeting:
    """A stretch of time in which somebody was always at work."""

    start: float
    end: float
    sessions: NDArray[np.int64]


def clock_of(sessions: Sequences) -> NDArray[np.float64]:
    """Seconds since 1970 or from the log's start. In a log without times, each learner's steps from 1."""
    if sessions.log.clock != "steps":
        return moments_of(sessions) / SECOND
    learner = sessions.event_learner
    return np.arange(1.0, len(learner) + 1) - np.searchsorted(learner, learner)


def meetings_of(sessions: Sequences) -> list[Meeting]:
    clock, first = clock_of(sessions), sessions.offsets[:-1]
    starts, ends = np.minimum.reduceat(clock, first), np.maximum.reduceat(clock, first)
    order = np.argsort(starts, kind="stable")
    breaks = np.flatnonzero(starts[order][1:] > np.maximum.accumulate(ends[order])[:-1] + GONE) + 1
    return [Meeting(starts[one].min(), ends[one].max(), np.sort(one)) for one in np.split(order, breaks)]


@dataclass(frozen=True, eq=False, repr=False)
class Board(Frozen):
    labels: Labels
    prompts: Prompts

    @cached_property
    def _clock(self) -> NDArray[np.float64]:
        """Never running backwards within a learner, so that it can be searched."""
        sessions = self.labels.sessions
        return pd.Series(clock_of(sessions)).groupby(sessions.event_learner).cummax().to_numpy()

    @cached_property
    def said(self) -> pd.Series:
        return prompts_for(self.labels, self.prompts)

    def at(self, moment: float | str | pd.Timestamp) -> pd.DataFrame:
        """A row for each learner who has not left, from their events up to then; the longest stuck first.

        `moment` is a date and time, or a number as in `clock_of`. `standing` is stuck, working, quiet or
        finished. `quiet` is the seconds since `event`, and `stuck_for` those since the trouble began.
        """
        if not isinstance(moment, int | float):
            moment = pd.Timestamp(moment).timestamp()
        sessions, events = self.labels.sessions, self._latest(moment)
        standings = self.standings(events, moment)
        kinds = pd.Series([one.kind for one in standings], dtype="str")
        said = np.append(-1, self.said.index)[self.said.index.searchsorted(events, "right")]
        fresh = (said >= 0) & (sessions.event_learner[said] == sessions.event_learner[events])
        fresh &= self.labels.codes[said] == self.labels.codes[events]
        fresh &= moment - self._clock[said] < microseconds(self.prompts.cool_down) / SECOND
        rows = self.labels.events.iloc[events][["learner", "action", "state", "reason"]]
        table = rows.reset_index(names="event").assign(
            standing=kinds,
            stuck_for=[one.stuck_for for one in standings],
            quiet=[one.quiet for one in standings],
            silent=kinds.isin(["quiet", "finished"]),
            needs_teacher=kinds == "stuck",
            prompt=self.said.reindex(np.where(fresh, said, -1)).to_numpy(),
        )
        return table.iloc[sorted(table.index, key=lambda row: standings[row].place)].reset_index(drop=True)

    def telling_moment(self, meeting: Meeting) -> float:
        """One at which many are at work and some are in a state that calls the teacher."""
        moments = np.linspace(meeting.start, meeting.end, MOMENTS_TRIED + 2)[1:-1].round()
        classes = (self.standings(self._latest(moment), moment) for moment in moments)
        scores = [sum(TELLING.get(one.kind, 0) for one in standings) for standings in classes]
        return float(np.clip(moments[np.argmax(scores)], meeting.start, meeting.end))

    def __repr__(self) -> str:
        sessions = self.labels.sessions
        log, learners = sessions.log, counted(len(np.unique(sessions.learner)), "learner")
        span = f", {log.first:%Y-%m-%d %H:%M} to {log.last:%Y-%m-%d %H:%M}" if log.first else ""
        return f"<Class board of {learners}{span}. Its at(moment) shows who is in which state>"

    def _latest(self, moment: float) -> NDArray[np.int64]:
        """The last event of each learner who is still there."""
        learner, past = self.labels.sessions.event_learner, self._clock <= moment
        past[:-1] &= ~past[1:] | (learner[1:] != learner[:-1])
        events = np.flatnonzero(past)
        patience = 0 if self.labels.sessions.log.clock == "steps" else GONE
        return events[moment - self._clock[events] <= patience]

    @cached_property
    def _calling(self) -> NDArray[np.bool_]:
        return np.array([*(state in self.prompts.call_teacher for state in self.labels.states), False])

    @cached_property
    def _troubled_for(self) -> NDArray[np.float64]:
        """For each event, the time since the first sign of the trouble that it is part of, or else NaN."""
        calling = self._calling[self.labels.codes]
        goes_on = np.append(False, calling[:-1])
        goes_on[self.labels.sessions.offsets[:-1]] = False
        events = np.arange(len(calling))
        began = np.maximum.accumulate(np.where(calling & ~goes_on, events, 0))
        first_sign = began - self.labels.matched[began] + 1
        timed = self.labels.sessions.log.clock != "steps"
        return np.where(calling, (self._clock - self._clock[first_sign]) * timed, np.nan)

    @cached_property
    def _solved(self) -> NDArray[np.bool_]:
        """For each event, whether a run had passed, with nothing but dialogue since."""
        sessions = self.labels.sessions
        works = np.array([*(action != DIALOGUE for action in sessions.actions), True])[sessions.codes]
        works[sessions.offsets[:-1]] = True
        last_work = np.maximum.accumulate(np.where(works, np.arange(len(works)), 0))
        return verdicts(sessions.log.events)[sessions.rows[last_work]] == PASSED

    def standings(self, events: NDArray[np.int64], moment: float) -> list[Standing]:
        """Return how the learners stand at the moment, given the last event of each."""
        patience = microseconds(self.prompts.quiet_after) / SECOND
        columns = (moment - self._clock[events], self._troubled_for[events], self._solved[events])
        return [
            standing(
                quiet=quiet,
                troubled_for=None if np.isnan(trouble) else trouble,
                solved=solved,
                quiet_after=patience,
            )
            for quiet, trouble, solved in zip(*(column.tolist() for column in columns), strict=True)
        ]


def class_board(labels: Labels, prompts: GivenPrompts = None) -> Board:
    """`class_board(labels).at("2025-07-07 10:30")` is the class at that moment."""
    return Board(labels, read_prompts(prompts, labels.rules))
