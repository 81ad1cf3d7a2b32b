"""How well each week's list of whom to talk to matched the final grades."""

from collections.abc import Iterator

from learnmap.pipelines.analyses.attention import ATTENTION
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Chart, ResultTable, flat
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.inference.term.hindsight import Hindsight, hindsight


class HindsightSettings(Settings):
    by: str | None = None  # None is the number that looks most like a final grade
    below: float | None = None  # None takes the lowest third

    @property
    def used_attributes(self) -> tuple[str, ...]:
        return (self.by,) if self.by else ()


class InHindsight(Definition[HindsightSettings, Hindsight]):
    name = "hindsight"
    title = "How well the list matched the grades"
    part_of = ATTENTION.title
    settings = HindsightSettings
    result_type = Hindsight
    needs_order = False

    def run(self, settings: HindsightSettings, analysis: Analysis) -> Hindsight:
        return hindsight(analysis.sessions.log, settings.by, below=settings.below)

    def sentences(self, found: Hindsight, analysis: Analysis) -> list[str]:
        return found.sentences

    def tables(self, found: Hindsight, analysis: Analysis) -> Iterator[ResultTable]:
        caption = f"Each week's list against {found.grade} under {found.below:g}"
        yield flat("hindsight", caption, found.weeks, "week")

    def charts(self, found: Hindsight, analysis: Analysis) -> Iterator[Chart]:
        from learnmap.pipelines.figures.term.week_charts import hindsight_chart

        yield Chart(hindsight_chart(found), "Each week's ranking against the grades")

    def methods(self, found: Hindsight) -> Iterator[str]:
        yield (
            f"The ranking at the end of each week was compared with {found.grade} under {found.below:g} by "
            "the area under the ROC curve, within cohorts, with DeLong's 95% interval on the logit scale."
        )


HINDSIGHT = InHindsight()
