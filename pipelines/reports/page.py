"""A report as one HTML file that needs nothing else, and may fetch nothing."""

import gzip
from base64 import b64encode
from datetime import date
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from plotly.offline import get_plotlyjs

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.figures.fonts import ASSETS
from learnmap.pipelines.figures.maps.widget import map_markup, standalone
from learnmap.pipelines.logs.sequences import MISSING
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.reports.sections import sections
from learnmap.pipelines.reports.tables import written_rows

MOST_ROWS, MOST_COLUMNS = 40, 21


def report_html(analysis: Analysis) -> str:
    """With whatever names the analysis holds: mask it first."""
    log = analysis.sessions.log
    span = (
        f", {log.first.day} {log.first:%B %Y} to {log.last.day} {log.last:%B %Y}"
        if log.first and log.last
        else ""
    )
    events = int((analysis.sessions.codes != MISSING).sum())
    body = _template("body.html").render(
        sections=sections(analysis),
        summary=f"{counted(analysis.learners, 'learner')}, {counted(len(analysis.sessions), 'session')}, "
        f"{counted(events, 'event')}{span}",
        analysis=analysis,
        today=date.today(),
    )
    touch = (ASSETS / "components" / "touch.js").read_text(encoding="utf-8")
    return _template("report.html").render(body=standalone(body), plotly=_packed_plotly(), touch=touch)


@cache
def _packed_plotly() -> str:
    """Under half the size, which matters for a file that is mailed. report.js unpacks it."""
    return b64encode(gzip.compress(get_plotlyjs().encode(), 6, mtime=0)).decode()


@cache
def _template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("learnmap.pipelines.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.globals |= {
        "map_markup": map_markup,
        "written_rows": written_rows,
        "kind_of": lambda block: type(block).__name__,
        "MOST_ROWS": MOST_ROWS,
        "MOST_COLUMNS": MOST_COLUMNS,
    }
    return environment.get_template(name)
