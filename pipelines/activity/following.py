"""Labelling the events of a file as it grows."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learnmap.pipelines.activity.export import written_times
from learnmap.pipelines.activity.growing_log import SECONDS_BETWEEN_LOOKS, GrowingLog
from learnmap.pipelines.activity.interventions import GivenPrompts
from learnmap.pipelines.activity.pace import coarse_times, paces_of
from learnmap.pipelines.activity.robot import LOGGED, ActionMapping, sessions_for
from learnmap.pipelines.activity.rules import Rules, read_rules
from learnmap.pipelines.activity.tracker import Tracker
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.pace import PACES
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.runs import OUTCOMES, exercises, verdicts
from learnmap.pipelines.logs.sequences import MISSING


class Followed(NamedTuple):
    learner: str
    time: str | float | None
    action: str  # as logged
    state: str
    reason: str
    prompt: str | None


class Follower:
    """A follower labels the events of a growing file, each once."""

    def __init__(
        self,
        path: Path,
        *,
        recipe: Recipe,
        warn: Callable[[str], None],
        rules: Rules = "robot",
        mapping: ActionMapping = None,
        prompts: GivenPrompts = None,
    ) -> None:
        self.file = GrowingLog(path, recipe=recipe, warn=warn)
        self.mapping, self.rules = mapping, read_rules(rules)
        self.tracker = Tracker(self.rules, prompts=prompts, gap="none")
        self._done = np.empty(0, np.int64)  # the rows that have been through the tracker

    def __iter__(self) -> Iterator[Followed]:
        while True:
            yield from self.look()
            time.sleep(SECONDS_BETWEEN_LOOKS)

    def look(self) -> Iterator[Followed]:
        """The events that have arrived since the last look, oldest first."""
        if (log := self.file.grown()) is None:
            return
        try:
            sessions = sessions_for(log, self.rules, self.mapping)
        except LearnmapError as error:
            self.file.wait_or_raise(error)
            return
        events = sessions.log.events.iloc[sessions.rows]
        rows = events["row"].to_numpy()
        new = ~np.isin(rows, self._done) & (sessions.codes != MISSING)
        overtaken = new[:-1] & np.isin(rows[1:], self._done) & (np.diff(sessions.event_learner) == 0)
        if overtaken.any():
            self.file.warn_once(
                "Some rows came out of time order, so live labels may differ from later ones."
            )
        if coarse := coarse_times(sessions, self.rules.pace):
            self.file.warn_once(coarse)
        opens = np.isin(np.arange(len(rows)), sessions.offsets)
        paces, logged = paces_of(sessions, self.rules.pace), events.get(LOGGED, events["action"]).to_numpy()
        judged = verdicts(events)
        exercise = exercises(events, judged).astype(object).fillna("").to_numpy()
        self._done = np.concatenate([self._done, rows[new]])
        arrived = np.flatnonzero(new)
        # A clock that was set back must not change the order of a learner's events.
        latest = events["time"].groupby(sessions.event_learner).cummax().to_numpy()
        for event in arrived[np.argsort(latest[arrived], kind="stable")]:
            learner = sessions.log.learners.index[sessions.event_learner[event]]
            update = self.tracker.update(
                sessions.actions[sessions.codes[event]],
                sessions.times[event],
                learner=learner,
                pace=None if paces[event] == MISSING else PACES[paces[event]],
                new_session=opens[event],
                outcome=OUTCOMES[judged[event]],
                exercise=exercise[event],
            )
            if update:
                when = written_times(sessions.times[event : event + 1], sessions.log.clock)[0]
                yield Followed(learner, when, logged[event], update.state, update.reason, update.prompt)
