"""The rows of a sequence diagram: one for each event, or for each back-and-forth run."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.pace import pace_named
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.text.names import quoted

FEWEST_FOLDED = 3  # events: there and back


@dataclass(frozen=True)
class DiagramRow:
    first: int  # positions among all the labelled events
    last: int
    opens: bool  # whether a session starts here

    @property
    def weight(self) -> int:
        """The transitions that are folded into it."""
        return self.last - self.first


def learner_events(labels: Labels, learner: str) -> range:
    sessions = labels.sessions
    names = sessions.log.learners.index
    position = names.get_indexer([str(learner)])[0]
    first, past = sessions.offsets[np.searchsorted(sessions.learner, [position, position + 1])]
    if first == past:
        known = quoted(names[np.unique(sessions.learner)])
        raise LearnmapError(f"“{learner}” has no events here. Choose from {known}.")
    return range(first, past)


def diagram_rows(labels: Labels, events: range, *, fold: bool = True) -> Iterator[DiagramRow]:
    sessions, shown = labels.sessions, slice(events.start, events.stop)
    actions = sessions.codes[shown].tolist()
    opens = np.isin(np.arange(events.start, events.stop), sessions.offsets).tolist()
    long_pause = (labels.paces[shown] == pace_named("Long")).tolist()  # too telling to fold away
    first = 0
    while first < len(actions):
        past = first + 1
        while (
            fold
            and past < len(actions)
            and not (opens[past] or long_pause[past])
            and actions[past] != actions[past - 1]
            and (past == first + 1 or actions[past] == actions[past - 2])
        ):
            past += 1
        if past - first < FEWEST_FOLDED:
            past = first + 1
        yield DiagramRow(events.start + first, events.start + past - 1, opens[first])
        first = past
