"""Whom a teacher should talk to on a given day, judged by behaviour alone."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.term.standing import FEWEST_LEARNERS, GONE, Standing
from learnmap.pipelines.inference.term.visits import Visits, date_of, day_of, visits_in
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import Result

LONGEST_BREAK = 21  # days; after a longer lull the course is taken to be over


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Attention(Result):
    """This ranks every learner that the log had seen by a day, with the most in need of a word first.

    It says who is behind their class, and never who will fail.
    """

    standing: Standing  # of the latest cohort
    finished: tuple[Standing, ...]  # earlier cohorts on their last days, of whom nobody is listed
    is_over: bool  # whether the day was moved back to the end of the course

    @property
    def as_of(self) -> date:
        """Return the last day that was used."""
        return date_of(self.standing.day)

    @property
    def week(self) -> int:
        """Return the week of the course that this day is in, from 1."""
        return self.standing.week

    @cached_property
    def _table(self) -> pd.DataFrame:
        return pd.concat(
            [_rows(one, is_current=one is self.standing) for one in (self.standing, *self.finished)]
        )

    @property
    def learners(self) -> pd.DataFrame:
        """Everyone in order, with whether they are `listed`, the `reasons`, and the counts behind those."""
        return self._table.copy()

    @property
    def listed(self) -> pd.DataFrame:
        """Return the rows of the few who need a word, who are at most a quarter of the class."""
        return self._table[self._table["listed"]].drop(columns="listed")

    @property
    def sentences(self) -> list[str]:
        """Say what the list shows, in plain words that name nobody."""
        standing, day = self.standing, f"{self.as_of.day} {self.as_of:%B %Y}"
        when = f"At the end of the course, on {day}" if self.is_over else f"On {day}, in week {self.week}"
        if self.standing.is_too_early:
            week = max(self.week, 1) + 1
            return [f"{when}, it is too early to tell who needs a word. The list starts in week {week}."]
        if len(standing.learners) < FEWEST_LEARNERS:
            return [f"It takes {FEWEST_LEARNERS} learners to tell who is behind the others."]
        listed, everyone = standing.listed, counted(len(standing.learners), "learner")
        if not len(listed):
            return [f"{when}, none of the {everyone} was far behind the class or silent for long."]
        sentences = [f"{when}, {len(listed):,} of {everyone} needed a word."]
        if gone := int((standing.missed_days[listed] >= GONE).sum()):
            who = "They" if gone == len(listed) else f"{gone:,} of them"
            sentences.append(f"{who} had been silent for three weeks or more.")
        if unlisted := int(standing.needs_a_word.sum()) - len(listed):
            others = f"{unlisted:,} more {'is' if unlisted == 1 else 'are'} behind too"
            sentences.append(f"{others}, but the list stops at a quarter of the class.")
        return sentences

    def __repr__(self) -> str:
        lines = [f"{name}: {'; '.join(reasons)}" for name, reasons in self.listed["reasons"].items()]
        return "\n".join([" ".join(self.sentences), *lines])


def whom_to_talk_to(log: EventLog, *, as_of: date | str | None = None) -> Attention:
    """Rank the learners on the last day of a log, or on the day `as_of` with nothing that came after it."""
    return attention_on(visits_in(log), as_of)


def attention_on(visits: Visits, as_of: date | str | None) -> Attention:
    if as_of is not None:
        first, visits = date_of(visits.day.min()), visits.between(last=day_of(as_of))
        if not len(visits.day):
            raise LearnmapError(f"The log starts on {first}. Choose that day or a later one.")
    *earlier, current = visits.cohorts
    today = int(visits.day.max())
    is_over = today - current.last > LONGEST_BREAK
    return Attention(
        standing=Standing.of(visits, current, current.last if is_over else today),
        finished=tuple(Standing.of(visits, cohort, cohort.last) for cohort in reversed(earlier)),
        is_over=is_over,
    )


def change_since(visits: Visits, learner: str, day: date) -> str:
    """Say what a learner has done since a day, such as the one on which their teacher talked to them."""
    when, position, then = f"{day.day} {day:%B}", visits.names.get_loc(learner), day_of(day)
    if not (passed := max(int(visits.day.max()) - then, 0)):
        return f"Marked on the list of {when}. Drop a newer export to see what changes."
    own = visits.day[visits.learner == position]
    if not (days := int((own > then).sum())):
        return f"No visit in the {counted(passed, 'day')} since {when}."
    opened, handed_in = (
        int(((uses.first.learner == position) & (uses.first.day > then)).sum())
        for uses in (visits.opened, visits.handed_in)
    )
    before = int(((own <= then) & (own > then - passed)).sum())
    return (
        f"Since {when}: there on {days:,} of {counted(passed, 'day')}, against {before:,} in as many before; "
        f"opened {counted(opened, 'new item')} and handed in {handed_in:,}."
    )


def _rows(standing: Standing, *, is_current: bool) -> pd.DataFrame:
    listed = np.zeros(len(standing.learners), bool)
    listed[standing.listed] = is_current
    table = pd.DataFrame(
        {
            "listed": listed,
            "reasons": standing.reasons() if is_current else [()] * len(listed),
            "last seen": standing.last_seen.astype("datetime64[D]"),
            "active days": standing.active_days,
            "opened": standing.opened.done.sum(axis=1),
            "handed in": standing.handed_in.done.sum(axis=1),
        },
        standing.visits.names[standing.learners],
    )
    return table.iloc[standing.order]
