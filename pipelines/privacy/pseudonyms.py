"""A log that can be shown to others: the same events, with nothing that says who anyone is.

Only what is known to be harmless is carried over, so a column or a field added later stays behind.
"""

import hmac
import re
import secrets
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.mentions import ROLES, is_free_text
from learnmap.pipelines.logs.pace import PACE, PACES
from learnmap.pipelines.logs.recipe import Coding, Recipe
from learnmap.pipelines.logs.report import ImportReport, LearnerMatch
from learnmap.pipelines.logs.values import distinct, recode, without_unused
from learnmap.pipelines.privacy.private_words import PrivateWords
from learnmap.pipelines.text.names import first_column, squash, told_apart

ABOUT_A_PERSON = f"name|{ROLES}|parent|address|street|postcode|zip|phone|mobile|birth"
AN_ID = r"(?i:(^|[\W_])(id|no|nr)\.?$|(user|student|learner|person)[\W_]*(id|number|code|key))|[a-z](Id|ID)$"
LONG_NUMBER = 100_000
LONGEST_LABEL = 40
COMPARED_ONLY = ("CodeStateID", "ProblemID")  # activity states ask only whether these change


def pseudonyms(names: Iterable[str], secret: str) -> dict[str, str]:
    """“Learner P01” and so on, in an order that cannot be worked out without the secret."""
    shuffled = sorted(names, key=lambda name: hmac.digest(secret.encode(), name.encode(), "sha256"))
    width = len(str(len(shuffled)))
    return {name: f"Learner P{number:0{width}}" for number, name in enumerate(shuffled, start=1)}


def pseudonymise(log: EventLog, *, secret: str | None = None, shuffle: bool = True) -> EventLog:
    """Learners are renamed as by `pseudonyms`, and sorted anew, since their order would give them away.

    Times, actions, grades and groups stay. One secret always gives the same pseudonyms, and must
    not travel with the result; without one they are drawn afresh. Without `shuffle`, positions in the
    real log still hold, and whatever lists the learners has to sort them.
    """
    names = pseudonyms(log.learners.index, secret or secrets.token_hex())
    if not shuffle:
        names = {name: names[name] for name in log.learners.index}
    words = PrivateWords(log)
    events = _events(log, names, words)
    index = pd.Index(names.values(), dtype="str", name="learner")
    return EventLog(
        events=events,
        learners=_attributes(log.learners.loc[list(names)].set_axis(index), words),
        identities=pd.DataFrame(index=index),
        clock=log.clock,
        report=_report(log.report, events, names),
        recipe=session_settings(log.recipe),
    )


def session_settings(recipe: Recipe) -> Recipe:
    """The part of a recipe that cuts a log into sessions. The rest may name people."""
    return Recipe(
        gap=recipe.gap,
        min_length=recipe.min_length,
        max_length=recipe.max_length,
        coding=Coding(collapse_repeats=recipe.coding.collapse_repeats),
    )


def hidden_actions(log: EventLog, words: PrivateWords) -> list[str]:
    """The log's actions as `pseudonymise` gives them."""
    if is_free_text(log.report.columns.get("action", "")):
        return [f"Action {at + 1}" for at in range(len(log.actions))]
    return _hidden(log.actions, log, words)


def _hidden(labels: Iterable[str], log: EventLog, words: PrivateWords) -> list[str]:
    """Moodle's own words stay whole when a learner is called Page or Wiki."""
    levels = _coarse_levels(log) if log.report.source.startswith("moodle") else []
    fixed = {one for name in levels for one in distinct(log.events[name])[1]}
    return told_apart(label if label in fixed else words.hide(label) for label in labels)


def _coarse_levels(log: EventLog) -> list[str]:
    return [name for level, name in log.report.levels.items() if level != "resource" and name in log.events]


def _events(log: EventLog, names: dict[str, str], words: PrivateWords) -> pd.DataFrame:
    old = log.events
    events = old[["learner", "time", "action", "case", "row"]].assign(
        learner=old["learner"].cat.reorder_categories(list(names)).cat.rename_categories(names),
        action=old["action"].cat.rename_categories(hidden_actions(log, words)),
    )
    for name in _coarse_levels(log):
        column = without_unused(old[name])
        events[name] = recode(column, lambda values: pd.Series(_hidden(values, log, words), dtype="str"))
    if PACE in old and {squash(one) for one in old[PACE].dropna().unique()} <= set(map(squash, PACES)):
        events[PACE] = old[PACE]
    compared = [found for wanted in COMPARED_ONLY if (found := first_column(old.columns, wanted))]
    events = events.join(old[compared]).sort_values("learner", kind="stable", ignore_index=True)
    # Numbered anew, for a file that was sorted by name.
    return events.assign(
        case=(events["case"].diff() != 0).cumsum(),
        row=np.arange(len(events)),
        **{name: pd.factorize(events[name])[0] for name in compared},
    )


def _attributes(learners: pd.DataFrame, words: PrivateWords) -> pd.DataFrame:
    kept = {}
    for name, values in learners.items():
        if re.search(AN_ID, str(name)):
            continue
        if pd.api.types.is_numeric_dtype(values):
            if not _are_long_ids(values.dropna()):
                kept[name] = values
        elif _are_groups(str(name), values.dropna(), words):
            alone = values[values.notna() & ~values.duplicated(keep=False)]
            kept[name] = values.replace({one: f"Other {at}" for at, one in enumerate(alone, start=1)})
    return pd.DataFrame(kept, learners.index).set_axis(
        told_apart(words.hide(str(name)) for name in kept), axis="columns"
    )


def _are_long_ids(numbers: pd.Series) -> bool:
    return bool(((numbers % 1 == 0) & (numbers >= LONG_NUMBER)).all())


def _are_groups(name: str, values: pd.Series, words: PrivateWords) -> bool:
    labels = values.astype("str").unique()
    return (
        2 * len(labels) <= len(values)
        and all(len(label) <= LONGEST_LABEL for label in labels)
        and not is_free_text(name)
        and not re.search(ABOUT_A_PERSON, squash(name))
        and not words.found_in(labels)
    )


def _report(report: ImportReport, events: pd.DataFrame, names: dict[str, str]) -> ImportReport:
    """Rows that were left out are still counted, but are empty."""
    ends = len(events) + np.cumsum([0, *report.dropped.values()])
    return ImportReport(
        source=report.source,
        title=report.title,
        files=("the log",) * len(report.files),
        table=events.drop(columns=["case", "row"]).reindex(range(max(ends[-1], len(report.table)))),
        wide_rows=report.wide_rows,
        left_out={reason: np.arange(*ends[at : at + 2]) for at, reason in enumerate(report.left_out)},
        columns={role: role for role in ("learner", "action", "time") if role in report.columns},
        levels={level: name for level, name in report.levels.items() if name in events},
        time_format=report.time_format.partition(", such as")[0],
        row_order=report.row_order,
        tied_events=report.tied_events,
        staff=tuple(replace(one, person=f"Staff {at}") for at, one in enumerate(report.staff, start=1)),
        match=report.match and _match(report.match, names),
    )


def _match(match: LearnerMatch, names: dict[str, str]) -> LearnerMatch:
    return LearnerMatch(
        file="the table of learners",
        key="a hidden column",
        key_choices=(),
        matched=tuple(sorted(names[one] for one in match.matched)),
        only_in_log=tuple(sorted(names[one] for one in match.only_in_log)),
        only_in_table=tuple(f"Person {at + 1}" for at in range(len(match.only_in_table))),
    )
