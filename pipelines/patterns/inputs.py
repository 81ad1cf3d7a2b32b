"""What the network is given: each action with its pace, and whole sequences packed side by side."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.inference.tallies import Floats, Positions
from learnmap.pipelines.logs.sequences import MISSING
from learnmap.pipelines.patterns.trace import Trace

Singles = NDArray[np.float32]
STEPS = 32  # between two updates; the network's memory carries on past them
FARTHEST_PACE = 4.0


@dataclass(frozen=True, eq=False)
class Pace:
    """How long an action lasted beside others of its kind, on a logarithmic scale."""

    usual: Floats  # (kinds of action,)
    spread: float

    @classmethod
    def learnt(cls, codes: Positions, seconds: Floats, size: int) -> "Pace":
        known = ~np.isnan(seconds)
        codes, logs = codes[known], np.log1p(seconds[known])
        usual = np.bincount(codes, logs, size) / np.maximum(np.bincount(codes, minlength=size), 1)
        spread = float(np.std(logs - usual[codes])) if len(logs) else 0.0
        return cls(usual, spread if spread > 1e-6 else 0.0)

    def of(self, codes: Positions, seconds: Floats) -> Singles:
        """An unknown duration says nothing: it counts as usual for its action, never as instant."""
        pace = (np.log1p(seconds) - self.usual[codes]) / (self.spread or np.inf)
        pace = np.where(codes == MISSING, 0, np.nan_to_num(pace))
        return np.clip(pace, -FARTHEST_PACE, FARTHEST_PACE).astype(np.float32)


class Steps(NamedTuple):
    """Arrays of (steps, lanes). A step holds an action that is over, and its target is the one after."""

    action: NDArray[np.int32]
    pace: Singles
    opens: NDArray[np.bool_]  # a sequence begins, so the memory is wiped
    target: NDArray[np.int32]  # MISSING where nothing is scored


def pack(trace: Trace, pace: Singles, chosen: Positions, lanes: int) -> tuple[list[Steps], Positions]:
    """The `chosen` sequences, whole and end to end in lanes, in runs of `STEPS`.

    Also the position in the trace of each step, as (all steps, lanes), which is -1 in the padding.
    """
    sequences = trace.sequences
    counts = sequences.lengths[chosen] - 1
    before = np.cumsum(counts) - counts
    lane = before * lanes // counts.sum()
    within = np.arange(counts.sum()) - np.repeat(before, counts)
    row = np.repeat(before - before[np.searchsorted(lane, lane)], counts) + within
    position = np.full(((row.max() // STEPS + 1) * STEPS, lanes), -1)
    position[row, np.repeat(lane, counts)] = np.repeat(sequences.offsets[chosen], counts) + within
    opens = np.zeros(position.shape, bool)
    opens[row, np.repeat(lane, counts)] = within == 0
    used = position >= 0
    whole: list[NDArray] = [
        np.where(used, sequences.codes[position], MISSING),
        np.where(used, pace[position], 0),
        opens,
        np.where(used, sequences.codes[position + 1], MISSING),
    ]
    runs = [Steps(*(part[at : at + STEPS] for part in whole)) for at in range(0, len(position), STEPS)]
    return runs, position


def lanes_for(trace: Trace, chosen: Positions, most: int) -> int:
    """No more than the sequences can fill."""
    lengths = trace.sequences.lengths[chosen]
    return int(np.clip(lengths.sum() // lengths.max(), 1, most))
