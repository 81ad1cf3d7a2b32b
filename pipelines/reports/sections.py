"""A report's sections: the findings, each analysis's own, what was read, and the methods."""

from collections.abc import Iterator

import pandas as pd

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Block, Chart, Folded, ResultTable, Words
from learnmap.pipelines.figures.charts.activity_plot import activity_plot
from learnmap.pipelines.logs import wording
from learnmap.pipelines.reports.methods import methods


def sections(analysis: Analysis) -> dict[str, list[Block]]:
    """Return the blocks of each section, by its title."""
    parts = {"Findings": list(_findings(analysis))}
    for one, result in analysis.results():
        parts.setdefault(one.part_of or one.title, []).extend(one.section(result, analysis))
    parts |= {"What was read": list(_import(analysis)), "Methods": list(_methods(analysis))}
    return {title: blocks for title, blocks in parts.items() if blocks}


def _findings(analysis: Analysis) -> Iterator[Block]:
    yield from (Words(text, role="caution") for text in analysis.cautions)
    yield from (Words(text, title) for title, text in analysis.findings.items())
    yield from (Words(f"{title}: {why}", role="hint") for title, why in analysis.not_applicable.items())
    title = "Activity by step" if analysis.sessions.log.clock == "steps" else "Activity over time"
    yield Chart(activity_plot(analysis.sessions), title)


def _import(analysis: Analysis) -> Iterator[Block]:
    sessions = analysis.sessions
    report = sessions.report
    lines = [
        wording.what_was_read(sessions),
        wording.what_was_kept(sessions),
        *wording.about_time(sessions),
    ]
    if report.match:
        match = wording.about_match(report.match)
        lines.append(match.replace(f", by “{report.match.key}”", "") if analysis.anonymous else match)
    yield from (Words(line, role="fact") for line in (*lines, *report.notes))
    if report.dropped:
        yield ResultTable(
            "left-out", "Left out", pd.DataFrame(report.dropped.items(), columns=["reason", "rows"])
        )
    if report.staff:
        staff = [(one.person, one.events, one.evidence) for one in report.staff]
        yield Folded(
            ResultTable("staff", "Taken for staff", pd.DataFrame(staff, columns=["who", "events", "why"]))
        )


def _methods(analysis: Analysis) -> Iterator[Block]:
    paragraphs, references = methods(analysis)
    yield Words("Written from the settings that were used, to adapt for a paper.", role="hint")
    yield from map(Words, paragraphs)
    yield from (Words(work, "References" * (not at), "reference") for at, work in enumerate(references))
