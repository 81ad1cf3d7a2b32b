"""Matching the rows of one table of grades and attributes to a log's learners.

Keys match when they are equal apart from letter case, spacing and leading zeros. Nothing looser is tried.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.importing.labels import folded_case
from learnmap.pipelines.logs.importing.recognition import is_quiz_report
from learnmap.pipelines.logs.learners.attributes import (
    NO_VALUE,
    identifiers,
    name_columns,
    texts_of,
    typed_attributes,
)
from learnmap.pipelines.logs.learners.gradebook import best_attempts, tidy_gradebook
from learnmap.pipelines.logs.learners.graded_items import a_column_per_item
from learnmap.pipelines.logs.learners.letters import LETTER
from learnmap.pipelines.logs.learners.numbers import GRADE
from learnmap.pipelines.logs.report import BLANK, LearnerMatch
from learnmap.pipelines.logs.times.column import NUMBER
from learnmap.pipelines.text.names import find_column, first_column, quoted

CANVAS_GLOBAL_ID = r"[0-9]{1,6}(0000[0-9]{9})"
Key = tuple[str, pd.Series]  # the name of a key, and one way to spell it in each row


class TableQuestionError(AmbiguityError):
    """A question about one table of learners, which leaving that `table` out also settles."""

    def __init__(self, question: str, setting: str, choices: dict[str, str], table: str = "") -> None:
        super().__init__(question, setting, choices)
        self.table = table


@dataclass(frozen=True, eq=False)
class _Join:
    key: str
    shown: pd.Series  # by row of the table: the key as it was written
    learner: pd.Series  # by row of the table; missing where nobody matches
    namesakes: list[str]

    @property
    def matched(self) -> int:
        return self.learner.nunique()


@dataclass(frozen=True, eq=False)
class Matched:
    """What one table says about a log's learners."""

    attributes: pd.DataFrame  # one row for each learner who is in the table
    match: LearnerMatch


def match_table(log: EventLog, table: Table, key: str | None) -> Matched:
    """`key` is the column that says who a row is about, if somebody has chosen one."""
    cells = tidy_gradebook(table.cells)
    if cells.empty:
        raise LearnmapError(f"{table.name} has no rows. Give a table with one row per learner.")
    people = identifiers(cells)
    keys = list(_table_keys(cells, people))
    join = _best_join(log, _chosen(keys, cells, key, table.name), table.name, is_chosen=bool(key))
    notes = list(table.notes)
    if join.namesakes:
        notes.append(
            f"Several learners go by {quoted(join.namesakes)}, so those rows were matched to nobody."
        )
    learner = join.learner.mask(_several_people(cells[people], join, notes))
    own = cells.drop(columns={*people, *({join.key} & set(cells))})[learner.notna()]
    if not is_quiz_report(table.cells):
        own = a_column_per_item(own, learner[own.index], notes)
    attributes, lost = typed_attributes(own)
    attributes = _one_row_each(best_attempts(attributes, learner, table.cells, notes), learner, notes)
    if attributes.columns.empty:
        raise LearnmapError(
            f"{table.name} has no column with one grade or attribute per learner. Give one row per learner."
        )
    found = log.learners.index.isin(attributes.index)
    match = LearnerMatch(
        file=table.name,
        key=join.key,
        key_choices=tuple(dict.fromkeys(key for key, _ in keys)),
        matched=tuple(log.learners.index[found]),
        only_in_log=tuple(log.learners.index[~found]),
        only_in_table=tuple(join.shown[learner.isna()].fillna(BLANK).unique()),
        notes=(*notes, *lost),
        columns=tuple(attributes),
    )
    return Matched(attributes, match)


def has_key(table: Table, key: str) -> bool:
    """Whether the table has this column, or these two columns of first and last names."""
    return bool(first_column(table.cells.columns, key)) or key == " + ".join(name_columns(table.cells) or ())


def _comparable(keys: pd.Series) -> pd.Series:
    keys = folded_case(keys.astype("str").mask(keys.isin(NO_VALUE)))
    return keys.str.replace(r"\s+", " ", regex=True).str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True)


def _table_keys(cells: pd.DataFrame, people: list[str]) -> Iterator[Key]:
    """A column of numbers is a key only if its name says so: marks would match ids by chance."""
    if names := name_columns(cells):
        first, last = (cells[name].astype("str") for name in names)
        for spelling in (first + " " + last, last + " " + first, last + ", " + first, last + first):
            yield " + ".join(names), spelling
    for name in [*people, *(name for name in cells if name not in people and _may_name_people(cells[name]))]:
        yield from _spellings(name, cells[name])


def _may_name_people(column: pd.Series) -> bool:
    texts = [text for text in texts_of(column) if text and text not in NO_VALUE]
    return 2 * sum(not (GRADE.fullmatch(text) or LETTER.fullmatch(text)) for text in texts) > len(texts) or (
        len(set(texts)) == len(texts) > 0 and all(map(LETTER.fullmatch, texts))  # learners A, B and C
    )


def _spellings(name: str, column: pd.Series) -> Iterator[Key]:
    yield name, (text := column.astype("str"))
    if text.str.contains(", ").any():  # Canvas writes "Last, First"
        yield name, text.str.replace(r"^(.*), (.*)$", r"\2 \1", regex=True)


def _chosen(keys: list[Key], cells: pd.DataFrame, chosen: str | None, file: str) -> list[Key]:
    if not chosen:
        return keys
    if spellings := [key for key in keys if key[0] == chosen]:
        return spellings
    name = find_column(cells.columns, chosen, file)
    return list(_spellings(name, cells[name]))


def _known_as(log: EventLog) -> Iterator[pd.Series]:
    """Each way in which the log calls its learners."""
    for column in (log.learners.index.to_series(), *(log.identities[name] for name in log.identities)):
        yield (names := _comparable(column).dropna())
        # Canvas's logs have global ids, shard × 10¹³ + the local id, where its gradebook has the local one.
        if names.str.fullmatch(CANVAS_GLOBAL_ID).any():
            yield names.str.replace(f"^{CANVAS_GLOBAL_ID}$", r"\1", regex=True).str.lstrip("0")


def _joins(log: EventLog, keys: list[Key]) -> Iterator[_Join]:
    known_as = []
    for names in _known_as(log):
        shared = names.duplicated(keep=False)
        known_as.append((pd.Series(names.index[~shared], names[~shared]), names[shared]))
    for key, shown in keys:
        wanted = _comparable(shown)
        for learner_of, shared in known_as:
            namesakes = shown[wanted.isin(shared)].unique().tolist()
            yield _Join(key, shown, wanted.map(learner_of).astype("str"), namesakes)


def _best_join(log: EventLog, keys: list[Key], file: str, *, is_chosen: bool) -> _Join:
    joins = sorted(_joins(log, keys), key=lambda join: (-join.matched, -len(join.namesakes)))
    if not joins or not joins[0].matched:
        examples = (
            f"“{joins[0].key}” holds {quoted(joins[0].shown.dropna().iloc[:2])}"
            if joins and joins[0].shown.count()
            else "no column holds names or ids"
        )
        raise LearnmapError(
            f"The rows of {file} match nobody in the log. "
            f"The log calls its learners {quoted(log.learners.index[:3])}, "
            f"but in the table {examples}. Add a column with the same ids, "
            "names or e-mail addresses as the log."
        )
    best = joins[0]
    for rival in joins[1:]:
        both = best.learner.notna() & rival.learner.notna()
        if (
            rival.key != best.key
            and rival.matched >= 0.8 * best.matched
            and (best.learner != rival.learner)[both].any()
        ):
            raise TableQuestionError(
                f"Two columns of {file} match the log's learners, "
                "but give their rows to different people. Which one is right?",
                "learners_key",
                {join.key: f"{join.key}: matches {join.matched:,} learners" for join in (best, rival)},
                file,
            )
    numbers = best.shown.dropna().str.fullmatch(NUMBER).all()
    if numbers and not is_chosen and best.matched * 2 < min(len(log.learners), best.shown.nunique()):
        raise TableQuestionError(
            f"Only {best.matched:,} of the numbers in “{best.key}” of "
            f"{file} are ids in the log, which may be chance. "
            "Are they the same kind of id?",
            "learners_key",
            {best.key: f"Yes, match on {best.key}"},
            file,
        )
    return best


def _several_people(identities: pd.DataFrame, join: _Join, notes: list[str]) -> pd.Series:
    """Rows that share a key but differ in their e-mail address or id."""
    others = identities.astype("str").apply(_comparable)
    several = (
        (others.groupby(join.learner).transform("nunique") > 1)
        .any(axis="columns")
        .reindex(identities.index, fill_value=False)
    )
    if several.any():
        notes.append(
            f"The table has several people called {quoted(join.shown[several].unique())}, "
            "so they were matched to nobody."
        )
    return several


def _one_row_each(attributes: pd.DataFrame, learner: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Where a learner's rows disagree, no value is chosen."""
    if (owners := learner[attributes.index]).is_unique:
        return attributes.set_axis(pd.Index(owners))
    by_learner = attributes.groupby(learner)
    disagree = by_learner.nunique() > 1
    if disagree.any(axis=None):
        notes.append(
            f"{disagree.any(axis='columns').sum():,} learner(s) have several rows that disagree on "
            f"{quoted(disagree.columns[disagree.any()])}; those values count as missing."
        )
    return by_learner.first().mask(disagree).dropna(axis="columns", how="all")
