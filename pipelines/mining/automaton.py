"""Every order of actions that a flowchart allows, as a deterministic automaton."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.mining.flowchart import Flowchart

MOST_STATES = 5_000
MOST_WORK = 3_000_000  # tokens handled; some seconds
Marking = tuple[int, ...]  # the arrows that hold a token, sorted


class TooIntricateError(LearnmapError):
    def __init__(self) -> None:
        super().__init__(
            "The process allows too many different orders to be checked. Use fewer parallel branches, and "
            "close each parallel gateway with another."
        )


@dataclass(frozen=True, eq=False)
class Automaton:
    """It starts in state 0. States are numbered breadth first, and actions as they are first met."""

    actions: tuple[str, ...]
    moves: NDArray[np.int32]  # (states, actions) the next state, or -1
    final: NDArray[np.bool_]  # (states,)

    def allows(self, actions: Iterable[str]) -> bool:
        state = 0
        for action in actions:
            if action not in self.actions or (state := self.moves[state, self.actions.index(action)]) < 0:
                return False
        return bool(self.final[state])


def automaton_of(chart: Flowchart) -> Automaton:
    game = _TokenGame(chart)
    states = [game.beginnings()]
    numbers, columns = {states[0]: 0}, dict[str, int]()
    moves = np.full((MOST_STATES, len(chart.tasks)), -1, np.int32)
    for number, markings in enumerate(states):
        for action, reached in sorted(game.steps(markings).items()):
            if (state := frozenset(reached)) not in numbers:
                if len(states) == MOST_STATES:
                    raise TooIntricateError
                numbers[state] = len(states)
                states.append(state)
            moves[number, columns.setdefault(action, len(columns))] = numbers[state]
    final = np.array([() in markings for markings in states])
    if not final.any() or len(columns) < len(chart.tasks):
        raise LearnmapError(
            "The process gets stuck: its end, or one of its tasks, can never be reached. Close each choice "
            "with an exclusive gateway, and each parallel gateway with a parallel one."
        )
    return Automaton(tuple(columns), moves[: len(states)].copy(), final)


class _TokenGame:
    """BPMN's rules of execution. The process is over when no token is left."""

    def __init__(self, chart: Flowchart) -> None:
        self.chart, self.work = chart, 0
        self.ins: list[list[int]] = [[] for _ in chart.kinds]
        self.outs: list[list[int]] = [[] for _ in chart.kinds]
        for flow, (source, target) in enumerate(chart.flows):
            self.outs[source].append(flow)
            self.ins[target].append(flow)
        self.known: dict[Marking, list[tuple[str, frozenset[Marking]]]] = {}

    def beginnings(self) -> frozenset[Marking]:
        starts = (node for node, kind in enumerate(self.chart.kinds) if kind == "start")
        return self._settled(tuple(self.outs[node]) for node in starts)

    def steps(self, markings: frozenset[Marking]) -> dict[str, set[Marking]]:
        """Where each action leads from any of these markings."""
        reached: dict[str, set[Marking]] = {}
        for marking in markings:
            if marking not in self.known:
                self.known[marking] = [
                    (self.chart.names[node], self._settled(self._fired(marking, node, [flow])))
                    for flow in marking
                    if self.chart.kinds[node := self.chart.flows[flow][1]] == "task"
                ]
            for action, after in self.known[marking]:
                self._spend(len(after))
                reached.setdefault(action, set()).update(after)
        return reached

    def _settled(self, markings: Iterable[Marking]) -> frozenset[Marking]:
        """Move tokens on until each waits at a task or a parallel gateway.

        Only one shape can take a given token, so it is enough to move them in one order.
        """
        waiting = list(markings)
        seen, settled = set(waiting), set()
        while waiting:
            marking = waiting.pop()
            self._spend(len(marking))
            if (following := self._silently(marking)) is None:
                settled.add(marking)
            else:
                waiting += following - seen
                seen |= following
        return frozenset(settled)

    def _silently(self, marking: Marking) -> set[Marking] | None:
        for flow in marking:
            kind = self.chart.kinds[node := self.chart.flows[flow][1]]
            taken = self.ins[node] if kind == "parallel" else [flow]
            if kind != "task" and all(one in marking for one in taken):
                return set(self._fired(marking, node, taken))
        return None

    def _fired(self, marking: Marking, node: int, taken: list[int]) -> Iterator[Marking]:
        rest, outs = list(marking), self.outs[node]
        for flow in taken:
            rest.remove(flow)
        for given in [[flow] for flow in outs] if self.chart.kinds[node] == "choice" and outs else [outs]:
            self._spend(len(marking) + len(given))
            yield tuple(sorted(rest + given))

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > MOST_WORK:
            raise TooIntricateError
