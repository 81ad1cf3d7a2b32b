"""How soon each event follows the one before."""

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences, parse_gap

PACE = "pace"  # the built-in channel, or a column of the log that replaces it
PACES = ("Fast", "Regular", "Long")
DEFAULT_PACE = ("1min", "5min")


def pace_codes(sequences: Sequences, limits: tuple[str, str] = DEFAULT_PACE) -> NDArray[np.int32]:
    """Positions in PACES, by the time since the previous action. A sequence's first event has none."""
    if sequences.log.clock == "steps":
        raise LearnmapError("This log has no times, so it has no pace. Leave that channel out.")
    # The log's previous row, since collapsing repeats leaves events out of a sequence.
    pauses = sequences.times - sequences.log.events["time"].to_numpy()[sequences.rows - 1]
    codes = paces_after(pauses, *parse_limits(limits))
    codes[sequences.offsets[:-1]] = MISSING
    return codes


def paces_after(
    pauses: NDArray[np.timedelta64], fast: np.timedelta64, slow: np.timedelta64
) -> NDArray[np.int32]:
    """Positions in PACES, or MISSING where the pause is."""
    codes = (pauses >= fast).astype(np.int32) + (pauses > slow)
    codes[np.isnat(pauses)] = MISSING
    return codes


def resolution(sequences: Sequences) -> int:
    """Return the seconds in the finest unit that the log's times are written in, or 0 below a second."""
    ticks = np.gcd.reduce(
        np.diff(sequences.times[~np.isnat(sequences.times)]).astype("m8[us]").astype(np.int64)
    )
    return next((unit for unit in (86_400, 3600, 60, 1) if ticks and ticks % (unit * 10**6) == 0), 0)


def parse_limits(limits: tuple[str, str]) -> tuple[np.timedelta64, np.timedelta64]:
    problem = LearnmapError("Pace needs two limits, the shorter first, such as 1min and 5min.")
    try:
        fast, slow = map(parse_gap, limits)
    except ValueError as error:
        raise problem from error
    if fast is None or slow is None or fast > slow:
        raise problem
    return fast, slow
