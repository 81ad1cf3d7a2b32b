"""How a page reaches an analysis of the catalogue: its settings, its job and its result.

A quick analysis is computed in the request, and cached. A job runs in the worker, and is stored.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import Field

from learnmap.dashboard.jobs import Job
from learnmap.dashboard.jobs.catalogue_tasks import with_needs
from learnmap.dashboard.jobs.keys import job_key
from learnmap.dashboard.jobs.task import TASKS
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.analyses.core.analysis import Analysis, NotRunError, called
from learnmap.pipelines.analyses.core.definition import (
    AnyDefinition,
    Definition,
    Given,
    Result,
)
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.errors import LearnmapError

SMALL_EVENTS, SMALL_TALLIES = 100_000, 10_000  # the most in a small log; tallies are learners times actions
MOST_NAMINGS = 50  # of each analysis
Value = TypeVar("Value")
# A name for each part of a model, in their order. A robot log's hidden states have two each.
Names = tuple[str, ...] | dict[str, tuple[str, str]]


class TypedNames(Choices):
    """Names belong to one model: under other data or settings, "Cluster 2" is something else."""

    stored_as = "names"
    given: dict[str, dict[str, Names]] = Field(default_factory=dict)  # by analysis and model, the latest last


def settings_of(scope: Scope, one: Definition[Given, Any]) -> Given:
    """Return the project's settings for an analysis, without the names that were typed on its page."""
    if one.name == "activity":  # the Data page and the rule editor keep these, and import this module
        from learnmap.dashboard.pages.activity.labelled import activity_settings

        return one.settings.model_validate(activity_settings(scope))
    return store().chosen(scope.project.id, "choices", one.name, one.settings)


def keep_settings(scope: Scope, one: Definition[Given, Any], settings: Given) -> None:
    store().choose(scope.project.id, "choices", one.name, settings)


def change_settings(scope: Scope, one: AnyDefinition, **fields: object) -> bool:
    """Change some of an analysis's settings, and say whether they are any different now."""
    before = settings_of(scope, one)
    keep_settings(scope, one, after := before.changed(**fields))
    return after != before


def result_of(scope: Scope, one: Definition[Any, Result]) -> Result | None:
    """Return None if it does not apply, or if its job has not ended. This starts no job."""
    return analysis_of(scope).result(one)


def required(scope: Scope, one: Definition[Any, Result]) -> Result:
    """Return the result, or raise a `LearnmapError` with the reason why there is none."""
    return analysis_of(scope).require(one)


def job_of(scope: Scope, one: AnyDefinition) -> Job[Any, Any]:
    return analysis_of(scope).job(one)


def rename(scope: Scope, one: AnyDefinition, names: Names) -> None:
    """Keep a name for each part of the result that is shown. No names go back to the proposed ones."""
    analysis, given = analysis_of(scope), scope.chosen(TypedNames).given
    key = analysis.naming_key(one, analysis.require(one))
    others = [entry for entry in given.get(one.name, {}).items() if entry[0] != key][-MOST_NAMINGS:]
    scope.choose(TypedNames(given=given | {one.name: dict(others) | {key: names}}))


def analysis_of(scope: Scope) -> "PageAnalysis":
    return PageAnalysis(sessions=scope.sessions, scope=scope, simulated=scope.project.simulated)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PageAnalysis(Analysis):
    """The analyses under a project's own settings. Make a new one after changing those."""

    scope: Scope

    def settings(self, one: Definition[Given, Any]) -> Given:
        return self._once(("settings", one), lambda: self._named(one))

    def _named(self, one: Definition[Given, Any]) -> Given:
        settings, typed = settings_of(self.scope, one), self.scope.chosen(TypedNames).given.get(one.name)
        if not typed:
            return settings
        try:
            result = one.choose(self.found(one), settings, self)
        except LearnmapError:
            return settings
        if (names := typed.get(self.naming_key(one, result))) is None:
            return settings
        own = names.values() if isinstance(names, dict) else names
        pairs = zip(one.proposed_names(result), own, strict=False)
        return settings.changed(names={old: new for old, new in pairs if old != new})

    def naming_key(self, one: AnyDefinition, result: Any) -> str:
        if fingerprint := one.fingerprint(result):
            return fingerprint
        key = self.job(one).key if one.is_job else job_key(self.scope, one.name, self.question(one))
        return f"{key}:{len(one.proposed_names(result))}"

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        return self.scope.cached(key, compute)

    def question(self, one: AnyDefinition) -> Settings:
        return self._once(("question", one), lambda: one.question(settings_of(self.scope, one), self))

    def job(self, one: AnyDefinition) -> Job[Any, Any]:
        def made() -> Job[Any, Any]:
            question, task = self.question(one), TASKS[one.name]
            if one.needs:
                question = task.settings(**{need.name: self.question(need) for need in with_needs(one)})
            return Job(self.scope, task, question)

        return self._once(("job", one), made)

    def runs_as_job(self, one: AnyDefinition) -> bool:
        """A job that is quick on a small log runs in the request there, and for viewers, who have no jobs."""
        if not one.is_quick_when_small:
            return one.is_job
        events, tallies = len(self.sessions.codes), self.learners * len(self.sessions.actions)
        return (events > SMALL_EVENTS or tallies > SMALL_TALLIES) and not self.scope.project.read_only

    def _find(self, one: AnyDefinition) -> Any:
        is_job = self.runs_as_job(one)
        if is_job and (found := self.job(one).result()) is not None:
            return found
        if reason := one.why_not(settings_of(self.scope, one), self):
            raise LearnmapError(reason)
        if is_job:
            raise NotRunError(
                f"There is no result yet for {called(one)} with these settings. Reload the page."
            )
        return self.cached(self.cache_key(one), lambda: one.run(self.question(one), self))

    def cache_key(self, one: AnyDefinition) -> Hashable:
        """Return all that a quick analysis depends on, beyond the sessions."""
        needs = (
            (self.settings(need).model_dump_json(), self.result(need) is None) for need in with_needs(one)[1:]
        )
        return one.name, self.question(one).model_dump_json(), *needs
