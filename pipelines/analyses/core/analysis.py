"""The analyses of one log under one plan. Each runs when it is first asked for."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from learnmap.pipelines.analyses.core.blocks import Finding, ResultTable
from learnmap.pipelines.analyses.core.definition import (
    AnyDefinition,
    Definition,
    Given,
    Reporter,
    Result,
    definition,
    definitions,
)
from learnmap.pipelines.analyses.core.plan import MapName, Plan
from learnmap.pipelines.analyses.core.settings import attributes_of
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.markov import MarkovModel

if TYPE_CHECKING:
    from learnmap.pipelines.figures.maps.scene import Layout, Scene

SIMULATED = "the simulated "  # how the demos' tables are named
Value = TypeVar("Value")


class NotRunError(LearnmapError):
    """Nobody asked for an analysis, or its job has not ended. That says nothing about the log."""


class Unwatched:
    """A reporter for work that nobody follows."""

    def progress(self, fraction: float, message: str, payload: Any = None) -> None:
        pass

    def cancelled(self) -> bool:
        return False


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis:
    sessions: Sequences
    plan: Plan = field(default_factory=Plan)
    recipe: Recipe = field(default_factory=Recipe)  # how the log was read
    layout: "Layout | None" = None  # of the whole log, so that filters move no node
    attempts: dict[str, Any] = field(default_factory=dict)  # what each `run` found or raised, by name
    notes: list[str] = field(default_factory=list)  # on what did not apply in the recipe; they name nobody
    left_out: dict[str, str] = field(default_factory=dict)  # why, by analysis; a reason may name someone
    reporter: Reporter = field(default_factory=Unwatched)
    cluster: str | None = None  # the address of a Dask scheduler for the fits
    simulated: bool = False
    anonymous: bool = False
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def settings(self, one: Definition[Given, Any]) -> Given:
        return self.plan.of(one)

    def wants(self, one: AnyDefinition) -> bool:
        return (one.always or one.name in self.plan.tables) and not self.plan.of(one).skip

    def found(self, one: AnyDefinition) -> Any:
        """Return what its `run` found, before any choice or name, or raise the reason why not."""
        if one.name not in self.attempts:
            try:
                if one.needs_order:
                    self.sessions.log.require_order()
                self.attempts[one.name] = self._find(one)
            except LearnmapError as error:
                self.attempts[one.name] = error
        if isinstance(attempt := self.attempts[one.name], LearnmapError):
            raise attempt
        return attempt

    def _find(self, one: AnyDefinition) -> Any:
        if not self.wants(one):
            raise NotRunError(f"This needs {called(one)}, which the recipe leaves out.")
        settings = self.settings(one)
        if reason := one.why_not(settings, self):
            raise LearnmapError(reason)
        return one.run(one.question(settings, self), self)

    def require(self, one: Definition[Any, Result]) -> Result:
        """Return the result under the user's choices and names, or raise the reason why there is none."""
        return self._once(("result", one), lambda: one.choose(self.found(one), self.settings(one), self))

    def result(self, one: Definition[Any, Result]) -> Result | None:
        with suppress(LearnmapError):
            return self.require(one)
        return None

    def results(self) -> Iterator[tuple[AnyDefinition, Any]]:
        """Yield every analysis that has a result, with that result."""
        return ((one, result) for one in definitions() if (result := self.result(one)) is not None)

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute something once for these sessions. `key` holds all else that it depends on."""
        return self._once(key, compute)

    def _once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    def tables_of(self, one: AnyDefinition) -> dict[str, ResultTable]:
        return self._once(("tables", one), lambda: {t.name: t for t in one.tables(self.require(one), self)})

    def maps_of(self, one: AnyDefinition) -> "dict[str, Scene]":
        return self._once(("maps", one), lambda: one.maps(self.require(one), self))

    @cached_property
    def map(self) -> MarkovModel:
        return MarkovModel(self.sessions)

    @cached_property
    def class_scene(self) -> "Scene":
        """Return the class's map as it first opens, by which other maps are laid out."""
        from learnmap.pipelines.figures.maps.markov_map import markov_scene

        return markov_scene(self.map, layout=self.layout, by_probability=self.maps_by_probability)

    @property
    def maps_by_probability(self) -> bool:
        return self.settings(definition("map")).arrows == "probability"

    def arranged(self, scene: "Scene", name: MapName) -> "Scene":
        """Return a map that opens as the plan arranges those of its kind."""
        return replace(scene, view=scene.view.model_copy(update=self.plan.view_changes(name, scene)))

    @property
    def attributes(self) -> pd.DataFrame:
        """Return the attributes that can split the learners who have a session."""
        return self.cached("usable attributes", lambda: attributes_of(self.sessions))

    @property
    def learners(self) -> int:
        return len(np.unique(self.sessions.learner))

    def ranked_findings(self) -> list[tuple[AnyDefinition, Finding]]:
        """Return every finding with its analysis, the largest first. One that makes none is not run."""
        found = [
            (one, finding)
            for one in definitions()
            if type(one).findings is not Definition.findings and (result := self.result(one)) is not None
            for finding in one.findings(result, self)
        ]
        return sorted(found, key=lambda pair: -pair[1].size)

    @property
    def findings(self) -> dict[str, str]:
        """Return the Overview's sentences, by their titles."""
        return {finding.title: finding.sentence for _, finding in self.ranked_findings() if finding.sentence}

    @property
    def not_applicable(self) -> dict[str, str]:
        """Say why an analysis that is made by default does not suit this log, by its title."""
        reasons = {}
        for one in definitions():
            if one.always and called(one) not in self.left_out and self.result(one) is None:
                error = self.attempts[one.name]
                is_own = all(error is not self.attempts.get(need.name) for need in one.needs)
                if is_own and isinstance(error, LearnmapError) and not isinstance(error, NotRunError):
                    reasons[one.title] = error.on_screen
        return reasons

    @property
    def cautions(self) -> list[str]:
        """Say what of the recipe was left out, and why."""
        missing = (f"Left out: {title}. {reason}".strip() for title, reason in self.left_out.items())
        return [*self.notes, *missing]

    def __repr__(self) -> str:
        return "\n".join([*(f"{title}: {text}" for title, text in self.findings.items()), *self.cautions])


def called(one: AnyDefinition) -> str:
    return one.called or one.title.lower()


def is_simulated(sessions: Sequences) -> bool:
    return any(name.startswith(SIMULATED) for name in sessions.report.files)
