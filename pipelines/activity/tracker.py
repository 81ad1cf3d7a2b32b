"""Labelling events as they happen."""

from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnmap.pipelines.activity import matcher
from learnmap.pipelines.activity.interventions import GivenPrompts, Prompter, read_prompts
from learnmap.pipelines.activity.pace import pace_named
from learnmap.pipelines.activity.program import Compiled, symbol
from learnmap.pipelines.activity.robot import (
    CODES,
    DIALOGUE,
    ActionMapping,
    code_named,
    is_about_robots,
    read_mapping,
)
from learnmap.pipelines.activity.rules import Rules, read_rules
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.pace import PACES, paces_after, parse_limits
from learnmap.pipelines.logs.recipe import DEFAULT_GAP
from learnmap.pipelines.logs.runs import PASSED, verdict_for, verdict_of
from learnmap.pipelines.logs.sequences import MISSING, Duration, parse_gap
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import quoted

EVENTS_KEPT = 100
NO_TIME = np.datetime64("NaT", "us")
Moment = datetime | np.datetime64 | str | float | None


class Seen(NamedTuple):
    time: np.datetime64
    action: str


@dataclass(frozen=True, kw_only=True)
class Update:
    """An update is a tracker's answer to one event: the state, its reason and any prompt."""

    state: str
    reason: str
    prompt: str | None
    pace: str | None
    matched: int  # how many events matched: this one and those just before it
    events: tuple[Seen, ...]  # those events, or the latest EVENTS_KEPT of them
    troubled_for: float | None  # seconds in states that call the teacher, from the first sign; or None
    solved: bool  # the last run passed, and only dialogue has followed


@dataclass
class _Learner:
    memory: matcher.Memory
    prompter: Prompter
    recent: deque[Seen] = field(default_factory=lambda: deque(maxlen=EVENTS_KEPT))
    exercise: Hashable = None  # the last that this session named
    troubled_since: np.datetime64 | None = None
    solved: bool = False


class Tracker:
    """A tracker gives each event, as it happens, the label that `activity` gives it afterwards.

    >>> import learnmap as lm
    >>> tracker = lm.Tracker()
    >>> [tracker.update(action, time).state for action, time in [("CR", 0), ("Block update", 20)]]
    ['Monitoring and Testing', 'Reflect and Repair']
    """

    def __init__(
        self,
        rules: Rules = "robot",
        *,
        prompts: GivenPrompts = None,
        mapping: ActionMapping = None,
        gap: Duration = DEFAULT_GAP,
    ) -> None:
        self.rules = read_rules(rules)
        self.prompts = read_prompts(prompts, self.rules)
        self._mapping, self._gap = read_mapping(mapping), parse_gap(gap)
        self._robot = bool(self._mapping) or is_about_robots(self.rules)
        self._compiled = Compiled(self.rules)
        self._learners: dict[Hashable, _Learner] = {}
        self._limits = parse_limits(self.rules.pace)
        # Loads the matcher now, so that the first event is as quick as the rest.
        self._match(matcher.blank_memory(self._compiled.program), "", matcher.FIRST, NO_TIME)

    def __repr__(self) -> str:
        rules, learners = counted(len(self.rules.rules), "rule"), counted(len(self._learners), "learner")
        return f"<Tracker with {rules}, following {learners}>"

    def update(
        self,
        action: str,
        time: Moment = None,
        *,
        learner: Hashable = None,
        pace: str | None = None,
        new_session: bool = False,
        outcome: bool | str | None = None,
        exercise: Hashable = None,
    ) -> Update | None:
        """Take the learner's next event. Returns `None` for an action that the mapping leaves out.

        `time` is a date and time, or seconds from any start. `pace` replaces the one found from it.
        `outcome` says whether a run passed, as true or false or in a word such as "incorrect".
        """
        verdict = verdict_for(str(action), verdict_of(outcome))
        if not (action := self._action(str(action))):
            return None
        now = _moment(time)
        if learner not in self._learners:
            self._learners[learner] = _Learner(
                matcher.blank_memory(self._compiled.program), Prompter(self.prompts)
            )
        known = self._learners[learner]
        before = known.recent[-1].time if known.recent else now
        if np.isnat(now) != np.isnat(before):
            raise LearnmapError("Give a time with every event of a learner, or with none.")
        opens = new_session or not known.recent or (self._gap is not None and now - before > self._gap)
        code = matcher.FIRST if opens else self._pace(before, now) if pace is None else pace_named(pace)
        if opens:
            known.exercise, known.troubled_since, known.solved = None, None, False
        moved = exercise not in (None, "") and known.exercise not in (None, exercise)
        known.exercise = known.exercise if exercise in (None, "") else exercise
        known.solved = known.solved if action == DIALOGUE else verdict == PASSED
        rule, matched = self._match(known.memory, action, code, now, verdict, moved)
        known.recent.append(Seen(now, action))
        state, reason = self._compiled.outcomes[rule]
        events = tuple(known.recent)[-matched:]
        if state not in self.prompts.call_teacher:
            known.troubled_since = None
        elif known.troubled_since is None:
            known.troubled_since = events[0].time
        return Update(
            state=state,
            reason=reason,
            prompt=known.prompter.prompt(state, int(now.view(np.int64))),
            pace=PACES[code] if code < len(PACES) else None,
            matched=matched,
            events=events,
            troubled_for=None if known.troubled_since is None else _seconds(now - known.troubled_since),
            solved=known.solved,
        )

    def _action(self, name: str) -> str:
        action = self._mapping.get(name, code_named(name)) if self._robot else name
        if action is None:
            raise LearnmapError(
                f"“{name[:60]}” is not a robot action. Use one of {quoted(CODES)}, or give a mapping."
            )
        return action

    def _pace(self, before: np.datetime64, now: np.datetime64) -> int:
        code = paces_after(np.array([now - before]), *self._limits).item()
        return matcher.UNKNOWN_PACE if code == MISSING else code

    def _match(
        self,
        memory: matcher.Memory,
        action: str,
        pace: int,
        time: np.datetime64,
        verdict: int = 0,
        moved: int = 0,
    ) -> tuple[int, int]:
        kind = symbol(self._compiled.kind(action), verdict, moved)
        event = [abs(hash(action.casefold())), kind, pace, time.view(np.int64)]
        columns = np.array(event, np.int64)[:, None]
        outcome, matched = matcher.match(self._compiled.program, memory, *columns)
        return int(outcome[0]), int(matched[0])


def _seconds(length: np.timedelta64) -> float:
    return 0.0 if np.isnat(length) else float(length / np.timedelta64(1, "s"))


def _moment(time: Moment) -> np.datetime64:
    try:
        if isinstance(time, Real):
            return np.datetime64(round(float(time) * 1e6), "us")
        return pd.Timestamp(time).to_datetime64().astype("datetime64[us]")
    except (ValueError, TypeError, OverflowError) as error:
        raise LearnmapError(
            f"“{time}” is not a time. Give a date and time, or a number of seconds."
        ) from error
