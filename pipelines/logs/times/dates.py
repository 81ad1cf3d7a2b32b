"""The calendar part of written times: which number is the day, the month and the year."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs.recipe import DateOrder
from learnmap.pipelines.logs.times.months import months_of, words_in

ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first", "year-first")
LEAP_YEAR = 2000
LONG_COURSE_DAYS = 1_000
SHORTEST_BREAK = np.timedelta64(21, "D")
Days = NDArray[np.datetime64]


@dataclass(frozen=True)
class _Spelling:
    """The numbers of one date as they were written, and the month if it was named."""

    numbers: tuple[str, ...]
    month: int | None
    marked: bool  # 年 or 月 says that the largest unit comes first

    @property
    def shape(self) -> str:
        if len(self.numbers) + bool(self.month) == 2:
            return "no year"
        if len(self.numbers) + bool(self.month) != 3:
            return "no date"
        if self.month:
            return "named month"
        return "year-first" if self.marked or len(self.numbers[0]) == 4 else "numbers"

    def read(self, order: DateOrder) -> date | None:
        numbers = [int(number[:5]) for number in self.numbers]
        if self.month:
            year_first = len(self.numbers[0]) == 4 or (order == "year-first" and len(self.numbers[-1]) < 4)
            day, *years = reversed(numbers) if year_first else numbers
            month = self.month
        elif self.shape == "no year":
            month, day = numbers if self.marked or order != "day-first" else reversed(numbers)
            years = []
        elif self.shape == "year-first" or order == "year-first":
            *years, month, day = numbers
        else:
            day, month = numbers[:2] if order == "day-first" else numbers[1::-1]
            years = numbers[2:]
        year = years[0] if years else LEAP_YEAR
        year += 0 if year >= 100 else 2000 if year < 70 else 1900
        try:
            return date(year, month, day) if 1900 <= year <= 2200 else None
        except ValueError:
            return None


def read_dates(
    texts: Sequence[str],
    counts: NDArray[np.integer],
    *,
    order: DateOrder | None,
    usual_order: DateOrder | None,
    year: int | None,
) -> tuple[Days, str]:
    """The day of each distinct text, missing where it has none, and the format in words.

    `counts` says how many rows have each text. `order` is the user's word, and `usual_order` is
    what the program that wrote the file is known to do.
    """
    months = months_of({words for text in texts if (words := words_in(text))})
    spellings = [_spelling(text, months) for text in texts]
    shapes = np.array([spelling.shape for spelling in spellings])
    shape = max(sorted(set(shapes)), key=lambda one: counts[shapes == one].sum() * (one != "no date"))
    if shape == "no date":
        return np.full(len(texts), "NaT", "datetime64[D]"), shape

    def read(order: DateOrder) -> Days:
        return np.array(
            [one.read(order) if one.shape == shape else None for one in spellings], "datetime64[D]"
        )

    in_numbers = shape == "numbers" or (
        shape == "no year" and any(one.shape == shape and not (one.month or one.marked) for one in spellings)
    )
    if in_numbers and not order:
        order = _only_order({one: read(one) for one in ORDERS}, texts, counts, usual_order)
    days = read(order or "day-first")
    described = str(order) if in_numbers else shape
    if shape == "no year":
        return _with_years(days, year, texts[int(np.argmax(shapes == shape))]), "dates without a year"
    return days, "dates with a named month" if shape == "named month" else f"{described} dates"


def _spelling(text: str, months: dict[tuple[str, ...], int]) -> _Spelling:
    numbers = tuple(re.findall(r"\d+", text))
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = (numbers[0][:4], numbers[0][4:6], numbers[0][6:])
    month = months.get(words_in(text)) if len(numbers) < 3 else None
    return _Spelling(numbers, month, bool(re.search("[年月년월]", text)))


def _only_order(
    readings: dict[DateOrder, Days],
    texts: Sequence[str],
    counts: NDArray[np.integer],
    usual: DateOrder | None,
) -> DateOrder:
    """The order under which most dates exist; a question when several remain that disagree."""
    impossible = {order: counts[np.isnat(days)].sum() for order, days in readings.items()}
    fewest = min(impossible["day-first"], impossible["month-first"])
    left = [order for order in ORDERS[:2] if impossible[order] == fewest]
    # A stray 31/02/21 must not hand the column to year-first, where any day can be a year.
    strays = min(max(3, 0.02 * counts.sum()), counts.sum() / 2)
    if fewest > impossible["year-first"] + strays:
        return "year-first"
    if impossible["year-first"] <= fewest:
        # Days that are read as years scatter a course over decades.
        scattered = _span(readings[left[0]]) > 4 * _span(readings["year-first"])
        if usual == "year-first" or (scattered and not usual and _span(readings[left[0]]) > LONG_COURSE_DAYS):
            return "year-first"
        left += ["year-first"] if scattered else []
    # A site may be set to American dates, under which three days in a row read as three months.
    if (
        usual
        and usual in left
        and _span(readings[usual]) <= 4 * min(_span(readings[order]) for order in left) + 7
    ):
        return usual
    if all(np.array_equal(readings[left[0]], readings[order], equal_nan=True) for order in left):
        return left[0]
    raise _question({order: readings[order] for order in left}, texts)


def _span(days: Days) -> int:
    known = days[~np.isnat(days)]
    return int(np.ptp(known).astype(int)) if len(known) else 0


def _question(readings: dict[DateOrder, Days], texts: Sequence[str]) -> AmbiguityError:
    stacked = np.array(list(readings.values()))
    readable = ~np.isnat(stacked).any(axis=0)
    at = int(np.argmax(readable * (1 + (stacked != stacked[0]).sum(axis=0))))
    spelt = {order: f"{day.day} {day:%B %Y}" for order, days in readings.items() if (day := days[at].item())}
    return AmbiguityError(
        f"Is “{texts[at].strip(' ,')}” {' or '.join(spelt.values())}? "
        "Every date in the file can be read in more than one way.",
        "date_order",
        {order: f"{order.replace('-', ' ').capitalize()}: {day}" for order, day in spelt.items()},
    )


def _with_years(days: Days, year: int | None, example: str) -> Days:
    """The log starts after its longest break in the calendar, and ends in `year`."""
    known = np.unique(days[~np.isnat(days)])
    if not len(known):
        return days
    breaks = np.diff(known, append=known[0] + np.timedelta64(366, "D"))
    if breaks.max() < SHORTEST_BREAK:
        raise LearnmapError(
            f"Export one term at a time. Dates such as “{example.strip(' ,')}” have no year, and they fill "
            "the whole calendar, so their order is unknown."
        )
    if year is None or not 1900 < year <= 2200:
        this_year = date.today().year
        raise AmbiguityError(
            f"Dates such as “{example.strip(' ,')}” have no year. In which year does the log end?",
            "year",
            {str(one): str(one) for one in range(this_year, this_year - 20, -1)},
        )
    last = known[breaks.argmax()].item()

    def in_its_year(day: date | None) -> date | None:
        try:
            return day and day.replace(year=year - (day > last))
        except ValueError:
            raise LearnmapError(
                f"The log has a 29 February, so it cannot end in {year}. Check the year."
            ) from None

    return np.array([in_its_year(day) for day in days.tolist()], "datetime64[D]")
