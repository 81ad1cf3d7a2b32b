"""Which actions and transitions take longer in one of the compared groups."""

from collections.abc import Iterator
from dataclasses import replace

from learnmap.pipelines.analyses.compare import COMPARE, differences
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import ResultTable
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.inference.comparison.differences import SharePair
from learnmap.pipelines.inference.maps.times import TimeComparison, about_times, compare_times

Both = tuple[TimeComparison, TimeComparison]  # of actions, and of transitions


class TimeDifferences(Definition[Settings, Both]):
    name = "time-differences"
    title = "Does one group take longer?"
    called = "the comparison of times"
    part_of = COMPARE.title
    settings = Settings
    always, on_request = False, True
    needs = (COMPARE,)
    result_type = TimeComparison

    def run(self, settings: Settings, analysis: Analysis) -> Both:
        maps = analysis.require(COMPARE)
        how = {"weight": maps.weight, "draws": analysis.settings(COMPARE).draws, "seed": maps.seed}
        return compare_times(maps.grouping, **how), compare_times(maps.grouping, of="transitions", **how)  # type: ignore[arg-type]

    def pairs(self, found: Both, analysis: Analysis) -> Iterator[tuple[str, SharePair]]:
        """Yield what was timed, with the tests of the two groups that are drawn."""
        names = COMPARE.pair(analysis).names
        return zip(("action", "transition"), (one.pair(*names) for one in found), strict=True)

    def sentences(self, found: Both, analysis: Analysis) -> list[str]:
        return [about_times(pair, noun) for noun, pair in self.pairs(found, analysis)]

    def tables(self, found: Both, analysis: Analysis) -> Iterator[ResultTable]:
        for noun, pair in self.pairs(found, analysis):
            keys = ["action"] if noun == "action" else ["from", "to"]
            table = differences(f"{noun}-time", pair, pair.table, [*keys, "first_median", "second_median"])
            caption = f"{noun.capitalize()}s' median seconds, and shares of long stays: {pair.name}"
            yield replace(table, caption=caption)

    def methods(self, found: Both | TimeComparison) -> Iterator[str]:
        yield (
            "Times were compared as the share of each action's or transition's stays that lasted longer than "
            "its median over all groups, with the test that served for the maps."
        )


TIME_DIFFERENCES = TimeDifferences()
