"""What matters most about the class, in a line or two each, with a link to the evidence."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, dcc, html

from learnmap.dashboard.analyses import analysis_of
from learnmap.dashboard.components.analysis_section import started_jobs
from learnmap.dashboard.components.parts import card, file_button, hint
from learnmap.dashboard.pages.data.robot import mapping_of
from learnmap.dashboard.pages.overview import attention
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.core.definition import AnyDefinition
from learnmap.pipelines.analyses.weeks import WEEKS

LONG_SESSION = 100  # events
CHANGED = "findings-changed"
EVIDENCE = {
    "attention": ("See who, and why", attention.PATH),
    "course": ("See the items", "/course"),
    "weeks": ("See every learner's term", "/states"),
    "clusters": ("See their maps", "/clusters"),
    "outcomes": ("See every measure", "/compare"),
    "compare": ("See the comparison", "/compare/difference"),
    "map": ("Explore the map", "/map"),
}
WAITING: dict[AnyDefinition, str] = {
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
    return [
        *_fitting_page(scope),
        *found,
        *started_jobs(scope, WAITING, signal=CHANGED),
        *_missing_grades(scope),
    ]


def _finding(scope: Scope, title: str, sentence: str, evidence: str, path: str) -> html.Div:
    link = dmc.Anchor(evidence, href=scope.link(path))
    return html.Div([html.H2(title), html.P([sentence, " ", link])], className="finding")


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


def _missing_grades(scope: Scope) -> list[html.Div]:
    if scope.project.read_only or scope.whole.report.match:
        return []
    add = file_button("Add grades", kind="learners", variant="light")
    return [
        html.Div(
            [html.H2("What goes with grades"), hint("This needs a gradebook."), add], className="finding"
        )
    ]
