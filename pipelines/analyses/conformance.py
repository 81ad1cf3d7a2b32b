"""Conformance: who follows the path that the teacher intended, and where the others depart from it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    Chart,
    ResultTable,
    Words,
    flat,
)
from learnmap.pipelines.analyses.core.definition import Definition, Saved
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.figures.charts.conformance_chart import steps_chart
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.mining.conformance import Conformance, conformance
from learnmap.pipelines.mining.flowchart import Flowchart
from learnmap.pipelines.mining.settings import Allow, Per

MOST_STEPS = 50
STORED_ARRAYS = ("checked", "worst", "moves")


class ConformanceSettings(Settings):
    path: Annotated[tuple[str, ...], Field(max_length=MOST_STEPS)] = ()
    chart: Flowchart | None = None  # of a BPMN file, in place of the path
    allow: Allow = "detours"
    per: Per = "session"


class ConformanceCheck(Definition[ConformanceSettings, Conformance]):
    name = "conformance"
    title = "Intended path"
    called = "the intended path"
    settings = ConformanceSettings
    always = False
    is_job = True
    time_limit = 120
    result_type = Conformance

    def why_not(self, settings: ConformanceSettings, analysis: Analysis) -> str | None:
        return None if settings.chart or settings.path else "Give the steps of the intended path."

    def run(self, settings: ConformanceSettings, analysis: Analysis) -> Conformance:
        analysis.reporter.progress(0.3, "Comparing the sessions with the path")
        return conformance(
            analysis.sessions, settings.chart or settings.path, allow=settings.allow, per=settings.per
        )

    def save(self, found: Conformance) -> Saved:
        arrays = {name: getattr(found, name) for name in STORED_ARRAYS}
        return Saved({"per": found.per, "tasks": found.tasks}, arrays)

    def load(self, saved: Saved, sessions: Sequences) -> Conformance:
        per, tasks = saved.data["per"], tuple(saved.data["tasks"])
        return Conformance(sessions=sessions, per=per, tasks=tasks, allow=None, **saved.arrays)

    def choose(self, found: Conformance, settings: ConformanceSettings, analysis: Analysis) -> Conformance:
        return analysis.cached(found, lambda: replace(found, allow=settings.allow))

    def tables(self, found: Conformance, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat("intended-steps", "What became of each intended step", found.steps, "action")
        yield ResultTable("departures", "Departures from the intended path", found.departures)

    def learner_tables(self, found: Conformance, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat("following", "Who follows the intended path", found.learners, "learner")

    def section(self, found: Conformance, analysis: Analysis) -> Iterator[Block]:
        yield Words(" ".join(found.sentences), role="lead")
        if found.checked.any():
            yield Chart(steps_chart(found), "What became of each step")
            yield from self.folded(analysis, "departures")

    def methods(self, found: Conformance) -> Iterator[str]:
        yield (
            f"Each {found.per} was aligned with an intended process of "
            f"{counted(len(found.tasks), 'action')}, allowing “{found.allow}” between its steps."
        )


CONFORMANCE = ConformanceCheck()
