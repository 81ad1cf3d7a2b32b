"""Every choice between a file and its sequences, with its default and its help.

The command line imports this module to build its options, so it stays free of heavy imports.
"""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal

DEFAULT_GAP = "15min"

DateOrder = Literal["day-first", "month-first", "year-first"]
RowOrder = Literal["newest-first", "oldest-first"]
Overlap = Literal["replace", "keep-both"]
StaffBy = Literal["any-sign", "editing"]
RuleTest = Literal["is", "contains", "starts with"]


class _Strict:
    """A misspelt key in a saved file is an error, never ignored."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012


@dataclass(frozen=True)
class Rule(_Strict):
    """A rule gives `action` to the events whose `column` passes the test against `text`, in
    any letter case.
    """

    column: str
    test: RuleTest
    text: str
    action: str


@dataclass(frozen=True)
class Rename(_Strict):
    """This step gives an action a new name. Renaming two actions to one name merges them."""

    old: str
    new: str


@dataclass(frozen=True)
class Coding(_Strict):
    """A coding says how events get their actions: a level, then rules (the first that matches), renames,
    drops.
    """

    level: str | None = None
    rules: tuple[Rule, ...] = ()
    rename: tuple[Rename, ...] = ()
    drop: tuple[str, ...] = ()
    collapse_repeats: bool = False
    merge_titles: bool = False  # at the level "resource", items that share a title are one action


@dataclass(frozen=True)
class AttributeFilter(_Strict):
    """This filter keeps learners whose attribute is one of `values`, or lies from `low` to
    `high` inclusive.
    """

    column: str
    values: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Filters(_Strict):
    """Filters keep the part of a log to look at. Both dates are included; an empty field keeps everything."""

    start: date | None = None
    end: date | None = None
    learners: tuple[str, ...] = ()
    attributes: tuple[AttributeFilter, ...] = ()


@dataclass(frozen=True)
class LearnerTable(_Strict):
    """The settings of the one table of learners that is called `table`, in place of those for all."""

    table: str
    key: str | None = None
    overlap: Overlap | None = None
    used: bool = True


def _setting(default: Any, explanation: str) -> Any:
    return field(default=default, metadata={"help": explanation})


@dataclass(frozen=True, kw_only=True)
class Recipe(_Strict):
    """A recipe holds every choice between a file and its sequences. `None` means "find it in the file"."""

    source: str | None = _setting(None, "The kind of log, such as moodle, table or wide.")
    learner: str | None = _setting(None, "The column that says who acted.")
    action: str | None = _setting(None, "The column that says what was done.")
    time: str | None = _setting(None, "The column of dates, of seconds from the start, or of step numbers.")
    session: str | None = _setting(None, "A column that says which session each event belongs to.")
    date_order: DateOrder | None = _setting(None, "How to read a date such as 03/04/21.")
    year: int | None = _setting(None, "The year of the latest event, for dates written without a year.")
    row_order: RowOrder | None = _setting(None, "Which way the rows run; it orders events with equal times.")
    keep_staff: bool = _setting(False, "Keep the events of teachers and other staff.")
    staff: tuple[str, ...] = _setting((), "Take this person for staff, whatever they did.")
    not_staff: tuple[str, ...] = _setting((), "Take this person for a learner, whatever they did.")
    staff_by: StaffBy = _setting(
        "any-sign",
        "What shows staff: any sign, such as a stated role, or only editing the course.",
    )
    keep_automatic: bool = _setting(
        False, "Keep the rows that the platform wrote by itself, such as a grade after a quiz."
    )
    learners_key: str | None = _setting(
        None, "The column of the learners' table that says who a row is about."
    )
    learners_overlap: Overlap | None = _setting(
        None, "What a later table of learners does where an earlier one has other values."
    )
    gap: str | None = _setting(
        None, f"A longer pause starts a new session: {DEFAULT_GAP} unless set, or none."
    )
    min_length: int = _setting(1, "Leave out sessions with fewer events.")
    max_length: int | None = _setting(None, "Cut longer sessions after this many events.")
    learner_tables: tuple[LearnerTable, ...] = ()
    coding: Coding = Coding()
    filters: Filters = Filters()

    @property
    def of_log_alone(self) -> "Recipe":
        """The recipe without the settings for tables of learners, which change no event."""
        return replace(self, learners_key=None, learners_overlap=None, learner_tables=())
