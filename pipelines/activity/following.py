"""Labelling the events of a file as it grows."""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learnmap.pipelines.activity.export import written_times
from learnmap.pipelines.activity.interventions import GivenPrompts
from learnmap.pipelines.activity.pace import coarse_times, paces_of
from learnmap.pipelines.activity.robot import LOGGED, ActionMapping, sessions_for
from learnmap.pipelines.activity.rules import Rules, read_rules
from learnmap.pipelines.activity.tracker import Tracker
from learnmap.pipelines.disk import opening
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.limits import MEGABYTE, check_size
from learnmap.pipelines.logs.pace import PACES
from learnmap.pipelines.logs.reading import read_log
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sequences import MISSING

SECONDS_BETWEEN_LOOKS = 0.25
MOST_BYTES = 100 * MEGABYTE
LINES_TO_JUDGE = 20  # a shorter file that cannot be read may just not have enough in it yet


class Followed(NamedTuple):
    learner: str
    time: str | float | None
    action: str  # as logged
    state: str
    reason: str
    prompt: str | None


class GrowingLog:
    """Reads the whole file again when it has grown, so that it is read just as it would be afterwards."""

    def __init__(self, path: Path, *, recipe: Recipe, warn: Callable[[str], None]) -> None:
        self.path, self.warn = path, warn
        # Rows are appended, and a session cannot wait until it is long enough.
        self.recipe = replace(recipe, row_order="oldest-first", min_length=1)
        self._stamp: tuple[int, int] | None = None
        self._read = b""
        self._said: set[str] = set()

    def grown(self) -> EventLog | None:
        """Return the whole log if the file has changed since the last call, and can be read yet."""
        with opening():
            status = self.path.stat()
            if (stamp := (status.st_size, status.st_mtime_ns)) == self._stamp:
                return None
            check_size(self.path.name, status.st_size, MOST_BYTES)
            content = self.path.read_bytes()
        if b"\0" in content:
            raise LearnmapError("Only a text file in UTF-8, with a line for each event, can be followed.")
        if not content.startswith(self._read):
            raise LearnmapError(f"{self.path.name} was rewritten, not added to. Start following it again.")
        # The last line may be half written.
        self._stamp, self._read = stamp, content[: content.rfind(b"\n") + 1]
        try:
            with tempfile.TemporaryDirectory(prefix="learnmap-") as folder:
                (copy := Path(folder) / self.path.name).write_bytes(self._read)
                return read_log(copy, recipe=self.recipe)
        except LearnmapError as error:
            self.wait_or_raise(error)
            return None

    def wait_or_raise(self, error: LearnmapError) -> None:
        if self._read.count(b"\n") >= LINES_TO_JUDGE:
            raise error
        self.warn_once(f"Waiting for more rows. {error}")

    def warn_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.warn(message)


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
            )
            if update:
                when = written_times(sessions.times[event : event + 1], sessions.log.clock)[0]
                yield Followed(learner, when, logged[event], update.state, update.reason, update.prompt)
