"""Joining a table of grades and attributes to a log's learners.

Keys match when they are equal apart from letter case, spacing and leading zeros. Nothing looser is tried.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.importing.labels import folded_case
from learnmap.pipelines.logs.learners.attributes import NO_VALUE, identifiers, name_columns, typed_attributes
from learnmap.pipelines.logs.learners.gradebook import best_attempts, tidy_gradebook
from learnmap.pipelines.logs.report import BLANK, LearnerMatch
from learnmap.pipelines.logs.times.column import NUMBER
from learnmap.pipelines.text.names import find_column, quoted


@dataclass(frozen=True, eq=False)
class _Join:
    key: str
    shown: pd.Series  # by row of the table: the key as it was written
    learner: pd.Series  # by row of the table; missing where nobody matches
    namesakes: list[str]

    @property
    def matched(self) -> int:
        return self.learner.nunique()


def attach(log: EventLog, table: Table) -> EventLog:
    cells = tidy_gradebook(table.cells)
    if cells.empty:
        raise LearnmapError(f"{table.name} has no rows. Give a table with one row per learner.")
    join = _best_join(log, cells, table.name)
    notes = list(table.notes)
    if join.namesakes:
        notes.append(
            f"Several learners go by {quoted(join.namesakes)}, so those rows were matched to nobody."
        )
    learner = join.learner.mask(_several_people(cells, join, notes))
    attributes, lost = typed_attributes(
        cells.drop(columns={*identifiers(cells), *({join.key} & set(cells))})[learner.notna()]
    )
    attributes = _one_row_each(best_attempts(attributes, learner, table.cells, notes), learner, notes)
    if attributes.columns.empty:
        raise LearnmapError(
            f"{table.name} has no column with one grade or attribute per learner. Give one row per learner."
        )
    own = log.learners.rename(columns=lambda name: f"{name} (in the log)" if name in attributes else name)
    found = log.learners.index.isin(attributes.index)
    match = LearnerMatch(
        file=table.name,
        key=join.key,
        key_choices=tuple(dict.fromkeys(key for key, _ in _table_keys(cells, None))),
        matched=tuple(log.learners.index[found]),
        only_in_log=tuple(log.learners.index[~found]),
        only_in_table=tuple(join.shown[learner.isna()].fillna(BLANK).unique()),
        notes=(*notes, *lost),
    )
    learners = pd.concat([attributes.reindex(log.learners.index), own], axis="columns")
    return replace(log, learners=learners, report=replace(log.report, match=match))


def _comparable(keys: pd.Series) -> pd.Series:
    keys = folded_case(keys.astype("str").mask(keys.isin(NO_VALUE)))
    return keys.str.replace(r"\s+", " ", regex=True).str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True)


def _table_keys(cells: pd.DataFrame, chosen: str | None) -> Iterator[tuple[str, pd.Series]]:
    """A column of numbers is a key only if its name says so: marks would match ids by chance."""
    text = cells.astype("str")
    if names := name_columns(cells):
        first, last = text[names[0]], text[names[1]]
        key = f"{names[0]} + {names[1]}"
        if chosen in (None, key):
            for spelling in (first + " " + last, last + " " + first, last + ", " + first, last + first):
                yield key, spelling
            if chosen:
                return
    if chosen:
        name = find_column(cells.columns, chosen, "the table of learners")
        yield name, text[name]
        return
    named = identifiers(cells)
    for name in [*named, *(name for name in cells if name not in named)]:
        values = text[name].dropna()
        if name in named or not (values.str.fullmatch(NUMBER) | values.isin(NO_VALUE)).mean() > 0.5:
            yield name, text[name]
            if values.str.contains(", ").any():  # Canvas writes "Last, First"
                yield name, text[name].str.replace(r"^(.*), (.*)$", r"\2 \1", regex=True)


def _joins(log: EventLog, cells: pd.DataFrame) -> Iterator[_Join]:
    labels = log.learners.index.to_series()
    known_as = [
        _comparable(column).dropna()
        for column in (labels, *(log.identities[name] for name in log.identities))
    ]
    for key, shown in _table_keys(cells, log.recipe.learners_key):
        wanted = _comparable(shown)
        for names in known_as:
            shared = names.duplicated(keep=False)
            learner = wanted.map(pd.Series(names.index[~shared], names[~shared])).astype("str")
            yield _Join(key, shown, learner, shown[wanted.isin(names[shared])].unique().tolist())


def _best_join(log: EventLog, cells: pd.DataFrame, file: str) -> _Join:
    joins = sorted(_joins(log, cells), key=lambda join: (-join.matched, -len(join.namesakes)))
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
            raise AmbiguityError(
                f"Two columns of {file} match the log's learners, "
                "but give their rows to different people. Which one is right?",
                "learners_key",
                {join.key: f"{join.key}: matches {join.matched:,} learners" for join in (best, rival)},
            )
    numbers = best.shown.dropna().str.fullmatch(NUMBER).all()
    if (
        numbers
        and not log.recipe.learners_key
        and best.matched * 2 < min(len(log.learners), best.shown.nunique())
    ):
        raise AmbiguityError(
            f"Only {best.matched:,} of the numbers in “{best.key}” of "
            f"{file} are ids in the log, which may be chance. "
            "Are they the same kind of id?",
            "learners_key",
            {best.key: f"Yes, match on {best.key}"},
        )
    return best


def _several_people(cells: pd.DataFrame, join: _Join, notes: list[str]) -> pd.Series:
    """Rows that share a key but differ in their e-mail address or id."""
    others = cells[identifiers(cells)].astype("str").apply(_comparable)
    several = (
        (others.groupby(join.learner).transform("nunique") > 1)
        .any(axis="columns")
        .reindex(cells.index, fill_value=False)
    )
    if several.any():
        notes.append(
            f"The table has several people called {quoted(join.shown[several].unique())}, "
            "so they were matched to nobody."
        )
    return several


def _one_row_each(attributes: pd.DataFrame, learner: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Where a learner's rows disagree, no value is chosen."""
    by_learner = attributes.groupby(learner)
    disagree = by_learner.nunique() > 1
    if disagree.any(axis=None):
        notes.append(
            f"{disagree.any(axis='columns').sum():,} learner(s) have several rows that disagree on "
            f"{quoted(disagree.columns[disagree.any()])}; those values count as missing."
        )
    return by_learner.first().mask(disagree).dropna(axis="columns", how="all")
