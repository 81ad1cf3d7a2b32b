"""What a user has opened, and how it is read."""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import orjson

from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.recipe_files import to_plain


def new_id() -> str:
    return secrets.token_hex(12)  # no capitals, which some file systems would not tell apart


def digest(*plain: Any) -> str:
    """Of JSON data. Stored results and layouts are found by it, so it must never change."""
    return hashlib.blake2b(orjson.dumps(plain, option=orjson.OPT_SORT_KEYS), digest_size=16).hexdigest()


@dataclass(frozen=True, eq=False)
class Upload:
    """Opened files. They never change, so within a project `id` stands for their content."""

    name: str
    content: Tables | Callable[[], Tables] = field(repr=False)  # stored ones are read when needed
    id: str = field(default_factory=new_id)
    sources: tuple[str, ...] = ()  # the names of the files as they came

    @property
    def tables(self) -> Tables:
        return self.content() if callable(self.content) else self.content

    @property
    def table_names(self) -> tuple[str, ...]:
        return tuple(table.name for table in self.tables.tables)


def upload_name(files: list[str]) -> str:
    return files[0] if len(files) == 1 else f"{files[0]} and {len(files) - 1:,} more"


@dataclass(frozen=True, eq=False, kw_only=True)
class Project:
    log: Upload  # its name is the project's
    learners: tuple[Upload, ...] = ()  # its tables of learners, the latest last
    recipe: Recipe = field(default_factory=Recipe)  # its filters are not used: those live in the address
    simulated: bool = False
    draft: bool = False  # its log could not be read yet, so it is not listed
    id: str = field(default_factory=new_id)
    # The store fills in the rest.
    expires: datetime | None = None
    not_understood: tuple[str, ...] = ()  # stored fields of the recipe that this release cannot apply
    from_format: int | None = None  # the storage format that it was converted from
    new_defaults: tuple[str, ...] = ()  # a sentence on each default that it has yet to take or decline
    read_only: bool = False  # it was opened through a link

    @property
    def learner_ids(self) -> tuple[str, ...]:
        return tuple(one.id for one in self.learners)

    @property
    def fingerprint(self) -> str:
        """Of the data and how it is read. It stays the same when the project is exported and imported."""
        return digest(self.log.id, self.learner_ids, to_plain(self.recipe))
