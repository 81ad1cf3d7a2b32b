"""Each event's pace as the models define it, and whether a log's times can bear it."""

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.activity.settings_files import microseconds
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.pace import PACE, PACES, pace_codes
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.text.names import quoted

# The steps in which clocks are written, the coarsest first.
TICKS = {"day": "24h", "hour": "1h", "minute": "1min", "second": "1s"}
FEWEST_TIMES_TO_JUDGE = 5
TICKS_IN_FAST = 4


def moments_of(sessions: Sequences) -> NDArray[np.int64]:
    """Times in microseconds. A missing one is the lowest integer."""
    return sessions.times.astype("datetime64[us]", copy=False).view(np.int64)


def paces_of(sessions: Sequences, limits: tuple[str, str]) -> NDArray[np.int32]:
    """Positions in PACES, or MISSING. A column named `pace` replaces the times, as it does in models."""

    if PACE in sessions.log.events:
        written = sessions.log.events[PACE].iloc[sessions.rows].astype("category").cat
        codes = np.array([*map(pace_named, written.categories), MISSING], np.int32)[written.codes]
        codes[sessions.offsets[:-1]] = MISSING
        return codes
    if sessions.log.clock == "steps":
        return np.full(len(sessions.codes), MISSING, np.int32)
    return pace_codes(sessions, limits)


def pace_named(name: object) -> int:
    """By its name or, as the paper writes it, its number from 1."""

    text = str(name).strip().capitalize().removesuffix(".0")
    for code, pace in enumerate(PACES):
        if text in (pace, str(code + 1)):
            return code
    raise LearnmapError(f"“{name}” is not a pace. Write {quoted(PACES)}, or rename the column “{PACE}”.")


def coarse_times(sessions: Sequences, limits: tuple[str, str]) -> str | None:
    """A sentence for the reader, if pace cannot be trusted."""

    if PACE in sessions.log.events:
        return None
    if sessions.log.clock == "steps":
        return "This log has no times, so it has no pace, and rules that ask about pace or time never match."
    times = moments_of(sessions)
    for name, tick in TICKS.items():
        coarse = microseconds(tick) * TICKS_IN_FAST > microseconds(limits[0])
        if coarse and len(times) >= FEWEST_TIMES_TO_JUDGE and not (times % microseconds(tick)).any():
            return (
                f"This log's times are whole {name}s, which is too coarse for pace: a pause of a few seconds "
                f"can look like a {name}. Read the states that depend on pace with care."
            )
    return None
