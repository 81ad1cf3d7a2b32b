"""An analysis's tables, maps and charts as files, by name."""

import re
from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Chart, ResultTable
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.output.chart_files import chart_file
from learnmap.pipelines.figures.output.map_files import MOST_PANELS, map_drawing
from learnmap.pipelines.figures.output.printing import FORMATS, figure_file
from learnmap.pipelines.logs.filter_wording import filter_note
from learnmap.pipelines.reports.result_tables import learner_tables, model_tables
from learnmap.pipelines.reports.sections import sections
from learnmap.pipelines.reports.tables import csv_bytes, latex, workbook_bytes

MOST_LATEX_ROWS, MOST_LATEX_COLUMNS = 40, 21


def all_tables(analysis: Analysis) -> dict[str, ResultTable]:
    return model_tables(analysis) | learner_tables(analysis)


def workbook(analysis: Analysis) -> bytes:
    return workbook_bytes(all_tables(analysis).values())


def csv_files(analysis: Analysis) -> dict[str, bytes]:
    return {f"{name}.csv": csv_bytes(table.frame) for name, table in all_tables(analysis).items()}


def latex_file(analysis: Analysis) -> bytes:
    """The tables of the models, cut to what a page holds."""
    return latex(
        table.cut(MOST_LATEX_ROWS, MOST_LATEX_COLUMNS) for table in model_tables(analysis).values()
    ).encode()


def map_files(analysis: Analysis) -> dict[str, bytes]:
    """Return every map in every format, in the plan's style. Numbered maps also come together, as panels."""
    figures: dict[str, list[Scene]] = {}
    for one, _ in analysis.results():
        for name, scene in analysis.maps_of(one).items():
            figures[name] = [scene]
            if numbered := re.fullmatch(r"(.+)-\d+", name):
                figures.setdefault(f"{numbered[1]}-panels", []).append(scene)
    style, note = analysis.plan.figures, filter_note(analysis.sessions.log.filters)
    drawings = {
        name: (scenes[0].title, map_drawing(scenes, style, note))
        for name, scenes in figures.items()
        if not name.endswith("-panels") or 1 < len(scenes) <= MOST_PANELS
    }
    return {
        f"{name}.{kind}": figure_file(body, size, kind, title=title, style=style)
        for name, (title, (body, size)) in drawings.items()
        for kind in FORMATS
    }


def chart_files(analysis: Analysis) -> dict[str, bytes]:
    """Every chart of the report in every format, in the plan's style."""
    from learnmap.pipelines.figures.output.chart_saving import drawings

    charts = {
        re.sub(r"\W+", "-", f"{section} {block.title}".lower()).strip("-"): block
        for section, blocks in sections(analysis).items()
        for block in blocks
        if isinstance(block, Chart)
    }
    style, note = analysis.plan.figures, filter_note(analysis.sessions.log.filters)
    drawn = drawings((chart.figure for chart in charts.values()), style)
    return {
        f"{name}.{kind}": chart_file(svg, kind, title=chart.title, style=style, note=note)
        for (name, chart), svg in zip(charts.items(), drawn, strict=True)
        for kind in FORMATS
    }


def zipped(files: Mapping[str, bytes]) -> bytes:
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()
