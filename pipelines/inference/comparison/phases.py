"""Groups from a column of the events, such as the tasks or phases that the same learners went through."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.circular import refuse_circular
from learnmap.pipelines.inference.comparison.design import plain_design
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.splits import MOST_GROUPS, asks_for_trend, split_values
from learnmap.pipelines.inference.tallies import Positions
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.text.names import first_column

OWN_COLUMNS = ["learner", "time", "action", "case", "row"]


def event_column(log: EventLog, name: str) -> str | None:
    """Return the events' column of this name, unless the learners have such an attribute."""
    if first_column(log.learners.columns, name):
        return None
    return first_column(log.events.columns.drop(OWN_COLUMNS), name)


def event_values(sequences: Sequences, column: str) -> pd.Series:
    """Return each event's value, as a number if all of them are."""
    codes, labels = pd.factorize(sequences.log.events[column].iloc[sequences.rows])
    texts = pd.Series(np.asarray(labels, object)).map(lambda label: str(label).strip() or None)
    numbers = pd.to_numeric(texts, errors="coerce").astype(float)
    known = numbers if numbers.count() == texts.count() else texts
    return known.reindex(codes).reset_index(drop=True).rename(column)


def per_learner(sequences: Sequences, column: str) -> pd.Series | None:
    """Return each learner's one value of the column, or None if anyone has two."""
    by_learner = event_values(sequences, column).groupby(sequences.event_learner)
    if by_learner.nunique().max() > 1:
        return None
    first = by_learner.first()
    return first.set_axis(sequences.log.learners.index[first.index])


def phase_columns(sequences: Sequences) -> list[str]:
    """Return the log's own columns that divide learners' events into a few long stretches."""
    log, found = sequences.log, []
    for column in log.events.columns.drop(OWN_COLUMNS).difference(log.learners.columns, sort=False):
        codes, labels = pd.factorize(log.events[column].iloc[sequences.rows])
        if 2 <= len(labels) <= MOST_GROUPS and codes.min() >= 0 and not _follows_action(sequences, codes):
            changes = (np.diff(codes) != 0) & (np.diff(sequences.event_learner) == 0)
            if 0 < changes.mean() < 0.25:
                found.append(column)
    return found


def split_events(
    sequences: Sequences, column: str, split: str | float | None, levels: Sequence[object] | None
) -> Grouping:
    """Return a paired group for each value, of the learners who have two or more of them."""
    values = event_values(sequences, column)
    refuse_circular(values, sequences)
    if asks_for_trend(split):
        raise LearnmapError(f"A trend needs one number for each learner, and “{column}” belongs to events.")
    if split is None and values.nunique() <= MOST_GROUPS:
        split = "levels"
    of_event, names, _ = split_values(values, split, levels)
    if _follows_action(sequences, of_event):
        raise LearnmapError(
            f"“{column}” follows from the action, so its maps differ by construction. Choose a column of "
            "tasks or phases."
        )
    sequences, group = cut_at_changes(sequences, of_event)
    if empty := [name for position, name in enumerate(names) if position not in group]:
        raise LearnmapError(
            f"No learner has events both in “{empty[0]}” and in another group, so it cannot be paired."
        )
    return Grouping(
        sequences=sequences,
        group=group,
        names=tuple(names),
        event_column=column,
        design=plain_design(sequences),
    )


def cut_at_changes(sequences: Sequences, of_event: Positions) -> tuple[Sequences, Positions]:
    """Cut sessions where the events' group changes, as a step from one task to the next belongs to neither.

    Each new sequence has its group, or -1 if its learner is in no other.
    """
    offsets = np.union1d(sequences.offsets, np.flatnonzero(np.diff(of_event)) + 1)
    learner, group = sequences.event_learner[offsets[:-1]], of_event[offsets[:-1]]
    seen = np.zeros((len(sequences.log.learners), group.max() + 2), bool)
    seen[learner, group] = True
    in_several = seen[:, :-1].sum(axis=1) > 1
    return replace(sequences, offsets=offsets, learner=learner), np.where(in_several[learner], group, -1)


def _follows_action(sequences: Sequences, group: Positions) -> bool:
    """Tell whether knowing an event's action nearly settles its group."""
    known, count = (group >= 0) & (sequences.codes != MISSING), group.max() + 1
    cells = sequences.codes[known].astype(np.int64) * count + group[known]
    table = np.bincount(cells, minlength=len(sequences.actions) * count).reshape(-1, count)
    wrong_with, wrong_without = table.sum() - table.max(axis=1).sum(), table.sum() - table.sum(axis=0).max()
    return bool(wrong_with <= 0.1 * wrong_without)
