"""Shuffling each learner's actions among their own sessions, with or without a ban on repeats.

Every move can be undone by an equally likely one, so all arrangements are equally likely. If the real
order is a random one, a shuffled copy is then as likely as it is, however few moves were made.
"""

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.compiling import compiled

Codes = NDArray[np.int32]
Positions = NDArray[np.int64]
LONGEST_REVERSAL = 8


@compiled(nogil=True)
def shuffle(
    codes: Codes, places: Positions, ends: Positions, joined: NDArray[np.bool_], repeats: bool, seed: int
) -> None:
    """Offer every one of `places` a swap with another of its set, in place.

    `places` holds set after set, and `ends` says where each stops. `joined[i]` is true if events `i` and
    `i + 1` make a transition. Without `repeats`, a move that would put an action after itself is refused.
    """
    np.random.seed(seed)
    start = 0
    for end in ends:
        for at in range(start, end):
            one, other = places[at], places[start + int(np.random.random() * (end - start))]
            codes[one], codes[other] = codes[other], codes[one]
            if not repeats and (_repeats(codes, joined, one) or _repeats(codes, joined, other)):
                codes[one], codes[other] = codes[other], codes[one]
            if not repeats:
                _reverse(codes, joined, one, one + 1 + int(np.random.random() * LONGEST_REVERSAL))
        start = end


@compiled(nogil=True)
def _repeats(codes: Codes, joined: NDArray[np.bool_], at: int) -> bool:
    return (joined[at - 1] and codes[at - 1] == codes[at]) or (joined[at] and codes[at] == codes[at + 1])


@compiled(nogil=True)
def _reverse(codes: Codes, joined: NDArray[np.bool_], first: int, last: int) -> None:
    """Turn a stretch round if it lies inside one session. Among three actions, few swaps are allowed."""
    for at in range(first - 1, last + 1):
        if not joined[at]:
            return
    if codes[first - 1] != codes[last] and codes[first] != codes[last + 1]:
        while first < last:
            codes[first], codes[last] = codes[last], codes[first]
            first, last = first + 1, last - 1
