"""A table as it stood in a file, with its cells as trimmed text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import union_categoricals

from learnmap.pipelines.logs.values import constant, recode
from learnmap.pipelines.text.names import squash, told_apart

UNNAMED = "Column "
EMPTY = pa.array(["", "NULL", "\\N"])  # the last two are how databases write it
TEXT = pd.StringDtype(na_value=np.nan)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns hold text, with empty cells missing; one that its file typed as times keeps them."""

    name: str
    cells: pd.DataFrame
    notes: tuple[str, ...] = ()


def make_table(
    name: str, header: Sequence[object], columns: Sequence[pd.Series], notes: Iterable[str] = ()
) -> Table:
    """Name the columns apart from each other, and leave out empty rows and empty unnamed columns."""
    labels = [" ".join(cell_text(title).split()) for title in header]
    kept = [at for at, (label, one) in enumerate(zip(labels, columns, strict=True)) if label or one.count()]
    names = told_apart(labels[at] or f"{UNNAMED}{at + 1}" for at in kept)
    frame = pd.DataFrame({name: columns[at].array for name, at in zip(names, kept, strict=True)}, copy=False)
    filled = np.zeros(len(frame), bool)
    for at in kept:
        filled |= ~columns[at].array.isna()
        if filled.all():
            break
    return Table(name, frame if filled.all() else frame[filled].reset_index(drop=True), tuple(notes))


def table_from_frame(name: str, frame: pd.DataFrame) -> Table:
    frame = frame.reset_index(drop=not any(frame.index.names) or any(n in frame for n in frame.index.names))
    columns = [text_column(frame.iloc[:, position]) for position in range(frame.shape[1])]
    return make_table(name, list(frame.columns), columns)


def cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(sep=" ")
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else repr(value)
    return "" if value is None else value.isoformat() if isinstance(value, date) else str(value)


def text_column(column: pd.Series) -> pd.Series:
    """Any column as trimmed text, stored as a categorical when its values repeat."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return pd.Series(pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us"))
    if pd.api.types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    if not isinstance(column.dtype, pd.StringDtype):
        if column.dtype == object:  # its cells may be lists, which cannot be hashed
            column = column.map(cell_text, na_action="ignore").astype("str")
        else:
            return recode(column, lambda values: trimmed(values.astype(object).map(cell_text).astype("str")))
    column = column.astype("str")
    probe = column.iloc[:20_000]
    return recode(column, trimmed) if probe.nunique() * 2 <= len(probe) else trimmed(column)


def trimmed(text: pd.Series) -> pd.Series:
    cells = pa.array(text, pa.large_string())
    return as_column(cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]))


def as_column(cells: pa.ChunkedArray, mend: Callable[[pa.Array], pa.Array] = lambda text: text) -> pd.Series:
    """Returns Arrow's text as a trimmed column with its empty cells missing. A dictionary stays one.

    This is done in Arrow because each step in pandas costs 0.1 ms, which adds up over thousands of columns.
    """

    def clean(text: pa.Array) -> pa.Array:
        text = pc.utf8_trim_whitespace(mend(text))
        empty = pc.is_in(text, EMPTY)
        return pc.if_else(empty, pa.scalar(None, text.type), text) if empty.true_count else text

    if not pa.types.is_dictionary(cells.type):
        return pd.Series(
            TEXT.__from_arrow__(pa.chunked_array(map(clean, cells.chunks), cells.type)), copy=False
        )
    whole = cells.combine_chunks()
    codes = np.asarray(whole.indices)
    used = np.zeros(len(whole.dictionary), bool)
    used[codes] = True
    merged = pc.dictionary_encode(clean(pc.if_else(used, whole.dictionary, "")))
    narrow = np.asarray(merged.indices.fill_null(-1)).astype(np.min_scalar_type(-len(merged.dictionary) - 2))
    labels = pd.Index(TEXT.__from_arrow__(merged.dictionary))
    return pd.Series(pd.Categorical.from_codes(narrow[codes], labels, validate=False), copy=False)


def stack(parts: Sequence[pd.Series]) -> pd.Series:
    """Columns end to end, without unpacking categoricals into text."""
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part.dtype, pd.CategoricalDtype) for part in parts):
        return pd.Series(union_categoricals(parts))
    if len({part.dtype for part in parts}) > 1:
        parts = [part.astype("str") for part in parts]
    return pd.concat(parts, ignore_index=True)


def stack_tables(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Tables end to end. Columns match in any spelling; one that a table lacks is missing there."""
    if len(frames) == 1:
        return frames[0].copy(deep=False)
    spelling = {squash(name): name for frame in reversed(frames) for name in frame}
    frames = [
        frame.rename(
            columns=lambda name, frame=frame: (
                name if spelling[squash(name)] in frame else spelling[squash(name)]
            )
        )
        for frame in frames
    ]
    names = dict.fromkeys(name for frame in frames for name in frame)
    return pd.DataFrame(
        {name: stack([f[name] if name in f else constant(None, len(f)) for f in frames]) for name in names},
        copy=False,
    )
