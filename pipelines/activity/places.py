"""Where in the text of some rules an error lies. TOML parsers keep no positions, so it is searched for."""

import re
import tomllib
from typing import NamedTuple

from pydantic import ValidationError

from learnmap.pipelines.activity.syntax import PatternError

# How each table of a list begins.
OPENINGS = {"rule": r"^[ \t]*\[\[ *rule *\]\]", "counts": r"\{ *\w+ *=|^[ \t]*\[\[ *rule\.counts *\]\]"}


class Place(NamedTuple):
    line: int  # from 1
    column: int  # from 0
    length: int


def place_of_error(text: str, error: Exception) -> Place | None:
    """Returns the place that an error from reading `text` is about, if it is about one."""
    cause = error.__cause__
    if isinstance(cause, tomllib.TOMLDecodeError):
        at = re.search(r"\(at line (\d+), column (\d+)\)$", str(cause))
        return Place(int(at[1]), int(at[2]) - 1, 1) if at else _place(text, len(text.rstrip()) - 1, 1)
    if isinstance(cause, ValidationError) and (problem := cause.errors()[0])["loc"]:
        start, end = _span_of_key(text, problem["loc"])
        inner = problem.get("ctx", {}).get("error")
        if isinstance(inner, PatternError) and (at_pattern := text.find(problem["input"], end)) >= 0:
            return _place(text, at_pattern + inner.start, inner.length)
        return _place(text, start, end - start)
    named = re.search("“([^”]+)”", str(error))
    return place_of_name(text, named[1]) if named else None


def place_of_name(text: str, name: str) -> Place | None:
    """Returns where an action or a category is first named, outside comments, labels and reasons."""
    prose = r"^[ \t]*(#|(label|reason|default|default_reason) *=).*"
    blanked = re.sub(prose, lambda line: " " * len(line[0]), text, flags=re.MULTILINE)
    word = rf"(?<!\w){re.escape(name)}(?!\w)"
    found = re.search(word, blanked) or re.search(word, blanked, re.IGNORECASE)
    return _place(text, found.start(), len(name)) if found else None


def _span_of_key(text: str, path: tuple[int | str, ...]) -> tuple[int, int]:
    """Follows a path such as rule, 3, pattern as far as the text has it."""
    span, limit = (0, 0), len(text)
    for part, following in zip(path, [*path[1:], None], strict=True):
        if isinstance(part, int):
            continue
        is_list = isinstance(following, int) and part in OPENINGS
        name = re.escape(part)
        key = rf"""(?<![\w-])["']?{name}["']?(?= *=)|^[ \t]*\[+ *{name} *\]+"""
        pattern = re.compile(OPENINGS[part] if is_list else key, re.MULTILINE)
        found = [one.span() for one in pattern.finditer(text, span[0], limit)]
        found = found[following:] if is_list and isinstance(following, int) else found
        if not found:
            break
        span, limit = found[0], found[1][0] if is_list and found[1:] else limit
    return span


def _place(text: str, start: int, length: int) -> Place:
    start = max(start, 0)
    return Place(text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start) - 1, max(length, 1))
