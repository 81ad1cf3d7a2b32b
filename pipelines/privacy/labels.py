"""The labels of a log's actions and items, as others may see them.

Names that the log knows are taken out of every label. Free text may hold any other name, so a
label that comes from free text is shown only if several learners share it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.items import item_column
from learnmap.pipelines.logs.mentions import is_free_text
from learnmap.pipelines.logs.values import distinct
from learnmap.pipelines.privacy.private_words import FILE_NAME, HIDDEN, WORD, PrivateWords
from learnmap.pipelines.text.names import squash, told_apart

FEWEST_LEARNERS = 5
SHORTEST_PIECE = 3
ITEMS = "resource"  # the level of coding whose labels are titles that people typed
NAMES_OF_THINGS = "file|title|document|resource|item|page|url|path|context|object|subject|topic"
ADDRESS = re.compile(r"://|www\.|^/|\\")
KIND = re.compile(r"([^:]{2,30}): ")  # “Quiz: ” before the title of a quiz
MOODLE_KINDS = {"Course", "Category", "User"}  # of what is no item, which must not become one
SHORT_NUMBER = re.compile(r"\d{1,3}")


def shown_labels(log: EventLog, column: str, words: PrivateWords) -> dict[str, str]:
    """Each label in a column of the log's events, with what stands for it. No two become one."""
    if column == "action" and log.labelling:
        actions = shown_labels(log.labelling.sessions.log, column, words)
        return made_names(log.actions, log.labelling.noun.capitalize(), actions, words)
    labels = distinct(log.events[column])[1].astype("str").tolist()
    source = log.report.columns.get(column, column) if column == "action" else column
    noun = "Action" if column == "action" else "Item"
    if is_free_text(source):
        return {label: f"{noun} {number}" for number, label in enumerate(labels, start=1)}
    fixed, learners = _moodle_words(log), _learners_with(log, column, source)
    rare = _rare_free_text(log, source, learners) - fixed
    shared = {label: label if label in fixed else words.hide(label) for label in labels if label not in rare}
    kinds = fixed | MOODLE_KINDS | {found[1] for found in map(KIND.match, shared.values()) if found}

    def shown(label: str) -> str:
        if label in shared:
            return shared[label]
        kind = KIND.match(label)
        return kind[0] + HIDDEN if kind and kind[1] in kinds else f"Rare {noun.lower()}"

    # Those that stay as they are come first, so that none of them gets a number.
    masked = {label: shown(label) for label in labels}
    order = sorted(labels, key=lambda label: masked[label] != label)
    apart = dict(zip(order, told_apart(masked[label] for label in order), strict=True))
    return {label: apart[label] for label in labels}


def made_names(
    names: Iterable[str], noun: str, actions: Mapping[str, str], words: PrivateWords
) -> dict[str, str]:
    """Return what stands for names that were made from actions. One with a masked piece gets a number."""
    made = list(dict.fromkeys(names))
    shown = (
        f"{noun} {number}" if holds_a_piece(name, actions) else words.hide(name)
        for number, name in enumerate(made, start=1)
    )
    return dict(zip(made, told_apart(shown), strict=True))


def holds_a_piece(name: str, labels: Mapping[str, str]) -> bool:
    """Return whether a name holds a word, or its beginning, that masking took out of the labels."""
    shown = _all_words(labels.values())
    pieces = tuple(word for word in _all_words([name]) - shown if len(word) >= SHORTEST_PIECE)
    return any(word.startswith(pieces) for word in _all_words(labels) - shown)


def _all_words(texts: Iterable[str]) -> set[str]:
    return set(WORD.findall(" ".join(texts).casefold()))


def _moodle_words(log: EventLog) -> set[str]:
    """Moodle's own words stay whole, whatever its learners are called."""
    levels = log.report.levels if log.report.source.startswith("moodle") else {}
    columns = [name for level, name in levels.items() if level != ITEMS and name in log.events]
    return {label for name in columns for label in distinct(log.events[name])[1]}


def _rare_free_text(log: EventLog, source: str, learners: Counter[str]) -> set[str]:
    coding, levels = log.recipe.coding, log.report.levels
    typed_by_owner = {*(rule.action for rule in coding.rules), *(one.new for one in coding.rename)}
    rare = {label for label, count in learners.items() if count < FEWEST_LEARNERS} - typed_by_owner
    is_known_level = source in levels.values()
    is_of_items = source in (levels.get(ITEMS), item_column(log))
    if is_of_items or (not is_known_level and re.search(NAMES_OF_THINGS, squash(source))):
        return rare
    files = {label for label in rare if FILE_NAME.search(label) or ADDRESS.search(label)}
    if is_known_level:  # the platform's own list of events
        return files
    # Any other column may hold codes or free text. A code is one word, or words that many have used.
    size = len(log.learners)
    enough = min(FEWEST_LEARNERS, max(2, size / 2), size)
    usual = {word for label, count in learners.items() if count >= enough for word in _words(label)}
    return files | {label for label in rare if len(_words(label)) > 1 and not usual >= _words(label)}


def _words(label: str) -> set[str]:
    return {word for word in WORD.findall(label.casefold()) if not SHORT_NUMBER.fullmatch(word)}


def _learners_with(log: EventLog, column: str, source: str) -> Counter[str]:
    """How many learners have each label. Those whom a filter left out still count."""
    counts = _count(log.events[column], log.events["learner"])
    table, learner = log.report.table, log.report.columns.get("learner")
    if log.filters and source in table and learner in table:
        rows = np.append(log.events["row"], log.report.left_out.get("outside the filters", []))
        whole = table[[source, learner]].iloc[rows.astype(np.intp)]
        for label, count in _count(whole.iloc[:, 0], whole.iloc[:, 1]).items():
            if label in counts:
                counts[label] = max(counts[label], count)
    return counts


def _count(labels: pd.Series, learners: pd.Series) -> Counter[str]:
    (codes, values), (people, names) = distinct(labels), distinct(learners)
    pairs = pd.unique((codes.astype(np.int64) * len(names) + people)[(codes >= 0) & (people >= 0)])
    counts = np.bincount(pairs // max(len(names), 1), minlength=len(values))
    return Counter(dict(zip(values.astype("str"), counts.tolist(), strict=True)))
