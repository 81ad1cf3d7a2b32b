"""The events of a course, in order, and the people behind them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.cohorts import Calendar
from learnmap.pipelines.logs.filtering import passing_events
from learnmap.pipelines.logs.labelling import Labelling
from learnmap.pipelines.logs.recipe import DEFAULT_GAP, Filters, Recipe
from learnmap.pipelines.logs.recipe_files import from_plain
from learnmap.pipelines.logs.report import Clock, ImportReport
from learnmap.pipelines.logs.sequences import Duration, Sequences, as_text, cut_sessions
from learnmap.pipelines.logs.sources import daily_totals

NO_ORDER = (
    "Daily totals do not hold the order of clicks. The course's items, the weeks and whom to talk to work "
    "without it; for the rest, export a log with a row for each event."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EventLog:
    """A log holds the events of a course, sorted by learner and then in the order in which they happened.

    `events` has the columns `learner` and `action` (categorical; the action is missing where a
    wide table says so), `time`, `case` (a number that changes where the file itself starts a new
    sequence), `row` (the position in `report.table`), and then the source's other columns.
    `learners` has one row of attributes for each category of `events.learner`, in that order, and
    `identities` their other names and ids, which no analysis uses.
    With an "elapsed" `clock` times count from 1970-01-01; with "steps" they are missing.

    These tables are the log's own, not copies: `log.learners["Year"] = ...` adds an attribute.
    """

    events: pd.DataFrame
    learners: pd.DataFrame
    identities: pd.DataFrame = field(default_factory=pd.DataFrame)
    clock: Clock
    report: ImportReport
    recipe: Recipe
    filters: tuple[Filters, ...] = ()  # those that it has been through
    calendar_before_filters: Calendar | None = None
    labelling: Labelling | None = None  # if its actions are tactics, states or patterns

    @property
    def actions(self) -> tuple[str, ...]:
        """These are the names of the actions, in the order that every matrix follows."""
        return tuple(self.events["action"].cat.categories)

    @property
    def first(self) -> pd.Timestamp | None:
        """This is the time of the first event, if the log has dates."""
        return self.events["time"].min() if self.clock == "calendar" else None

    @property
    def last(self) -> pd.Timestamp | None:
        """This is the time of the last event, if the log has dates."""
        return self.events["time"].max() if self.clock == "calendar" else None

    @cached_property
    def calendar(self) -> Calendar:
        """This tells when the log began before any filter, which is what numbers its weeks."""
        learner, times = self.events["learner"].cat.codes.to_numpy(), self.events["time"].to_numpy()
        return self.calendar_before_filters or Calendar(learner, times)

    @property
    def holds_totals(self) -> bool:
        """This is true if each row counts the clicks of a day, so that their order is unknown."""
        return self.report.source == daily_totals.NAME

    @property
    def clicks(self) -> NDArray[np.float64]:
        """This is the number of clicks that each row stands for: one, unless the log holds daily totals."""
        if not self.holds_totals:
            return np.ones(len(self.events))
        return daily_totals.numbers_in(self.events[daily_totals.CLICKS])

    def filter(self, filters: Filters | None = None, **fields: Any) -> "EventLog":
        """Keep some dates or learners: `log.filter(start="2019-10-01", learners=["76"])`.

        The actions and the table of learners stay whole, so that maps of different parts line up.
        """
        chosen = filters or from_plain(Filters, fields)
        if chosen == Filters():
            return self
        keep = passing_events(self.events, self.learners, self.clock, chosen)
        report = self.report.leaving_out("outside the filters", self.events["row"].to_numpy()[~keep])
        events = self.events[keep].reset_index(drop=True)
        filtered = replace(self, events=events, report=report, filters=(*self.filters, chosen))
        return replace(filtered, calendar_before_filters=self.calendar)

    def sessions(
        self, *, gap: Duration | None = None, min_length: int | None = None, max_length: int | None = None
    ) -> Sequences:
        """Cut each learner's events where they pause for longer than `gap`, and return the sessions.

        `gap` is a `Timedelta`, a text such as "15min", or "none". A setting that is not given comes
        from the log's recipe.

        >>> import learnmap as lm, pandas as pd
        >>> log = lm.demo_course()
        >>> len(log.sessions(gap=pd.Timedelta(hours=2))) < len(log.sessions(gap="5min"))
        True
        """
        self.require_order()
        return cut_sessions(
            self,
            gap=self.recipe.gap or DEFAULT_GAP if gap is None else as_text(gap),
            min_length=self.recipe.min_length if min_length is None else min_length,
            max_length=self.recipe.max_length if max_length is None else max_length,
        )

    def sessions_or_days(self) -> Sequences:
        """Return the sessions or, for daily totals, each learner's days, whose rows are in no order."""
        return (
            cut_sessions(self, gap="12h", min_length=1, max_length=None)
            if self.holds_totals
            else self.sessions()
        )

    def worded(self, text: str) -> str:
        """Return a text about actions and sessions in the words that suit this log."""
        return self.labelling.worded(text) if self.labelling else text

    def require_order(self) -> None:
        """Raise a `LearnmapError` if the log does not say in what order things happened."""
        if self.holds_totals:
            raise LearnmapError(NO_ORDER)

    def __repr__(self) -> str:
        return (
            f"<EventLog: {len(self.events):,} events, {self.events['learner'].nunique():,} learners, "
            f"{len(self.actions)} actions, from {self.report.title}>"
        )
