"""Sessions as flat integer codes, with the way back to the raw events."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.report import ImportReport

if TYPE_CHECKING:
    from learnmap.pipelines.logs.event_log import EventLog

MISSING = -1


@dataclass(frozen=True)
class Cut:
    """How a log was cut into sessions, and how many that gave before any were selected."""

    gap: str
    min_length: int
    max_length: int | None
    sessions: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sequences:
    """Sequence `i` is `codes[offsets[i]:offsets[i + 1]]`, and none is empty.

    A learner's sequences are next to each other and in order.
    """

    log: "EventLog"
    codes: NDArray[np.int32]  # (events,) positions in `actions`, or MISSING
    offsets: NDArray[np.int64]  # (sequences + 1,)
    learner: NDArray[np.int32]  # (sequences,) positions in `log.learners`
    rows: NDArray[np.int64]  # (events,) positions in `log.events`
    report: ImportReport  # the log's, with the events that cutting it into sessions left out
    cut: Cut

    @property
    def actions(self) -> tuple[str, ...]:
        return self.log.actions

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def numbers(self) -> NDArray[np.int64]:
        """Of each sequence among its learner's, from 1."""
        return np.arange(len(self)) - np.searchsorted(self.learner, self.learner) + 1

    @cached_property
    def times(self) -> NDArray[np.datetime64]:
        """The time of each event; missing where the log has only steps."""
        return self.log.events["time"].to_numpy()[self.rows]

    @cached_property
    def event_learner(self) -> NDArray[np.int32]:
        """The learner of each event, as a position in `log.learners`."""
        return np.repeat(self.learner, self.lengths)

    @cached_property
    def transitions(self) -> NDArray[np.int64]:
        """Each position `i` at which events `i` and `i + 1` are both observed and in one sequence."""
        observed = self.codes != MISSING
        follows = observed[:-1] & observed[1:]
        follows[self.offsets[1:-1] - 1] = False
        return np.flatnonzero(follows)

    @cached_property
    def edges(self) -> NDArray[np.int32]:
        """Each transition as `from * len(actions) + to`."""
        return self.codes[self.transitions] * np.int32(len(self.actions)) + self.codes[self.transitions + 1]

    def select(self, chosen: NDArray[np.bool_]) -> "Sequences":
        """The sequences for which `chosen` is true, over the same actions and learners."""
        kept = np.repeat(chosen, self.lengths)
        return replace(
            self,
            codes=self.codes[kept],
            offsets=_offsets(self.lengths[chosen]),
            learner=self.learner[chosen],
            rows=self.rows[kept],
        )

    def to_lists(self) -> list[list[str | None]]:
        labels = np.array([*self.actions, None], object)[self.codes]
        return [part.tolist() for part in np.split(labels, self.offsets[1:-1])] if len(self) else []

    def __len__(self) -> int:
        return len(self.learner)

    def __repr__(self) -> str:
        return (
            f"<Sequences: {len(self):,} of {len(np.unique(self.learner)):,} learners, "
            f"{len(self.codes):,} events, {len(self.actions)} actions>"
        )


def parse_gap(gap: str) -> np.timedelta64 | None:
    """A length of time with its unit, such as "15min", or `None` for "none"."""
    text = str(gap).strip().lower()
    if text == "none":
        return None
    problem = LearnmapError(f"“{gap}” is not a session gap. Give a time such as 15min, 90s or 2h, or none.")
    try:
        length = pd.Timedelta(text)
    except (ValueError, OverflowError) as error:
        raise problem from error
    # pandas reads a bare number as nanoseconds.
    if not text[-1:].isalpha() or not length > pd.Timedelta(0):
        raise problem
    return length.to_timedelta64().astype("timedelta64[us]")


def pauses(events: pd.DataFrame) -> NDArray[np.float64]:
    """The seconds between one event and the next, wherever a gap could cut a session."""
    seconds = np.diff(events["time"].to_numpy()) / np.timedelta64(1, "s")
    return seconds[~session_starts(events, "none")[1:]]


def session_starts(events: pd.DataFrame, gap: str) -> NDArray[np.bool_]:
    """Which events open a session."""
    starts = np.ones(len(events), bool)
    starts[1:] = (np.diff(events["learner"].cat.codes.to_numpy()) != 0) | (
        np.diff(events["case"].to_numpy()) != 0
    )
    if (longest_pause := parse_gap(gap)) is not None:
        starts[1:] |= np.diff(events["time"].to_numpy()) > longest_pause
    return starts


def cut_sessions(log: "EventLog", *, gap: str, min_length: int, max_length: int | None) -> Sequences:
    if min_length < 1 or (max_length is not None and max_length < min_length):
        raise LearnmapError("The minimum length must be 1 or more, and the maximum no less than the minimum.")
    codes = log.events["action"].cat.codes.to_numpy()
    starts = session_starts(log.events, gap)
    kept = np.ones(len(codes), bool)
    if log.recipe.coding.collapse_repeats:
        # After cutting, so that a long run of one action does not look like a pause.
        kept[1:] = starts[1:] | (codes[1:] != codes[:-1]) | (codes[1:] == MISSING)
    rows = np.flatnonzero(kept)
    first = np.flatnonzero(starts[rows])
    lengths = np.diff(first, append=len(rows))
    long_enough = lengths >= min_length
    if not long_enough.any():
        raise LearnmapError(
            f"No session has {min_length:,} events; the longest has {lengths.max():,}. "
            "Lower the minimum length or lengthen the gap."
        )
    in_table = log.events["row"].to_numpy()
    report = log.report.leaving_out("a repeat of the action before", in_table[~kept])
    if min_length > 1 or max_length:
        too_short = np.repeat(~long_enough, lengths)
        too_late = np.arange(len(rows)) - np.repeat(first, lengths) >= (max_length or len(rows))
        report = report.leaving_out("in a session below the minimum length", in_table[rows[too_short]])
        report = report.leaving_out("past the maximum length of its session", in_table[rows[too_late]])
        rows = rows[~too_short & ~too_late]
    offsets = _offsets(np.minimum(lengths[long_enough], max_length or len(rows)))
    return Sequences(
        log=log,
        codes=codes[rows].astype(np.int32),
        offsets=offsets,
        learner=log.events["learner"].cat.codes.to_numpy()[rows[offsets[:-1]]].astype(np.int32),
        rows=rows,
        report=report,
        cut=Cut(gap, min_length, max_length, len(offsets) - 1),
    )


def _offsets(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(lengths)])
