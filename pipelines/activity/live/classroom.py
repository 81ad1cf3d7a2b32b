"""Everything that a live class has sent so far, with the labels that a batch run would give it."""

import re
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.activity.live.events import Event
from learnmap.pipelines.activity.live.history import Entry, History, Labelling
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.importing.labels import unify
from learnmap.pipelines.logs.limits import MAX_ACTIONS
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.text.names import squash

MOST_LEARNERS, MOST_EVENTS = 200, 500_000
NOT_LABELLED = "This action is saved, but is not mapped to a robot action, so it has no state."
# How `events_table` is read.
RECIPE = Recipe(source="table", learner="Learner", time="Time", action="Action", row_order="oldest-first")


class FullError(LearnmapError):
    """The class has reached a limit, so sending the same event again would not help."""


@dataclass(frozen=True)
class Answer:
    learner: str
    state: str | None
    reason: str
    prompt: str | None  # never for a late event, whose moment has passed
    repeated: bool
    late: bool


class Spellings(dict[str, str]):
    """This gives each name the first spelling that the reader of logs would take for the same name."""

    def __init__(self, *, are_ids: bool) -> None:
        self._are_ids = are_ids

    def learn(self, names: Iterable[str]) -> None:
        new = [name for name in dict.fromkeys(names) if name not in self]
        spellings = [*dict.fromkeys(self.values()), *new] if new else []
        # The reader takes 10 ms, which a whole class that starts at once need not wait for each learner.
        if len({squash(re.sub(r"\.0+$", "", name)) for name in spellings}) == len(spellings):
            self.update(zip(new, new, strict=True))
        else:
            kinds = unify(pd.Series(spellings, dtype="str"), are_ids=self._are_ids)[0]
            first: dict[str, str] = {}
            for name, kind in zip(spellings, kinds, strict=True):
                first.setdefault(kind, name)
                self.setdefault(name, first[kind])


class Classroom:
    def __init__(self, labelling: Labelling) -> None:
        self.histories: dict[str, History] = {}
        self.learners, self.actions = Spellings(are_ids=True), Spellings(are_ids=False)
        self._entries: dict[int, Entry] = {}
        self.use(labelling)

    def __len__(self) -> int:
        return len(self._entries)

    def use(self, labelling: Labelling) -> None:
        """Label all events, also the earlier ones, by these settings."""
        from learnmap.pipelines.activity.live.rewinding import RewindingTracker

        self.labelling, self.tracker = labelling, RewindingTracker(labelling)
        for history in self.histories.values():
            history.use(self.tracker)

    def unseen(self, events: Sequence[Event], *, most: int = MOST_EVENTS) -> list[Event]:
        """Return the events that are no repeats, or refuse them all if they would take it past a limit."""
        new: dict[int, Event] = {}
        for event in events:
            if event.key not in self._entries:
                new.setdefault(event.key, event)
        learners = {event.learner for event in new.values() if event.learner not in self.learners}
        actions = {event.action for event in new.values() if event.action not in self.actions}
        for what, added, there, limit in (
            ("learners", learners, self.learners, MOST_LEARNERS),
            ("different actions", actions, self.actions, MAX_ACTIONS),
            ("events", new, self._entries, most),
        ):
            if added and len(there) + len(added) > limit:
                raise FullError(f"A live class holds at most {limit:,} {what}. Start another class.")
        return list(new.values())

    def add(self, events: Sequence[Event]) -> None:
        """Take events in the order of their arrival. One that is known already changes nothing."""
        self.learners.learn(event.learner for event in events)
        self.actions.learn(event.action for event in events)
        for learner, time, action, outcome, exercise, key, happened in events:
            if key in self._entries:
                continue
            if (learner := self.learners[learner]) not in self.histories:
                self.histories[learner] = History(learner, self.tracker)
            entry = Entry(time, self.actions[action], sys.intern(outcome), sys.intern(exercise), happened)
            self._entries[key] = entry
            self.histories[learner].add(entry)

    def answer(self, event: Event, *, repeated: bool) -> Answer:
        """Return the label of an event that has been added."""
        learner, entry = self.learners[event.learner], self._entries[event.key]
        state, reason, prompt, *_ = self.histories[learner].label_of(entry) or (None, NOT_LABELLED, None)
        return Answer(learner, state, reason, None if entry.is_late else prompt, repeated, entry.is_late)


def events_table(histories: Collection[History]) -> pd.DataFrame:
    """Return a row for each event, oldest first, to be read with RECIPE."""
    entries = [entry for history in histories for entry in history.entries]
    table = pd.DataFrame(
        {
            "Learner": pd.Series([one.learner for one in histories for _ in one.entries], dtype="str"),
            "Time": np.array([entry.time for entry in entries], "datetime64[us]"),
            "Action": pd.Series([entry.action for entry in entries], dtype="str"),
        }
    )
    for name in ("outcome", "exercise"):
        if any(values := [getattr(entry, name) for entry in entries]):
            table[name.capitalize()] = pd.Series(values, dtype="str")
    return table.sort_values("Time", kind="stable", ignore_index=True)
