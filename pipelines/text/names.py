"""Column names, matched however they are cased, spaced or punctuated."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from learnmap.pipelines.errors import LearnmapError

MOST_NAMES_LISTED = 20


@lru_cache(maxsize=2**15, typed=True)
def squash(name: object) -> str:
    """`Event name`, `event_name` and `Event.Name` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(name)).casefold()))


def is_private(column: str) -> bool:
    """No analysis needs a network address or a browser's name, and they can identify a person."""
    return bool(re.fullmatch(r"(remote|client|user)?ip(address)?|(user)?agent|useragentid", squash(column)))


def quoted(names: Iterable[object]) -> str:
    shown = [f"“{str(name)[:60]}”" for name in names]
    more = len(shown) - MOST_NAMES_LISTED
    return ", ".join(shown[:MOST_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def told_apart(labels: Iterable[str]) -> list[str]:
    """A label that comes again gets a number: “Quiz”, “Quiz (2)”."""
    given: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for label in labels:
        unique = label
        while unique in given:
            uses[label] += 1
            unique = f"{label} ({uses[label] + 1})"
        given[unique] = None
    return list(given)


def first_column(columns: Iterable[str], *names: str) -> str | None:
    """The column that has the first of these names that any has."""
    columns = list(columns)
    for name in names:
        if name in columns:
            return name
        if (wanted := squash(name)) and wanted in (keys := list(map(squash, columns))):
            return columns[keys.index(wanted)]
    return None


def find_column(columns: Iterable[str], name: str, where: str = "the log") -> str:
    """The column that a user named, or an error that lists what there is."""
    columns = list(columns)
    found = first_column(columns, name)
    if found is None:
        remedy = f"Choose from {quoted(columns)}." if columns else "There are none: add a table of learners."
        raise LearnmapError(f"There is no column “{name}” in {where}. {remedy}")
    return found
