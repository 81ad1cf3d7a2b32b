"""Recipes, and their parts, as plain data and as TOML."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from learnmap.pipelines.catalogue import PLAN_KEYS
from learnmap.pipelines.checking import adapter, checked, parsed_toml
from learnmap.pipelines.disk import opening
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import Coding, Filters, Recipe

Settings = TypeVar("Settings", Recipe, Coding, Filters)

MOST_BYTES = 5_000_000


def from_plain(kind: type[Settings], plain: Mapping[str, Any]) -> Settings:
    """Check plain data, as it comes from TOML, JSON or keyword arguments."""
    return checked(kind, plain, kind.__name__.lower())


def to_plain(settings: Settings) -> dict[str, Any]:
    """The settings that differ from their defaults, as JSON-ready data."""
    return adapter(type(settings)).dump_python(settings, mode="json", exclude_defaults=True)


def from_toml(kind: type[Settings], content: bytes) -> Settings:
    return _without_analyses(kind, _parsed(content, kind.__name__.lower()))


def to_toml(settings: Settings) -> str:
    return tomli_w.dumps(to_plain(settings))


def load(kind: type[Settings], path: str | Path) -> Settings:
    return _without_analyses(kind, read_plain(path, kind.__name__.lower()))


def read_plain(path: str | Path, what: str) -> dict[str, Any]:
    with opening(path), Path(path).open("rb") as file:
        return _parsed(file.read(MOST_BYTES + 1), what)


def _parsed(content: bytes, what: str) -> dict[str, Any]:
    if len(content) > MOST_BYTES:
        raise LearnmapError(f"The {what} is over {MOST_BYTES // 10**6} MB. Check that it is the right file.")
    return parsed_toml(content, what)


def _without_analyses(kind: type[Settings], plain: dict[str, Any]) -> Settings:
    passed_over = PLAN_KEYS if kind is Recipe else ()
    return from_plain(kind, {key: value for key, value in plain.items() if key not in passed_over})
