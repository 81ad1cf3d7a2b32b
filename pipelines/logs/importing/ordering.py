"""Putting rows in the order in which things happened, across one file or many."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Rows = NDArray[np.int64]
ROWS_FOR_DIRECTION = 500_000  # of each file
CLEAR_EVIDENCE = 3  # standard errors of a sign test


def sort_by(rows: Rows, *keys: NDArray | None) -> Rows:
    """Stably, by the first key, then the second, and so on. Keys have one value per row of the table."""
    for key in reversed(keys):
        if key is not None:
            values = key[rows]
            if values.dtype.kind == "i" and len(values) and 0 <= values.min() <= values.max() < 2**16:
                values = values.astype(np.uint16)  # which NumPy sorts in linear time
            rows = rows[np.argsort(values, kind="stable")]
    return rows


def steps_back_and_forth(
    rows: Rows, learner: NDArray, time: NDArray, file: NDArray, files: int
) -> NDArray[np.int64]:
    """For each file, how often a learner's next row is earlier, and how often it is later.

    Within learners, because a file may have been regrouped by name.
    """
    rows = np.concatenate([part[:ROWS_FOR_DIRECTION] for part in _by_file(rows, file)])
    counts = _steps(sort_by(rows, learner), time, file, files, learner)
    silent = counts.sum(axis=1) == 0
    if silent.any():
        counts[silent] = _steps(rows, time, file, files, file)[silent]
    return counts


def _by_file(rows: Rows, file: NDArray) -> list[Rows]:
    return np.split(rows, np.flatnonzero(np.diff(file[rows])) + 1)


def _steps(rows: Rows, time: NDArray, file: NDArray, files: int, group: NDArray) -> NDArray[np.int64]:
    step, of_file = np.diff(time[rows]), file[rows]
    together = (np.diff(group[rows]) == 0) & (np.diff(of_file) == 0)
    return np.column_stack(
        [np.bincount(of_file[1:][together & way], minlength=files) for way in (step < 0, step > 0)]
    )


def in_reading_order(rows: Rows, time: NDArray, file: NDArray, newest_first: NDArray[np.bool_]) -> Rows:
    """Each file oldest first, and the files by their first event, so that a stable sort settles ties."""
    parts = [part[::-1] if newest_first[file[part[0]]] else part for part in _by_file(rows, file)]

    def start(part: Rows) -> tuple[int, int]:
        times = time[part]
        return times.min(), -int(np.count_nonzero(times == times.min()))

    return np.concatenate(sorted(parts, key=start))


def ties_run_backwards(rows: Rows, learner: NDArray, time: NDArray, action: NDArray, pause: int) -> bool:
    """Whether rows with equal times clearly end, rather than begin, with what sessions usually begin with.

    Sorting a newest-first export by time turns the minutes around, but not the rows within each.
    """
    rows = sort_by(rows, learner, time)
    step = np.where(np.diff(learner[rows]) == 0, np.diff(time[rows]), pause + 1)
    starts = np.flatnonzero(np.append(True, step > 0))
    opening = np.append(True, step > pause)[starts]
    first, last = starts[opening], np.append(starts[1:], len(rows))[opening] - 1
    alone = first == last
    usual = np.bincount(action[rows[first[alone]]] + 1, minlength=1).argmax() - 1
    begins, ends = (action[rows[at[~alone]]] == usual for at in (first, last))
    lead = int(ends.sum()) - int(begins.sum())
    return lead > 0 and lead**2 > CLEAR_EVIDENCE**2 * int((begins != ends).sum())


def repeated_across_files(rows: Rows, file: NDArray, identity: Sequence[NDArray]) -> NDArray[np.bool_]:
    """Which of `rows` an earlier file already gave.

    Equal rows within a file are separate clicks, so the third copy in one file only repeats a third
    copy in another.
    """
    events = pd.DataFrame({number: key[rows] for number, key in enumerate(identity)})
    event = events.groupby(list(events), sort=False).ngroup()
    copy = event.groupby([event, file[rows]], sort=False).cumcount()
    return pd.DataFrame({"event": event, "copy": copy}).duplicated().to_numpy()


def clocks_restart(
    rows: Rows, learner: NDArray, time: NDArray, file: NDArray, repeated: NDArray[np.bool_]
) -> bool:
    """Whether a learner's files each count from their own start, and are not parts of one record."""
    events = pd.DataFrame({"learner": learner[rows], "file": file[rows], "time": time[rows]})
    ends = events.groupby(["learner", "file"], sort=False)["time"].max()
    reached = ends.groupby("learner").cummax().groupby("learner").shift()
    covered = (
        events["time"].to_numpy()
        <= reached.reindex(pd.MultiIndex.from_frame(events[["learner", "file"]])).to_numpy()
    )
    return bool(repeated[covered].sum() * 2 < covered.sum())


def restarts(rows: Rows, learner: NDArray, step: NDArray) -> NDArray[np.int64] | None:
    """A sequence number for each row of the table, if a learner's steps run 1, 2, 3, 1, 2."""
    rows = sort_by(rows, learner)
    steps, new_learner = step[rows], np.diff(learner[rows], prepend=-1) != 0
    fallen = np.diff(steps, prepend=steps[0]) < 0
    starts = new_learner | fallen
    if not (fallen & ~new_learner).any() or (steps[starts & ~new_learner] > steps.min()).any():
        return None
    if not pd.DataFrame({"learner": learner[rows], "step": steps}).duplicated().any():
        return None
    numbers = np.zeros(len(step), np.int64)
    numbers[rows] = np.cumsum(starts)
    return numbers


def rises_with_time(rows: Rows, learner: NDArray, time: NDArray, number: NDArray) -> bool:
    """Whether a number counts events, and is not, say, a position in a video or in a newest-first file."""
    rows = sort_by(rows, learner, time)
    later = (np.diff(learner[rows]) == 0) & (np.diff(time[rows]) > 0)
    return bool((np.diff(number[rows])[later] > 0).sum() >= 0.8 * later.sum())


def count_ties(learner: NDArray, case: NDArray, time: NDArray) -> int:
    """How many sorted events share their time with another of the same sequence."""
    tied = (np.diff(time) == 0) & (np.diff(learner) == 0) & (np.diff(case) == 0)
    return int(np.count_nonzero(np.append(tied, False) | np.append(False, tied)))
