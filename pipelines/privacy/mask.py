"""The one door for everything that leaves: links, reports, tables, XES, saved models and figures.

A mask builds its log from only what is known to be harmless or was chosen by the owner, so a
column or a field that is added later stays behind. Whatever is computed from that log is safe.
"""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.from_labels import source_of
from learnmap.pipelines.logs.items import HANDS_IN_COLUMN, hands_in, item_column
from learnmap.pipelines.logs.mentions import OF_PEOPLE
from learnmap.pipelines.logs.pace import PACE, PACES
from learnmap.pipelines.logs.recipe import AttributeFilter, Filters
from learnmap.pipelines.logs.runs import EXERCISE, VERDICT
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.sources.daily_totals import CLICKS
from learnmap.pipelines.logs.values import recode, without_unused
from learnmap.pipelines.privacy.disclosure import Disclosure, is_text, lettered_levels
from learnmap.pipelines.privacy.labels import shown_labels
from learnmap.pipelines.privacy.private_words import PrivateWords
from learnmap.pipelines.privacy.pseudonyms import pseudonyms, report_without_names, session_settings
from learnmap.pipelines.text.names import first_column, squash, told_apart

HIDDEN_ATTRIBUTE = "a hidden attribute"
COMPARED_ONLY = ("CodeStateID", "ProblemID")  # activity states ask only whether these change
Settings = TypeVar("Settings", bound=BaseModel)


@dataclass(frozen=True, eq=False, repr=False)
class Mask:
    """What stands for each name of a log. Every part is worked out when it is first needed.

    One secret always gives the same pseudonyms, and must not travel with the result.
    """

    real: EventLog
    disclosure: Disclosure = field(default_factory=Disclosure)
    secret: str = field(default_factory=secrets.token_hex)
    _labels: dict[str, dict[str, str]] = field(default_factory=dict, init=False)

    def showing(self, disclosure: Disclosure) -> "Mask":
        """Return the same mask with other attributes. What is known about the labels is shared."""
        other = replace(self, disclosure=disclosure)
        vars(other).update(words=self.words, _labels=self._labels)
        return other

    @cached_property
    def words(self) -> PrivateWords:
        return PrivateWords(source_of(self.real))

    def hide(self, typed: str) -> str:
        """Text that the owner typed, without the names of the log's people."""
        return self.words.hide(typed)

    @cached_property
    def learners(self) -> dict[str, str]:
        """Each learner's pseudonym, in the order of the pseudonyms."""
        return pseudonyms(self.real.learners.index, self.secret)

    @property
    def actions(self) -> dict[str, str]:
        return self.labels("action")

    def labels(self, column: str) -> dict[str, str]:
        """What stands for each label in a column of the events, such as the titles of items."""
        if column not in self._labels:
            self._labels[column] = shown_labels(self.real, column, self.words)
        return self._labels[column]

    @cached_property
    def attributes(self) -> dict[str, str]:
        """The chosen attributes, each with the name that it is shown under."""
        wanted = {*self.disclosure.attributes, *self.disclosure.levels}
        chosen = [name for name in self.real.learners if name in wanted]
        return dict(zip(chosen, told_apart(self.hide(str(name)) for name in chosen), strict=True))

    def attribute(self, name: object) -> str:
        return self.attributes.get(str(name), HIDDEN_ATTRIBUTE)

    def levels(self, name: str) -> dict[str, str]:
        """What stands for each level of an attribute. A number has none.

        Where the owner chose to show the text, learners' names are still taken out of it.
        """
        values = self.real.learners[name]
        lettered = lettered_levels(values) if is_text(values) else {}
        if name not in self.disclosure.levels:
            return lettered
        words = PrivateWords(self.real, learners_only=True)
        return dict(zip(lettered, told_apart(map(words.hide, lettered)), strict=True))

    @cached_property
    def log(self) -> EventLog:
        """The masked log in the real one's order, so that every code and position still holds.

        That order is the alphabet's. Whatever lists learners must therefore sort them anew.
        """
        return self._log({name: self.learners[name] for name in self.real.learners.index})

    @cached_property
    def shuffled_log(self) -> EventLog:
        """The masked log in the order of its pseudonyms, which is safe to hand over whole."""
        return self._log(self.learners)

    def sessions(self, real: Sequences, log: EventLog | None = None) -> Sequences:
        """The same sessions over the masked log."""
        left_out = {reason: np.arange(count) for reason, count in real.report.dropped.items()}
        return replace(real, log=log or self.log, report=replace(self.log.report, left_out=left_out))

    def filters(self, real: Filters) -> Filters:
        attributes = tuple(AttributeFilter(self.attribute(one.column)) for one in real.attributes)
        learners = tuple(map(str, range(len(real.learners))))  # they are only counted
        return replace(real, attributes=attributes, learners=learners)

    def settings(self, real: Settings) -> Settings:
        """The settings of any analysis, with every name in them as the masked log has it."""
        names = self.learners | dict.fromkeys(self.real.learners, HIDDEN_ATTRIBUTE)
        for attribute in self.attributes:
            names |= self.levels(attribute)
        for column in self.label_columns:
            names |= self.labels(column)
        names |= self.attributes
        choices = set(texts_in(type(real).model_json_schema()))

        def shown(text: str) -> str:
            is_plain = text in choices or re.fullmatch(r"[\d.%]+", text)  # such as a cut at 50
            return text if is_plain else names.get(text) or self.hide(text)

        plain = real.model_dump(exclude_unset=True, by_alias=True)
        return type(real).model_validate(replacing_texts(plain, shown))

    @property
    def label_columns(self) -> list[str]:
        """The columns whose labels are carried over: the levels of coding, the item, then the action."""
        levels = dict.fromkeys(filter(None, [*self.real.report.levels.values(), item_column(self.real)]))
        columns = [name for name in levels if not re.fullmatch(OF_PEOPLE, squash(name))]
        return [*(name for name in columns if name in self.real.events and name != "action"), "action"]

    def _log(self, names: dict[str, str]) -> EventLog:
        events, index = self._events(names), pd.Index(names.values(), dtype="str", name="learner")
        learners = pd.DataFrame(index=index)
        for name, shown in self.attributes.items():
            values = self.real.learners[name].loc[list(names)].set_axis(index)
            learners[shown] = values.astype("str").map(self.levels(name)) if is_text(values) else values
        return EventLog(
            events=events,
            learners=learners,
            identities=pd.DataFrame(index=index),
            clock=self.real.clock,
            report=report_without_names(self.real.report, events, names),
            recipe=session_settings(self.real.recipe),
            filters=tuple(map(self.filters, self.real.filters)),
            calendar_before_filters=self.real.calendar_before_filters,
        )

    def _events(self, names: dict[str, str]) -> pd.DataFrame:
        old = self.real.events
        events = old[["learner", "time", "action", "case", "row"]].assign(
            learner=old["learner"].cat.reorder_categories(list(names)).cat.rename_categories(names),
            action=old["action"].cat.rename_categories(list(self.actions.values())),
        )
        for name in self.label_columns[:-1]:
            events[name] = self._relabelled(name)
        if PACE in old and {squash(one) for one in old[PACE].dropna().unique()} <= set(map(squash, PACES)):
            events[PACE] = old[PACE]
        events[HANDS_IN_COLUMN] = hands_in(old)  # the columns that say so may stay behind
        if VERDICT in old and EXERCISE in old:  # which only a robot log is given
            numbers = pd.Series(pd.factorize(old[EXERCISE])[0], old.index)
            events[VERDICT], events[EXERCISE] = old[VERDICT], numbers.where(numbers >= 0)
        if self.real.holds_totals:
            events[CLICKS] = old[CLICKS]
        found = (first_column(old.columns, wanted) for wanted in COMPARED_ONLY)
        compared = [name for name in found if name and name not in events]
        events = events.join(old[compared]).sort_values("learner", kind="stable", ignore_index=True)
        # Numbered anew, for a file that was sorted by name.
        return events.assign(
            case=(events["case"].diff() != 0).cumsum(),
            row=np.arange(len(events)),
            **{name: pd.factorize(events[name])[0] for name in compared},
        )

    def _relabelled(self, column: str) -> pd.Series:
        labels = self.labels(column)
        return recode(without_unused(self.real.events[column]), lambda old: old.astype("str").map(labels))


def replacing_texts(plain: Any, change: Callable[[str], str]) -> Any:
    """Return JSON data with every text changed, its keys too."""
    if isinstance(plain, dict):
        return dict(replacing_texts(list(plain.items()), change))
    if isinstance(plain, list | tuple):
        return [replacing_texts(part, change) for part in plain]
    return change(plain) if isinstance(plain, str) else plain


def texts_in(plain: Any) -> list[str]:
    """Every text in some JSON data, with its keys."""
    if isinstance(plain, dict | list | tuple):
        return [
            text for part in (plain.items() if isinstance(plain, dict) else plain) for text in texts_in(part)
        ]
    return [plain] if isinstance(plain, str) else []
