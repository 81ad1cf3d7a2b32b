"""Groups that a model made from the sessions, which therefore cannot be tested on those sessions."""

import re

import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.provenance import came_from
from learnmap.pipelines.logs.sequences import Sequences

COLUMN = re.compile(r"(?i)(main |usual )?(strateg(y|ies)|clusters?|tactics?)")
OWN_NAME = re.compile(r"(\d+\. )?((Mostly|Leans to|More) .+|(Many|Few) sessions.*|In between|Cluster \d+)")


def refuse_circular(values: pd.Series, sequences: Sequences) -> None:
    """Raise if these groups were found in any of these sessions.

    Their mark is lost in a file or a table of learners, where learnmap's own names give them away.
    """
    circular, remedy = came_from(values, sequences), ""
    if circular is None:
        levels = values.dropna().unique() if COLUMN.fullmatch(str(values.name)) else ()
        circular = len(levels) > 0 and 2 * sum(bool(OWN_NAME.fullmatch(str(one))) for one in levels) >= len(
            levels
        )
        remedy = " If they came from other sessions, give the column another name."
    if circular:
        raise LearnmapError(
            "These groups are clusters or strategies that were found in the same sessions, so their maps "
            "differ by construction and a test would be circular. Look at their maps, compare their grades, "
            f"or test them on a later period.{remedy}"
        )
