"""The rows of a timeline or an index plot, sorted."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.splits import MOST_GROUPS, split_learners
from learnmap.pipelines.inference.timelines.rows import Positions, Rows, learner_rows
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.similarity.sorting import by_start
from learnmap.pipelines.text.names import find_column, quoted

SIMILARITY, START, FIRST_ACTIVE = "similarity", "start", "first active"
TITLES = {SIMILARITY: "Similarity", START: "How they start", FIRST_ACTIVE: "When they start"}
NO_VALUE = "No value"


def grouping_attributes(sequences: Sequences) -> list[str]:
    """Return the attributes that tell these learners apart: numbers, and columns with a few levels."""
    table = sequences.log.learners.iloc[np.unique(sequences.learner)]
    return [
        name
        for name, values in table.items()
        if (levels := values.nunique()) > 1
        and (levels <= MOST_GROUPS or pd.api.types.is_any_real_numeric_dtype(values))
    ]


def sort_options(sequences: Sequences) -> dict[str, str]:
    """Return each order that these sequences allow, with its title."""
    timed = sequences.log.clock != "steps"
    own = {name: title for name, title in TITLES.items() if timed or name != FIRST_ACTIVE}
    return own | {name: name for name in grouping_attributes(sequences) if name not in TITLES}


def attribute_groups(sequences: Sequences, attribute: str) -> tuple[Positions, list[str]]:
    """The group of each sequence, and the groups' names: levels, or the quarters of a number."""
    learners = sequences.log.learners
    attribute = find_column(learners.columns, attribute, "the learners' attributes")
    values = learners[attribute].iloc[np.unique(sequences.learner)]
    is_scale = pd.api.types.is_any_real_numeric_dtype(values) and values.nunique() > 4
    found = split_learners(sequences, attribute, "quartiles" if is_scale else "levels", None)
    names = [name.removeprefix(f"{attribute} ") for name in found.names]
    return np.where(found.group < 0, len(names), found.group), [*names, NO_VALUE]


def sorted_rows(
    sequences: Sequences,
    codes: NDArray[np.integer],
    *,
    per: Literal["learner", "session"],
    sort: str = SIMILARITY,
) -> Rows:
    """Return the rows in one of the `sort_options`. Similarity and the start are judged by `codes`.

    An attribute makes sections. In them a number falls, and equal rows sort by similarity.
    """
    if sort not in (options := sort_options(sequences)):
        raise LearnmapError(f"These rows cannot be sorted by “{sort}”. Choose from {quoted(options)}.")
    rows = learner_rows(sequences) if per == "learner" else _session_rows(sequences)
    if sort == START:
        return replace(rows, order=by_start(codes, rows.offsets))
    if sort == FIRST_ACTIVE:
        return replace(rows, order=np.argsort(sequences.times[rows.offsets[:-1]], kind="stable"))
    from learnmap.pipelines.models.similarity.distances import similarity_scores

    scores = similarity_scores(codes, rows.offsets)
    if sort == SIMILARITY:
        return replace(rows, order=np.argsort(scores, kind="stable"))
    first = sequences.offsets.searchsorted(rows.offsets[:-1])
    group, names = attribute_groups(sequences, sort)
    ranks = pd.factorize(sequences.log.learners[sort], sort=True)[0][sequences.learner[first]]
    sizes = np.bincount(group[first], minlength=len(names)).tolist()
    return replace(
        rows,
        order=np.lexsort([scores, -ranks, group[first]]),
        sections=tuple((name, size) for name, size in zip(names, sizes, strict=True) if size),
    )


def _session_rows(sequences: Sequences) -> Rows:
    names = sequences.log.learners.index[sequences.learner]
    return Rows(offsets=sequences.offsets, order=np.arange(len(sequences)), names=names)
