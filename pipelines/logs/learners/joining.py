"""Several tables of learners as one: different columns join, and different learners stack."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.learners.matching import Matched, TableQuestionError, has_key, match_table
from learnmap.pipelines.logs.recipe import LearnerTable, Overlap
from learnmap.pipelines.logs.report import LearnerMatch
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import find_column, quoted, squash, told_apart


def with_learner_tables(log: EventLog, files: Sequence[Tables], beside: Sequence[Table]) -> EventLog:
    """Returns the log with the attributes in `files`, which were given as tables of learners, in order.

    The tables `beside` the log came in its own files and may be anything. Those that are of no use are
    named in the report, as are such sheets of a workbook, whereas a file that is of no use is an error.
    """
    given = [table for file in files for table in file.tables]
    key = log.recipe.learners_key
    if key and given and not any(has_key(table, key) for table in (*given, *beside)):
        find_column(given[0].cells.columns, key, given[0].name)
    joined = _Joined(log)
    for table in joined.in_use(beside):
        try:
            joined.add(joined.match(table), "keep-both")
        except LearnmapError as error:
            joined.unread.append(f"{table.name} is not part of the log and was not read. {error}")
    for file in files:
        joined.add_file(file)
    return joined.finished()


@dataclass
class _Joined:
    """The attributes so far, each with a value or a gap for every learner of the log."""

    log: EventLog
    columns: dict[str, pd.Series] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # of the columns, by their squashed names
    matches: list[LearnerMatch] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def settings(self, table: Table) -> LearnerTable:
        recipe = self.log.recipe
        key = recipe.learners_key if recipe.learners_key and has_key(table, recipe.learners_key) else None
        usual = LearnerTable(table.name, key, recipe.learners_overlap)
        return next((one for one in recipe.learner_tables if one.table == table.name), usual)

    def in_use(self, tables: Sequence[Table]) -> list[Table]:
        return [table for table in tables if self.settings(table).used]

    def match(self, table: Table) -> Matched:
        return match_table(self.log, table, self.settings(table).key)

    def add_file(self, file: Tables) -> None:
        """Of the sheets of one file none is newer than another, so where they differ both are kept."""
        earlier = set(self.names)
        tables = sorted(self.in_use(file.tables), key=lambda table: -table.cells.size)
        errors: dict[str, LearnmapError] = {}
        for table in tables:
            try:
                matched = self.match(table)
            except LearnmapError as error:
                errors[table.name] = error
                continue
            clashes = {name: rows for name, rows in self.clashes(matched).items() if squash(name) in earlier}
            overlap = self.settings(table).overlap if clashes else "keep-both"
            if overlap is None:
                raise self._question(matched.match.file, clashes)
            self.add(matched, overlap)
        if errors and len(errors) == len(tables):
            questions = [error for error in errors.values() if isinstance(error, TableQuestionError)]
            raise [*questions, *errors.values()][0]
        self.unread += [f"{name} was not read. {error}" for name, error in errors.items()]

    def clashes(self, matched: Matched) -> dict[str, pd.Index]:
        """Returns, for each column of the table, the learners who already have another value in it."""
        found = {}
        for name in matched.attributes:
            if (known := self._known(name)) is None:
                continue
            new, old = matched.attributes[name], self.columns[known].reindex(matched.attributes.index)
            both = (old.notna() & new.notna()).to_numpy()
            if _are_numbers(old) and _are_numbers(new):
                differ = ~np.isclose(old, new, rtol=1e-9, atol=0)
            else:
                differ = (old.astype("str").str.casefold() != new.astype("str").str.casefold()).to_numpy()
            if (both & differ).any():
                found[name] = new.index[both & differ]
        return found

    def add(self, matched: Matched, overlap: Overlap) -> None:
        file, learners = matched.match.file, self.log.learners.index
        clashes, notes, added = self.clashes(matched), [], {}
        in_table = learners.isin(matched.attributes.index)
        for name, new in matched.attributes.reindex(learners).items():
            if (known := self._known(name)) is None or known in added:
                added[self._free(name)] = new
                continue
            old = self.columns[known]
            if name in clashes and overlap == "replace":
                old = old.mask(in_table)
                notes.append(f"In “{known}”, it replaces {counted(len(clashes[name]), 'earlier value')}.")
            if old.isna().all():
                added[known] = new
            elif _are_numbers(old) == _are_numbers(new) and (name not in clashes or overlap == "replace"):
                added[known] = old.fillna(new)
            else:
                self.columns[known] = old
                added[apart := self._free(f"{name} ({file})")] = new
                notes.append(f"An earlier table has another “{known}”, so this one's is called “{apart}”.")
        self.columns |= added
        self.names = {squash(name): name for name in added} | self.names
        self.matches.append(
            replace(matched.match, columns=tuple(added), notes=(*matched.match.notes, *notes))
        )

    def finished(self) -> EventLog:
        log = self.log
        report = replace(log.report, unread=(*log.report.unread, *self.unread))
        if not self.matches:
            return replace(log, report=report)
        own = log.learners.rename(
            columns=lambda name: self._free(f"{name} (in the log)") if self._known(name) else name
        )
        learners = pd.concat([pd.DataFrame(self.columns, log.learners.index), own], axis="columns")
        return replace(log, learners=learners, report=replace(report, match=self._together()))

    def _known(self, name: str) -> str | None:
        return name if name in self.columns else self.names.get(squash(name)) if squash(name) else None

    def _free(self, name: str) -> str:
        return told_apart([*self.columns, name])[-1] if name in self.columns else name

    def _question(self, file: str, clashes: dict[str, pd.Index]) -> TableQuestionError:
        people = set(chain.from_iterable(clashes.values()))
        known = {self._known(name) for name in clashes}
        earlier = [one.file for one in self.matches if known & set(one.columns) and people & set(one.matched)]
        return TableQuestionError(
            f"{file} has other values than {' and '.join(earlier)} for {counted(len(people), 'learner')}, "
            f"in {quoted(list(clashes)[:3])}{' and more' if len(clashes) > 3 else ''}. "
            "Should it replace them?",
            "learners_overlap",
            {"replace": "Replace them", "keep-both": "Keep both, side by side"},
            file,
        )

    def _together(self) -> LearnerMatch:
        matches, learners = self.matches, self.log.learners.index

        def union(name: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys(chain.from_iterable(getattr(one, name) for one in matches)))

        found = learners.isin(union("matched"))
        several = len(matches) > 1
        return LearnerMatch(
            file=", ".join(one.file for one in matches),
            key=", ".join(dict.fromkeys(one.key for one in matches)),
            key_choices=union("key_choices"),
            matched=tuple(learners[found]),
            only_in_log=tuple(learners[~found]),
            only_in_table=union("only_in_table"),
            notes=tuple(f"{one.file}: {note}" if several else note for one in matches for note in one.notes),
            columns=tuple(self.columns),
            tables=tuple(matches),
        )


def _are_numbers(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values)
