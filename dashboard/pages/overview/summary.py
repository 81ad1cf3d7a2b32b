"""The map comes at once. The sentences that need a test or a model fill in behind it."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, dcc, html

from learnmap.dashboard.components.analysis_section import MOST_EVENTS_UNASKED
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.map_panel import SELECTION, map_downloads, map_widget
from learnmap.dashboard.components.parts import card, file_button, hint
from learnmap.dashboard.jobs import job_panel
from learnmap.dashboard.pages.clusters.current import clusters_job, found_clusters
from learnmap.dashboard.pages.compare.choices import attributes, current_choices
from learnmap.dashboard.pages.compare.current import required_comparison
from learnmap.dashboard.pages.data.robot import mapping_of
from learnmap.dashboard.pages.map.class_map import CLASS_MAP, class_model
from learnmap.dashboard.pages.map.edge_details import edge_details
from learnmap.dashboard.pages.overview.fallen_off import about_absent, class_fading
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.activity_plot import activity_plot
from learnmap.pipelines.inference.comparison.defaults import grade_attribute
from learnmap.pipelines.inference.findings import (
    about_clusters,
    about_fading,
    about_grades,
    about_rare_visitors,
    about_sessions,
)
from learnmap.pipelines.logs.wording import counted

LONG_SESSION = 100  # events
TACTICS = "Ways of studying"


def render(scope: Scope) -> list[Any]:
    sessions = scope.sessions
    learners = counted(len(np.unique(sessions.learner)), "learner")
    picture = card(
        map_widget(scope, CLASS_MAP, "overview", controls=False),
        title=f"What {learners} did next, in {counted(len(sessions), 'session')}",
        about="The thicker an arrow, the likelier that step. Click one to see who takes it.",
        actions=map_downloads(scope, CLASS_MAP, "overview"),
    )
    findings = card(
        _finding(
            "How sessions go", about_sessions(class_model(scope)), "Explore the map", scope.link("/map")
        ),
        _fitting_page(scope),
        *(
            html.Div(hint("Working it out…"), id=f"overview-{name}")
            for name in ("tactics", "grades", "fading")
        ),
        dcc.Store(id="overview-opened"),
        dcc.Store(id="tactics-changed"),
        id="findings",
    )
    activity = scope.cached(("activity plot", scope.dark), lambda: activity_plot(sessions, dark=scope.dark))
    return [
        html.Div([picture, findings], className="overview"),
        html.Div(id="overview-edge", className="details"),
        card(
            chart(activity, "activity"),
            title="Activity by step" if sessions.log.clock == "steps" else "Activity over time",
        ),
    ]


def _finding(title: str, sentence: str, evidence: str, href: str) -> html.Div:
    return html.Div(
        [html.H3(title), html.P([sentence, " ", dmc.Anchor(evidence, href=href)])], className="finding"
    )


def _fitting_page(scope: Scope) -> html.Div | None:
    """Points to a page that was made for this kind of log."""
    if any(mapping_of(scope).values()):
        text = "This is a robot or programming log, so it shows who is planning, building, testing or stuck."
        return _finding("Who needs help", text, "See the class's activity", scope.link("/activity"))
    if np.median(scope.sessions.lengths) >= LONG_SESSION:
        text = "These sessions are long enough to hold several ways of working, which come back."
        return _finding("Within a session", text, "Look for patterns", scope.link("/patterns"))
    return None


def _nothing(title: str, reason: str, *actions: Any) -> html.Div:
    return html.Div([html.H3(title), hint(reason), *actions], className="finding")


@callback(Output("overview-tactics", "children"), Input("tactics-changed", "data"), SCOPE)
def show_tactics(_: str | None, data: ScopeData) -> Any:
    scope = Scope.of(data)
    if found := found_clusters(scope):
        link, path = ("See their maps", "/clusters") if found.count > 1 else ("See why", "/clusters/number")
        return _finding(TACTICS, about_clusters(found.clusters), link, scope.link(path))
    job = clusters_job(scope)
    # A user's own model, or a very large log, may take minutes, so it waits for their click.
    if job.settings == CLUSTERS.settings() and len(scope.sessions.codes) <= MOST_EVENTS_UNASKED:
        job.start(asked=False)
    text = "Looking for kinds of session." if job.state.active else "A model can look for kinds of session."
    return job_panel(job, TACTICS, text, button="Find them", signal="tactics-changed")


@callback(Output("overview-grades", "children"), Input("overview-opened", "data"), SCOPE)
def show_grades(_: None, data: ScopeData) -> Any:
    """Of the comparison that the Compare page shows, so that the link leads to the same numbers."""
    scope, title = Scope.of(data), "What differs with grades"
    choices = current_choices(scope)
    if choices.by is None and choices.periods is None:
        if scope.whole.learners.columns.empty:
            add = file_button("Add grades", kind="learners", variant="light")
            return _nothing(title, "This needs a gradebook.", add)
        return _finding(
            title, "No column of grades was recognised.", "Compare by any column", scope.link("/compare")
        )
    if choices.periods or choices.by != grade_attribute(attributes(scope)):
        title = "What differs between groups"
    try:
        return _finding(
            title, about_grades(required_comparison(scope)), "See the comparison", scope.link("/compare")
        )
    except LearnmapError as error:
        return _nothing(title, error.on_screen)


@callback(Output("overview-fading", "children"), Input("overview-opened", "data"), SCOPE)
def show_fading(_: None, data: ScopeData) -> Any:
    scope, title = Scope.of(data), "Whose activity has fallen off"
    try:
        fading = class_fading(scope)
    except LearnmapError as error:
        return _nothing(title, f"{error.on_screen} {about_absent(scope)}")
    sentence = f"{about_fading(fading)} {about_rare_visitors(scope.sessions)} {about_absent(scope)}"
    return _finding(title, sentence, "See the numbers", scope.link("/overview/fallen-off"))


@callback(Output("overview-edge", "children"), SELECTION, SCOPE)
def show_edge(selection: dict[str, Any] | None, scope: ScopeData) -> Any:
    if selection and selection["map"] == CLASS_MAP and selection["kind"] == "edge":
        return edge_details(Scope.of(scope), selection["source"], selection["target"])
    return None
