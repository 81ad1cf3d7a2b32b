"""One day, as somebody types it into a field."""

import re
from datetime import date

import numpy as np

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import DateOrder
from learnmap.pipelines.logs.times.dates import read_dates

LONGEST = 60


def written_day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def typed_day(text: str, first: date, last: date, *, month_first: bool = False) -> date:
    """Reads a whole date for a log that runs from `first` to `last`, and refuses a half-typed one.

    1/11/2019 is the day that lies within the log. If both do, or neither, `month_first` decides.
    """
    numbers = re.findall(r"\d+", text := text.strip()[:LONGEST])
    has_century = any(len(number) == 4 for number in numbers)
    is_whole = len(numbers) == 3 or (len(numbers) == 2 and any(map(str.isalpha, text)))
    if is_whole and (has_century or len(numbers[-1]) == 2):
        orders: list[DateOrder] = ["day-first", "month-first"]
        if re.fullmatch(r"[\d. ]+", text) and "." in text:  # nobody writes the month first with dots
            orders.pop()
        days = [day for order in (orders[::-1] if month_first else orders) if (day := _read(text, order))]
        # "1/11/20" may be the start of "1/11/2019", so a short year counts only within the log.
        if found := [day for day in days if first <= day <= last] or (days if has_century else []):
            return found[0]
    raise LearnmapError(f"Type a whole date, such as {written_day(first)}.")


def _read(text: str, order: DateOrder) -> date | None:
    try:
        days, described = read_dates([text], np.ones(1, int), order=order, usual_order=None, year=None)
    except LearnmapError:
        return None
    return None if "without a year" in described else days[0].item()
