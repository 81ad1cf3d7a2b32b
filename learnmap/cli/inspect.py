"""`learnmap inspect`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from learnmap.cli.options import Inputs, with_inputs
from learnmap.cli.output import print_json, print_lines

if TYPE_CHECKING:
    from learnmap.pipelines.logs.sequences import Sequences


@with_inputs()
def command(inputs: Inputs) -> None:
    """Say what was read, what was guessed and what was left out."""
    sessions = inputs.read().sessions_or_days()
    if inputs.as_json:
        print_json(_facts(sessions))
    else:
        print_lines(_sentences(sessions))


def _facts(sessions: "Sequences") -> dict[str, Any]:
    log, report = sessions.log, sessions.report
    return {
        "format": report.source,
        "rows": report.rows,
        "events": int((sessions.codes >= 0).sum()),
        "dropped": report.dropped,
        "learners": len(set(sessions.learner.tolist())),
        "sequences": len(sessions),
        "actions": sessions.actions,
        "first": log.first and log.first.isoformat(),
        "last": log.last and log.last.isoformat(),
        "columns": report.columns,
        "time_format": report.time_format,
        "row_order": report.row_order,
        "tied_events": report.tied_events,
        "gap": log.recipe.gap,
        "staff": [asdict(member) for member in report.staff],
        "likely_staff": [asdict(member) for member in report.likely_staff],
        "unreadable": report.unreadable,
        "attributes": list(log.learners.columns),
        "match": report.match and asdict(report.match),
        "notes": report.notes,
    }


def _sentences(sessions: "Sequences") -> Iterator[str]:
    from learnmap.pipelines.logs import wording
    from learnmap.pipelines.text.names import quoted

    log, report = sessions.log, sessions.report
    yield wording.what_was_read(sessions)
    yield wording.what_was_kept(sessions)
    for reason, count in report.dropped.items():
        yield f"Left out {count:,}: {reason}."
    yield ""
    yield "Columns: " + ", ".join(f"{role} “{name}”" for role, name in report.columns.items()) + "."
    yield f"Actions: {quoted(sessions.actions)}."
    yield f"Session gap: {log.recipe.gap}."
    yield from wording.about_time(sessions)
    if report.staff:
        yield "\nTaken for staff" + (
            ", and kept:" if log.recipe.keep_staff else " (overrule with --not-staff):"
        )
        yield from (f"  {member.person}: {member.evidence}" for member in report.staff)
    if len(log.learners.columns):
        yield f"\nAttributes of learners: {quoted(log.learners.columns)}."
    if match := report.match:
        yield wording.about_match(match)
        if match.only_in_log:
            yield f"  Only in the log: {quoted(match.only_in_log)}."
        if match.only_in_table:
            yield f"  Only in the table: {quoted(match.only_in_table)}."
        yield from match.notes
    yield from report.notes
    if report.likely_staff:
        yield "The likeliest to be staff (mark each with --staff):"
        yield from (f"  {member.person}: {member.evidence}" for member in report.likely_staff)
