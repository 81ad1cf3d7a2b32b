"""project.json: everything about a project but its tables and its results."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, TypeVar

import orjson
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, JsonValue

from learnmap.dashboard.storage.conversion import converted
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.limits import MAX_FILES, MEGABYTE
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.recipe_files import from_plain

FORMAT = 2
MOST_BYTES = 10 * MEGABYTE
LONGEST_NAME = 200
ID = r"[A-Za-z0-9_-]{1,64}"
DAMAGED = "This project is damaged, or is not a learnmap project. Import a copy, or open its log again."

Plain = dict[str, JsonValue]
Value = TypeVar("Value")


class DamagedError(LearnmapError):
    """A file of a project is not as it was written."""


class _Stored(BaseModel):
    """Keys that this release does not know are written back as they were."""

    model_config = ConfigDict(frozen=True, extra="allow")


class StoredTable(_Stored):
    name: str
    notes: tuple[str, ...] = ()
    checksum: str | None = None  # the SHA-256 of its file; format 1 had none


class StoredUpload(_Stored):
    id: Annotated[str, Field(pattern=f"^{ID}$")]
    name: Annotated[str, Field(max_length=LONGEST_NAME)]
    tables: Annotated[tuple[StoredTable, ...], Field(min_length=1, max_length=MAX_FILES)]
    notes: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # the names of the files as they came, which format 1 did not keep

    @property
    def source_names(self) -> tuple[str, ...]:
        """Return the files' names. Without `sources`, those of the tables outlast a renaming."""
        tables = tuple(dict.fromkeys(re.sub(r"(\.(xlsx?|ods))/.*", r"\1", one.name) for one in self.tables))
        return self.sources or ((self.name,) if self.name.endswith((".gz", ".zip")) else tables)

    @property
    def files(self) -> list[str]:
        return [table_file(self.id, number) for number in range(len(self.tables))]


def table_file(upload_id: str, number: int) -> str:
    return f"tables/{upload_id}.{number}.parquet"


class Record(_Stored):
    """That of a demo has no `log`, and only the keys that its visitor has changed."""

    format: int
    created: AwareDatetime
    log: StoredUpload | None = None
    learners: Annotated[tuple[StoredUpload, ...], Field(max_length=MAX_FILES)] = ()
    simulated: bool = False
    draft: bool = False
    recipe: Plain = {}
    choices: dict[str, Plain] = {}
    views: dict[str, Plain] = {}
    set_aside: tuple[Plain, ...] = ()
    from_format: int | None = None  # the format that it was converted from
    old_defaults: tuple[str, ...] = ()  # the places of the settings that the conversion wrote
    defaults_given_up: tuple[str, ...] = ()  # those of them that gave way to the new defaults

    @classmethod
    def new(cls, **fields: Any) -> "Record":
        return cls(format=FORMAT, created=datetime.now(UTC), **fields)

    @classmethod
    def parse(cls, content: bytes) -> "Record":
        try:
            plain = orjson.loads(content)
            if plain["format"] <= FORMAT:
                return cls.model_validate(converted(plain) if plain["format"] == 1 else plain)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise DamagedError(DAMAGED) from error
        raise LearnmapError("A newer release of learnmap saved this project. Update learnmap to open it.")

    def to_bytes(self) -> bytes:
        content = self.model_dump_json(exclude_unset=True).encode()
        if len(content) > MOST_BYTES:
            raise LearnmapError(
                f"A project holds at most {MOST_BYTES // MEGABYTE} MB of names, rules and codes. Remove some."
            )
        return content

    @property
    def settings(self) -> dict[str, Any]:
        """The part of the record in which a conversion writes old defaults."""
        fields = {"recipe", "choices", "old_defaults", "defaults_given_up"}
        return self.model_dump(include=fields, exclude_unset=True)

    @property
    def uploads(self) -> list[StoredUpload]:
        return [one for one in (self.log, *self.learners) if one]

    def changed(self, **fields: Any) -> "Record":
        return self.model_copy(update=fields)

    def setting_aside(self, origin: str, values: Plain) -> "Record":
        """Keeps what is about to be overwritten without having been understood."""
        return self.changed(set_aside=(*self.set_aside, {origin: values})) if values else self


def understood(check: Callable[[Plain], Value], plain: Mapping[str, Any]) -> tuple[Value, Plain]:
    """What `check` makes of the fields that it accepts, and the fields that it refuses."""
    with suppress(ValueError):
        return check(dict(plain)), {}
    accepted: Plain = {}
    for name, value in plain.items():
        with suppress(ValueError):
            check(accepted | {name: value})
            accepted[name] = value
    return check(accepted), {name: value for name, value in plain.items() if name not in accepted}


def stored_recipe(record: Record) -> tuple[Recipe, Plain]:
    return understood(partial(from_plain, Recipe), record.recipe)
