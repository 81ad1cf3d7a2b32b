"""From what the user asked for to a grouping with its design, or to the reason why there is none."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.circular import refuse_circular
from learnmap.pipelines.inference.comparison.design import StudyDesign, study_design
from learnmap.pipelines.inference.comparison.groups import Grouping, Periods
from learnmap.pipelines.inference.comparison.of_labels import carried_over
from learnmap.pipelines.inference.comparison.pairing import Pairing
from learnmap.pipelines.inference.comparison.periods import split_periods
from learnmap.pipelines.inference.comparison.phases import (
    cut_at_changes,
    event_column,
    per_learner,
    split_events,
)
from learnmap.pipelines.inference.comparison.splits import attribute, split_learners
from learnmap.pipelines.inference.tallies import require_sequences
from learnmap.pipelines.logs.sequences import Sequences


class EmptyGroupError(LearnmapError):
    """The design leaves nobody in one of the groups."""


def groups(
    sequences: Sequences,
    by: str | pd.Series | None = None,
    *,
    split: str | float | None = None,
    levels: Sequence[object] | None = None,
    periods: Periods | None = None,
    unit: str | None = None,
    within: str | None = None,
    adjust: str | Sequence[str] | None = None,
) -> Grouping:
    """Group learners by an attribute or a Series indexed by learner, or their events by a column or a period.

    A number is cut by `split`: "median", "quartiles", the top and bottom "25%", or at a given value;
    "levels" makes a group of each value, and "none" tests a trend. `levels` chooses and orders a category's
    groups. `periods` is a day to cut at, or two (first day, last day) pairs; with `by`, the groups' changes
    are compared.

    `unit` names the teams that are tested as wholes. It is found if `by` is constant within teams, unless
    it is "learner". Learners are compared only `within` each value of a column. `adjust` names the columns
    to hold constant, of which "activity" is the amount of it.
    """
    if labelling := require_sequences(sequences).log.labelling:
        sessions = labelling.sessions
        if len(sequences) < sequences.cut.sessions or sequences.log.filters != sessions.log.filters:
            sessions = sessions.select(np.isin(sessions.learner, sequences.learner))
        asked: dict[str, Any] = {"unit": unit, "within": within, "adjust": adjust}
        return carried_over(
            groups(sessions, by, split=split, levels=levels, periods=periods, **asked), sequences
        )
    if by is None and (periods is None or split is not None or levels is not None):
        raise LearnmapError(
            "Say what to compare: an attribute with --by, two periods with --periods, or both "
            "(in Python, by=... or periods=...)."
        )
    column = event_column(sequences.log, by) if isinstance(by, str) else None
    if column and (fixed := per_learner(sequences, column)) is not None:
        by, column = fixed, None
    if column and periods is not None:
        raise LearnmapError(f"“{column}” already divides each learner's events. Leave out the periods.")
    values = None
    if by is not None and not column:
        if isinstance(by, pd.Series):
            refuse_circular(by, sequences)
        values = attribute(sequences.log.learners, by).iloc[np.unique(sequences.learner)]
        if isinstance(by, str):
            refuse_circular(values, sequences)
    design = study_design(sequences, values, unit=unit, within=within, adjust=adjust)
    if values is not None:
        return _checked(_of_learners(sequences, values, split, levels, periods, design))
    if design.adjust:
        raise LearnmapError(
            "Each learner is compared with themselves here, so there is nothing about them to adjust for."
        )
    # Nobody is compared across strata in any case.
    design = replace(design, within=None, strata=np.zeros_like(design.strata))
    grouping = split_events(sequences, column, split, levels) if column else split_periods(sequences, periods)
    return _checked(replace(grouping, design=design))


def cut_elsewhere(grouping: Grouping, split: str | float) -> Grouping:
    """Return the groups of another cut of the same number, under the same design."""
    assert grouping.values is not None
    labelling = grouping.sequences.log.labelling
    sessions = labelling.sessions if labelling and grouping.periods else grouping.sequences
    other = _of_learners(sessions, grouping.values, split, None, grouping.periods, grouping.design)
    if sessions is not grouping.sequences:
        other = carried_over(other, grouping.sequences)
    return replace(other, whole_test=grouping.whole_test)


def in_other_sessions(grouping: Grouping, sessions: Sequences) -> Grouping:
    """Return the same groups and design, over sessions that were cut anew from the same log."""
    if grouping.paired:
        sessions = sessions.select(np.isin(sessions.learner, grouping.sequences.learner))
        if grouping.event_column:
            of_event = np.full(len(sessions.log.events), -1)
            of_event[grouping.sequences.rows] = np.repeat(grouping.group, grouping.sequences.lengths)
            sessions, group = cut_at_changes(sessions, of_event[sessions.rows])
        else:
            group = split_periods(sessions, grouping.periods).group
        return replace(grouping, sequences=sessions, group=group)
    of_learner = np.full(len(sessions.log.learners), -1)
    for position, members in enumerate(grouping.members):
        of_learner[members] = position
    regrouped = replace(grouping, sequences=sessions, group=of_learner[sessions.learner], occasion=None)
    return _twice(regrouped, grouping.periods) if grouping.periods else regrouped


def _of_learners(
    sequences: Sequences,
    values: pd.Series,
    split: str | float | None,
    levels: Sequence[object] | None,
    periods: Periods | None,
    design: StudyDesign,
) -> Grouping:
    grouping = split_learners(sequences, values, split, levels, design)
    grouping = replace(grouping, group=np.where(design.known[sequences.learner], grouping.group, -1))
    if periods is not None:
        grouping = _twice(grouping, periods)
    for name, members in zip(grouping.names, grouping.members, strict=True):
        if not len(members):
            needs = [f"a value for “{column}”" for column in design.conditions]
            needs += ["a session in both periods"] if periods else []
            raise EmptyGroupError(f"Nobody in “{name}” has {' and '.join(needs)}, so it cannot be compared.")
    return grouping


def _twice(grouping: Grouping, periods: Periods) -> Grouping:
    """Return the groups of those who are seen in both periods, with each session's period."""
    seen = split_periods(grouping.sequences, periods)
    group = np.where(seen.group >= 0, grouping.group, -1)
    return replace(grouping, group=group, periods=periods, occasion=seen.group, occasions=seen.names)


def _checked(grouping: Grouping) -> Grouping:
    """Refuse a design that the user asked for and that cannot be tested."""
    design = grouping.design
    if design.unit and not grouping.paired and grouping.trend is None:
        teams = np.concatenate([np.unique(design.teams[members]) for members in grouping.members])
        if divided := int((np.unique(teams, return_counts=True)[1] > 1).sum()):
            raise LearnmapError(
                f"“{design.unit}” cannot be the unit: {divided:,} of its values are split between the "
                "groups. Compare inside each of them (--within), or test a number's trend (--split none)."
            )
    if design.conditions or (design.unit and not design.unit_was_found):
        pairs = combinations(range(len(grouping.names)), 2)
        obstacles = [Pairing(grouping, *pair).obstacle for pair in pairs]
        if all(obstacles):
            raise LearnmapError(f"This design cannot be tested. {obstacles[0]}")
    return grouping
