"""The tracker of a live class. Importing it loads numba, so that waits until there is a class."""

from copy import deepcopy
from typing import Any

import numpy as np

from learnmap.pipelines.activity.live.history import Entry, Label, Labelling
from learnmap.pipelines.activity.tracker import Tracker
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import DEFAULT_GAP


class RewindingTracker(Tracker):
    """This tracker can return to what it knew of a learner earlier."""

    def __init__(self, labelling: Labelling) -> None:
        rules, mapping, prompts, gap = labelling
        super().__init__(rules, mapping=mapping, prompts=prompts, gap=gap or DEFAULT_GAP)
        self.unmapped: set[str] = set()

    def copy_of(self, learner: str) -> Any:
        return deepcopy(self._learners.get(learner))

    def rewind(self, learner: str, copy: Any) -> None:
        self._learners.pop(learner, None)
        if copy is not None:
            self._learners[learner] = deepcopy(copy)

    def label(self, learner: str, entry: Entry) -> Label | None:
        time = np.datetime64(entry.time, "us")
        try:
            update = self.update(
                entry.action, time, learner=learner, outcome=entry.outcome, exercise=entry.exercise
            )
        except LearnmapError:  # an action that the teacher has yet to map
            self.unmapped.add(entry.action)
            return None
        if update is None:
            return None
        return Label(update.state, update.reason, update.prompt, update.troubled_for, update.solved)
