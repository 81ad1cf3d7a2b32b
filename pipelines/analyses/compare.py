"""Whether and where the maps of groups, or of periods, differ."""

from collections.abc import Iterator
from dataclasses import replace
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
from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair, compare_maps
from learnmap.pipelines.inference.comparison.defaults import (
    grade_attribute,
    halves,
    largest_levels,
    middle_day,
)
from learnmap.pipelines.inference.comparison.design import ACTIVITY, LEARNER
from learnmap.pipelines.inference.comparison.differences import Pair
from learnmap.pipelines.inference.comparison.forming import groups
from learnmap.pipelines.inference.comparison.groups import Grouping, Periods, WholeTest
from learnmap.pipelines.inference.comparison.methods import methods_of
from learnmap.pipelines.inference.comparison.periods import session_days
from learnmap.pipelines.inference.comparison.phases import event_column, event_values
from learnmap.pipelines.inference.comparison.sentences import about_method, about_sizes, largest_first
from learnmap.pipelines.inference.comparison.splits import (
    MOST_GROUPS,
    NO_SPLIT,
    is_cut_by_default,
    level_names,
)
from learnmap.pipelines.inference.comparison.teams import nesting_column
from learnmap.pipelines.inference.findings import about_grades, size_of
from learnmap.pipelines.inference.tallies import Weight
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import find_column

TEST_COLUMNS = ["first", "second", "difference", "low", "high", "p", "q", "significant"]


class CompareSettings(Settings):
    by: str | None = None
    split: Annotated[str | None, Field(examples=[NO_SPLIT])] = None  # as `lm.compare` takes it
    levels: tuple[str, ...] | None = None
    periods: Literal["day", "ranges"] | None = None  # with `by`, the groups' changes are compared
    day: date | None = None
    first_range: tuple[date, date] | None = None
    second_range: tuple[date, date] | None = None
    unit: Annotated[str | None, Field(examples=[LEARNER])] = None  # None finds the teams, if there are any
    within: str | None = None
    adjust: Annotated[tuple[str, ...], Field(examples=[ACTIVITY])] = ()
    whole_test: WholeTest = "likeness"
    weight: Weight = "events"
    draws: Annotated[int, Field(ge=1)] | None = None
    seed: Seed = 0
    pair: Shown[tuple[str, str] | None] = None  # the names of two among more groups

    @property
    def used_attributes(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.by, self.unit, self.within, *self.adjust)))

    def for_other_groups(self, **groups: Any) -> Self:
        """Return settings that test these groups in the same way."""
        return type(self)(weight=self.weight, draws=self.draws, seed=self.seed, **groups)

    def completed(self, sessions: Sequences, attributes: pd.DataFrame) -> Self:
        """Fill in defaults that suit the log. What was chosen for another gradebook gives way to them.

        `by` and `periods` may both be None.
        """
        log, chosen = sessions.log, self
        column = self.by and event_column(log, self.by)
        is_known = self.by in log.learners or column
        update: dict[str, object] = {"periods": None}
        if self.periods and log.clock == "calendar" and not column:
            later, earlier = halves(sessions)
            update = {
                "by": self.by if is_known else None,
                "day": self.day or middle_day(sessions),
                "first_range": self.first_range or later,
                "second_range": self.second_range or earlier,
            }
        elif not is_known:
            # The other choices were made for the default, unless they name an attribute that is gone.
            chosen = (self.for_other_groups() if self.by else self).model_copy(
                update={"by": grade_attribute(attributes)}
            )
        if chosen.by in attributes or column:
            values = event_values(sessions, column) if column else attributes[str(chosen.by)]
            is_cut = is_cut_by_default(values) and not (column and values.nunique() <= MOST_GROUPS)
            split = chosen.split or ("median" if is_cut else "levels")
            levels = largest_levels(values) if chosen.levels is None else chosen.levels
            update |= {"split": split, "levels": levels if split == "levels" else None}
        return chosen.model_copy(update=update)

    def found_unit(self, attributes: pd.DataFrame) -> str | None:
        """Return the column of teams that these settings test as wholes without naming it."""
        if self.unit or self.by not in attributes:
            return None
        return nesting_column(attributes, attributes[self.by])

    def grouping(self, sessions: Sequences) -> Grouping:
        """Return the groups that these settings name, once they are `completed`."""
        periods: Periods | None = self.day if self.periods == "day" else None
        if self.periods == "ranges" and self.first_range and self.second_range:
            periods = [self.first_range, self.second_range]
        how = self.model_dump(include={"unit", "within", "adjust", *(("split", "levels") if self.by else ())})
        return replace(groups(sessions, self.by, periods=periods, **how), whole_test=self.whole_test)


class CompareQuestion(CompareSettings):
    """It also names the teams that were found, so that a stored result does not outlive them."""

    teams: str | None = None

    @property
    def used_attributes(self) -> tuple[str, ...]:
        return (*super().used_attributes, *filter(None, [self.teams]))


class Compare(Definition[CompareSettings, Comparison]):
    name = "compare"
    title = "Comparison"
    called = "the comparison"
    settings = CompareSettings
    always = False
    result_type = Comparison
    question_type = CompareQuestion

    def carried(self, settings: CompareSettings, sessions: Sequences) -> tuple[CompareSettings, list[str]]:
        notes: list[str] = []
        if settings.periods:
            settings, notes = _with_known_periods(settings, sessions)
        if settings.by and not event_column(sessions.log, settings.by):
            settings, more = _with_known_levels(settings, settings.by, sessions)
            notes += more
        return settings, notes

    def question(self, settings: CompareSettings, analysis: Analysis) -> CompareQuestion:
        def asked() -> CompareQuestion:
            completed = settings.completed(analysis.sessions, analysis.attributes).without_shown()
            return CompareQuestion(**dict(completed), teams=completed.found_unit(analysis.attributes))

        return analysis.cached(("what to compare", settings.model_dump_json()), asked)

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
        levels = completed.levels if completed.levels == settings.levels else None
        if completed.periods:
            split = completed.split if completed.by else None
            return settings.changed(by=completed.by, split=split, levels=levels if completed.by else None)
        return completed.changed(levels=levels, day=None, first_range=None, second_range=None)

    def findings(self, comparison: Comparison, analysis: Analysis) -> Iterator[Finding]:
        yield Finding("What differs between groups", about_grades(comparison), size_of(comparison))

    def tables(self, comparison: Comparison, analysis: Analysis) -> Iterator[ResultTable]:
        pairs, shown = comparison.pairs, self.pair(analysis)
        rows = [
            (one.first.name, one.first.size, one.second.name, one.second.size, one.p, one.effect)
            for one in pairs
        ]
        columns = ["first", "first learners", "second", "second learners", "p", "effect"]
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
        return methods_of(comparison)


def differences(noun: str, pair: Pair, rows: pd.DataFrame, keys: list[str], ending: str = "") -> ResultTable:
    """Make the table of a pair's tests, which says who `first` and `second` are."""
    named = {"first group": pair.first.name, "second group": pair.second.name}
    slope = ["slope"] if "slope" in rows else []
    frame = largest_first(rows)[keys + TEST_COLUMNS + slope].reset_index(drop=True).assign(**named)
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
