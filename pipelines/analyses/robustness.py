"""Whether the comparison's findings hold under other session gaps and other cuts."""

from collections.abc import Iterator

from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Chart,
    ResultTable,
)
from learnmap.pipelines.analyses.core.definition import Definition, Saved
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.analyses.core.stored_tables import from_plain_table, to_plain_table
from learnmap.pipelines.figures.charts.comparison_charts import robustness_grid
from learnmap.pipelines.inference.comparison.robustness import GAPS, SPLITS, Robustness, followed_robustness
from learnmap.pipelines.logs.sequences import Sequences


class FollowedPair(Settings):
    pair: tuple[str, str]


class RobustnessCheck(Definition[Settings, Robustness]):
    name = "robustness"
    title = "Under other settings"
    called = "the check of robustness"
    part_of = COMPARE.title
    settings = Settings
    question_type = FollowedPair
    needs = (COMPARE,)
    result_type = Robustness
    is_job = True
    is_quick_when_small = True

    def question(self, settings: Settings, analysis: Analysis) -> FollowedPair:
        return FollowedPair(pair=COMPARE.pair(analysis).names)

    def run(self, settings: FollowedPair, analysis: Analysis) -> Robustness:
        comparison = analysis.require(COMPARE)
        pair = comparison.pair(*settings.pair)
        return followed_robustness(comparison, pair, GAPS, SPLITS, analysis.reporter.progress)

    def save(self, found: Robustness) -> Saved:
        return Saved([to_plain_table(table) for table in (found.variants, found.details, found.findings)])

    def load(self, saved: Saved, sessions: Sequences) -> Robustness:
        return Robustness(*map(from_plain_table, saved.data))

    def sentences(self, found: Robustness, analysis: Analysis) -> list[str]:
        return found.sentences

    def tables(self, found: Robustness, analysis: Analysis) -> Iterator[ResultTable]:
        if len(found.variants):
            yield ResultTable("robustness-settings", "The whole map under each other setting", found.variants)
        if len(found.details):
            yield ResultTable("robustness-findings", "How often each finding held", found.findings)
            yield ResultTable("robustness-details", "Each finding under each other setting", found.details)

    def charts(self, found: Robustness, analysis: Analysis) -> Iterator[Chart]:
        if len(found.details):
            about = "Smaller groups give less certainty, so a hollow dot does not refute a finding."
            yield Chart(robustness_grid(found), "Does each finding hold?", about)

    def methods(self, found: Robustness) -> Iterator[str]:
        if len(found.variants):
            yield (
                "As a check of robustness, the comparison was repeated with one setting changed at a time: "
                f"{', '.join(found.variants['variant'])}."
            )


ROBUSTNESS = RobustnessCheck()
