"""Sequences that are already in memory, as lists or as codes."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.report import ImportReport
from learnmap.pipelines.logs.sequences import Sequences


def sequences(
    lists: Sequence[Sequence[object]],
    *,
    actions: Sequence[str] | None = None,
    learners: Sequence[object] | None = None,
    attributes: pd.DataFrame | None = None,
) -> Sequences:
    """Sequences from lists of actions, in which `None` is a missing action.

    `actions` fixes the alphabet and its order. `learners` names the learner of each list (each
    list is its own learner without it), and `attributes` is indexed by those names. A learner's
    lists are brought together, and learners keep the order in which they first appear.

    >>> import learnmap as lm
    >>> lm.sequences([["read", "quiz"], ["read", None, "forum"]]).actions
    ('forum', 'quiz', 'read')
    """
    labels = pd.Series(list(chain.from_iterable(lists)), dtype=object).astype("str")
    alphabet = pd.Index(sorted(labels.dropna().unique()) if actions is None else actions, dtype="str")
    codes = alphabet.get_indexer(labels)
    if len(unknown := labels[(codes < 0) & labels.notna()]):
        raise LearnmapError(f"“{unknown.iloc[0]}” is in a sequence but not among the actions.")
    lengths = np.array([len(one) for one in lists], np.int64)
    return sequences_from_codes(codes, lengths, tuple(alphabet), learners=learners, attributes=attributes)


def sequences_from_codes(
    codes: NDArray[np.integer],
    lengths: NDArray[np.integer],
    actions: Sequence[str],
    *,
    learners: Sequence[object] | NDArray[np.integer] | None = None,
    attributes: pd.DataFrame | None = None,
    columns: pd.DataFrame | None = None,
    times: NDArray[np.datetime64] | None = None,
) -> Sequences:
    """As `sequences`, from flat codes. `columns` and `times` have one row per event."""
    if len(lengths) == 0 or lengths.min() < 1:
        raise LearnmapError("Give at least one sequence, and at least one action in each.")
    if learners is not None and len(learners) != len(lengths):
        raise LearnmapError(f"There are {len(lengths):,} sequences but {len(learners):,} learners' names.")
    owner, names = pd.factorize(pd.Index(range(len(lengths)) if learners is None else learners).astype("str"))
    events = pd.DataFrame(
        {
            "learner": pd.Categorical.from_codes(np.repeat(owner, lengths), names),
            "time": np.full(len(codes), "NaT", "datetime64[us]") if times is None else times,
            "action": pd.Categorical.from_codes(codes, list(actions)),
            "case": np.repeat(np.arange(len(lengths), dtype=np.int32), lengths),
            "row": np.arange(len(codes)),
        }
    )
    if columns is not None:
        events = events.join(columns.reset_index(drop=True))
    table = pd.DataFrame() if attributes is None else attributes.set_axis(attributes.index.astype("str"))
    return EventLog(
        events=events.sort_values("learner", kind="stable", ignore_index=True),
        learners=table.reindex(names).rename_axis("learner"),
        clock="steps" if times is None else "calendar",
        report=ImportReport(source="lists", title="lists of actions", table=events),
        recipe=Recipe(gap="none"),
    ).sessions()
