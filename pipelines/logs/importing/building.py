"""From opened tables and a recipe to an event log."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.json_records import UNREADABLE
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.importing import coding, ordering
from learnmap.pipelines.logs.importing.columns import Columns, available_levels, locate
from learnmap.pipelines.logs.importing.combining import combined_table, repeats_header
from learnmap.pipelines.logs.importing.event_times import times_of
from learnmap.pipelines.logs.importing.labels import in_natural_order, unify
from learnmap.pipelines.logs.importing.ledger import Ledger
from learnmap.pipelines.logs.importing.staff import find_staff
from learnmap.pipelines.logs.importing.timeline import Arranger, Timeline
from learnmap.pipelines.logs.learners.in_log import describe_learners
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.report import ImportReport, StaffMember
from learnmap.pipelines.logs.sources.source import FILE, Source, cells
from learnmap.pipelines.logs.times.column import Times
from learnmap.pipelines.logs.values import matches, where
from learnmap.pipelines.text.names import is_private, quoted

STAFF = "done by staff"
NO_VALUE = r"^(-|NULL|\\N|#N/A)$"


def build_log(source: Source, parts: Sequence[Table], recipe: Recipe) -> EventLog:
    table, renamed = combined_table(source, parts, recipe)
    columns = locate(source, table, recipe, renamed)
    ledger = _without_other_rows(table, source, parts)
    people, actions = _who_and_what(table, source, columns, recipe, ledger)
    times = times_of(table, parts, source, columns.time, recipe, ledger)
    timeline = Arranger(table, source, columns, people.cat.codes.to_numpy(), times, recipe, ledger).timeline()
    staff = _set_staff_apart(table, source, people, recipe, ledger)
    dropped = where(actions, lambda names: names.isin(recipe.coding.drop))
    ledger.leave_out("an action that you dropped", dropped, "Keep at least one action.")

    rows = timeline.rows[ledger.kept[timeline.rows]]
    events, tied = _events(rows, people, actions, times, timeline)
    action_count = len(events["action"].cat.categories)
    coding.check_action_count(action_count, columns.action, table, {columns.learner, columns.time})
    details = _details(table, columns, rows, several_files=len(parts) > 1)
    learners, identities = describe_learners(events["learner"], details, source, columns)
    details = details.rename(columns=lambda name: f"{name} (in the file)" if name in events else name)
    unbroken = times.clock == "steps" or times.whole_days or columns.session
    return EventLog(
        events=pd.concat([events, details], axis="columns"),
        learners=learners,
        identities=identities,
        clock=times.clock,
        report=ImportReport(
            source=source.name,
            title=source.title,
            files=tuple(part.name for part in parts),
            table=table,
            wide_rows=sum(len(part.cells) for part in parts) if source.is_wide else None,
            left_out=ledger.left_out,
            columns={role: name for role, name in vars(timeline.columns).items() if name},
            levels=available_levels(source, table),
            time_format=times.description,
            row_order=timeline.row_order,
            tied_events=tied,
            staff=staff,
            notes=tuple(ledger.notes),
        ),
        recipe=replace(recipe, gap=recipe.gap or ("none" if unbroken else source.gap)),
    )


def _without_other_rows(table: pd.DataFrame, source: Source, parts: Sequence[Table]) -> Ledger:
    """A ledger that has left out what is no event of a person's."""
    ledger = Ledger(np.ones(len(table), bool), notes=[note for part in parts for note in part.notes])
    ledger.leave_out("a line that is not valid JSON", cells(table, UNREADABLE).notna())
    if not source.is_wide:
        ledger.leave_out("a repeat of the header", repeats_header(parts))
    for reason, test in source.exclude.items():
        ledger.leave_out(reason, test(table))
    return ledger


def _who_and_what(
    table: pd.DataFrame, source: Source, columns: Columns, recipe: Recipe, ledger: Ledger
) -> tuple[pd.Series, pd.Series]:
    people = in_natural_order(_labels(table, columns.learner, ledger, are_ids=True))
    ledger.leave_out("no learner is named", people.isna() | matches(people, NO_VALUE))
    actions = coding.code_actions(_labels(table, columns.action, ledger, are_ids=False), table, recipe.coding)
    if not source.is_wide:
        ledger.leave_out("no action is named", actions.isna())
    return people, actions


def _set_staff_apart(
    table: pd.DataFrame, source: Source, people: pd.Series, recipe: Recipe, ledger: Ledger
) -> tuple[StaffMember, ...]:
    signs = source.staff_signs(table) if source.staff_signs else None
    staff = find_staff(people, signs, ledger.kept, recipe, [cells(table, name) for name in source.identities])
    if not recipe.keep_staff:
        is_staff = where(people, lambda names: names.isin([member.person for member in staff]))
        ledger.leave_out(STAFF, is_staff, "Keep the staff's events (--keep-staff).")
    return staff


def _events(
    rows: NDArray[np.int64], people: pd.Series, actions: pd.Series, times: Times, timeline: Timeline
) -> tuple[pd.DataFrame, int]:
    """The columns that every log has, and how many events share their time or step with another."""
    learner, time, case = in_natural_order(_take(people, rows)), times.values[rows], timeline.case[rows]
    columns = {
        "learner": learner,
        "time": np.full_like(time, "NaT") if times.clock == "steps" else time,
        "action": in_natural_order(_take(actions, rows)),
        "case": case,
        "row": rows,
    }
    tied = ordering.count_ties(learner.cat.codes.to_numpy(), case, time.view(np.int64))
    return pd.DataFrame(columns, copy=False), tied


def _take(column: pd.Series, rows: NDArray[np.int64]) -> pd.Series:
    return pd.Series(column.array.take(rows), copy=False)


def _labels(table: pd.DataFrame, name: str, ledger: Ledger, *, are_ids: bool) -> pd.Series:
    labels, replaced = unify(table[name], are_ids=are_ids)
    if replaced:
        ledger.notes.append(
            f"In “{name}”, these were taken for other spellings of a more common value: "
            f"{quoted(replaced[:5])}."
        )
    return labels


def _details(
    table: pd.DataFrame, columns: Columns, rows: NDArray[np.int64], *, several_files: bool
) -> pd.DataFrame:
    """The source's other columns, one row per event."""
    unwanted = {columns.learner, columns.time, UNREADABLE, "Staff sign", None if several_files else FILE}
    if columns.action == "action":
        unwanted.add("action")
    names = [name for name in table if name not in unwanted and not is_private(name)]
    return pd.DataFrame(
        {name: _take(table[name], rows) for name in names}, index=pd.RangeIndex(len(rows)), copy=False
    )
