"""The one door from a page or a callback to the data: a project, under the filters in the address."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, TypeVar
from urllib.parse import parse_qs, urlencode

from dash import State, get_relative_path, set_props
from pydantic import BaseModel, ConfigDict

from learnmap.dashboard import address
from learnmap.dashboard.projects.memo import Memo
from learnmap.dashboard.projects.owned import Project, store
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.recipe import Filters, Recipe
from learnmap.pipelines.logs.sequences import Sequences

# Callbacks take this last, and open it with `Scope.of`.
SCOPE = State("scope", "data")
ScopeData = dict[str, Any]


class Choices(BaseModel):
    """A page's settings, which are kept with the project under `stored_as`. Every field has a default."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    stored_as: ClassVar[str]


Result = TypeVar("Result")
Chosen = TypeVar("Chosen", bound=Choices)


def log_of(project: Project) -> EventLog:
    """The project's whole log. Cutting sessions in another way does not read it again."""
    recipe, log = project.recipe, store().workspace(project).log
    return replace(log, recipe=replace(recipe, gap=recipe.gap or log.recipe.gap))


@dataclass(frozen=True)
class Scope:
    query: str
    dark: bool = False

    @classmethod
    def of(cls, data: ScopeData) -> "Scope":
        return cls(str(data["query"]), bool(data["dark"]))

    @cached_property
    def project(self) -> Project:
        return store().get(address.project_in(self.query))

    @cached_property
    def whole(self) -> EventLog:
        """The log without the filters."""
        return log_of(self.project)

    @cached_property
    def filters(self) -> Filters:
        return address.filters_in(self.query, self.whole.learners.index)

    @property
    def unfiltered(self) -> "Scope":
        return replace(self, query=address.query_of(self.project.id))

    @property
    def key(self) -> tuple[str, tuple[str, ...], Recipe]:
        """Everything that the sessions depend on."""
        project = self.project
        return (
            project.log.id,
            project.learner_ids,
            replace(project.recipe, filters=self.filters),
        )

    @cached_property
    def _results(self) -> Memo:
        return store().workspace(self.project).results(self.key)

    @property
    def sessions(self) -> Sequences:
        return self.cached(Sequences, lambda: self.whole.filter(self.filters).sessions_or_days())

    def cached(self, name: Hashable, compute: Callable[[], Result]) -> Result:
        """`name` must hold every setting, beyond the sessions, that the result depends on.

        Visitors share what is computed from a demo, so that includes any names that they gave.
        """
        return self._results.get(name, compute)

    def chosen(self, kind: type[Chosen]) -> Chosen:
        return store().chosen(self.project.id, "choices", kind.stored_as, kind)

    def choose(self, choices: Choices) -> None:
        """Through a read-only link, the choice is the viewer's alone."""
        store().choose(self.project.id, "choices", choices.stored_as, choices)

    def change(self, kind: type[Choices], **fields: object) -> bool:
        """Some of a page's choices. Says whether they are any different now."""
        before = self.chosen(kind)
        if (after := kind.model_validate(dict(before) | fields)) != before:
            self.choose(after)
        return after != before

    def link(self, path: str, **parameters: str) -> str:
        """The address of another page, on the same project and under the same filters."""
        query = address.query_of(self.project.id, self.filters)
        return get_relative_path(path) + query + ("&" + urlencode(parameters) if parameters else "")

    def parameter(self, name: str) -> str | None:
        """One that `link` was given."""
        return parse_qs(self.query.lstrip("?")).get(name, [None])[0]


def redraw() -> None:
    """From inside a callback: draw the page again, because the project has changed."""
    set_props("revision", {"data": secrets.token_hex(4)})


def go_to(href: str) -> None:
    """From inside a callback: open another address without reloading."""
    path, mark, query = href.partition("?")
    set_props("address", {"search": mark + query} | ({"pathname": path} if path else {}))
