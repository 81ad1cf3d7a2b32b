"""JSON and JSON lines, flattened into columns with dotted names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.table import UNNAMED, Table, cell_text, make_table, text_column
from learnmap.pipelines.logs.limits import MAX_JSON_DEPTH

UNREADABLE = "Unreadable line"
COMMENT_MARKS = ("#", "//")
# Open edX, as Tutor runs it, writes "2022-04-26 16:49:40,618 INFO 29 [tracking] ... - " before each event.
LOGGER_PREFIX = re.compile(r"^[\d :,-]{19,24}INFO \d+ \[tracking\][^{\n]{,200} - (?=\{)", re.MULTILINE)
FURTHER_PAGES = re.compile(r'"more"\s*:\s*"(?:\\?/|http)')  # in the answer of an xAPI store
ROLE_EXTENSION = re.compile(r"(?i)roles?$")
ENVELOPES = ("statements", "data", "events", "records", "rows", "results", "items", "logs")
# Payloads have keys without number; the shallow, common ones say who did what.
DEEPEST_KEY = 3
MOST_COLUMNS = 80
MOST_KEYS_LEFT = 2  # the empty one and "ip"


def starts_like_json(path: Path, encoding: str) -> bool:
    with path.open(encoding=encoding) as text:
        lines = _content_lines(text.read(20_000))
    start = "".join("".join(lines[:3]).split())
    return start.startswith(("{", "[{", "[[", "[]", '["')) or start == "["


def read_json(name: str, path: Path, encoding: str) -> list[Table]:
    text = path.read_text(encoding)
    lines = _content_lines(text)
    comments = sum(line.lstrip().startswith(COMMENT_MARKS) for line in text.split("\n"))
    notes = [f"{comments:,} comment line(s) in {name} were skipped."] if comments else []
    if FURTHER_PAGES.search(text):
        notes.append(
            f"{name} is one page of a longer answer: its “more” names further pages of statements. "
            "Download those too, and open all the files together."
        )
    del text

    rows: defaultdict[str, list[int]] = defaultdict(list)
    values: defaultdict[str, list[str]] = defaultdict(list)
    count = 0
    for count, record in enumerate(_records(name, lines), start=1):
        for key, value in _flattened(record, "", 1):
            rows[key].append(count - 1)
            values[key].append(value)

    if "" in rows and len(rows) <= MOST_KEYS_LEFT:
        raise LearnmapError(
            f"Download it again as CSV or XLSX. The columns of {name} have overwritten each other, because "
            "Moodle's JSON keeps only the Latin letters of their names."
        )
    kept = set(sorted(rows, key=lambda key: (key.count("."), -len(rows[key])))[:MOST_COLUMNS])
    keys = [key for key in rows if key in kept or key == UNREADABLE]
    if len(rows) > len(keys):
        notes.append(f"{len(rows) - len(keys):,} rare or deeply nested fields of {name} were not read.")
    columns = [pd.Series(values[key], rows[key], dtype="str") for key in keys]
    columns = [text_column(one[~one.index.duplicated()].reindex(range(count))) for one in columns]
    return [make_table(name, keys, columns, notes)] if keys else []


def _content_lines(text: str) -> list[str]:
    lines = (LOGGER_PREFIX.sub("", text) if "[tracking]" in text else text).split("\n")
    return [line for line in lines if line.strip() and not line.lstrip().startswith(COMMENT_MARKS)]


def _records(name: str, lines: list[str]) -> Iterator[dict[str, Any]]:
    if _one_record_a_line(lines):
        for line in lines:
            yield from _unwrapped(_parsed(line) or line)
        return
    try:
        document = orjson.loads("\n".join(lines))
    except orjson.JSONDecodeError as error:
        raise LearnmapError(
            f"Export it again: {name} is not valid JSON, or is nested more than {MAX_JSON_DEPTH:,} deep "
            f"({error})."
        ) from error
    yield from _unwrapped(document)


def _one_record_a_line(lines: list[str]) -> bool:
    """Two lines are tried, since a log that was cut may open with half a record."""
    return lines[0].lstrip()[0] != "[" and any(isinstance(_parsed(line), dict) for line in lines[:2])


def _parsed(line: str) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return None


def _unwrapped(document: Any) -> Iterator[dict[str, Any]]:
    """The records inside lists and envelopes, in order."""
    pending = [document]
    while pending:
        item = pending.pop()
        if isinstance(item, list) and len(item) > 1 and not any(isinstance(one, list | dict) for one in item):
            yield {f"{UNNAMED}{number}": cell for number, cell in enumerate(item, start=1)}  # a bare row
        elif isinstance(item, list):
            pending.extend(reversed(item))
        elif not isinstance(item, dict):
            yield {UNREADABLE: str(item)[:300]}
        elif isinstance(statement := item.get("statement"), dict) and "verb" in statement:
            yield statement  # as Learning Locker stores it
        elif (inner := _envelope_content(item)) is not None:
            pending.append(inner)
        else:
            yield item


def _envelope_content(item: dict[str, Any]) -> list[Any] | None:
    """An envelope has a list of records and little else; an event may have such a list too."""
    if not item.keys().isdisjoint(("id", "action", "verb", "event_type", "time", "timestamp")):
        return None
    lists = (item.get(key) for key in (item if len(item) == 1 else ENVELOPES))
    return next(
        (one for one in lists if isinstance(one, list) and (not one or isinstance(one[0], dict))), None
    )


def _flattened(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if key == "extensions" and isinstance(value, dict):
            for name, content in value.items():
                if name.endswith("actor") and isinstance(content, dict):  # as Brightspace has it
                    name, content = "role", content.get("role")
                if ROLE_EXTENSION.search(name):
                    yield from _flattened({"role": content}, prefix, DEEPEST_KEY)
        elif isinstance(value, dict):
            if depth < DEEPEST_KEY or key == "account":
                yield from _flattened(value, f"{prefix}{key}.", depth + 1)
            elif key == "name" and isinstance(first := next(iter(value.values()), None), str):
                yield prefix + key, first  # an xAPI name, by language
        elif isinstance(value, list):
            if key in ("role", "roles"):
                yield prefix + key, ", ".join(map(str, value))
        elif value is not None:
            yield prefix + key, cell_text(value)
