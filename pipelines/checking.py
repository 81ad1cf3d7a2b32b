"""Settings that people write, as keywords, TOML or JSON, checked against their type."""

import tomllib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from learnmap.pipelines.errors import LearnmapError

Kind = TypeVar("Kind")
UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")  # in a model, and in a dataclass

adapter: Callable[[type], TypeAdapter] = cache(TypeAdapter)


class Written(BaseModel):
    """A misspelt key is an error, never ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid")


def checked(kind: type[Kind], plain: Any, what: str) -> Kind:
    """`kind` is a model or a dataclass, and `what` is its name in a message."""
    try:
        return adapter(kind).validate_python(plain)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f" {part + 1}" if isinstance(part, int) else f", {part}" for part in problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "missing":
            cause = "this is required"
        elif problem["type"] in UNKNOWN:
            cause = "there is no such setting"
            if len(problem["loc"]) == 1 and issubclass(kind, BaseModel):
                names = (field.alias or name for name, field in kind.model_fields.items())
                cause += f". The settings are {', '.join(names)}"
        raise LearnmapError(f"Check the {what}{place[:200]}: {cause[0].lower()}{cause[1:]}.") from error


def parsed_toml(content: str | bytes, what: str) -> dict[str, Any]:
    try:
        return tomllib.loads(content if isinstance(content, str) else content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:  # also a number of thousands of digits
        raise LearnmapError(f"Check the {what}: this is not valid TOML in UTF-8. {error}.") from error
