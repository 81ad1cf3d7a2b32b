"""From rows with a learner and a time column to the order of the events."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import AmbiguityError
from learnmap.pipelines.logs.importing import ordering
from learnmap.pipelines.logs.importing.columns import SESSION_NAMES, Columns, named
from learnmap.pipelines.logs.importing.labels import in_natural_order
from learnmap.pipelines.logs.importing.ledger import Ledger
from learnmap.pipelines.logs.importing.ordering import Rows
from learnmap.pipelines.logs.recipe import Recipe, RowOrder
from learnmap.pipelines.logs.sources.source import FILE, Source, cells
from learnmap.pipelines.logs.times.column import Times, to_numbers
from learnmap.pipelines.logs.times.written import MICROSECONDS
from learnmap.pipelines.logs.values import distinct, recode
from learnmap.pipelines.text.names import first_column

SESSION_PAUSE = 900 * MICROSECONDS
MOST_REPEATED_NUMBERS = 0.01
OVERLAP = "already in another of the files"


@dataclass(frozen=True)
class Timeline:
    rows: NDArray[np.int64]  # the kept rows of the table, in order
    case: NDArray[np.integer]  # (rows of the table,)
    row_order: RowOrder
    columns: Columns  # with the session and the tiebreak that were really used


@dataclass(frozen=True, eq=False)
class Arranger:
    """Puts the rows that the ledger still keeps in order, and tells it of overlaps and guesses."""

    table: pd.DataFrame
    source: Source
    columns: Columns
    learner: NDArray  # (rows of the table,)
    times: Times
    recipe: Recipe
    ledger: Ledger

    @property
    def file(self) -> NDArray:
        return self.table[FILE].cat.codes.to_numpy()

    @property
    def time(self) -> NDArray[np.int64]:
        return self.times.values.view(np.int64)

    def timeline(self) -> Timeline:
        newest_first, session = self._newest_first(), self._session_column()
        rows = ordering.in_reading_order(self.ledger.rows, self.time, self.file, newest_first)
        calendar = self.time if self.times.clock == "calendar" else None
        case = _session_numbers(self.table[session], self.learner, calendar) if session else None
        if len(newest_first) > 1 and not self.source.is_wide:
            rows, case = self._across_files(rows, case)
        if case is None:
            case = self._restarts(rows)
        tiebreak = self._tiebreak(rows)
        leading = tiebreak if self._leads(tiebreak, rows, case) else None
        rows = ordering.sort_by(rows, self.learner, case, leading, self.time, tiebreak)
        case = np.zeros(len(self.table), np.int8) if case is None else case
        if tiebreak is None:
            self._check_order_within_days(rows, case)
        used = replace(
            self.columns, session=session, tiebreak=None if tiebreak is None else self.columns.tiebreak
        )
        return Timeline(rows, case, "newest-first" if newest_first.mean() > 0.5 else "oldest-first", used)

    def _newest_first(self) -> NDArray[np.bool_]:
        """For each file."""
        files, rows = int(self.file.max()) + 1, self.ledger.rows
        if self.recipe.row_order:
            return np.full(files, self.recipe.row_order == "newest-first")
        usually = self.source.row_order == "newest-first"
        back, forth = ordering.steps_back_and_forth(rows, self.learner, self.time, self.file, files).T
        found = np.where(back + forth > 0, back > 2 * forth, usually)
        if usually and not found.any():
            action = distinct(cells(self.table, *list(self.source.levels.values())[:1]))[0]
            if ordering.ties_run_backwards(rows, self.learner, self.time, action, SESSION_PAUSE):
                self.ledger.notes.append(
                    "The file seems to have been sorted after its export: "
                    "rows with equal times still have the newest first."
                )
                return ~found
        return found

    def _session_column(self) -> str | None:
        if self.columns.session or self.times.clock == "calendar" or self.source.time:
            return self.columns.session
        # Times from the start, and steps, begin again in each session.
        taken = vars(self.columns).values()
        return next((name for name in named(self.table, SESSION_NAMES) if name not in taken), None)

    def _across_files(self, rows: Rows, case: NDArray | None) -> tuple[Rows, NDArray | None]:
        """Files either overlap, or are sessions of their own."""
        same = (distinct(self.table[name])[0] for name in _same_event(self.table, self.source, self.columns))
        repeated = ordering.repeated_across_files(rows, self.file, [self.learner, self.time, *same])
        if (
            self.times.clock != "calendar"
            and case is None
            and ordering.clocks_restart(rows, self.learner, self.time, self.file, repeated)
        ):
            self.ledger.notes.append(
                "A learner's files each count from their own start, so each begins a new session."
            )
            return rows, self.file
        self.ledger.leave_out(OVERLAP, np.bincount(rows[repeated], minlength=len(self.table)) > 0)
        return rows[~repeated], case

    def _restarts(self, rows: Rows) -> NDArray | None:
        case = ordering.restarts(rows, self.learner, self.time) if self.times.clock == "steps" else None
        if case is not None:
            self.ledger.notes.append(
                "Step numbers begin again for some learners; each fresh start is a new session."
            )
        return case

    def _tiebreak(self, rows: Rows) -> NDArray | None:
        if not self.columns.tiebreak:
            return None
        column = self.table[self.columns.tiebreak]
        numbers = to_numbers(column)
        if self.source.tiebreak and np.isnan(numbers).all():  # a second clock, such as xAPI's "stored"
            stamps = pd.to_datetime(column.astype("str"), format="ISO8601", utc=True, errors="coerce")
            return stamps.rank(method="dense").to_numpy() if stamps.nunique() > 1 else None
        counts = self.source.tiebreak_leads or ordering.rises_with_time(
            rows, self.learner, self.time, numbers
        )
        return numbers if counts else None

    def _leads(self, tiebreak: NDArray | None, rows: Rows, case: NDArray | None) -> bool:
        """Whether it is trusted over the clock."""
        if tiebreak is None or self.recipe.time or not self.source.tiebreak_leads:
            return False
        if np.isnan(tiebreak[rows]).any():
            return False
        # ProgSnap2 lets the count begin again for each problem, and then only the clock orders the problems.
        counted = pd.DataFrame({"learner": self.learner[rows], "number": tiebreak[rows]})
        return case is not None or counted.duplicated().mean() <= MOST_REPEATED_NUMBERS

    def _check_order_within_days(self, rows: Rows, case: NDArray) -> None:
        unordered = self.times.whole_days and not self.recipe.row_order and not self.source.holds_totals
        if unordered and ordering.count_ties(self.learner[rows], case[rows], self.time[rows]):
            raise AmbiguityError(
                f"“{self.columns.time}” holds days without times, and some learners have several rows on one "
                "day. If those are daily totals, call the column that counts them “Clicks”. If they are "
                "events, in which order are the rows?",
                "row_order",
                {"oldest-first": "In the order in which they happened", "newest-first": "The newest first"},
            )


def _same_event(table: pd.DataFrame, source: Source, columns: Columns) -> list[str]:
    """Row numbers and columns that only some files have would make one event look like two."""
    declared = [found for name in source.same_event if (found := first_column(table.columns, name))]
    filled = table.notna().groupby(table[FILE], observed=True).any().all()
    shared = [
        name
        for name in declared or table
        if filled[name] and not re.fullmatch(r"(?i)Column 1|row|#|index|no\.?", name)
    ]
    return [name for name in shared if name not in (FILE, columns.time, columns.learner)]


def _session_numbers(column: pd.Series, learner: NDArray, time: NDArray | None) -> NDArray[np.int64]:
    """Numbers that order each learner's sessions: by their start if there is a calendar, else by name."""
    by_name = in_natural_order(recode(column, lambda values: values)).cat.codes.to_numpy()
    if time is None:
        return by_name
    known = pd.Series(time).mask(time == np.iinfo(np.int64).min, np.iinfo(np.int64).max)
    sessions = pd.DataFrame({"start": known.groupby([learner, by_name]).transform("min"), "name": by_name})
    return sessions.groupby(["start", "name"]).ngroup().to_numpy()
