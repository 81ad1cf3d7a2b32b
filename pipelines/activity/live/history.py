"""One learner's events in the order of their times, labelled only as far as someone has asked."""

from bisect import bisect_left, bisect_right
from collections import deque
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from learnmap.pipelines.activity.interventions import Prompts
from learnmap.pipelines.activity.rules import RuleSet

if TYPE_CHECKING:
    from learnmap.pipelines.activity.live.rewinding import RewindingTracker

# An event that is late by fewer than their product costs as little at the end of a lesson as at its start.
EVENTS_BETWEEN_COPIES, COPIES_KEPT = 64, 4
BY_TIME = attrgetter("time")


class Labelling(NamedTuple):
    """These are the settings of a project that decide its labels."""

    rules: RuleSet
    mapping: dict[str, str]
    prompts: Prompts
    gap: str | None


class Label(NamedTuple):
    state: str
    reason: str
    prompt: str | None
    troubled_for: float | None = None
    solved: bool = False


@dataclass(slots=True, eq=False)
class Entry:
    """An entry is an event of a known learner. Its label is `None` if its action is left out."""

    time: int
    action: str
    outcome: str
    exercise: str
    happened: float
    is_late: bool = False
    label: Label | None = None


class History:
    def __init__(self, learner: str, tracker: "RewindingTracker") -> None:
        self.learner = learner
        self.entries: list[Entry] = []
        self.use(tracker)

    def use(self, tracker: "RewindingTracker") -> None:
        """Label everything anew, by a tracker that does not know this learner yet."""
        self._tracker, self._labelled = tracker, 0
        self._copies: deque[tuple[int, Any]] = deque(maxlen=COPIES_KEPT)

    def add(self, entry: Entry) -> None:
        """Put an event in its place. Of two with one time, the one that arrived first comes first."""
        place = bisect_right(self.entries, entry.time, key=BY_TIME)
        entry.is_late = place < len(self.entries)
        self.entries.insert(place, entry)
        if place < self._labelled:
            while self._copies and self._copies[-1][0] > place:
                self._copies.pop()
            self._labelled, copy = self._copies[-1] if self._copies else (0, None)
            self._tracker.rewind(self.learner, copy)

    def label_of(self, entry: Entry) -> Label | None:
        first = bisect_left(self.entries, entry.time, key=BY_TIME)
        self._label(self.entries.index(entry, first) + 1)
        return entry.label

    def labelled(self) -> list[Entry]:
        self._label(len(self.entries))
        return self.entries

    def _label(self, count: int) -> None:
        for entry in self.entries[self._labelled : count]:
            entry.label = self._tracker.label(self.learner, entry)
            self._labelled += 1
            is_kept = count - self._labelled < EVENTS_BETWEEN_COPIES * COPIES_KEPT
            if is_kept and self._labelled % EVENTS_BETWEEN_COPIES == 0:
                self._copies.append((self._labelled, self._tracker.copy_of(self.learner)))
