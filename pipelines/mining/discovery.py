"""A process model found by pm4py's inductive miner (Leemans, Fahland and van der Aalst, 2013 and 2014)."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.pm4py_extra import load_pm4py
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.mining.automaton import TooIntricateError, automaton_of
from learnmap.pipelines.mining.blocks import lay_out
from learnmap.pipelines.mining.settings import ACTIONS, COVERAGE, MOST_ACTIONS, NOISE
from learnmap.pipelines.mining.tree import NOTHING, Operator, Tree
from learnmap.pipelines.mining.variants import commonest

PURPOSE = "Finding a flowchart"
MOST_MINED_EVENTS = 100_000  # in distinct variants, which takes the miner some seconds
OPERATORS: dict[str, Operator] = {"->": "sequence", "X": "choice", "+": "parallel", "*": "loop"}  # pm4py's


@dataclass(frozen=True, kw_only=True)
class Discovery:
    tree: Tree
    actions: tuple[str, ...]  # all of the log's, which decide the colours
    considered: int  # the most frequent actions; the others were ignored
    used: int  # actions that occur
    sessions: int  # with any action that was considered
    mined: int  # those of them that the miner was given
    fitting: int | None  # those of them that the model allows; None if it is too intricate to tell
    orderless: bool  # it allows its several actions in any order and number

    @property
    def sentences(self) -> list[str]:
        """Say what the flowchart was found from, and how many sessions it allows."""
        ignored = f"Only the {self.considered} most frequent of {self.used} actions are looked at. "
        source = (
            f"It was found from the {counted(self.mined, 'session')} of the commonest variants."
            if self.mined < self.sessions
            else "It was found from all of them."
        )
        sessions = counted(self.sessions, "session")
        if self.orderless:
            finding = (
                "No order was found: this flowchart allows its actions in any order. Try fewer sessions."
            )
        elif self.fitting is None:
            finding = f"This flowchart sums up {sessions}. It is too intricate to count those that fit it."
        else:
            finding = f"This flowchart fits {self.fitting:,} of {sessions} from start to end."
            finding += " Leave out less as noise to fit more." * (2 * self.fitting < self.mined)
        return [
            finding,
            source,
            f"{ignored * (self.considered < self.used)}It shows what is possible, not how often it happens.",
        ]


def discover(
    sessions: Sequences, *, actions: int = ACTIONS, coverage: float = COVERAGE, noise: float = NOISE
) -> Discovery:
    if not (
        isinstance(actions, int) and 1 <= actions <= MOST_ACTIONS and 0 < coverage <= 1 and 0 <= noise < 1
    ):
        raise LearnmapError(
            f"Ask for 1 to {MOST_ACTIONS} actions, a coverage above 0 up to 1, and noise from 0 to under 1."
        )
    counts = np.bincount(sessions.codes[sessions.codes != MISSING], minlength=len(sessions.actions))
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if not len(ranked):
        raise LearnmapError("These sessions hold no actions. Choose others.")
    considered = [sessions.actions[code] for code in ranked[:actions]]
    traces = _traces(sessions, ranked[:actions])
    mined = _commonest(traces, coverage)
    tree = _tree(_mine(mined, noise), considered)
    try:
        automaton = automaton_of(lay_out(tree).chart)
    except TooIntricateError:
        fitting, orderless = None, False
    else:
        fitting = sum(n for trace, n in traces.items() if automaton.allows(considered[one] for one in trace))
        unbound = bool((automaton.moves >= 0).all() and automaton.final[1:].all())
        orderless = unbound and len(automaton.actions) > 1
    return Discovery(
        tree=tree,
        actions=sessions.actions,
        considered=len(considered),
        used=len(ranked),
        sessions=traces.total(),
        mined=mined.total(),
        fitting=fitting,
        orderless=orderless,
    )


def _traces(sessions: Sequences, considered: NDArray[np.intp]) -> Counter[bytes]:
    """How many sessions go each way, as positions in `considered`."""
    rank = np.full(len(sessions.actions) + 1, -1, np.int8)
    rank[considered] = np.arange(len(considered))
    ranks = rank[sessions.codes]
    ends = np.add.reduceat(ranks >= 0, sessions.offsets[:-1], dtype=np.int64).cumsum().tolist()
    steps = ranks[ranks >= 0].tobytes()
    return Counter(steps[start:end] for start, end in pairwise([0, *ends]) if start < end)


def _commonest(traces: Counter[bytes], coverage: float) -> Counter[tuple[int, ...]]:
    ordered = sorted(traces, key=lambda trace: (-traces[trace], len(trace), trace))
    ordered = ordered[: commonest([traces[trace] for trace in ordered], coverage)]
    affordable = np.searchsorted(np.cumsum(list(map(len, ordered))), MOST_MINED_EVENTS, side="right")
    if not affordable:
        raise LearnmapError(
            f"These sessions are too long for a flowchart, which is found from at most {MOST_MINED_EVENTS:,} "
            "events. Shorten the session gap (--gap), or set a maximum length (--max-length)."
        )
    return Counter({tuple(trace): traces[trace] for trace in ordered[:affordable]})


def _mine(traces: Counter[tuple[int, ...]], noise: float) -> Any:
    """Actions go in as numbers. The miner walks through sets, in which text has another order in each run."""
    inductive = "algo.discovery.inductive"
    log = load_pm4py(PURPOSE, f"{inductive}.dtypes.im_ds").IMDataStructureUVCL(traces)
    miner = (
        load_pm4py(PURPOSE, f"{inductive}.variants.imf").IMFUVCL
        if noise
        else load_pm4py(PURPOSE, f"{inductive}.variants.im").IMUVCL
    )
    settings = {"noise_threshold": noise, "multiprocessing": False}
    return miner(settings).apply(log, settings)


def _tree(found: Any, actions: list[str]) -> Tree:
    """With like blocks merged, and the more frequent action first wherever order means nothing."""
    if found.operator is None:
        return NOTHING if found.label is None else Tree("action", action=actions[found.label])
    operator, children = OPERATORS[found.operator.value], [_tree(one, actions) for one in found.children]
    if operator == "loop":
        return Tree(operator, tuple(children))
    children = [
        one for child in children for one in (child.children if child.operator == operator else [child])
    ]
    if operator != "sequence":
        children.sort(key=lambda child: min(map(actions.index, child.actions), default=len(actions)))
    kept = tuple(dict.fromkeys(child for child in children if operator == "choice" or child != NOTHING))
    return Tree(operator, kept) if kept[1:] else kept[0] if kept else NOTHING
