"""How a page reaches an analysis of the catalogue: its settings, its job and its result.

A quick analysis is computed in the request, and cached. A job runs in the worker, and is stored.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from learnmap.dashboard.jobs import Job
from learnmap.dashboard.jobs.catalogue_tasks import with_needs
from learnmap.dashboard.jobs.keys import job_key
from learnmap.dashboard.jobs.task import TASKS
from learnmap.dashboard.owners_order import depends_on_order, run_in_owners_order
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.typed_names import Name, Names, TypedNames
from learnmap.pipelines.analyses.core.analysis import Analysis, NotRunError, called
from learnmap.pipelines.analyses.core.definition import (
    AnyDefinition,
    Definition,
    Given,
    Result,
    definitions,
)
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.errors import LearnmapError

SMALL_EVENTS, SMALL_TALLIES = 100_000, 10_000  # the most in a small log; tallies are learners times actions
Value = TypeVar("Value")


def settings_of(scope: Scope, one: Definition[Given, Any]) -> Given:
    """Return the project's settings for an analysis, without the names that were typed on its page."""
    if one.name == "activity":  # the Data page and the rule editor keep these, and import this module
        from learnmap.dashboard.pages.activity.labelled import activity_settings

        return one.settings.model_validate(activity_settings(scope))
    return store().chosen(scope.project.id, "choices", one.name, one.settings)


def keep_settings(scope: Scope, one: Definition[Given, Any], settings: Given) -> None:
    typed = scope.chosen(TypedNames)
    if one.name in typed.given and one.name not in typed.parts:  # as in a project from storage format 1
        scope.choose(analysis_of(scope).described(one, typed))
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
    analysis = analysis_of(scope)
    key = analysis.naming_key(one, analysis.require(one))
    scope.choose(analysis.described(one, scope.chosen(TypedNames).giving(one.name, key, names)))


def names_to_carry(scope: Scope) -> TypedNames:
    """Return the typed names with what the parts that bear them look like, before the log changes."""
    analysis, typed = analysis_of(scope), scope.chosen(TypedNames)
    for one in definitions():
        if one.name in typed.given:
            typed = analysis.described(one, typed)
    return typed


def analysis_of(scope: Scope) -> "PageAnalysis":
    return PageAnalysis(sessions=scope.sessions, scope=scope, simulated=scope.project.simulated)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PageAnalysis(Analysis):
    """The analyses under a project's own settings. Make a new one after changing those."""

    scope: Scope

    def settings(self, one: Definition[Given, Any]) -> Given:
        return self._once(("settings", one), lambda: self._named(one))

    def _named(self, one: Definition[Given, Any]) -> Given:
        settings, typed = settings_of(self.scope, one), self.scope.chosen(TypedNames)
        if one.name not in typed.given or (result := self._unnamed(one)) is None:
            return settings
        names = self._names(one, result, typed)
        if names is None and (mixes := one.mixes(result)) is not None:
            taken = typed.taken_over(one.name, mixes)
            names = [taken.get(position) for position in range(len(mixes))]
        pairs = zip(one.proposed_names(result), names or (), strict=False)
        own = {old: new for old, new in pairs if new}
        return settings.changed(names=own) if own else settings

    def described(self, one: AnyDefinition, typed: TypedNames) -> TypedNames:
        """Return `typed` with the parts of the result that is shown, if names were typed for that."""
        result = self._unnamed(one)
        names = None if result is None else self._names(one, result, typed)
        mixes = None if names is None else one.mixes(result)
        return typed if names is None or mixes is None else typed.describing(one.name, names, mixes)

    def _unnamed(self, one: AnyDefinition) -> Any:
        try:
            return one.choose(self.found(one), settings_of(self.scope, one), self)
        except LearnmapError:
            return None

    def _names(self, one: AnyDefinition, result: Any, typed: TypedNames) -> list[Name | None] | None:
        """Return what was typed for each part of this very model, with None where the proposal stands."""
        if (names := typed.given.get(one.name, {}).get(self.naming_key(one, result))) is None:
            return None
        parts: Iterable[Name] = names.values() if isinstance(names, dict) else names
        own: dict[int, Name] = dict(enumerate(parts))
        return [
            None if own.get(at) == old else own.get(at) for at, old in enumerate(one.proposed_names(result))
        ]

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
        return self.cached(self.cache_key(one), lambda: self._run(one))

    def _run(self, one: AnyDefinition) -> Any:
        if self.scope.project.read_only and depends_on_order(one):
            return run_in_owners_order(one, self.question(one), self, self.scope)
        return one.run(self.question(one), self)

    def cache_key(self, one: AnyDefinition) -> Hashable:
        """Return all that a quick analysis depends on, beyond the sessions."""
        needs = (
            (self.settings(need).model_dump_json(), self.result(need) is None) for need in with_needs(one)[1:]
        )
        return one.name, self.question(one).model_dump_json(), *needs
