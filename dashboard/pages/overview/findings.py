"""What matters most about the class, in a line or two each, with a link to the evidence."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, dcc, html

from learnmap.dashboard.analyses import analysis_of
from learnmap.dashboard.components.analysis_section import MOST_EVENTS_UNASKED
from learnmap.dashboard.components.parts import card, file_button, hint
from learnmap.dashboard.jobs import job_panel
from learnmap.dashboard.pages.data.robot import mapping_of
from learnmap.dashboard.pages.overview import attention
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.core.analysis import NotRunError
from learnmap.pipelines.analyses.weeks import WEEKS

LONG_SESSION = 100  # events
CHANGED = "findings-changed"
EVIDENCE = {
    "attention": ("See who, and why", attention.PATH),
    "course": ("See the items", "/course"),
    "weeks": ("See every learner's term", "/states"),
    "clusters": ("See their maps", "/clusters"),
    "compare": ("See the comparison", "/compare"),
    "map": ("Explore the map", "/map"),
}
WAITING = {
    WEEKS: "Sorting each learner's weeks from away to active.",
    CLUSTERS: "Looking for kinds of session.",
}


def findings_card() -> html.Section:
    """Return the card, which fills in once the rest of the page is there."""
    return card(
        html.Div(hint("Working it out…"), id="overview-findings"), dcc.Store(id=CHANGED), id="findings"
    )


@callback(Output("overview-findings", "children"), Input(CHANGED, "data"), SCOPE)
def show_findings(_: str | None, data: ScopeData) -> list[Any]:
    scope = Scope.of(data)
    found = [
        _finding(scope, finding.title, finding.sentence, *EVIDENCE[one.name])
        for one, finding in analysis_of(scope).ranked_findings()
        if one.name in EVIDENCE and finding.sentence
    ]
    return [*_fitting_page(scope), *found, *_jobs(scope), *_missing_grades(scope)]


def _finding(scope: Scope, title: str, sentence: str, evidence: str, path: str) -> html.Div:
    link = dmc.Anchor(evidence, href=scope.link(path))
    return html.Div([html.H3(title), html.P([sentence, " ", link])], className="finding")


def _fitting_page(scope: Scope) -> list[html.Div]:
    """Point to a page that was made for this kind of log."""
    if scope.whole.holds_totals:
        return []
    if any(mapping_of(scope).values()):
        text = "This is a robot or programming log, so it shows who is planning, building, testing or stuck."
        return [_finding(scope, "Who needs help", text, "See the class's activity", "/activity")]
    if np.median(scope.sessions.lengths) >= LONG_SESSION:
        text = "These sessions are long enough to hold several ways of working, which come back."
        return [_finding(scope, "Within a session", text, "Look for patterns", "/patterns")]
    return []


def _jobs(scope: Scope) -> list[html.Section]:
    analysis, panels = analysis_of(scope), []
    for one, text in WAITING.items():
        if analysis.result(one) is None and isinstance(analysis.outcomes.get(one.name), NotRunError):
            job = analysis.job(one)
            # A user's own model, or a very large log, may take minutes, so it waits for their click.
            is_default = job.settings == one.question(one.settings(), analysis)
            if is_default and len(scope.sessions.codes) <= MOST_EVENTS_UNASKED:
                job.start(asked=False)
            panels.append(job_panel(job, one.title, text, button="Start", signal=CHANGED))
    return panels


def _missing_grades(scope: Scope) -> list[html.Div]:
    if scope.project.read_only or scope.whole.report.match:
        return []
    add = file_button("Add grades", kind="learners", variant="light")
    return [
        html.Div(
            [html.H3("What goes with grades"), hint("This needs a gradebook."), add], className="finding"
        )
    ]
