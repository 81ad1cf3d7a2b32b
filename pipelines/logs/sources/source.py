"""What a kind of log has to say about itself. The shared machinery does the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.recipe import DEFAULT_GAP, Recipe, RowOrder
from learnmap.pipelines.logs.values import coalesce, constant
from learnmap.pipelines.text.names import first_column

FILE = "File name"
SYSTEM = "done by the system, not by a person"
ANONYMOUS = "not signed in"
IMPERSONATED = "someone signed in as another person"
NOT_AN_EVENT = "not an event"

RowTest = Callable[[pd.DataFrame], NDArray[np.bool_]]


@dataclass(frozen=True, kw_only=True)
class Source:
    """Column names match in any spelling. Where several are given, the first one present counts."""

    name: str
    title: str
    recognise: Callable[[pd.DataFrame], bool | np.bool_]
    # Standard names for the columns of one file, and the time formats that its producer writes.
    rename: Callable[[pd.DataFrame], Mapping[str, str]] = lambda table: {}
    time_formats: Callable[[pd.DataFrame], Sequence[str]] = lambda table: ()
    # The table with the columns that this source works out from the others.
    derive: Callable[[pd.DataFrame, Recipe], pd.DataFrame] = lambda table, recipe: table

    learner: tuple[str, ...] = ()
    levels: Mapping[str, str] = field(default_factory=dict)  # of action coding, the default first
    time: tuple[str, ...] = ()
    tiebreak: tuple[str, ...] = ()  # a number that orders events with equal times
    tiebreak_leads: bool = False  # that number is trusted over the clock
    session: tuple[str, ...] = ()
    row_order: RowOrder = "oldest-first"  # where the times do not show it
    gap: str = DEFAULT_GAP

    exclude: Mapping[str, RowTest] = field(default_factory=dict)  # by the reason that the report gives
    staff_signs: Callable[[pd.DataFrame], pd.Series] | None = None  # per row, what only staff can do
    same_event: tuple[str, ...] = ()  # with learner and time, marks one event in two exports
    identities: tuple[str, ...] = ()  # other names for the learner, by which to find their grades
    has_attributes: bool = False  # columns that never change for a learner describe that learner
    fixed_columns: tuple[str, ...] = ()  # but these describe events, however few there are
    is_wide: bool = False  # `derive` turns each row into many


def has(*names: str | tuple[str, ...]) -> Callable[[pd.DataFrame], bool]:
    """Recognises a table by its columns; a tuple gives alternatives."""
    wanted = [(name,) if isinstance(name, str) else name for name in names]
    return lambda table: all(first_column(table.columns, *choices) for choices in wanted)


def cells(table: pd.DataFrame, *names: str) -> pd.Series:
    """Each row's first value in these columns. Absent columns count as empty."""
    present = [table[found] for name in names if (found := first_column(table.columns, name))]
    return coalesce(*present) if present else constant(None, len(table))


def with_columns(table: pd.DataFrame, columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Add derived columns. One of the user's own with the same name stays, under another."""
    theirs = {name: f"{name} (in the file)" for name in columns if name in table}
    return table.rename(columns=theirs).assign(**{name: one for name, one in columns.items() if one.count()})


def last_word(identifiers: pd.Series) -> pd.Series:
    """`http://adlnet.gov/expapi/verbs/completed` is `completed`."""
    return identifiers.str.rstrip("/").str.replace(r"^.*[/#]", "", regex=True)
