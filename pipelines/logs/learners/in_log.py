"""What the log's own columns say about its learners."""

import re

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.importing.columns import Columns
from learnmap.pipelines.logs.learners.attributes import IDENTIFIER, MOSTLY, identifiers, typed_attributes
from learnmap.pipelines.logs.sources.source import FILE, Source
from learnmap.pipelines.logs.values import distinct
from learnmap.pipelines.text.names import first_column, squash

ROWS_TRIED_FIRST = 5_000


def describe_learners(
    learner: pd.Series, details: pd.DataFrame, source: Source, columns: Columns
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The attributes and the identities: the columns that never change within a learner."""
    declared = [own for name in source.identities if (own := first_column(details.columns, name))]
    about_events = {*source.fixed_columns, *vars(columns).values(), FILE}
    candidates = [name for name in details if source.has_attributes and name not in about_events]
    codes = learner.cat.codes.to_numpy()
    people = pd.Index(learner.cat.categories, name="learner")
    found = {}
    for name in dict.fromkeys(declared + candidates):
        is_id = name in declared or re.fullmatch(IDENTIFIER, squash(name))
        value_of, column = _usual if is_id else _fixed, details[name]
        if (
            len(codes) > ROWS_TRIED_FIRST
            and value_of(column[:ROWS_TRIED_FIRST], codes[:ROWS_TRIED_FIRST]) is None
        ):
            continue
        values = value_of(column, codes)
        # A value that everyone shares neither describes nor identifies anybody.
        if values is not None and (is_id or len(set(values.values())) > 1 or len(values) == 1):
            found[name] = pd.array([values.get(at) for at in range(len(people))], dtype="str")
    fixed = pd.DataFrame(found, people)
    identifying = {*identifiers(fixed), *declared}
    varied = [name for name, one in found.items() if name not in identifying and len(set(one.dropna())) > 1]
    return typed_attributes(fixed[varied])[0], fixed[[name for name in fixed if name in identifying]]


def _fixed(column: pd.Series, learner: np.ndarray) -> dict[int, str] | None:
    """Returns each learner's one value, or nothing if any learner has two. Rows are sorted by learner."""
    codes, values = distinct(column)
    codes, learner = codes[codes >= 0], learner[codes >= 0]
    same_learner = learner[1:] == learner[:-1]
    if (same_learner & (codes[1:] != codes[:-1])).any():
        return None
    first = np.append(True, ~same_learner)[: len(codes)]
    return _by_learner(learner[first], codes[first], values)


def _by_learner(learner: np.ndarray, codes: np.ndarray, values: pd.Series) -> dict[int, str]:
    texts = (values if values.dtype == "str" else values.astype("str")).tolist()
    return {who: texts[code] for who, code in zip(learner.tolist(), codes.tolist(), strict=True)}


def _usual(column: pd.Series, learner: np.ndarray) -> dict[int, str] | None:
    """Like `_fixed`, for a column of ids, which a few stray rows must not spoil."""
    if (fixed := _fixed(column, learner)) is not None:
        return fixed
    codes, values = distinct(column)
    uses = pd.DataFrame({"learner": learner, "code": codes})[codes >= 0].value_counts()
    usual = uses[2 * uses > uses.groupby("learner").transform("sum")]
    pairs = usual.index.to_frame()
    if usual.sum() < MOSTLY * uses.sum() or pairs["code"].nunique() < MOSTLY * len(pairs):
        return None
    return _by_learner(pairs["learner"].to_numpy(), pairs["code"].to_numpy(), values)
