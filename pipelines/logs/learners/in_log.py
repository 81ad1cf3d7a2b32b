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
    declared = [found for name in source.identities if (found := first_column(details.columns, name))]
    about_events = {*source.fixed_columns, *vars(columns).values(), FILE}
    candidates = [name for name in details if source.has_attributes and name not in about_events]
    codes = learner.cat.codes.to_numpy()
    found = {}
    for name in dict.fromkeys(declared + candidates):
        value_of = _usual if name in declared or re.fullmatch(IDENTIFIER, squash(name)) else _fixed
        if value_of(details[name].iloc[:ROWS_TRIED_FIRST], codes[:ROWS_TRIED_FIRST]) is not None:
            found[name] = value_of(details[name], codes)
    fixed = pd.DataFrame(
        {name: values for name, values in found.items() if values is not None},
        pd.RangeIndex(len(learner.cat.categories)),
    ).set_axis(pd.Index(learner.cat.categories, name="learner"))
    identifying = [name for name in fixed if name in declared or name in identifiers(fixed[[name]])]
    attributes = fixed.drop(columns=identifying)
    return typed_attributes(attributes.loc[:, attributes.nunique() > 1])[0], fixed[identifying]


def _fixed(column: pd.Series, learner: np.ndarray) -> pd.Series | None:
    """Each learner's one value, or nothing if any learner has two. Rows are sorted by learner."""
    codes, values = distinct(column)
    codes, learner = codes[codes >= 0], learner[codes >= 0]
    first = np.diff(learner, prepend=-1) != 0
    if (np.diff(codes, prepend=-1) != 0)[~first].any():
        return None
    return values.iloc[codes[first]].astype("str").set_axis(learner[first])


def _usual(column: pd.Series, learner: np.ndarray) -> pd.Series | None:
    """Like `_fixed`, for a column of ids, which a few stray rows must not spoil."""
    if (fixed := _fixed(column, learner)) is not None:
        return fixed
    codes, values = distinct(column)
    uses = pd.DataFrame({"learner": learner, "code": codes})[codes >= 0].value_counts()
    usual = uses[2 * uses > uses.groupby("learner").transform("sum")]
    pairs = usual.index.to_frame()
    if usual.sum() < MOSTLY * uses.sum() or pairs["code"].nunique() < MOSTLY * len(pairs):
        return None
    return values.iloc[pairs["code"]].astype("str").set_axis(pairs["learner"].to_numpy())
