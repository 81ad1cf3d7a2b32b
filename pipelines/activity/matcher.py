"""The one matcher, for a whole log and for a single live event alike.

It reads each event once and keeps no history, only `Memory`, whose size the rules fix. An event
costs at most a move of every step of every pattern, and a shift of every count's short list.
"""

from typing import NamedTuple

import numba  # noqa: F401  first, or its import deadlocks with that of another thread
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from learnmap.pipelines.activity.syntax import MOST_STEPS as STEPS
from learnmap.pipelines.compiling import compiled

Integers = NDArray[np.int64]
Words = NDArray[np.uint64]

UNSET = -1
NO_TIME = np.iinfo(np.int64).min  # what NaT is as an integer
FIRST, UNKNOWN_PACE, PACES = 3, 4, 5  # these follow Fast, Regular and Long
SAME_ACTION, SAME_CATEGORY, OTHER_CATEGORY, NOTHING_BEFORE, RELATIONS = 0, 1, 2, 3, 4
EVERY_MATCH, BY_ACTION, BY_CATEGORY = 0, 1, 2
OPENING, CLOSING = STEPS, STEPS + 1


class Program(NamedTuple):
    """Its patterns are those of the rules, best first, and then those of the counts."""

    accepts: Words  # (kinds * PACES * RELATIONS, patterns) the steps that take such an event
    follows: Words  # (patterns, STEPS + 2) what may follow each step; OPENING; CLOSING
    category: Integers  # (kinds,) or UNSET
    rules: Integers  # (rules, 5) after, before, within; its first count and the one past its last
    counts: Integers  # (counts, 5) last events, last time, what is distinct, min, max


class Memory(NamedTuple):
    """All that is kept of one learner's session."""

    session: Integers  # events so far, the time of the first, the last action, its category
    alive: Integers  # (patterns,) how much of `threads` is in use
    held: Integers  # (counts,) how much of `recent` is in use
    threads: Integers  # (patterns, STEPS, 3) step, first event, first time; the preferred start first
    recent: Integers  # (counts, depth, 4) value, last event, last time, first event; the newest first


def blank_memory(program: Program) -> Memory:
    patterns, counts = len(program.follows), len(program.counts)
    depth = int(program.counts[:, 3:].max(initial=0)) + 1
    shapes = (4,), (patterns,), (counts,), (patterns, STEPS, 3), (counts, depth, 4)
    return Memory(*(np.zeros(shape, np.int64) for shape in shapes))


@compiled(nogil=True)
def match(
    program: Program, memory: Memory, actions: Integers, kinds: Integers, paces: Integers, times: Integers
) -> tuple[Integers, Integers]:
    """The winning rule of each event (one past the last if none), and how many events its match covers.

    `actions` tell one action from another and are not negative. The pace FIRST opens a session.
    """
    accepts, follows, category_of, rules, counts = program
    session, alive, held, threads, recent = memory
    winners, covered = np.empty(len(actions), np.int64), np.empty(len(actions), np.int64)
    moved, found = np.empty((STEPS, 3), np.int64), np.empty((len(follows), 2), np.int64)
    for event in range(len(actions)):
        action, kind, time = actions[event], kinds[event], times[event]
        # An action in no category is a category by itself.
        category = action if category_of[kind] == UNSET else -1 - category_of[kind]
        if paces[event] == FIRST:
            session[0], session[1], relation = 0, time, NOTHING_BEFORE
            alive[:], held[:] = 0, 0
        elif action == session[2]:
            relation = SAME_ACTION
        else:
            relation = SAME_CATEGORY if category == session[3] else OTHER_CATEGORY
        now = session[0]
        session[0], session[2], session[3] = now + 1, action, category
        symbol = (kind * PACES + paces[event]) * RELATIONS + relation
        _advance(accepts, follows, rules, alive, threads, moved, found, symbol, now, time)
        _remember(counts, held, recent, found, action, category, now, time)
        winner, start = _decide(rules, counts, held, recent, found, now, time, session[1])
        winners[event], covered[event] = winner, now - start + 1
    return winners, covered


@compiled(nogil=True)
def _advance(
    accepts: Words,
    follows: Words,
    rules: Integers,
    alive: Integers,
    threads: Integers,
    moved: Integers,
    found: Integers,
    symbol: int,
    now: int,
    time: int,
) -> None:
    """Move every pattern on. `found` gets the first event and time of each match that ends here."""
    for pattern in range(len(follows)):
        # Two threads on one step have one future, so only the one with the preferred start lives.
        free, before, size = accepts[symbol, pattern], alive[pattern], 0
        shortest = pattern < len(rules) and rules[pattern, 2] != UNSET
        found[pattern, 0] = UNSET
        for turn in range(before + 1):
            if not free:
                break
            thread = turn - 1 if shortest else turn
            step, start, started = OPENING, now, time
            if 0 <= thread < before:
                step = threads[pattern, thread, 0]
                start, started = threads[pattern, thread, 1], threads[pattern, thread, 2]
            reached = follows[pattern, step] & free
            free ^= reached
            if reached & follows[pattern, CLOSING] and found[pattern, 0] == UNSET:
                found[pattern, 0], found[pattern, 1] = start, started
            while reached:
                moved[size, 0] = trailing_zeros(reached)  # type: ignore[call-arg]
                moved[size, 1], moved[size, 2] = start, started
                size += 1
                reached &= reached - np.uint64(1)
        alive[pattern] = size
        for thread in range(size):
            for field in range(3):
                threads[pattern, thread, field] = moved[thread, field]


@compiled(nogil=True)
def _remember(
    counts: Integers,
    held: Integers,
    recent: Integers,
    found: Integers,
    action: int,
    category: int,
    now: int,
    time: int,
) -> None:
    """A window holds k matches just when it holds the k-th newest, so a count keeps only that many."""
    for count in range(len(counts)):
        start, distinct = found[len(found) - len(counts) + count, 0], counts[count, 2]
        if start == UNSET:
            continue
        value = now if distinct == EVERY_MATCH else action if distinct == BY_ACTION else category
        slot = 0
        while slot < held[count] and recent[count, slot, 0] != value:
            slot += 1
        slot = min(slot, max(counts[count, 3] - 1, counts[count, 4]))
        held[count] = max(held[count], slot + 1)
        for older in range(slot, 0, -1):
            for field in range(4):
                recent[count, older, field] = recent[count, older - 1, field]
        recent[count, 0, 0], recent[count, 0, 1] = value, now
        recent[count, 0, 2], recent[count, 0, 3] = time, start


@compiled(nogil=True)
def _decide(
    rules: Integers,
    counts: Integers,
    held: Integers,
    recent: Integers,
    found: Integers,
    now: int,
    time: int,
    opened: int,
) -> tuple[int, int]:
    """The best rule that holds, and the first event of its evidence."""
    for rule in range(len(rules)):
        start, after, before, within = found[rule, 0], rules[rule, 0], rules[rule, 1], rules[rule, 2]
        if (
            start == UNSET
            or (time == NO_TIME and max(after, before, within) != UNSET)
            or (after != UNSET and time - opened < after)
            or (before != UNSET and time - opened >= before)
            or (within != UNSET and time - found[rule, 1] > within)
        ):
            continue
        for count in range(rules[rule, 3], rules[rule, 4]):
            events, length = counts[count, 0], counts[count, 1]
            least, most, inside = counts[count, 3], counts[count, 4], 0
            while (
                inside < held[count]
                and (events == UNSET or now - recent[count, inside, 1] < events)
                and (length == UNSET or time - recent[count, inside, 2] <= length)
            ):
                if inside < least:
                    start = min(start, recent[count, inside, 3])
                inside += 1
            if inside < least or UNSET < most < inside or (length != UNSET and time == NO_TIME):
                break
        else:
            return rule, start
    return len(rules), now
