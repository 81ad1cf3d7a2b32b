"""Moodle's own words, by language.

Headers and time formats are those of Moodle's language packs, versions 2.8 to 4.5. The names of
components and events in seven languages were collected by UBUMonitor (MIT licence).
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from learnmap.pipelines.text.names import squash


@dataclass(frozen=True)
class Language:
    headers: dict[str, list[str]]  # by the English header
    time_formats: list[str]
    logged_in_as: list[str]  # with {} for each of the two names
    first_name: list[str]
    last_name: list[str]
    course_total: list[str]

    def standard_names(self, columns: Iterable[str]) -> dict[str, str]:
        """The English header of each column that has one."""
        by_key = {squash(column): column for column in reversed(list(columns))}
        return {
            by_key[key]: english
            for english, spellings in self.headers.items()
            for local in spellings
            for key in _keys_of(local)
            if key in by_key
        }


@cache
def _keys_of(header: str) -> tuple[str, ...]:
    """Moodle's JSON drops every letter outside ASCII: “Descripción” becomes “descripcin”."""
    whole, stripped = squash(header), squash(header.encode("ascii", "ignore").decode())
    return (whole, stripped) if 2 * len(stripped) > len(whole) else (whole,)


def _load(name: str) -> Any:
    return json.loads((files(__package__) / f"{name}.json").read_text(encoding="utf-8"))


@cache
def languages() -> dict[str, Language]:
    found = {code: Language(**strings) for code, strings in _load("languages").items()}
    return {"en": found["en"]} | found


@cache
def keys_by_name(kind: str) -> dict[str, list[str]]:
    """For "components" or "events": what each name can stand for, such as `mod_quiz/attempt_started`."""
    keys: dict[str, list[str]] = {}
    for key, names in _load(kind).items():
        for name in dict.fromkeys(map(squash, names)):
            keys.setdefault(name, []).append(key)
    return keys
