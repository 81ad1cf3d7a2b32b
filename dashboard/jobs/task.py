"""What can be run as a job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import plotly.graph_objects as go

from learnmap.pipelines.analyses.core.definition import Reporter, Saved
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.dashboard.scope import Scope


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
    title: str = "An analysis"  # for a teacher
    is_portable: bool = False  # whether `rebuild` suits a log whose learners are in another order
    megabytes: float = 0  # the least that its worker needs

    def __post_init__(self) -> None:
        TASKS[self.name] = self


TASKS: dict[str, Task[Any, Any]] = {}
