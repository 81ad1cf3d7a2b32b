"""What the log's own columns say about its learners."""

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.importing.columns import Columns
from learnmap.pipelines.logs.learners.attributes import identifiers, typed_attributes
from learnmap.pipelines.logs.sources.source import FILE, Source
from learnmap.pipelines.logs.values import distinct
from learnmap.pipelines.text.names import first_column

ROWS_TRIED_FIRST = 5_000


def describe_learners(
    learner: pd.Series, details: pd.DataFrame, source: Source, columns: Columns
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The attributes and the identities: the columns that never change within a learner."""
    declared = [found for name in source.identities if (found := first_column(details.columns, name))]
    about_events = {*source.fixed_columns, *vars(columns).values(), FILE}
    candidates = [name for name in details if source.has_attributes and name not in about_events]
    codes = learner.cat.codes.to_numpy()
    fixed = pd.DataFrame(
        {
            name: values
            for name in dict.fromkeys(declared + candidates)
            if _fixed(details[name].iloc[:ROWS_TRIED_FIRST], codes[:ROWS_TRIED_FIRST]) is not None
            and (values := _fixed(details[name], codes)) is not None
        },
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
