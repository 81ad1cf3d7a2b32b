"""A task for each analysis of the catalogue that is a job. The worker imports this, so it loads no Dash."""

from dataclasses import dataclass
from typing import Any

from pydantic import create_model

from learnmap.dashboard.jobs.task import Task
from learnmap.dashboard.settings import read_settings
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.definition import AnyDefinition, Reporter, Saved, definitions
from learnmap.pipelines.analyses.core.plan import Plan
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.logs.sequences import Sequences


def with_needs(one: AnyDefinition) -> list[AnyDefinition]:
    """List an analysis, and then all that it needs, directly or through others."""
    return list(dict.fromkeys([one, *(inner for need in one.needs for inner in with_needs(need))]))


class _Questions(Settings):
    """The settings of a job that needs other analyses: a field for each of them, and one for itself."""

    @property
    def parts(self) -> dict[str, Settings]:
        return {name: part for name, part in self if isinstance(part, Settings)}

    @property
    def used_attributes(self) -> tuple[str, ...]:
        return tuple(name for part in self.parts.values() for name in part.used_attributes)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _WorkerAnalysis(Analysis):
    """Its plan holds questions. What a job needs is computed again here, without the user's names."""

    def _find(self, one: AnyDefinition) -> Any:
        return one.run(self.plan.of(one), self)


def _register(one: AnyDefinition) -> Task[Any, Any]:
    """Make the task of an analysis. The worker finds it by importing this module."""

    def run(sessions: Sequences, given: Settings, reporter: Reporter) -> Saved:
        plan = Plan(given.parts if isinstance(given, _Questions) else {one.name: given})
        analysis = _WorkerAnalysis(
            sessions=sessions, plan=plan, reporter=reporter, cluster=read_settings().cluster
        )
        return one.save(analysis.found(one))

    parts: dict[str, Any] = {
        need.name: (need.question_type or need.settings, ...) for need in with_needs(one)
    }
    kind = create_model("Questions", __base__=_Questions, **parts) if one.needs else parts[one.name][0]
    return Task(
        one.name,
        kind,
        run,
        one.load,
        one.time_limit,
        title=one.title,
        is_portable=one.is_portable,
        megabytes=one.megabytes,
    )


for _one in definitions():
    if _one.is_job:
        _register(_one)
