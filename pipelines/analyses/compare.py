"""Whether and where the maps of groups, or of periods, differ."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import Field

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    Chart,
    Finding,
    Map,
    ResultTable,
    SmallMaps,
    Words,
)
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Seed, Settings, Shown, attributes_of
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.comparison_charts import difference_plot
from learnmap.pipelines.figures.maps.comparison_maps import group_scene, pair_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair, compare_maps, groups
from learnmap.pipelines.inference.comparison.defaults import (
    grade_attribute,
    halves,
    largest_levels,
    middle_day,
)
from learnmap.pipelines.inference.comparison.differences import Pair
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.periods import session_days
from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.inference.comparison.sentences import about_method, about_sizes, largest_first
from learnmap.pipelines.inference.comparison.splits import is_cut_by_default, level_names
from learnmap.pipelines.inference.findings import about_grades
from learnmap.pipelines.inference.tallies import Weight
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import find_column

TEST_COLUMNS = ["first", "second", "difference", "low", "high", "p", "q", "significant"]


class CompareSettings(Settings):
    by: str | None = None
    split: str | None = None  # as `lm.compare` takes it
    levels: tuple[str, ...] | None = None
    periods: Literal["day", "ranges"] | None = None  # instead of `by`
    day: date | None = None
    first_range: tuple[date, date] | None = None
    second_range: tuple[date, date] | None = None
    weight: Weight = "events"
    draws: Annotated[int, Field(ge=1)] | None = None
    seed: Seed = 0
    pair: Shown[tuple[str, str] | None] = None  # the names of two among more groups

    @property
    def used_attributes(self) -> tuple[str, ...]:
        return (self.by,) if self.by else ()

    def for_other_groups(self, **groups: Any) -> Self:
        """Return settings that test these groups in the same way."""
        return type(self)(weight=self.weight, draws=self.draws, seed=self.seed, **groups)

    def completed(self, sessions: Sequences, attributes: pd.DataFrame) -> Self:
        """Fill in defaults that suit the log. What was chosen for another gradebook gives way to them.

        `by` and `periods` may both be None.
        """
        if self.periods and sessions.log.clock == "calendar":
            later, earlier = halves(sessions)
            return self.model_copy(
                update={
                    "by": None,
                    "day": self.day or middle_day(sessions),
                    "first_range": self.first_range or later,
                    "second_range": self.second_range or earlier,
                }
            )
        chosen = self
        if self.by not in sessions.log.learners:
            # The other choices were made for the default, unless they name an attribute that is gone.
            chosen = (self.for_other_groups() if self.by else self).model_copy(
                update={"by": grade_attribute(attributes)}
            )
        update: dict[str, object] = {"periods": None}
        if chosen.by in attributes:
            values = attributes[chosen.by]
            split = chosen.split or ("median" if is_cut_by_default(values) else "levels")
            levels = largest_levels(values) if chosen.levels is None else chosen.levels
            update |= {"split": split, "levels": levels if split == "levels" else None}
        return chosen.model_copy(update=update)

    def grouping(self, sessions: Sequences) -> Grouping:
        """Return the groups that these settings name, once they are `completed`."""
        if self.periods == "day":
            return groups(sessions, periods=self.day)
        if self.periods and self.first_range and self.second_range:
            return groups(sessions, periods=[self.first_range, self.second_range])
        return groups(sessions, self.by, split=self.split, levels=self.levels)


class Compare(Definition[CompareSettings, Comparison]):
    name = "compare"
    title = "Comparison"
    called = "the comparison"
    settings = CompareSettings
    always = False
    result_type = Comparison

    def carried(self, settings: CompareSettings, sessions: Sequences) -> tuple[CompareSettings, list[str]]:
        if settings.periods:
            return _with_known_periods(settings, sessions)
        return _with_known_levels(settings, settings.by, sessions) if settings.by else (settings, [])

    def question(self, settings: CompareSettings, analysis: Analysis) -> CompareSettings:
        return settings.completed(analysis.sessions, analysis.attributes).without_shown()

    def run(self, settings: CompareSettings, analysis: Analysis) -> Comparison:
        grouping = settings.grouping(analysis.sessions)
        return compare_maps(grouping, weight=settings.weight, seed=settings.seed, draws=settings.draws)

    def pair(self, analysis: Analysis) -> MapPair:
        """Return the two groups that are drawn."""
        comparison, chosen = analysis.require(self), analysis.settings(self).pair
        return next((pair for pair in comparison.pairs if pair.names == chosen), comparison.main)

    def for_recipe(self, settings: CompareSettings, analysis: Analysis) -> CompareSettings:
        """Days and levels that the user left to the defaults stay so, to suit the next log."""
        completed = settings.completed(analysis.sessions, analysis.attributes)
        if completed.periods:
            return settings.changed(by=None, split=None, levels=None)
        levels = completed.levels if completed.levels == settings.levels else None
        return completed.changed(levels=levels, day=None, first_range=None, second_range=None)

    def findings(self, comparison: Comparison, analysis: Analysis) -> Iterator[Finding]:
        yield Finding("What differs between groups", about_grades(comparison))

    def tables(self, comparison: Comparison, analysis: Analysis) -> Iterator[ResultTable]:
        pairs, shown = comparison.pairs, self.pair(analysis)
        rows = [(one.first.name, one.first.size, one.second.name, one.second.size, one.p) for one in pairs]
        columns = ["first", "first learners", "second", "second learners", "p"]
        yield ResultTable("group-tests", "The test of the whole map", pd.DataFrame(rows, columns=columns))
        others = [(f"-{number}", pair) for number, pair in enumerate(pairs, start=1) if pair is not shown]
        for ending, pair in [("", shown), *others]:
            yield differences("transition", pair, pair.edges, ["from", "to"], ending)
            yield differences("start", pair, pair.initial, ["action"], ending)
            yield differences("action", pair, pair.frequencies, ["action"], ending)

    def maps(self, comparison: Comparison, analysis: Analysis) -> dict[str, Scene]:
        layout = analysis.class_scene.layout
        maps = {"difference": analysis.arranged(pair_scene(self.pair(analysis), layout=layout), "difference")}
        for number, group in enumerate(comparison.groups, start=1):
            maps[f"group-{number}"] = analysis.arranged(group_scene(comparison, group, layout), "groups")
        return maps

    def section(self, comparison: Comparison, analysis: Analysis) -> Iterator[Block]:
        pair, maps = self.pair(analysis), analysis.maps_of(self)
        verdict, *details = comparison.sentences_on(pair)
        yield Words(f"{verdict} {about_sizes(pair, verdict)}", role="lead")
        yield Map(maps["difference"])
        yield from (Words(sentence, role="fact") for sentence in details)
        about = "A line is a 95% interval: the range that the data leave open."
        yield Chart(difference_plot(pair, pair.edges), "How large is each difference?", about)
        yield SmallMaps(
            [
                Map(maps[f"group-{number}"], group.name, counted(group.size, "learner"))
                for number, group in enumerate(comparison.groups, start=1)
            ]
        )
        if pair.tested:
            yield Words(about_method(comparison.grouping, comparison.draws), "How this was tested", "hint")
        yield from self.folded(
            analysis, "group-tests", "transition-differences", "start-differences", "action-differences"
        )

    def methods(self, comparison: Comparison) -> Iterator[str]:
        groups = ", ".join(f"“{one.name}” (n = {one.size:,})" for one in comparison.groups)
        shuffled = (
            "swaps of each learner's periods" if comparison.grouping.paired else "permutations of learners"
        )
        yield f"The maps of {groups} were compared, with {comparison.weight} weighted equally."
        if not any(pair.tested for pair in comparison.pairs):
            yield "There was too little data to test them."
        else:
            yield (
                f"The whole map and each transition were tested by {comparison.draws:,} {shuffled} (seed "
                f"{comparison.seed}); the whole map's p is the larger of that test's and a wild bootstrap's."
            )
            if len(comparison.pairs) > 1:
                yield "It was corrected for the number of pairs (Holm, 1979)."
            yield (
                f"A transition was taken to differ when that p and its own q were at most {ALPHA} "
                "(Benjamini & Hochberg, 1995)."
            )


def differences(noun: str, pair: Pair, rows: pd.DataFrame, keys: list[str], ending: str = "") -> ResultTable:
    """Make the table of a pair's tests, which says who `first` and `second` are."""
    named = {"first group": pair.first.name, "second group": pair.second.name}
    frame = largest_first(rows)[keys + TEST_COLUMNS].reset_index(drop=True).assign(**named)
    caption = f"{noun.capitalize()}s: {pair.name}, with 95% intervals"
    return ResultTable(f"{noun}-differences{ending}", caption, frame, in_caption=tuple(named))


def _with_known_periods(chosen: CompareSettings, sessions: Sequences) -> tuple[CompareSettings, list[str]]:
    if sessions.log.clock != "calendar":
        raise LearnmapError("This log has no dates, so it has no periods. Compare by an attribute instead.")
    days = session_days(sessions)
    first, last = days.min().item(), days.max().item()
    ranges = filter(None, (chosen.first_range, chosen.second_range))
    outside = any(end < first or last < start for start, end in ranges)
    if (chosen.day and not first < chosen.day <= last) if chosen.periods == "day" else outside:
        note = "The recipe's periods lie outside this log, so its two halves are compared."
        return chosen.changed(day=None, first_range=None, second_range=None), [note]
    return chosen, []


def _with_known_levels(
    chosen: CompareSettings, by: str, sessions: Sequences
) -> tuple[CompareSettings, list[str]]:
    by = find_column(sessions.log.learners.columns, by, "the learners' attributes")
    attributes = attributes_of(sessions)
    known = level_names(attributes[by].dropna()) if chosen.levels and by in attributes else chosen.levels
    present = tuple(level for level in chosen.levels or () if level in (known or ()))
    if not chosen.levels or present == chosen.levels:
        return chosen.changed(by=by), []
    used = "the others" if len(present) > 1 else "the largest groups"
    note = f"This log lacks some of the recipe's groups, so {used} are compared."
    return chosen.changed(by=by, levels=present if len(present) > 1 else None), [note]


COMPARE = Compare()
