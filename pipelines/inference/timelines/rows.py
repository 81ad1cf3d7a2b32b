"""Events are dealt into rows, one for each learner or session, and each event is given a span of time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.logs.sequences import Sequences

Positions = NDArray[np.int64]
Floats = NDArray[np.float64]
# Plotly counts dates in milliseconds.
UNITS = {"calendar": np.timedelta64(1, "ms"), "elapsed": np.timedelta64(1, "m")}
LONGEST_LAST_EVENT = np.timedelta64(1, "m")


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """Row `i` holds the events `offsets[i]:offsets[i + 1]`."""

    offsets: Positions
    order: Positions  # every row once, from the top
    noun: str = "session"
    names: Sequence[str] | None = None  # of each row
    sections: tuple[tuple[str, int], ...] = ()  # the title and size of each run of rows, from the top

    def __len__(self) -> int:
        return len(self.order)


def learner_rows(sequences: Sequences) -> Rows:
    """One for each learner who has a sequence, in the log's order."""
    first = np.flatnonzero(np.diff(sequences.learner, prepend=-1))
    return Rows(
        offsets=np.append(sequences.offsets[first], len(sequences.codes)),
        order=np.arange(len(first)),
        noun="learner",
        names=sequences.log.learners.index[sequences.learner[first]].tolist(),
    )


def steps_of(offsets: Positions) -> Positions:
    """Return the place of each event in its row, from 0."""
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def event_spans(sequences: Sequences) -> tuple[Floats, Floats]:
    """Return when each event starts and ends, in the axis's unit.

    Events with one timestamp share its span evenly, so that each can be seen. The last of a
    session gets the log's typical pause, up to a minute.
    """
    unit = UNITS[sequences.log.clock]
    times = (sequences.times - np.datetime64(0, "us")) / unit
    opens = np.zeros(len(times) + 1, bool)
    opens[sequences.offsets] = True
    first = np.flatnonzero(opens[:-1] | (np.diff(times, prepend=np.nan) != 0))
    sizes = np.diff(first, append=len(times))
    spans = np.diff(times[first], append=np.nan)
    known = ~opens[first + sizes] & (spans > 0)
    longest = LONGEST_LAST_EVENT / unit
    spans[~known] = min(np.median(spans[known]), longest) if known.any() else longest
    shares = np.repeat(spans / sizes, sizes)
    starts = times + shares * (np.arange(len(times)) - np.repeat(first, sizes))
    return starts, starts + shares
