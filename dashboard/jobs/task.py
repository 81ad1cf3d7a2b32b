"""What can be run as a job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import plotly.graph_objects as go
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.dashboard.scope import Scope


class Settings(BaseModel):
    """Plain values, which must survive a trip through JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @property
    def used_attributes(self) -> tuple[str, ...]:
        """Every attribute of the learners that the task reads. Its result outlives a change to any other."""
        return ()


@dataclass(frozen=True, eq=False)
class Saved:
    """A result in a form that can be stored without pickle."""

    data: Any  # anything that orjson writes; it comes back as plain lists and dictionaries
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)


class Reporter(Protocol):
    def progress(self, fraction: float, message: str, payload: Any = None) -> None:
        """`payload` is a little JSON data for the task's `sketch`. Raises `Cancelled` after a cancel."""

    def cancelled(self) -> bool:
        """A task that never asks and never reports is stopped by replacing the worker."""


Given = TypeVar("Given", bound=Settings)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Shortcut(Generic[Given]):
    """A quicker way to the same result, from one that the project has already."""

    earlier: Callable[["Scope", Given], Saved | None]  # in the server
    run: Callable[[Saved, Sequences, Given, Reporter], Saved]


@dataclass(frozen=True)
class Task(Generic[Given, Result]):
    """Making one registers it. The worker finds it by importing the module of `run`."""

    name: str
    settings: type[Given]
    run: Callable[[Sequences, Given, Reporter], Saved]
    rebuild: Callable[[Saved, Sequences], Result]
    time_limit: float | None = None  # seconds, after which the job fails
    sketch: Callable[[Any, bool], go.Figure] | None = None  # of the latest payload, and whether it is dark
    shortcut: Shortcut[Given] | None = None

    def __post_init__(self) -> None:
        TASKS[self.name] = self


TASKS: dict[str, Task[Any, Any]] = {}
