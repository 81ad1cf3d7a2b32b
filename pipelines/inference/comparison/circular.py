"""Groups that a model made from the sessions, which therefore cannot be tested on those sessions."""

import re
from typing import TypeVar
from zlib import crc32

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences

Table = TypeVar("Table", pd.Series, pd.DataFrame)
MARK = "learnmap found this in"
COLUMN = re.compile(r"(?i)(main |usual )?(strateg(y|ies)|clusters?|tactics?)")
OWN_NAME = re.compile(r"(\d+\. )?((Mostly|Leans to|More) .+|(Many|Few) sessions.*|In between|Cluster \d+)")


def found_from(table: Table, sequences: Sequences) -> Table:
    """Mark clusters or strategies with the sessions that they came from. pandas carries the mark along."""
    table.attrs[MARK] = _extent(sequences)
    return table


def refuse_circular(values: pd.Series, sequences: Sequences) -> None:
    """Raise if these groups were found in any of these sessions.

    The mark is lost in a file or a table of learners, where learnmap's own names give them away.
    """
    if mark := values.attrs.get(MARK):
        (who, start, end), (same, first, last) = mark, _extent(sequences)
        circular, remedy = who == same and start <= last and first <= end, ""
    else:
        levels = values.dropna().unique() if COLUMN.fullmatch(str(values.name)) else ()
        circular = len(levels) > 0 and all(OWN_NAME.fullmatch(str(level)) for level in levels)
        remedy = " If they came from other sessions, give the column another name."
    if circular:
        raise LearnmapError(
            "These groups are clusters or strategies that were found in the same sessions, so their maps "
            "differ by construction and a test would be circular. Look at their maps, compare their grades, "
            f"or test them on a later period.{remedy}"
        )


def _extent(sequences: Sequences) -> list[int]:
    """Return a fingerprint of the log's learners, and the first and last time of these sessions."""
    times = sequences.times.astype("datetime64[s]").astype(np.int64)
    return [crc32("\n".join(sequences.log.learners.index).encode()), int(times.min()), int(times.max())]
