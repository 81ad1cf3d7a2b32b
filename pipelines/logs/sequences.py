"""Sessions as flat integer codes, with the way back to the raw events."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.report import ImportReport

if TYPE_CHECKING:
    from learnmap.pipelines.logs.event_log import EventLog

MISSING = -1
Duration = str | timedelta | np.timedelta64


@dataclass(frozen=True)
class Cut:
    """How a log was cut into sessions, and how many that gave before any were selected."""

    gap: str
    min_length: int
    max_length: int | None
    sessions: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sequences:
    """These are the sessions of a log, each a sequence of actions. They index and iterate as a list does.

    A learner's sequences are next to each other and in order. Sequence `i` is stored as
    `codes[offsets[i]:offsets[i + 1]]`, and none is empty.

    >>> import learnmap as lm
    >>> sessions = lm.sequences([["read", "quiz"], ["forum"], ["quiz", None]])
    >>> sessions[0]
    ['read', 'quiz']
    >>> list(sessions[sessions.lengths > 1])
    [['read', 'quiz'], ['quiz', None]]
    >>> sessions.to_frame()["step"].tolist()
    [1, 2, 1, 1, 2]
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
        """These are all the actions of the log, also those that no sequence here holds."""
        return self.log.actions

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """This is the number of events in each sequence."""
        return np.diff(self.offsets)

    @cached_property
    def numbers(self) -> NDArray[np.int64]:
        """Each sequence has a number among those of its learner, from 1."""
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
        """Return each position `i` at which events `i` and `i + 1` are both observed and in one sequence."""
        observed = self.codes != MISSING
        follows = observed[:-1] & observed[1:]
        follows[self.offsets[1:-1] - 1] = False
        return np.flatnonzero(follows)

    @cached_property
    def edges(self) -> NDArray[np.int32]:
        """Return each transition as `from * len(actions) + to`."""
        return self.codes[self.transitions] * np.int32(len(self.actions)) + self.codes[self.transitions + 1]

    def select(self, chosen: ArrayLike) -> "Sequences":
        """Return the sequences for which `chosen` is true or 1, over the same actions and learners.

        A Series is aligned by its index, which holds the positions of sequences or the names of learners.
        """
        chosen = self._mask(chosen)
        kept = np.repeat(chosen, self.lengths)
        return replace(
            self,
            codes=self.codes[kept],
            offsets=_offsets(self.lengths[chosen]),
            learner=self.learner[chosen],
            rows=self.rows[kept],
        )

    def without_repeats(self) -> "Sequences":
        """Return the same sequences, in which only the first event of each run of one action is kept."""
        kept = np.ones(len(self.codes), bool)
        kept[self.transitions + 1] = self.codes[self.transitions] != self.codes[self.transitions + 1]
        offsets = np.append(0, np.cumsum(kept))[self.offsets]
        return replace(self, codes=self.codes[kept], offsets=offsets, rows=self.rows[kept])

    def to_lists(self) -> list[list[str | None]]:
        """Return the actions of each sequence, with `None` for a missing one."""
        return list(self)

    def to_frame(self) -> pd.DataFrame:
        """Return a table with a row for each event, indexed as in `log.events`.

        `sequence` is the position here, from 0. `session` and `step` count from 1, within the learner
        and within the session. Then come `time` and `action`.
        """
        sequence = np.repeat(np.arange(len(self)), self.lengths)
        table = self.log.events[["learner", "time", "action"]].iloc[self.rows]
        return table.assign(
            sequence=sequence,
            session=self.numbers[sequence],
            step=np.arange(len(sequence)) - self.offsets[sequence] + 1,
        )[["sequence", "learner", "session", "step", "time", "action"]]

    def _mask(self, chosen: ArrayLike) -> NDArray[np.bool_]:
        if isinstance(chosen, pd.Series) and chosen.index.is_unique:
            learners = self.log.learners.index
            if pd.api.types.is_integer_dtype(chosen.index):
                if chosen.index.isin(range(len(self))).all():
                    chosen = chosen.sort_index()
            elif chosen.index.isin(learners).all():
                chosen = chosen.reindex(learners, fill_value=chosen.dtype.type(0)).iloc[self.learner]
            else:
                raise LearnmapError("Index this Series by the sequences' positions or by the log's learners.")
        values = np.asarray(chosen)
        if values.shape != (len(self),) or not (
            values.dtype == bool or (not pd.isna(values).any() and np.isin(values, [0, 1]).all())
        ):
            raise LearnmapError(
                f"Give true or false (or 1 or 0) for each of the {len(self):,} sequences, with none missing. "
                "To choose by position, write sessions[[0, 2, 5]]."
            )
        return values.astype(bool)

    @cached_property
    def _labels(self) -> NDArray[np.object_]:
        return np.array([*self.actions, None], object)

    @overload
    def __getitem__(self, key: int | np.integer) -> list[str | None]: ...
    @overload
    def __getitem__(self, key: slice | list[int] | list[bool] | np.ndarray | pd.Series) -> "Sequences": ...
    def __getitem__(self, key: ArrayLike | slice) -> "list[str | None] | Sequences":
        """A position gives that sequence's actions. A slice, positions or a mask give `Sequences`."""
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"There is no sequence {key}: there are {len(self):,}, numbered from 0.")
            place = key % len(self)
            return self._labels[self.codes[self.offsets[place] : self.offsets[place + 1]]].tolist()
        if not isinstance(key, slice):
            values = np.asarray(key)
            if values.ndim == 1 and values.size and values.dtype.kind in "bO":
                return self.select(key)
            if values.ndim != 1 or (values.size and values.dtype.kind not in "iu"):
                raise LearnmapError(
                    "Index by a position, a slice, positions or a mask. For columns, use to_frame()."
                )
            key = values.astype(np.int64)
        positions = np.arange(len(self))[key]
        if (np.diff(positions) <= 0).any():
            raise LearnmapError(
                "Sequences stay in the log's order, so give rising positions, each once. "
                "For a 1 or 0 for each sequence, use select()."
            )
        return self.select(np.isin(np.arange(len(self)), positions))

    def __iter__(self) -> Iterator[list[str | None]]:
        labels = self._labels[self.codes]
        return (labels[start:stop].tolist() for start, stop in pairwise(self.offsets.tolist()))

    def __len__(self) -> int:
        return len(self.learner)

    def __repr__(self) -> str:
        return (
            f"<Sequences: {len(self):,} of {len(np.unique(self.learner)):,} learners, "
            f"{len(self.codes):,} events, {len(self.actions)} actions>"
        )


def as_text(length: Duration) -> str:
    """Write a length of time as a recipe does: a `Timedelta` of a quarter of an hour is "15min"."""
    if not isinstance(length, timedelta | np.timedelta64) or pd.isna(length):
        return str(length)
    exact = pd.Timedelta(length)
    unit = next(one for one in ("h", "min", "s", "ms", "us", "ns") if not exact % pd.Timedelta(1, one))
    return f"{exact // pd.Timedelta(1, unit)}{unit}"


def parse_gap(gap: Duration) -> np.timedelta64 | None:
    """Read a length of time with its unit, such as "15min". For "none", return `None`."""
    text = as_text(gap).strip().lower()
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
