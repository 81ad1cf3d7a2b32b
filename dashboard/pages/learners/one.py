"""One learner: their timeline, their map against the class's, their tactics and their events."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from dash import html

from learnmap.dashboard.components.parts import card, lead, link_button, notice
from learnmap.dashboard.components.table import table
from learnmap.dashboard.components.zoomable import zoomable, zoomable_kind
from learnmap.dashboard.pages.learners.everyone import learners
from learnmap.dashboard.pages.learners.maps import map_cards
from learnmap.dashboard.pages.learners.tactics import tactics_card
from learnmap.dashboard.pages.learners.term import term_card, whole_term
from learnmap.dashboard.pages.learners.who import Learner, learner_in, learner_link
from learnmap.dashboard.pages.states.choices import StateChoices
from learnmap.dashboard.pages.states.controls import view_control
from learnmap.dashboard.pages.states.current import shown_states
from learnmap.dashboard.pages.states.picture import ABOUT_COLOURS
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.timelines.learner_rows import timeline_plot, zoomed
from learnmap.pipelines.figures.timelines.raster import Window
from learnmap.pipelines.figures.timelines.sequence_plots import index_plot
from learnmap.pipelines.figures.timelines.tracks import Track, action_track
from learnmap.pipelines.inference.busy_span import busy_span
from learnmap.pipelines.inference.timelines.learner_tables import about_learner, event_table, state_columns
from learnmap.pipelines.inference.timelines.rows import Rows
from learnmap.pipelines.logs.wording import counted

TIMELINE = "learner-timeline"
MOST_BADGES = 6


def _states(learner: Learner) -> Track | None:
    current = shown_states(learner.scope)
    return current.decoded.states.select(learner.events) if current else None


def _events(learner: Learner) -> pd.DataFrame:
    track = _states(learner)
    states = None if track is None else state_columns(track.labels, track.codes, track.certainty)
    return event_table(learner.sessions, states, details=True).drop(columns="Learner")


@zoomable_kind(TIMELINE)
def timeline(scope: Scope, window: Window, _: str | None) -> go.Figure:
    learner, view = learner_in(scope), scope.chosen(StateChoices).learner_view
    own = learner.sessions
    tracks = [track for track in (_states(learner), action_track(own)) if track]
    if view != "session":
        if view == "clock" and window.x is None and own.log.clock == "calendar":
            window = replace(window, x=zoomed(whole_term(learner), None).x)
        return timeline_plot(own, tracks, by=view, window=window, dark=scope.dark)
    names = [f"Session {number + 1:,}" for number in range(len(own))]
    rows = Rows(offsets=own.offsets, order=np.arange(len(own)), names=names)
    return index_plot(tracks, rows, window=window, dark=scope.dark)


def render(scope: Scope) -> Any:
    back = link_button("All learners", scope.link("/learners"))
    try:
        learner = learner_in(scope)
    except LearnmapError as error:
        return notice("No such learner", str(error), back)
    if not len(learner.sessions):
        return notice(learner.name, "This learner has no sessions under these filters and settings.", back)
    heading = [_title(learner), lead(_about(learner), back, *_neighbours(learner)), term_card(learner)]
    if scope.whole.holds_totals:
        return heading
    events, view = _events(learner), scope.chosen(StateChoices).learner_view
    span = busy_span(scope.sessions) if view == "clock" else None
    return [
        *heading,
        card(
            zoomable(
                scope,
                TIMELINE,
                ABOUT_COLOURS if shown_states(scope) else "",
                span=span and span.of(learner.sessions),
            ),
            title="Timeline",
            actions=view_control(scope, "learner_view", view),
        ),
        tactics_card(learner),
        *map_cards(learner),
        card(table(events, "learner-events", digits=2, rows_shown=12), title="Events"),
    ]


def _about(learner: Learner) -> str:
    if learner.scope.whole.holds_totals:
        return f"There on {counted(len(learner.sessions), 'day')}."
    return about_learner(learner.sessions, learner.scope.sessions)


def _title(learner: Learner) -> html.Div:
    known = learner.scope.whole.learners.iloc[learner.position].dropna().iloc[:MOST_BADGES]
    facts = [
        html.Span(
            f"{name}: {format(value, ',.10g') if isinstance(value, float) else value}", className="hint"
        )
        for name, value in known.items()
    ]
    return html.Div([html.H2(learner.name), *facts], className="learner-title")


def _neighbours(learner: Learner) -> list[Any]:
    names = pd.Index(learners(learner.scope)["Learner"])
    place = names.get_loc(learner.name)
    return [
        link_button(text, learner_link(learner.scope, names[place + step]))
        for text, step in (("Previous", -1), ("Next", 1))
        if 0 <= place + step < len(names)
    ]
