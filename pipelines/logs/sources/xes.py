"""An XES log, or a table with its column names. Each trace is one sequence.

XES has no word for a learner with several sessions, for the order of equal times or for time without
a calendar. learnmap's exports say these under keys of their own.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.sources.source import Source, cells, has
from learnmap.pipelines.logs.values import matches, where

LEARNER, SESSION = "learnmap_learner", "learnmap_session"  # of a trace
POSITION, SECONDS = "learnmap_position", "learnmap_seconds"  # of an event
BEFORE_THE_END = "^(schedule|assign|reassign|start|suspend|resume)$"  # in XES's lifecycle extension


def _earlier_stage(table: pd.DataFrame) -> NDArray[np.bool_]:
    """An activity that is logged as it starts and again as it ends was done once."""
    stage, activity = cells(table, "lifecycle:transition"), cells(table, "concept:name")
    ending = activity[matches(stage, "^complete$")].unique()
    return matches(stage, BEFORE_THE_END) & where(activity, lambda names: names.isin(ending))


SOURCE = Source(
    name="xes",
    title="an XES event log",
    recognise=has("case:concept:name", "concept:name"),
    learner=(f"case:{LEARNER}", "case:concept:name"),
    levels={"event": "concept:name", "resource": "org:resource"},
    time=(SECONDS, "time:timestamp"),
    tiebreak=(POSITION,),
    tiebreak_leads=True,
    session=(f"case:{SESSION}",),
    gap="none",
    exclude={"a stage of an activity before its completion": _earlier_stage},
    has_attributes=True,
    fixed_columns=("case:concept:name", "time:timestamp"),
    may_have_staff=False,
)
