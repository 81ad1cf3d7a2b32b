"""Sessions by when they began: two periods of the same learners, or the map week by week."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.design import plain_design
from learnmap.pipelines.inference.comparison.groups import Day, Group, Grouping, Periods
from learnmap.pipelines.inference.tallies import require_sequences
from learnmap.pipelines.logs.sequences import Sequences

MOST_WEEKS = 530


@dataclass(frozen=True, eq=False, repr=False)
class Week(Group):
    """A week holds the sessions that began in it, and their map."""

    number: int  # 1 is the week in which the course began; earlier visits have 0 or less
    start: date | None  # its Monday, unless the log has no dates or several terms share the week


def weekly(sequences: Sequences) -> tuple[Week, ...]:
    """Return the sessions that began in each week, with their `model`. Weeks without any are skipped."""
    numbers = week_numbers(sequences)
    return tuple(_week(number, sequences.select(numbers == number)) for number in np.unique(numbers).tolist())


def _week(number: int, sequences: Sequences) -> Week:
    mondays = np.unique(np.busday_offset(session_days(sequences), 0, "backward", "Mon"))
    start = mondays[0].item() if sequences.log.clock == "calendar" and len(mondays) == 1 else None
    return Week(f"Week {number}", sequences, number=number, start=start)


def week_numbers(sequences: Sequences) -> NDArray[np.int64]:
    """Return the week of its term in which each session began, as the weekly states number them."""
    clock = require_sequences(sequences).log.clock
    if clock == "steps":
        raise LearnmapError("This log has no times, so it has no weeks. Choose a column of dates.")
    days = session_days(sequences).astype(np.int64)
    numbers = sequences.log.calendar.week_numbers(days) if clock == "calendar" else days // 7 + 1
    if (weeks := len(np.unique(numbers))) > MOST_WEEKS:
        raise LearnmapError(f"The log has sessions in {weeks:,} weeks. Filter it to {MOST_WEEKS} or fewer.")
    return numbers


def split_periods(sequences: Sequences, periods: Periods | None) -> Grouping:
    """From a day on against before it, or two ranges of days with both ends included."""
    if sequences.log.clock != "calendar":
        raise LearnmapError("This log has no dates, so it has no periods. Compare by an attribute instead.")
    days = session_days(sequences)
    if isinstance(periods, str | date):
        day = parse_day(periods)
        names, inside = [f"From {day}", f"Before {day}"], [days >= day, days < day]
    elif (
        periods
        and len(periods) == 2
        and all(isinstance(period, tuple | list) and len(period) == 2 for period in periods)
    ):
        ranges = [(parse_day(start), parse_day(end)) for start, end in periods]
        if max(start for start, _ in ranges) <= min(end for _, end in ranges):
            raise LearnmapError("The two periods overlap. End one before the other starts.")
        names = [f"{start} to {end}" for start, end in ranges]
        inside = [(days >= start) & (days <= end) for start, end in ranges]
    else:
        raise LearnmapError("Give one day to cut at, or two periods with a first and a last day each.")
    in_both = np.isin(
        sequences.learner, np.intersect1d(sequences.learner[inside[0]], sequences.learner[inside[1]])
    )
    if not in_both.any():
        raise LearnmapError(
            f"No learner has a session in both periods. Sessions begin from {days.min()} to {days.max()}: "
            "choose days in between."
        )
    group = np.select([one & in_both for one in inside], [0, 1], -1)
    return Grouping(
        sequences=sequences, group=group, names=tuple(names), periods=periods, design=plain_design(sequences)
    )


def session_days(sequences: Sequences) -> NDArray[np.datetime64]:
    return sequences.times[sequences.offsets[:-1]].astype("datetime64[D]")


def parse_day(day: Day) -> np.datetime64:
    try:
        return np.datetime64(date.fromisoformat(day.strip()) if isinstance(day, str) else day, "D")
    except ValueError:
        raise LearnmapError(f"“{day}” is not a day. Write it as 2019-10-31.") from None
