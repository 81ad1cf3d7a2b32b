"""Compiling rules into the arrays that the matcher runs.

A pattern becomes a position automaton (Glushkov's): a bit for each step, and no empty moves.
"""

from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.activity import matcher
from learnmap.pipelines.activity.rules import Count, LabelRule, RuleSet
from learnmap.pipelines.activity.settings_files import microseconds
from learnmap.pipelines.activity.syntax import (
    MOST_STEPS,
    Chain,
    Either,
    Name,
    Node,
    Not,
    Qualified,
    Repeat,
    is_one_event,
    parse_pattern,
)
from learnmap.pipelines.logs.runs import FAILED, PASSED

Whole = TypeVar("Whole", int, NDArray[np.int64])

# Which events a step accepts: by kind of action, verdict, change of exercise, pace, and relation to the
# action before.
Accepted = NDArray[np.bool_]

_PACES = {"fast": [0], "regular": [1], "long": [2], "slow": [1, 2], "first": [matcher.FIRST]}
_RELATIONS = {"repeat": matcher.SAME_ACTION, "switch": matcher.OTHER_CATEGORY}
_VERDICTS = {"passed": PASSED, "failed": FAILED}
_MOVES = {"stayed": 0, "moved": 1}
VERDICTS, MOVES = 3, 2
_DISTINCT = {None: matcher.EVERY_MATCH, "actions": matcher.BY_ACTION, "categories": matcher.BY_CATEGORY}


class _Piece(NamedTuple):
    first: int  # the steps that it can begin with, as bits
    last: int
    optional: bool


class Compiled:
    """Rules made ready to run. `outcomes` holds each rule's label and reason, then the default's."""

    def __init__(self, rules: RuleSet) -> None:
        self.ranked = sorted(rules.rules, key=lambda rule: -rule.priority)
        self.outcomes = [(rule.label, rule.reason) for rule in self.ranked]
        self.outcomes.append((rules.default, rules.default_reason))
        self._kinds = {action.casefold(): kind for kind, action in enumerate(rules.actions)}
        self._members = {
            category.casefold(): [self.kind(action) for action in actions]
            for category, actions in rules.categories.items()
        }
        self._shape = (len(self._kinds) + 2, VERDICTS, MOVES, matcher.PACES, matcher.RELATIONS)
        self.program = self._program()

    def kind(self, action: str | None) -> int:
        """Actions that the rules never name share one kind, and a missing action has the last."""
        return (
            len(self._kinds) + 1 if action is None else self._kinds.get(action.casefold(), len(self._kinds))
        )

    def _program(self) -> matcher.Program:
        counts = [count for rule in self.ranked for count in rule.counts]
        texts = [*(rule.pattern for rule in self.ranked), *(count.of for count in counts)]
        accepts = np.zeros((*self._shape, len(texts)), np.uint64)
        follows = np.zeros((len(texts), MOST_STEPS + 2), np.uint64)
        for number, text in enumerate(texts):
            accepted: list[Accepted] = []
            follow = [0] * MOST_STEPS
            whole = self._build(parse_pattern(text), np.ones(self._shape, bool), accepted, follow)
            follows[number] = [*follow, whole.first, whole.last]
            for step, events in enumerate(accepted):
                accepts[..., number] |= events.astype(np.uint64) << np.uint64(step)
        accepts[-1] = 0
        category = np.full(self._shape[0], -1, np.int64)
        for number, members in enumerate(self._members.values()):
            category[members] = number
        ends = np.cumsum([len(rule.counts) for rule in self.ranked]).tolist()
        return matcher.Program(
            accepts=accepts.reshape(-1, len(texts)),
            follows=follows,
            category=category.repeat(VERDICTS * MOVES),
            rules=np.array(list(map(_rule_row, self.ranked, ends)), np.int64),
            counts=np.array(list(map(_count_row, counts)), np.int64).reshape(-1, 5),
        )

    def _build(self, node: Node, allowed: Accepted, accepted: list[Accepted], follow: list[int]) -> _Piece:
        def link(before: _Piece, after: _Piece) -> None:
            for step in range(len(accepted)):
                if before.last >> step & 1:
                    follow[step] |= after.first

        def then(before: _Piece, after: _Piece) -> _Piece:
            link(before, after)
            return _Piece(
                before.first | (after.first if before.optional else 0),
                after.last | (before.last if after.optional else 0),
                before.optional and after.optional,
            )

        def build(part: Node) -> _Piece:
            return self._build(part, allowed, accepted, follow)

        match node:
            case Chain(parts):
                return reduce(then, map(build, parts))
            case Repeat(part, least, most):
                copies = [build(part) for _ in range(node.copies)]
                if most is None:
                    link(copies[-1], copies[-1])
                return reduce(
                    then, [*copies[:least], *(one._replace(optional=True) for one in copies[least:])]
                )
            case Either(parts) if not is_one_event(node):
                firsts, lasts, optionals = zip(*map(build, parts), strict=True)
                return _Piece(sum(firsts), sum(lasts), any(optionals))
            case Qualified(part, qualifier):
                return self._build(part, allowed & self._qualifying(qualifier), accepted, follow)
        accepted.append(allowed & self._events(node))
        return _Piece(1 << len(accepted) - 1, 1 << len(accepted) - 1, False)

    def _events(self, node: Node) -> Accepted:
        match node:
            case Name(str(text)):
                named = np.zeros(self._shape, bool)
                named[self._members.get(text.casefold(), self.kind(text))] = True
                return named
            case Not(part):
                return ~self._events(part)
            case Qualified(part, qualifier):
                return self._events(part) & self._qualifying(qualifier)
            case Either(parts):
                return reduce(np.logical_or, map(self._events, parts))
        return np.ones(self._shape, bool)

    def _qualifying(self, qualifier: str) -> Accepted:
        events = np.zeros(self._shape, bool)
        axes = (_VERDICTS, _MOVES, _PACES, _RELATIONS)
        events[:, *(axis.get(qualifier, slice(None)) for axis in axes)] = True
        return events


def symbol(kind: Whole, verdict: Whole, moved: Whole) -> Whole:
    """Returns what the matcher takes for an event's kind. It works on numbers and on arrays alike."""
    return (kind * VERDICTS + verdict) * MOVES + moved


def _rule_row(rule: LabelRule, counts_end: int) -> list[int]:
    times = [microseconds(one) if one else matcher.UNSET for one in (rule.after, rule.before, rule.within)]
    return [*times, counts_end - len(rule.counts), counts_end]


def _count_row(count: Count) -> list[int]:
    return [
        count.last if isinstance(count.last, int) else matcher.UNSET,
        microseconds(count.last) if isinstance(count.last, str) else matcher.UNSET,
        _DISTINCT[count.distinct],
        count.min,
        matcher.UNSET if count.max is None else count.max,
    ]
