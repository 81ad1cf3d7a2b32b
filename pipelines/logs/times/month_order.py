"""The order in time of columns that are named after months, which a pivot table sorts by the alphabet."""

import re
from itertools import pairwise

from learnmap.pipelines.logs.times.months import months_of, words_in

MOST_SPELLINGS = 24  # a long and a short one of each month
LONGEST_BREAK = 6  # months, between neighbouring columns of a school year
Numbers = list[int]


def in_calendar_order(names: list[str]) -> list[str]:
    """Returns names such as “Feb 2024”, “2024-02” or “Feb”, the earliest first. Others stay as they are."""
    moments = _moments(names)
    if not moments or len(set(moments)) < len(names):
        return names
    return [name for _, name in sorted(zip(moments, names, strict=True))]


def _moments(names: list[str]) -> list[tuple[int, ...]] | None:
    words = [words_in(name) for name in names]
    numbers = [[int(one) for one in re.findall(r"\d{1,9}", name)] for name in names]
    if len(set(map(len, numbers))) > 1 or len(set(words)) > MOST_SPELLINGS:
        return None
    # A year in full comes first, wherever it is written.
    columns = sorted(map(list, zip(*numbers, strict=True)), key=lambda column: min(column) < 1000)
    has_year = bool(columns) and min(columns[0]) >= 1000
    if len(set(words)) == 1:
        is_year_and_month = has_year and len(columns) == 2 and max(columns[1]) <= 12
        return list(zip(*columns, strict=True)) if is_year_and_month else None
    known = months_of(set(words))
    if len(known) < len(set(words)):
        return None
    months = [known[one] for one in words]
    if has_year:
        return list(zip(columns[0], months, *columns[1:], strict=True))
    if len(columns) == 1:
        return _by_years_or_days(months, columns[0])
    return None if columns else [(month,) for month in _since_start(months)]


def _by_years_or_days(months: Numbers, numbers: Numbers) -> list[tuple[int, ...]] | None:
    """“Jan 21” may be either. Years follow each other without a gap, and there are few of them."""
    by_years: list[tuple[int, ...]] = list(zip(numbers, months, strict=True))
    by_days: list[tuple[int, ...]] = list(zip(_since_start(months), numbers, strict=True))
    if by_years == sorted(by_years):
        return None
    are_years = max(numbers) - min(numbers) < len(set(numbers)) <= len(numbers) / 2 + 1 and min(numbers) > 9
    return by_years if are_years else by_days


def _since_start(months: Numbers) -> Numbers:
    """Counts from the first column if they stand in order, else from the month after the longest break."""
    steps = [(later - earlier) % 12 for earlier, later in pairwise(months)]
    start, known = months[0], sorted(set(months))
    if months != sorted(months) and (sum(steps) >= 12 or max(steps) > LONGEST_BREAK):
        start = max(known, key=lambda month: (month - known[known.index(month) - 1]) % 12)
    return [(month - start) % 12 for month in months]
