"""Labels as the actions of a log of their own, so that all that takes sequences takes them too."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.labelling import Labelling
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.report import ImportReport
from learnmap.pipelines.logs.sequences import Sequences

Positions = NDArray[np.integer]
NO_ROW = -1  # of a step that is no event of the log, such as a week away


def labelled_events(
    labelling: Labelling, codes: Positions, names: tuple[str, ...], at: Positions | None = None
) -> Sequences:
    """Return sequences with a step for each labelled event, or for those `at` these positions.

    `codes` holds the label of each step, as a position in `names` or MISSING.
    """
    sessions = labelling.sessions
    at = np.arange(len(sessions.codes)) if at is None else at
    steps = sessions.log.events.iloc[sessions.rows[at]]
    session = np.searchsorted(sessions.offsets, at, side="right")
    return labelled_steps(
        steps.assign(case=0 if labelling.is_by_learner else session), codes, names, labelling
    )


def labelled_steps(
    steps: pd.DataFrame, codes: Positions, names: tuple[str, ...], labelling: Labelling
) -> Sequences:
    """The same from a table like a log's `events`, in which a new `learner` or `case` starts a sequence."""
    source = labelling.sessions.log
    events = steps.assign(action=pd.Categorical.from_codes(codes, pd.Index(names)))
    return replace(
        source,
        events=events.sort_values("learner", kind="stable", ignore_index=True),
        report=ImportReport(source="labels", title=f"{labelling.noun}s", files=source.report.files),
        recipe=Recipe(gap="none"),
        labelling=labelling,
    ).sessions()


def source_of(log: EventLog) -> EventLog:
    """Return the log of actions behind a log of labels, or else the log itself."""
    return log.labelling.sessions.log if log.labelling else log
