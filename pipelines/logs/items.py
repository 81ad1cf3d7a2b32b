"""Items are a course's own pages, files and quizzes. This module finds which one each event is about."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.navigation import navigation_actions
from learnmap.pipelines.logs.sources.source import cells
from learnmap.pipelines.logs.values import distinct, holds, matches, where
from learnmap.pipelines.text.names import first_column

NO_ITEM = -1
# The likeliest first, for a source that does not say which column is its resource.
ITEM_COLUMNS = (
    *("event context", "item", "item name", "item id", "resource", "resource name", "resource id"),
    *("content", "content name", "content id", "activity name", "object", "object name", "object id"),
    *("page", "page title", "material", "module name", "exercise", "problem", "lesson", "url"),
)
# Moodle gives these to what is not in the course, and to everything that has been deleted from it.
NOT_AN_ITEM = r"^((Course|User|Category): .*|System|Other|Front page|-)$"
ABOUT_NO_ITEM, TICKED_OFF = r"^(People|Course admin)$", r"^Progress$"  # categories
DESCRIBING_COLUMNS = ("action", "Category", "Event", "Event name", "Verb")
HANDS_IN = r"submitted|(^|[^a-z])submit($|[^a-z])|^submissions?$|(hand|turn)(ed)?.in($|[^a-z])"
HANDS_IN_COLUMN = "Hands in"  # of a masked log
KIND = r"^[^:\d]{2,30}( \d)?: (?=\S)"
ONLY_LOOKS = r"view"


@dataclass(frozen=True, eq=False)
class Items:
    """The items of a log, and what each of its events has to do with them."""

    names: tuple[str, ...]
    codes: NDArray[np.int32]  # (events,) positions in `names`, or NO_ITEM
    hands_in: NDArray[np.bool_]  # (events,) whether the learner hands work in


def item_column(log: EventLog) -> str | None:
    """Return the column of the log's events that names items, if it has one."""
    # In XES a resource is a person.
    declared = None if log.report.source == "xes" else log.report.levels.get("resource")
    return first_column(log.events.columns, *filter(None, [declared]), *ITEM_COLUMNS)


def find_items(log: EventLog) -> Items:
    """Return the items of a log. One without a column of items has none."""
    events, column = log.events, item_column(log)
    if column is None:
        return Items((), np.full(len(events), NO_ITEM, np.int32), hands_in(events))
    codes, names = distinct(events[column])
    names = names.astype("str")
    passing = where(events["action"], lambda actions: actions.isin(navigation_actions(log)))
    category = cells(events, "Category")
    # The course itself is where most events are navigation, in whatever language it is named. What is
    # only ever ticked off, such as a label, cannot be opened.
    vote = np.select([passing | matches(category, ABOUT_NO_ITEM), matches(category, TICKED_OFF)], [-1, 0], 1)
    votes = np.bincount(codes + 1, vote, len(names) + 1)[1:]
    is_item = (votes > 0) & ~holds(names, NOT_AN_ITEM)
    positions = np.append(np.where(is_item, np.cumsum(is_item) - 1, NO_ITEM), NO_ITEM).astype(np.int32)
    return Items(tuple(names[is_item]), positions[codes], hands_in(events))


def titles(names: Sequence[str]) -> list[str]:
    """Return items' names without a kind in front, such as “File: ”, where that keeps them distinct."""
    names = [" ".join(name.split()) for name in names]
    short = [re.sub(KIND, "", name) for name in names]
    uses = Counter(short)
    all_have_kinds = sum(map(str.__ne__, short, names)) >= 0.8 * len(names)
    return [
        one if all_have_kinds and uses[one] == 1 else name for one, name in zip(short, names, strict=True)
    ]


def hands_in(events: pd.DataFrame) -> NDArray[np.bool_]:
    """Return, for each event, whether the learner hands work in."""
    if HANDS_IN_COLUMN in events and events[HANDS_IN_COLUMN].dtype == bool:
        return events[HANDS_IN_COLUMN].to_numpy()
    found = np.zeros(len(events), bool)
    for column in {first_column(events.columns, name) for name in DESCRIBING_COLUMNS} - {None}:
        found |= where(events[column], lambda words: holds(words, HANDS_IN) & ~holds(words, ONLY_LOOKS))
    return found
