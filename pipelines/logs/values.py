"""Work on a column's distinct values, which a log has far fewer of than rows."""

import re
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

SAMPLE_SIZE = 2_000
RUN_LENGTH = 200
Rows = TypeVar("Rows", pd.Series, pd.DataFrame)


def distinct(column: pd.Series) -> tuple[NDArray[np.integer], pd.Series]:
    """Each row's position among the distinct values (-1 when missing), and those values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, pd.Series(column.array.categories)
    codes, values = column.array.factorize()
    return codes, pd.Series(values)


def spread(codes: NDArray[np.integer], values: pd.Series) -> pd.Series:
    """`values[codes]` as a categorical of text; equal values become one category."""
    merged, labels = pd.factorize(values.astype("str"))
    narrow = np.append(merged, -1).astype(np.min_scalar_type(-len(labels) - 2))
    return pd.Series(pd.Categorical.from_codes(narrow[codes], labels, validate=False), copy=False)


def recode(column: pd.Series, change: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Apply `change` to the distinct values alone."""
    codes, values = distinct(column)
    changed = change(values)
    unchanged = (
        isinstance(column.dtype, pd.CategoricalDtype) and changed.dtype == "str" and changed.equals(values)
    )
    return column.reset_index(drop=True) if unchanged else spread(codes, changed)


def where(column: pd.Series, test: Callable[[pd.Series], Any]) -> NDArray[np.bool_]:
    """The rows whose value passes `test`; a missing value never does."""
    codes, values = distinct(column)
    return np.append(np.asarray(test(values), bool), False)[codes]


def holds(text: pd.Series, pattern: str) -> NDArray[np.bool_]:
    """Which texts hold the pattern, in any letter case. Matching takes linear time."""
    found = pc.match_substring_regex(pa.array(text.astype("str")), pattern, ignore_case=True)
    return np.array(pc.fill_null(found, False), bool)


def matches(column: pd.Series, pattern: str) -> NDArray[np.bool_]:
    return where(column, lambda values: holds(values, pattern))


def classify(column: pd.Series, patterns: dict[str, str]) -> pd.Series:
    """The label of the first pattern that each value holds, in any letter case."""

    def label(values: pd.Series) -> pd.Series:
        first = np.select([holds(values, one) for one in patterns.values()], range(len(patterns)), -1)
        return pd.Series(pd.Series(list(patterns), dtype="str").array.take(first, allow_fill=True))

    return recode(column, label)


def combine(
    first: pd.Series, second: pd.Series, join: Callable[[pd.Series, pd.Series], pd.Series]
) -> pd.Series:
    """Apply `join` to the distinct pairs of two columns; it also sees their missing values."""
    (first_codes, first_values), (second_codes, second_values) = distinct(first), distinct(second)
    width = len(second_values) + 1
    wide_enough = np.promote_types(np.int32, np.min_scalar_type(-width * (len(first_values) + 1)))
    codes, pairs = pd.factorize((first_codes.astype(wide_enough) + 1) * width + second_codes + 1)
    left = first_values.reindex(pairs // width - 1).reset_index(drop=True).astype("str")
    right = second_values.reindex(pairs % width - 1).reset_index(drop=True).astype("str")
    return spread(codes, join(left, right))


def joined(first: pd.Series, second: pd.Series, separator: str) -> pd.Series:
    """Both values with a separator between them, or the first alone where the second is missing."""
    return combine(first, second, lambda left, right: (left + separator + right).fillna(left))


def coalesce(*columns: pd.Series) -> pd.Series:
    """In each row, the first value that is not missing."""
    return reduce(lambda first, second: combine(first, second, pd.Series.fillna), columns)


def constant(value: str | None, rows: int) -> pd.Series:
    return spread(np.zeros(rows, np.int8), pd.Series([value]))


def blank(column: pd.Series, rows: NDArray[np.bool_]) -> pd.Series:
    """The column with these rows made missing."""
    codes, values = distinct(column)
    return spread(np.where(rows, -1, codes), values)


def without_unused(column: pd.Series) -> pd.Series:
    """A categorical with only the categories that occur. The method in pandas sorts every row."""
    codes, values = distinct(column)
    used = np.zeros(len(values) + 1, bool)
    used[codes] = True
    return column if used[:-1].all() else spread(codes, values.where(used[:-1]))


def some_rows(rows: Rows) -> Rows:
    """Short runs from all over. Picking single rows out of a long text column would copy all of it."""
    if len(rows) <= SAMPLE_SIZE:
        return rows
    starts = np.linspace(0, len(rows) - RUN_LENGTH, SAMPLE_SIZE // RUN_LENGTH).astype(int)
    return pd.concat([rows.iloc[start : start + RUN_LENGTH] for start in starts], ignore_index=True)


def sample(column: pd.Series) -> pd.Series:
    """Values from all over the column, as text, with none missing."""
    return some_rows(column).dropna().astype("str")


def natural_order(labels: Iterable[str]) -> list[str]:
    """Sorted as a person would: in any letter case, and "Week 2" before "Week 10"."""

    def key(label: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label

    return sorted(labels, key=key)
