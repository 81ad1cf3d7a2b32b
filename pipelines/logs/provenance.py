"""A mark on clusters and strategies that says in which sessions they were found."""

from typing import TypeVar
from zlib import crc32

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.sequences import Sequences

Table = TypeVar("Table", pd.Series, pd.DataFrame)
MARK = "found in sessions"


def found_from(table: Table, sequences: Sequences) -> Table:
    """Mark a table with the sessions that it came from. pandas carries the mark to what is made from it."""
    table.attrs[MARK] = _extent(sequences)
    return table


def came_from(values: pd.Series, sequences: Sequences) -> bool | None:
    """Tell whether marked values came from these learners in this span of time. None is no mark."""
    if MARK not in values.attrs:
        return None
    (who, start, end), (same, first, last) = values.attrs[MARK], _extent(sequences)
    return who == same and start <= last and first <= end


def _extent(sequences: Sequences) -> list[int]:
    """Return a fingerprint of the log's learners, and the first and last time of these sessions."""
    times = sequences.times.astype("datetime64[s]").astype(np.int64)
    return [crc32(repr(sequences.log.learners.index.tolist()).encode()), int(times.min()), int(times.max())]
