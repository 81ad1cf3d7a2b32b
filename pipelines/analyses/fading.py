"""Whose activity has fallen off."""

from collections.abc import Iterator

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    Finding,
    ResultTable,
    flat,
)
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.inference.fading import Fading, fading
from learnmap.pipelines.inference.findings import about_fading


class FallenOff(Definition[Settings, Fading]):
    name = "fading"
    title = "Whose activity has fallen off"
    called = "the test of fallen activity"
    part_of = "Findings"
    settings = Settings
    result_type = Fading

    def run(self, settings: Settings, analysis: Analysis) -> Fading:
        return fading(analysis.sessions)

    def findings(self, found: Fading, analysis: Analysis) -> Iterator[Finding]:
        yield Finding(self.title, about_fading(found))

    def learner_tables(self, found: Fading, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat("fallen-off", f"Sessions before and since {found.since}", found.table, "learner")

    def section(self, found: Fading, analysis: Analysis) -> Iterator[Block]:
        """Its finding says it all."""
        return iter(())

    def methods(self, found: Fading) -> Iterator[str]:
        yield (
            f"Each learner's share of sessions since {found.since} was tested against the class's "
            "by a beta-binomial test, with the false discovery rate controlled (Benjamini & Hochberg, 1995)."
        )


FADING = FallenOff()
