"""Orders for sequences that are given as flat codes with offsets."""

from math import log2

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.int64]
MOST_STEPS = 64


def by_start(codes: NDArray[np.integer], offsets: Positions) -> Positions:
    """Sort as a dictionary does, over the first 64 steps: by the first code, then the
    second, shorter first.
    """
    lengths, base = np.diff(offsets), int(codes.max()) + 3
    steps, per_key = min(int(lengths.max()), MOST_STEPS), int(62 / log2(base))
    keys = np.zeros((-(-steps // per_key), len(lengths)), np.int64)
    going = np.arange(len(lengths))
    for step in range(steps):
        going = going[lengths[going] > step]
        key, digit = divmod(step, per_key)
        keys[key, going] += (codes[offsets[going] + step].astype(np.int64) + 2) * base ** (
            per_key - 1 - digit
        )
    return np.lexsort(keys[::-1])
