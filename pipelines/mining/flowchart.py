"""A process as BPMN sees it. An intended path, a BPMN file and a discovered model all become one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.text.names import quoted

# A choice passes on whatever reaches it, along one arrow. A parallel gateway waits for all its arrows.
Kind = Literal["start", "end", "task", "choice", "parallel", "event"]
MOST_NODES, MOST_FLOWS = 500, 1_000


@dataclass(frozen=True)
class Flowchart:
    kinds: tuple[Kind, ...]
    names: tuple[str, ...]  # empty for all but tasks
    flows: tuple[tuple[int, int], ...]

    def __post_init__(self) -> None:
        if len(self.kinds) > MOST_NODES or len(self.flows) > MOST_FLOWS:
            raise LearnmapError(
                f"The process is past the limit of {MOST_NODES} shapes and {MOST_FLOWS:,} arrows. "
                "Use a part of it."
            )
        nodes = range(len(self.kinds))
        if len(self.names) != len(nodes) or any(end not in nodes for flow in self.flows for end in flow):
            raise LearnmapError("An arrow of the process leads nowhere. Connect it or delete it.")

    @property
    def tasks(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, self.names)))

    def among(self, actions: Sequence[str]) -> "Flowchart":
        """With its tasks spelt as these actions are. Case and spacing may differ."""
        spelling = {_plain(action): action for action in actions}
        found = {task: task if task in actions else spelling.get(_plain(task)) for task in self.tasks}
        if unknown := [task for task, action in found.items() if action is None]:
            raise LearnmapError(
                f"The log has no action called {quoted(unknown)}. Name each step after one of "
                f"{quoted(actions)}."
            )
        return replace(self, names=tuple(found.get(name) or "" for name in self.names))


def path_chart(path: Sequence[str]) -> Flowchart:
    if isinstance(path, str) or not len(path) or not all(isinstance(step, str) and step for step in path):
        raise LearnmapError("An intended path is a list of one action or more, in their order.")
    tasks: list[Kind] = ["task"] * len(path)
    return Flowchart(("start", *tasks, "end"), ("", *path, ""), tuple(pairwise(range(len(path) + 2))))


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())
