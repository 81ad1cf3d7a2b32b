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
from learnmap.pipelines.logs.importing.staff import CANNOT_TELL, find_staff, likeliest_staff
from learnmap.pipelines.logs.importing.timeline import Arranger, Timeline
from learnmap.pipelines.logs.learners.by_dates import with_cohorts
from learnmap.pipelines.logs.learners.in_log import describe_learners
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.report import NO_ACTION, NO_LEARNER, NOT_JSON, ImportReport, StaffMember
from learnmap.pipelines.logs.sources.moments import Moments
from learnmap.pipelines.logs.sources.source import ECHO, FILE, STAFF_SIGN, Source, cells
from learnmap.pipelines.logs.times.column import Times
from learnmap.pipelines.logs.values import coalesce, matches, where
from learnmap.pipelines.text.names import is_private, quoted

STAFF = "done by staff"
NO_VALUE = r"^(-|NULL|\\N|#?N/A|(?-i:NaN)|#[A-Z0/]+[!?])$"  # the last is a spreadsheet's error


def build_log(source: Source, parts: Sequence[Table], recipe: Recipe) -> EventLog:
    table, renamed = combined_table(source, parts, recipe)
    columns = locate(source, table, recipe, renamed)
    ledger = _without_other_rows(table, source, parts)
    people, actions = _who_and_what(table, source, columns, recipe, ledger)
    times = times_of(table, parts, source, columns.time, recipe, ledger)
    timeline = Arranger(table, source, columns, people.cat.codes.to_numpy(), times, recipe, ledger).timeline()
    staff, likely_staff = _set_staff_apart(table, source, people, actions, recipe, ledger)
    if not recipe.keep_automatic:
        by_learners = ledger.kept & ~_are(people, staff)
        moments = Moments(people.cat.codes.to_numpy(), times.values, by_learners)
        for reason, test in source.automatic.items():
            ledger.leave_out(reason, by_learners & test(table, moments), "Keep them (--keep-automatic).")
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
    events = pd.concat([events, details], axis="columns")
    return EventLog(
        events=events,
        learners=with_cohorts(learners, events, times.clock),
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
            likely_staff=likely_staff,
            notes=tuple(ledger.notes),
        ),
        recipe=replace(recipe, gap=recipe.gap or ("none" if unbroken else source.gap)),
    )


def _without_other_rows(table: pd.DataFrame, source: Source, parts: Sequence[Table]) -> Ledger:
    """A ledger that has left out what is no event of a person's."""
    ledger = Ledger(np.ones(len(table), bool), notes=[note for part in parts for note in part.notes])
    ledger.leave_out(NOT_JSON, cells(table, UNREADABLE).notna())
    if not source.is_wide:
        ledger.leave_out("a repeat of the header", repeats_header(parts))
    for reason, test in source.exclude.items():
        ledger.leave_out(reason, test(table))
    return ledger


def _who_and_what(
    table: pd.DataFrame, source: Source, columns: Columns, recipe: Recipe, ledger: Ledger
) -> tuple[pd.Series, pd.Series]:
    people = in_natural_order(_labels(table, columns.learner, ledger, are_ids=True))
    ledger.leave_out(NO_LEARNER, people.isna() | matches(people, NO_VALUE))
    actions = coding.code_actions(_labels(table, columns.action, ledger, are_ids=False), table, recipe.coding)
    if not source.is_wide:
        ledger.leave_out(NO_ACTION, actions.isna())
    return people, actions


def _set_staff_apart(
    table: pd.DataFrame, source: Source, people: pd.Series, actions: pd.Series, recipe: Recipe, ledger: Ledger
) -> tuple[tuple[StaffMember, ...], tuple[StaffMember, ...]]:
    """Returns the staff and, if the log has no way to show them, the likeliest other people."""
    shown = [source.role_signs(table) if recipe.staff_by == "any-sign" else None, source.staff_signs(table)]
    signs = coalesce(*found) if (found := [one for one in shown if one is not None]) else None
    staff = find_staff(people, signs, ledger.kept, recipe, [cells(table, name) for name in source.identities])
    if recipe.keep_staff:
        return staff, ()
    ledger.leave_out(STAFF, _are(people, staff), "Keep the staff's events (--keep-staff).")
    if signs is not None or not source.may_have_staff:
        return staff, ()
    likely = likeliest_staff(people, actions, ledger.kept)
    # A plain table is often made by hand, of learners alone.
    if not staff and (likely or source.time):
        ledger.notes.append(CANNOT_TELL)
    return staff, likely


def _are(people: pd.Series, staff: Sequence[StaffMember]) -> NDArray[np.bool_]:
    return where(people, lambda names: names.isin([member.person for member in staff]))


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
    unwanted = {columns.learner, columns.time, UNREADABLE, STAFF_SIGN, ECHO, None if several_files else FILE}
    if columns.action == "action":
        unwanted.add("action")
    names = [name for name in table if name not in unwanted and not is_private(name)]
    return pd.DataFrame(
        {name: table[name].array.take(rows) for name in names}, index=pd.RangeIndex(len(rows)), copy=False
    )
