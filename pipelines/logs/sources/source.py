"""What a kind of log has to say about itself. The shared machinery does the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.recipe import DEFAULT_GAP, Recipe, RowOrder
from learnmap.pipelines.logs.sources.moments import Moments
from learnmap.pipelines.logs.values import coalesce, combine, constant, holds, recode
from learnmap.pipelines.text.names import first_column

FILE = "File name"
SYSTEM = "done by the system, not by a person"
ANONYMOUS = "not signed in"
IMPERSONATED = "someone signed in as another person"
NOT_AN_EVENT = "not an event"
ITEM = "Item"
STAFF_SIGN, ECHO = "Staff sign", "Automatic kind"  # derived for the reader's own use
STAFF_ROLES = (
    r"(?:^|[^a-z])(?:teach(?:er|ing)|instructor|lecturer|professor|tutor|mentor|staff|faculty|admin|manager"
    r"|designer|observer|contentdeveloper|editingteacher|trainer|lehr|do[cz]ent|profesor|professeur|enseignant"
    r"|ta(?:enrollment)?(?:$|[^a-z]))"
)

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
    titles: str | None = None  # of the items at the level "resource", before namesakes are told apart
    time: tuple[str, ...] = ()
    tiebreak: tuple[str, ...] = ()  # a number that orders events with equal times
    tiebreak_leads: bool = False  # that number is trusted over the clock
    session: tuple[str, ...] = ()
    row_order: RowOrder = "oldest-first"  # where the times do not show it
    gap: str = DEFAULT_GAP

    exclude: Mapping[str, RowTest] = field(default_factory=dict)  # by the reason that the report gives
    # The rows under a learner's name that are no action of theirs, also by reason.
    automatic: Mapping[str, Callable[[pd.DataFrame, Moments], NDArray[np.bool_]]] = field(
        default_factory=dict
    )
    # For each row, what shows that its person is staff; `None` if this file has no way to show it.
    staff_signs: Callable[[pd.DataFrame], pd.Series | None] = lambda table: None  # editing the course
    role_signs: Callable[[pd.DataFrame], pd.Series | None] = lambda table: None  # a stated role, or tutoring
    may_have_staff: bool = True
    same_event: tuple[str, ...] = ()  # with learner and time, marks one event in two exports
    identities: tuple[str, ...] = ()  # other names for the learner, by which to find their grades
    has_attributes: bool = False  # columns that never change for a learner describe that learner
    fixed_columns: tuple[str, ...] = ()  # but these describe events, however few there are
    holds_totals: bool = False  # a row counts a day's clicks, so rows have no order within a day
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


def stated_role(roles: pd.Series) -> pd.Series:
    """A sign of staff in each row whose role is a teacher's, an assistant's or the like."""

    def sign(names: pd.Series) -> pd.Series:
        names = names.str.replace(
            r"[^\s,]*(:[^\s,]*/|#)", "", regex=True
        )  # a role may be given as an address
        return ("has the role “" + names + "”").where(holds(names, STAFF_ROLES))

    return recode(roles, sign)


def told_apart_by(titles: pd.Series, ids: pd.Series) -> pd.Series:
    """A title that several ids share is followed by the id: “Recording (412)”."""

    def label(title: pd.Series, own: pd.Series) -> pd.Series:
        shared = own.notna() & (own.groupby(title).transform("count") > 1)
        short = last_word(own)
        clashes = pd.DataFrame({"title": title, "id": short}).duplicated(keep=False)
        return title.mask(shared, title + " (" + short.mask(clashes, own) + ")")

    return combine(titles, ids, label)


def last_word(identifiers: pd.Series) -> pd.Series:
    """`http://adlnet.gov/expapi/verbs/completed` is `completed`."""
    return identifiers.str.rstrip("/").str.replace(r"^.*[/#]", "", regex=True)
