"""A later export of a course, taken together with the export that was read before it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.importing.building import build_log
from learnmap.pipelines.logs.importing.recognition import recognise
from learnmap.pipelines.logs.items import item_column, titles
from learnmap.pipelines.logs.recipe import Coding, DateOrder, Recipe
from learnmap.pipelines.logs.sources.source import FILE
from learnmap.pipelines.text.names import told_apart

MOST = 0.5
ON_KNOWN_ITEMS = 0.25  # of the events; in a later week most are on new items, but not the course's page
LIKE_TITLES = 0.75  # the share of their letters that two titles have in common
LONGEST_TITLE = 200
USER_ID = "User id"

Relation = Literal["same class", "another term", "other learners"]


@dataclass(frozen=True, eq=False)
class Export:
    """Some files, with every row that a person caused, whatever the recipe leaves out or renames."""

    log: EventLog
    parts: list[Table]
    beside: list[Table]  # what came with the log, such as grades

    @classmethod
    def read(cls, opened: Tables, recipe: Recipe) -> "Export":
        bare = replace(
            recipe.of_log_alone,
            keep_staff=True,
            keep_automatic=True,
            staff=(),
            not_staff=(),
            coding=Coding(level=recipe.coding.level, rules=recipe.coding.rules),
        )
        source, parts, beside = recognise(opened.tables, bare)
        return cls(build_log(source, parts, bare), parts, beside)

    @cached_property
    def moments(self) -> pd.DataFrame:
        """Return each event's `learner`, its `time`, and its `turn` among that learner's at that time."""
        events = self.log.events
        moments = pd.DataFrame({"learner": events["learner"], "time": events["time"]})
        turn = moments.groupby(["learner", "time"], observed=True, dropna=False).cumcount()
        return moments.assign(turn=turn)

    @property
    def subjects(self) -> pd.Series:
        """Return the item of each event, or its action where the log has no items."""
        return self.log.events[item_column(self.log) or "action"]

    @property
    def title(self) -> str:
        """Return the title of what is visited most, which as a rule is the course's own page."""
        return "".join(titles([str(name)[:LONGEST_TITLE] for name in self.subjects.mode()[:1]]))


@dataclass(frozen=True, eq=False)
class TwoExports:
    earlier: Export
    later: Export

    @cached_property
    def renamed(self) -> dict[str, str]:
        """Return the new names of the people whom the later export calls otherwise."""
        old, new = (one.log.identities.get(USER_ID) for one in (self.earlier, self.later))
        if old is None or new is None:
            return {}
        old, new = (ids.dropna().drop_duplicates(keep=False) for ids in (old, new))
        names = old.map(dict(zip(new, new.index, strict=True))).dropna()
        return {str(was): now for was, now in names.items() if was not in new.index}

    @cached_property
    def position_in_later(self) -> NDArray[np.intp]:
        """Return, for each earlier event, the later export's event at the same moment, or else -1."""
        old = self.earlier.moments
        named = old.assign(learner=old["learner"].map(lambda name: self.renamed.get(name, name)))
        return _index(self.later.moments).get_indexer(_index(named))

    @property
    def later_holds_all(self) -> bool:
        return bool((self.position_in_later >= 0).all())

    @property
    def relation(self) -> Relation | None:
        """Say how the later export goes with the earlier one, or return None if it is of another course."""
        old, new = self.earlier.log, self.later.log
        is_known = self.later.subjects.isin(self.earlier.subjects.dropna().unique())
        shared = np.count_nonzero(self.position_in_later >= 0)
        if old.first is None or new.first is None or old.report.columns["learner"] == FILE:
            # Without dates, two files say nothing of which came first.
            return "same class" if self.later_holds_all and self._has_the_same_actions else None
        if shared > MOST * min(len(old.events), len(new.events)):
            return "same class"
        has_known_items = is_known.mean() >= ON_KNOWN_ITEMS
        people = {self.renamed.get(name, name) for name in old.learners.index}
        if len(people & set(new.learners.index)) > MOST * min(len(people), len(new.learners)):
            return "same class" if has_known_items else None
        # Each term may have a course of its own, such as “Java (Fall 2019)” and “Java (Spring 2020)”.
        has_like_title = SequenceMatcher(None, self.earlier.title, self.later.title).ratio() >= LIKE_TITLES
        has_no_years = "without a year" in old.report.time_format  # so that it cannot hold two terms
        if has_no_years or not (has_known_items or has_like_title):
            return None
        (first, last), (next_first, next_last) = (
            one.events["time"].quantile([0.1, 0.9]) for one in (old, new)
        )
        if next_first > last or next_last < first:
            return "another term"
        return "other learners" if has_known_items else None

    @property
    def _has_the_same_actions(self) -> bool:
        old, new = (one.log.events["action"].to_numpy(object) for one in (self.earlier, self.later))
        return bool((old == new[self.position_in_later]).all())

    @cached_property
    def tables(self) -> tuple[Table, ...]:
        """Return the tables of both as one log's. The reader counts the rows that they share once."""
        kept = [*self._earlier_parts, *self.earlier.beside]
        names = told_apart(table.name for table in (*kept, *self.later.parts))[len(kept) :]
        later = [replace(part, name=name) for part, name in zip(self.later.parts, names, strict=True)]
        return (*self._earlier_parts, *later, *self.earlier.beside)

    @cached_property
    def _earlier_parts(self) -> list[Table]:
        if self.later_holds_all:
            return []
        if not self.earlier.log.holds_totals:
            return self.earlier.parts
        # A day that was not over when it was first exported has higher totals now.
        days = ["learner", "time"]
        is_outdated = _index(self.earlier.moments[days]).isin(_index(self.later.moments[days]))
        keep = np.ones(len(self.earlier.log.report.table), bool)
        keep[self.earlier.log.events["row"].to_numpy()[is_outdated]] = False
        ends = np.cumsum([len(part.cells) for part in self.earlier.parts])
        return [
            replace(part, cells=part.cells[own].reset_index(drop=True))
            for part, own in zip(self.earlier.parts, np.split(keep, ends[:-1]), strict=True)
            if own.any()
        ]

    def recipe(self, before: Recipe) -> Recipe:
        """Return the recipe for `tables`, with people under their present names."""
        staff, not_staff = (
            tuple(self.renamed.get(name, name) if self.later_holds_all else name for name in names)
            for names in (before.staff, before.not_staff)
        )
        year = before.year and max(before.year, self.later.log.recipe.year or 0)
        return replace(before, staff=staff, not_staff=not_staff, year=year)

    def row_now(self, row: int) -> int:
        """Return the row in `tables` of the event that had this row in the earlier export."""
        at = self._earlier_rows.get_indexer(pd.Index([row]))[0]
        if at < 0 or not self.later_holds_all:
            return row
        return int(self.later.log.events["row"].iloc[self.position_in_later[at]])

    @cached_property
    def _earlier_rows(self) -> pd.Index:
        return pd.Index(self.earlier.log.events["row"])


def two_exports(earlier: Tables, later: Tables, recipe: Recipe) -> TwoExports | None:
    """Return both as read by the earlier one's recipe, or None unless they are of one course."""
    try:
        source = recognise(earlier.tables, recipe)[0]
        if source.is_wide or recognise(later.tables, recipe)[0] is not source:
            return None
        old = Export.read(earlier, recipe)
    except LearnmapError:
        return None
    readings = []
    for year in (recipe.year, recipe.year + 1) if recipe.year else (None,):
        with suppress(LearnmapError):
            readings.append(TwoExports(old, _read_like(old, later, replace(recipe, year=year))))
    # Where dates have no year, the export lies in the year in which it shares events, or else follows on.
    both = max(readings, key=lambda one: ((one.position_in_later >= 0).any(), _follows(one)), default=None)
    return both if both and both.later.log.clock == old.log.clock and both.relation else None


def _read_like(earlier: Export, later: Tables, recipe: Recipe) -> Export:
    """One week's dates may not show which number is the day, but the earlier export's did."""
    try:
        return Export.read(later, recipe)
    except AmbiguityError:
        order = next((one for one in get_args(DateOrder) if one in earlier.log.report.time_format), None)
        return Export.read(later, replace(recipe, date_order=order))


def _follows(both: TwoExports) -> bool:
    old, new = both.earlier.log.last, both.later.log.last
    return old is not None and new is not None and new >= old


def _index(columns: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(columns)
