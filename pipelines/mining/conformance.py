"""Who follows an intended process, and where the others depart from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.mining.aligning import EXTRA, SKIPPED, TAKEN, align
from learnmap.pipelines.mining.automaton import Automaton, automaton_of
from learnmap.pipelines.mining.flowchart import Flowchart, path_chart
from learnmap.pipelines.mining.settings import Allow, Per
from learnmap.pipelines.result import Result

MOST_CELLS = 100_000_000  # the longest sequence's events × states, of 4 bytes each
MOST_WORK = 20_000_000_000  # events × states × actions
MOST_MOVES = 20_000_000  # sequences × tasks
OUTCOMES = ("as_intended", "out_of_place", "skipped", "not_needed")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Conformance(Result):
    """This result says how closely each sequence follows an intended process.

    A sequence is a session, or with `per="learner"` all of a learner's sessions end to end.
    """

    sessions: Sequences
    per: Per
    tasks: tuple[str, ...]  # the process's actions, the earliest first
    checked: NDArray[np.bool_]  # (sequences,) false where it has nothing to do with the process
    worst: NDArray[np.int64]  # (sequences,) the departures if no event fitted
    moves: NDArray[np.int32]  # (moves, 4) sequence, kind, action, and the last step taken or -1
    allow: Allow | None = None  # the dashboard stores a result without it

    @cached_property
    def sequences(self) -> pd.DataFrame:
        """Return each checked sequence's `learner`, `departures`, `fitness` (0 to 1) and whether it
        `follows`.
        """
        departures = np.bincount(self._departures["sequence"], minlength=len(self.checked))
        table = pd.DataFrame(
            {
                "learner": self.sessions.log.learners.index[self._owners],
                "departures": departures,
                "fitness": 1 - departures / np.maximum(self.worst, 1),
                "follows": departures == 0,
            }
        )
        return table[self.checked].rename_axis("sequence")

    @property
    def share(self) -> float:
        """Return the share of the checked sequences that follow the process exactly."""
        return float(self.sequences["follows"].mean())

    @cached_property
    def learners(self) -> pd.DataFrame:
        """Return everyone's sequences `checked` and `followed`, their `share` and their mean `fitness`."""
        everyone = self.sessions.log.learners.index[np.unique(self._owners)]
        table = self.sequences.groupby("learner").agg(
            checked=("follows", "size"),
            followed=("follows", "sum"),
            share=("follows", "mean"),
            fitness=("fitness", "mean"),
        )
        table = table.reindex(everyone).fillna({"checked": 0, "followed": 0})
        return table.astype({"checked": int, "followed": int}).sort_values("fitness", kind="stable")

    @cached_property
    def departures(self) -> pd.DataFrame:
        """Return each `action` that was skipped or extra (`kind`), `after` which step, the
        commonest first.
        """
        moves = self._departures.assign(learner=self._owners[self._departures["sequence"]])
        table = moves.groupby(["kind", "action", "after"], as_index=False).agg(
            sequences=("sequence", "nunique"), learners=("learner", "nunique")
        )
        actions = np.array([*self.sessions.actions, None], object)
        return table.assign(
            kind=np.where(table["kind"] == SKIPPED, "skipped", "extra"),
            action=actions[table["action"]],
            after=actions[table["after"]],
            share=table["sequences"] / self.checked.sum(),
        ).sort_values("sequences", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def steps(self) -> pd.DataFrame:
        """Return what became of each of the process's actions, as counts of the checked sequences.

        One that is both skipped and extra in a sequence was done at the wrong point: `out_of_place`.
        """
        column = pd.Index(self.tasks).get_indexer(self.sessions.actions)[self.moves[:, 2]]
        outcome = np.full((len(self.checked), len(self.tasks)), OUTCOMES.index("not_needed"), np.int8)
        for kind, name in ((TAKEN, "as_intended"), (SKIPPED, "skipped"), (EXTRA, "out_of_place")):
            chosen = (self.moves[:, 1] == kind) & (column >= 0)
            outcome[self.moves[chosen, 0], column[chosen]] = OUTCOMES.index(name)
        counts = {name: (outcome[self.checked] == code).sum(axis=0) for code, name in enumerate(OUTCOMES)}
        return pd.DataFrame(counts, pd.Index(self.tasks, name="action"))

    @property
    def sentences(self) -> list[str]:
        """Say how many sequences follow the process, and how the others depart from it."""
        checked, followed = int(self.checked.sum()), int(self.sequences["follows"].sum())
        if not checked:
            return [f"No {self.per} has any step of the intended path."]
        which = "" if self.checked.all() else " with any of its steps"
        lines = [
            f"The intended path is followed {'in' if self.per == 'session' else 'by'} {followed:,} of the "
            f"{counted(checked, self.per)}{which} ({self.share:.1%})."
        ]
        if self.per == "session":
            ever = int((self.learners["followed"] > 0).sum())
            lines.append(f"{ever:,} of {counted(len(self.learners), 'learner')} followed it at least once.")
        if len(self.departures):
            first = self.departures.iloc[0]
            lines.append(
                f"The commonest departure: {departure_words(first['kind'], first['action'], first['after'])} "
                f"({counted(first['sequences'], self.per)})."
            )
        return lines

    @cached_property
    def _owners(self) -> NDArray[np.int32]:
        return self.sessions.learner[_firsts(self.sessions, self.per)]

    @cached_property
    def _departures(self) -> pd.DataFrame:
        return pd.DataFrame(
            self.moves[self.moves[:, 1] != TAKEN], columns=["sequence", "kind", "action", "after"]
        )

    def __repr__(self) -> str:
        return " ".join(self.sentences)


def departure_words(kind: str, action: str, after: object) -> str:
    place = f"after “{after}”" if isinstance(after, str) else "at the start"
    return f"“{action}” {'is skipped' if kind == 'skipped' else 'comes out of turn'} {place}"


def conformance(
    sessions: Sequences,
    intended: Sequence[str] | Flowchart,
    *,
    allow: Allow = "detours",
    per: Per = "session",
) -> Conformance:
    """Align each session with a list of actions, or with the flowchart of `read_bpmn`.

    allow: what is no departure. "detours": other actions, and doing a step again before the next one.
        "anything": every extra event, so that only skipped steps count. "nothing": classical alignments.
    per: "learner" checks each learner's sessions end to end, for a path that takes several sittings.

    >>> import learnmap as lm
    >>> sessions = lm.sequences(["abc", "axbbc", "ac", "x"])
    >>> lm.conformance(sessions, ["a", "b", "c"]).sequences["departures"].tolist()
    [0, 0, 1]
    """

    if allow not in get_args(Allow) or per not in get_args(Per):
        raise LearnmapError("`allow` is detours, anything or nothing, and `per` is session or learner.")
    if not len(sessions):
        raise LearnmapError("There are no sessions. Choose at least one.")
    chart = intended if isinstance(intended, Flowchart) else path_chart(intended)
    automaton = automaton_of(chart.among(sessions.actions))
    column = np.append(pd.Index(automaton.actions).get_indexer(sessions.actions), -1).astype(np.int32)
    kept = sessions.codes != MISSING if allow == "nothing" else column[sessions.codes] >= 0
    bounds = np.append(sessions.offsets[_firsts(sessions, per)], len(kept))
    actions, offsets = sessions.codes[kept], np.append(0, np.cumsum(kept))[bounds]
    _check_size(automaton, offsets)
    costs = np.full(len(actions), allow != "anything", np.int32)
    if allow == "detours":
        costs[1:] = np.diff(actions) != 0
        costs[offsets[offsets < len(costs)]] = 1

    found, shortest = align(column[actions], costs, offsets, automaton.moves, automaton.final)
    checked = np.diff(offsets) > 0
    sequence, kind, event, step, after = found[checked[found[:, 0]]].T
    action_of = np.append(pd.Index(sessions.actions).get_indexer(automaton.actions), -1)
    action = np.where(kind == SKIPPED, action_of[step], np.append(actions, MISSING)[event])
    return Conformance(
        sessions=sessions,
        per=per,
        allow=allow,
        tasks=automaton.actions,
        checked=checked,
        worst=np.diff(np.append(0, np.cumsum(costs))[offsets]) + shortest,
        moves=np.column_stack([sequence, kind, action, action_of[after]]).astype(np.int32),
    )


def _firsts(sessions: Sequences, per: Per) -> NDArray[np.int64]:
    """The session with which each sequence begins."""
    return np.flatnonzero((np.diff(sessions.learner, prepend=-1) != 0) | (per == "session"))


def _check_size(automaton: Automaton, offsets: NDArray[np.int64]) -> None:
    if (
        int(np.diff(offsets).max()) * len(automaton.final) > MOST_CELLS
        or int(offsets[-1]) * automaton.moves.size > MOST_WORK
        or len(offsets) * len(automaton.actions) > MOST_MOVES
    ):
        raise LearnmapError(
            "This log is too large to check against so large a process. Filter the log, or use fewer steps."
        )
