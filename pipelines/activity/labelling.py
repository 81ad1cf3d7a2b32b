"""Labelling every event of a log by rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.activity.pace import coarse_times, moments_of, paces_of
from learnmap.pipelines.activity.rules import Rules, RuleSet, read_rules
from learnmap.pipelines.logs.pace import PACES
from learnmap.pipelines.logs.runs import exercises, verdicts
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.logs.values import distinct
from learnmap.pipelines.result import Result

NEARLY_ALL = 0.9
FEWEST_EVENTS_TO_JUDGE = 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Labels(Result):
    """These labels give each event of `sessions` a state, with its reason and the events that matched."""

    sessions: Sequences
    rules: RuleSet
    outcomes: tuple[tuple[str, str], ...]  # the label and reason of each rule, best first, then the default's
    outcome: NDArray[np.int64]  # (events,) positions in `outcomes`
    matched: NDArray[np.int64]  # (events,) how many events matched: this one and those just before it
    paces: NDArray[np.int32]  # (events,) positions in PACES, or MISSING

    @property
    def states(self) -> tuple[str, ...]:
        """Return the names of the states that the rules can give."""
        return self.rules.labels

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """Return each event's state as a position in `states`, or MISSING where its action is missing."""
        codes = np.array([self.states.index(label) for label, _ in self.outcomes], np.int32)[self.outcome]
        codes[self.sessions.codes == MISSING] = MISSING
        return codes

    @cached_property
    def shares(self) -> pd.Series:
        """Return each state's share of the events."""
        counts = np.bincount(self.codes + 1, minlength=len(self.states) + 1)[1:]
        return pd.Series(counts / max(counts.sum(), 1), pd.Index(self.states, name="state"), name="share")

    @cached_property
    def learner_shares(self) -> pd.DataFrame:
        """Return each state's share of each learner's events."""
        names, size = self.sessions.log.learners.index, len(self.states) + 1
        cells = self.sessions.event_learner.astype(np.int64) * size + self.codes + 1
        counts = np.bincount(cells, minlength=len(names) * size).reshape(-1, size)[:, 1:]
        seen = counts.any(axis=1)
        return pd.DataFrame(counts[seen] / counts[seen].sum(axis=1, keepdims=True), names[seen], self.states)

    @cached_property
    def events(self) -> pd.DataFrame:
        """Return a row for each event. Its match runs from the row `matched_from` to its own."""

        sessions = self.sessions
        of_outcome, reasons = pd.factorize(pd.Index([reason for _, reason in self.outcomes]))
        reason = np.where(self.codes == MISSING, MISSING, of_outcome[self.outcome])
        return pd.DataFrame(
            {
                "learner": pd.Categorical.from_codes(sessions.event_learner, sessions.log.learners.index),
                "session": np.repeat(np.arange(len(sessions)), sessions.lengths),
                "time": sessions.times,
                "action": pd.Categorical.from_codes(sessions.codes, sessions.actions),
                "pace": pd.Categorical.from_codes(self.paces, PACES),
                "state": pd.Categorical.from_codes(self.codes, self.states),
                "reason": pd.Categorical.from_codes(reason, reasons),
                "matched_from": np.arange(len(reason)) - self.matched + 1,
            }
        )

    def evidence(self, event: int) -> pd.DataFrame:
        """Return the rows of `events` that gave this one its label."""
        return self.events.loc[self.events["matched_from"].iloc[event] : self.events.index[event]]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Say what a reader should know before trusting the labels."""
        timed = any(rule.needs_times for rule in self.rules.rules)
        coarse = coarse_times(self.sessions, self.rules.pace) if timed else None
        misspelt = self.rules.misspelt_member(self.sessions.actions)
        return tuple(filter(None, (coarse, self.sameness, misspelt and misspelt[1])))

    @cached_property
    def sameness(self) -> str | None:
        """Return why the result tells nothing, if nearly every event has one state."""
        state, share = self.shares.idxmax(), self.shares.max()
        if share < NEARLY_ALL or len(self.codes) < FEWEST_EVENTS_TO_JUDGE:
            return None
        actions = np.bincount(self.sessions.codes + 1)[1:]
        if state == self.rules.default:
            why = "Hardly any rule matches these actions. Check the mapping, or change the rules."
        elif actions.max() < NEARLY_ALL * actions.sum():
            why = "The rules for that state match nearly every event. Make them narrower."
        elif verdicts(self.sessions.log.events).any():
            why = "Nearly all events are one action, and the rules find no difference in how those ended."
        else:
            why = (
                "Nearly all events are one action, and the log does not say which runs passed. Map more of "
                "its actions, or add columns called Outcome and Exercise."
            )
        return f"This result tells nothing about the learners: {share:.1%} of events are {state}. {why}"

    def __repr__(self) -> str:
        shares = ", ".join(f"{state} {share:.0%}" for state, share in self.shares.items())
        return f"<Labels of {len(self.outcome):,} events: {shares}>"


def label(sessions: Sequences, rules: Rules) -> Labels:
    """Label each event from the events of its session up to it. `rules` is a set, its name or its file."""
    from learnmap.pipelines.activity import matcher
    from learnmap.pipelines.activity.program import Compiled, symbol

    rules = read_rules(rules)
    rules.check_names(sessions.actions)
    compiled = Compiled(rules)
    paces = paces_of(sessions, rules.pace)
    known = np.where(paces == MISSING, matcher.UNKNOWN_PACE, paces).astype(np.int64)
    known[sessions.offsets[:-1]] = matcher.FIRST
    # Names that differ only in case are one action to the rules.
    folded = pd.factorize(pd.Index([action.casefold() for action in sessions.actions]))[0]
    kinds = np.array([compiled.kind(action) for action in (*sessions.actions, None)], np.int64)
    judged = verdicts(sessions.log.events)
    outcome, matched = matcher.match(
        compiled.program,
        matcher.blank_memory(compiled.program),
        np.append(folded, len(folded)).astype(np.int64)[sessions.codes],
        symbol(kinds[sessions.codes], judged[sessions.rows].astype(np.int64), _moves(sessions, judged)),
        known,
        moments_of(sessions),
    )
    return Labels(
        sessions=sessions,
        rules=rules,
        outcomes=tuple(compiled.outcomes),
        outcome=outcome,
        matched=matched,
        paces=paces,
    )


def _moves(sessions: Sequences, judged: NDArray[np.int8]) -> NDArray[np.int64]:
    """Returns 1 for each event whose exercise is not the last one that its session named."""
    exercise = distinct(exercises(sessions.log.events, judged))[0][sessions.rows]
    named, moves = np.flatnonzero(exercise >= 0), np.zeros(len(exercise), np.int64)
    same_session = np.diff(np.searchsorted(sessions.offsets, named, "right")) == 0
    moves[named[1:]] = same_session & (np.diff(exercise[named]) != 0)
    return moves
