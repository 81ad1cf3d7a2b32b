"""Whose activity has fallen off."""

from collections.abc import Iterator

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    ResultTable,
    flat,
)
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.inference.fading import Fading, fading


class FallenOff(Definition[Settings, Fading]):
    name = "fading"
    title = "Whose activity has fallen off"
    called = "the test of fallen activity"
    settings = Settings
    result_type = Fading

    def run(self, settings: Settings, analysis: Analysis) -> Fading:
        return fading(analysis.sessions)

    def learner_tables(self, found: Fading, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat("fallen-off", f"Sessions before and since {found.since}", found.table, "learner")

    def section(self, found: Fading, analysis: Analysis) -> Iterator[Block]:
        """A report has the list of whom to talk to in its place."""
        return iter(())

    def methods(self, found: Fading) -> Iterator[str]:
        yield (
            f"Each learner's share of sessions since {found.since} was tested against the class's "
            "by a beta-binomial test, with the false discovery rate controlled (Benjamini & Hochberg, 1995)."
        )


FADING = FallenOff()
