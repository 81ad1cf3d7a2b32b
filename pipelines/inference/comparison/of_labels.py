"""The groups of a log's sessions, carried over to the sequences of their tactics, states or patterns."""

from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.tallies import Positions
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.from_labels import NO_ROW, source_of
from learnmap.pipelines.logs.sequences import Sequences


def carried_over(grouping: Grouping, labelled: Sequences) -> Grouping:
    """Return the same groups and design over `labelled`. A sequence is cut where it passes into a period."""
    labelled = _in_order_of(grouping.sequences.log, labelled)
    session = _session_of_steps(grouping, labelled)
    group = np.append(grouping.group, -1)[session]
    occasion = np.zeros_like(group) if grouping.occasion is None else np.append(grouping.occasion, 0)[session]
    if grouping.is_change:  # only those who have a label in both periods
        seen = np.zeros((len(labelled.log.learners), 2), bool)
        seen[labelled.event_learner[group >= 0], occasion[group >= 0]] = True
        group = np.where(seen[labelled.event_learner].all(axis=1), group, -1)
    if not np.isin(range(len(grouping.names)), group).all():
        raise LearnmapError("One of the groups has none of these labels. Choose other groups.")
    starts = np.union1d(labelled.offsets[:-1], np.flatnonzero(np.diff(3 * group + occasion)) + 1)
    cut = replace(labelled, offsets=np.append(starts, len(group)), learner=labelled.event_learner[starts])
    return replace(
        grouping,
        sequences=cut,
        group=group[starts],
        occasion=None if grouping.occasion is None else occasion[starts],
    )


def _in_order_of(log: EventLog, labelled: Sequences) -> Sequences:
    """Return the labels with their learners in this log's order. A read-only link has another."""
    own = labelled.log
    if own.learners.index.equals(log.learners.index):
        return labelled
    events = own.events.iloc[labelled.rows].assign(case=np.repeat(np.arange(len(labelled)), labelled.lengths))
    return replace(own, events=_sorted_like(log, events), learners=log.learners).sessions()


def _sorted_like(log: EventLog, events: pd.DataFrame) -> pd.DataFrame:
    learner = events["learner"].cat.set_categories(log.learners.index)
    return events.assign(learner=learner).sort_values("learner", kind="stable", ignore_index=True)


def _session_of_steps(grouping: Grouping, labelled: Sequences) -> Positions:
    """Return a grouped session that is in the same group as each step, or -1."""
    sessions = grouping.sequences
    if not (grouping.paired or grouping.is_change):
        of_learner = np.full(len(sessions.log.learners), -1)
        of_learner[sessions.learner] = np.arange(len(sessions))
        return of_learner[labelled.event_learner]
    rows = _sorted_like(sessions.log, source_of(labelled.log).events[["learner", "row"]])["row"].to_numpy()
    own = labelled.log.events["row"].to_numpy()[labelled.rows]
    if (own == NO_ROW).any() or len(rows) != len(sessions.log.events):
        raise LearnmapError(
            "These states can be compared between groups of learners, but not between periods."
        )
    of_row = np.full(rows.max() + 1, -1)
    of_row[rows[sessions.rows]] = np.repeat(np.arange(len(sessions)), sessions.lengths)
    return of_row[own]
