"""What was read from the files, what was guessed and what was left out."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.recipe import RowOrder
from learnmap.pipelines.result import Frozen

Clock = Literal["calendar", "elapsed", "steps"]
BLANK = "(blank)"  # stands for the rows of a table of learners that name nobody
NOT_JSON, NO_LEARNER, NO_ACTION = "a line that is not valid JSON", "no learner is named", "no action is named"
NO_TIME, BAD_TIME = "no time", "a time that cannot be read or does not exist"
BAD_COUNT = "a count that cannot be read"
UNREADABLE_ROWS = (NOT_JSON, NO_LEARNER, NO_ACTION, NO_TIME, BAD_TIME, BAD_COUNT)


@dataclass(frozen=True)
class StaffMember:
    person: str
    evidence: str
    events: int


@dataclass(frozen=True)
class LearnerMatch:
    """Who in the tables of grades and attributes was found in the log."""

    file: str
    key: str
    key_choices: tuple[str, ...]
    matched: tuple[str, ...]
    only_in_log: tuple[str, ...]
    only_in_table: tuple[str, ...]
    notes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # the attributes that it gave
    tables: tuple["LearnerMatch", ...] = ()  # of all the tables together: the same for each by itself


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ImportReport(Frozen):
    """Every row of `table` is an event or is in `left_out`.

    A wide table is held with one row per step, and `wide_rows` is its number of rows in the file.
    """

    source: str
    title: str
    files: tuple[str, ...] = ()
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    wide_rows: int | None = None
    left_out: dict[str, NDArray[np.int64]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)  # by role: learner, action, time, ...
    levels: dict[str, str] = field(default_factory=dict)  # the column of each level of action coding
    time_format: str = "step numbers"
    row_order: RowOrder = "oldest-first"
    tied_events: int = 0
    staff: tuple[StaffMember, ...] = ()
    likely_staff: tuple[StaffMember, ...] = ()  # whom to look at first, where the log cannot tell
    match: LearnerMatch | None = None
    listed: frozenset[str] = field(default=frozenset(), repr=False)  # names and ids in the other tables
    notes: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()  # those notes that are on tables which came with the log and were not used

    @property
    def rows(self) -> int:
        return self.wide_rows or len(self.table)

    @property
    def dropped(self) -> dict[str, int]:
        """How many rows were left out, by reason."""
        return {reason: len(rows) for reason, rows in self.left_out.items()}

    @property
    def unreadable(self) -> dict[str, int]:
        """How many rows could not be read, by reason. The rest of `dropped` was left out on purpose."""
        return {reason: count for reason, count in self.dropped.items() if reason in UNREADABLE_ROWS}

    def __repr__(self) -> str:
        left_out = "; ".join(f"{count:,} {reason}" for reason, count in self.dropped.items()) or "none"
        return f"<Read {self.rows:,} rows of {self.title}. Left out: {left_out}>"

    def rows_left_out(self, reason: str) -> pd.DataFrame:
        return self.table.iloc[self.left_out[reason]]

    def leaving_out(self, reason: str, rows: NDArray[np.int64]) -> "ImportReport":
        if not len(rows):
            return self
        return replace(
            self, left_out=self.left_out | {reason: np.append(self.left_out.get(reason, rows[:0]), rows)}
        )
