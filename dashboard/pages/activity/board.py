"""The class at one moment, with a slider that replays a meeting."""

import math
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html

from learnmap.dashboard.address import learner_token
from learnmap.dashboard.components.parts import card, hint, icon, lead
from learnmap.dashboard.components.window_memory import recalled, remember
from learnmap.dashboard.pages.activity.labelled import caution_notes, state_name
from learnmap.dashboard.pages.activity.meetings import meeting_of, meeting_select
from learnmap.dashboard.pages.activity.prompts import board_of
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.activity.board import Board
from learnmap.pipelines.activity.sentences import action_name, duration, moment_text
from learnmap.pipelines.activity.standing import Standing, about_class

MOST_TILES = 60
MARKS = 5
FRAME_MILLISECONDS = 400


def render(scope: Scope) -> list[Any]:
    board, meeting = board_of(scope), meeting_of(scope)
    length = max(math.ceil(meeting.end - meeting.start), 1)
    marks = [
        {"value": offset, "label": moment_text(meeting.start + offset, board.labels.sessions.log.clock)}
        for offset in sorted(set(np.linspace(0, length, MARKS).round().tolist()))
    ]
    offset = math.floor(board.telling_moment(meeting) - meeting.start)
    if recalled(scope, "replay-start", "") == str(meeting.start):
        offset = min(recalled(scope, "replay", offset), length)
    slider = dmc.Slider(
        id="replay",
        max=length,
        value=offset,
        marks=marks,
        label=None,
        updatemode="drag",
        thumbLabel="Moment of the meeting",
    )
    play = dmc.Button("Play", id="replay-play", variant="default", w=84)
    return [
        lead(html.Span(id="board-words", role="status"), meeting_select(scope, offer_everything=False)),
        *caution_notes(board.labels),
        card(html.Div([play, slider], className="meeting-replay")),
        html.Div(id="board-tiles", className="board"),
        dcc.Interval("replay-frames", interval=FRAME_MILLISECONDS, disabled=True),
        dcc.Store("replay-start", data=str(meeting.start)),
    ]


remember(Input("replay", "value"), Input("replay-start", "data"))


@callback(
    Output("board-words", "children"), Output("board-tiles", "children"), Input("replay", "value"), SCOPE
)
def show_moment(offset: float, data: ScopeData) -> Any:
    scope = Scope.of(data)
    board, moment = board_of(scope), meeting_of(scope).start + offset
    present = board.at(moment)
    tiles = [_tile(scope, board, learner) for learner in present.head(MOST_TILES).itertuples()]
    more = [hint(f"And {len(present) - MOST_TILES:,} more.")] * (len(present) > MOST_TILES)
    words = about_class(present["learner"].tolist(), present["standing"].tolist())
    return f"At {moment_text(moment, board.labels.sessions.log.clock)}: {words}", [*tiles, *more]


def _tile(scope: Scope, board: Board, learner: Any) -> dmc.Anchor:
    labels = board.labels
    ago = "" if labels.sessions.log.clock == "steps" else f", {duration(learner.quiet)} ago"
    now = Standing(learner.standing, learner.stuck_for, learner.quiet)
    parts = [
        html.H2(learner.learner),
        html.P([icon("hand-stop"), now.call], className="call") if now.call else None,
        html.P(now.remark) if now.remark else None,
        state_name(learner.state, labels.states),
        hint(learner.reason),
        hint(action_name(learner.action) + ago),
        None if pd.isna(learner.prompt) else html.P([icon("message"), learner.prompt], className="said"),
    ]
    token = learner_token(scope.project.id, learner.learner)
    href = scope.link("/activity/diagram", who=token, event=str(learner.event))
    look = " in-need" if now.call else " away" if now.remark else ""
    return dmc.Anchor(parts, href=href, unstyled=True, className="card tile" + look)


clientside_callback(
    ClientsideFunction("activity", "replay"),
    Output("replay", "value"),
    Output("replay-frames", "disabled"),
    Output("replay-play", "children"),
    Input("replay-play", "n_clicks"),
    Input("replay-frames", "n_intervals"),
    State("replay-frames", "disabled"),
    State("replay", "value"),
    State("replay", "max"),
    prevent_initial_call=True,
)
