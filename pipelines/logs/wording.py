"""The import report in plain sentences, for the terminal and the Data page alike."""

import numpy as np

from learnmap.pipelines.logs.report import ImportReport, LearnerMatch
from learnmap.pipelines.logs.sequences import MISSING, Sequences


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def what_was_read(sessions: Sequences) -> str:
    report = sessions.report
    files = report.files[0] if len(report.files) == 1 else counted(len(report.files), "file")
    return f"Read {counted(report.rows, 'row')} of {files} as {report.title}."


def what_was_kept(sessions: Sequences) -> str:
    missing = int(np.count_nonzero(sessions.codes == MISSING))
    return (
        f"Kept {counted(len(sessions.codes) - missing, 'event')} of "
        f"{counted(len(np.unique(sessions.learner)), 'learner')}, "
        f"in {counted(len(sessions), 'session')}, with {counted(len(sessions.actions), 'action')}."
        + (f" {counted(missing, 'step')} inside the sessions had no action." if missing else "")
    )


def about_unreadable(report: ImportReport) -> list[str]:
    """Returns a sentence on the rows that could not be read, if there are any."""
    if not report.unreadable:
        return []
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in report.unreadable.items())
    total = sum(report.unreadable.values())
    return [f"{total:,} of {counted(report.rows, 'row')} could not be read ({reasons})."]


def about_time(sessions: Sequences) -> list[str]:
    log, report = sessions.log, sessions.report
    lines = [f"Times were read as {report.time_format}."]
    if log.first is not None and log.last is not None:
        lines.append(f"Events run from {log.first.day} {log.first:%B %Y} to {log.last.day} {log.last:%B %Y}.")
    if report.tied_events:
        way = (
            "the bottom up, since the file has the newest first"
            if report.row_order == "newest-first"
            else "the top down"
        )
        order = (
            f"“{report.columns['tiebreak']}”" if "tiebreak" in report.columns else f"their rows, from {way}"
        )
        lines.append(
            f"{counted(report.tied_events, 'event')} share their time with another of the same learner. "
            f"They follow the order of {order}."
        )
    return lines


def about_match(match: LearnerMatch) -> str:
    files = "The files also have" if len(match.tables) > 1 else "The file also has"
    everyone = len(match.matched) + len(match.only_in_log)
    strangers = "is not a learner" if len(match.only_in_table) == 1 else "are not learners"
    return (
        f"Found {len(match.matched):,} of the {counted(everyone, 'learner')} "
        f"in {match.file}, by “{match.key}”."
        + (
            f" {files} {len(match.only_in_table):,} who {strangers} in the log."
            if match.only_in_table
            else ""
        )
    )
