"""Optimal alignments of sequences with an automaton: the fewest extra events and skipped steps."""

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.compiling import compiled

TAKEN, SKIPPED, EXTRA = 0, 1, 2
FAR = 1 << 29
Codes = NDArray[np.int32]


@compiled(nogil=True)
def align(
    codes: Codes, costs: Codes, offsets: NDArray[np.int64], moves: Codes, final: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], int]:
    """`codes` are columns of `moves`, or -1, and `costs` is what each event costs as an extra one.

    Returns a row for each move that is not a free extra, and the length of the automaton's shortest run.
    A row holds the sequence, the kind of move, its event (-1 for a skip), its column, and the column of
    the last step taken (-1 at the start). Of equally good moves, taking comes first and skipping last.
    """
    states, columns = moves.shape
    left = np.empty((np.diff(offsets).max() + 1, states), np.int32)  # the cost to come, by events to come
    for state in range(states):
        left[0, state] = 0 if final[state] else FAR
    _allow_skips(left[0], moves)
    found, count = np.empty((len(codes) + 1, 5), np.int64), 0
    for sequence in range(len(offsets) - 1):
        end = offsets[sequence + 1]
        length = end - offsets[sequence]
        for row in range(1, length + 1):
            code, cost = codes[end - row], costs[end - row]
            for state in range(states):
                left[row, state] = left[row - 1, state] + cost
                if code >= 0 and moves[state, code] >= 0:
                    left[row, state] = min(left[row, state], left[row - 1, moves[state, code]])
            if code >= 0:
                _allow_skips(left[row], moves)

        row, state, last = length, 0, -1
        while row or not final[state]:
            event, now = end - row, left[row, state]
            code = codes[event] if row else -1
            if code >= 0 and moves[state, code] >= 0 and left[row - 1, moves[state, code]] == now:
                kind, state, row = TAKEN, moves[state, code], row - 1
            elif row and left[row - 1, state] + costs[event] == now:
                kind, row = EXTRA, row - 1
                if not costs[event]:
                    continue
            else:
                kind, event = SKIPPED, -1
                for code in range(columns):
                    if moves[state, code] >= 0 and left[row, moves[state, code]] + 1 == now:
                        break
                state = moves[state, code]
            if count == len(found):
                found = np.concatenate((found, found))
            found[count, 0], found[count, 1], found[count, 2] = sequence, kind, event
            found[count, 3], found[count, 4] = code, last
            count += 1
            last = code if kind == TAKEN else last
    return found[:count], left[0, 0]


@compiled(nogil=True)
def _allow_skips(left: Codes, moves: Codes) -> None:
    changed = True
    while changed:
        changed = False
        for state in range(len(left) - 1, -1, -1):
            for column in range(moves.shape[1]):
                target = moves[state, column]
                if target >= 0 and left[target] + 1 < left[state]:
                    left[state], changed = left[target] + 1, True
