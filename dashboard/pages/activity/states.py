"""The class's timelines of activity states."""

from typing import Any

import plotly.graph_objects as go
from dash import html

from learnmap.dashboard.components.parts import card, hint, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.components.whole_table import csv_download
from learnmap.dashboard.components.zoomable import zoomable, zoomable_kind
from learnmap.dashboard.pages.activity.labelled import caution_notes, labels_of, more_to_map, state_name
from learnmap.dashboard.pages.activity.meetings import meeting_select, meeting_timelines
from learnmap.dashboard.pages.activity.prompts import prompts_of
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.activity.export import events_table
from learnmap.pipelines.activity.sentences import about_states, meanings
from learnmap.pipelines.figures.charts.activity_charts import rules_track
from learnmap.pipelines.figures.timelines.raster import Window

events_button = csv_download(
    "activity", lambda scope: events_table(labels_of(scope), prompts_of(scope)), "Labelled events"
)


@zoomable_kind("activity-states")
def timelines(scope: Scope, window: Window, _: str | None) -> go.Figure:
    return meeting_timelines(scope, [rules_track(labels_of(scope))], window, height=440)


def render(scope: Scope) -> list[Any]:
    labels = labels_of(scope)
    meaning = meanings(labels.rules)
    shares = [
        html.Li(
            [html.B(f"{share:.1%}"), html.Div([state_name(state, labels.states), hint(meaning.get(state))])]
        )
        for state, share in labels.shares.items()
    ]
    by_learner = (100 * labels.learner_shares).reset_index(names="Learner", allow_duplicates=True)
    columns = {
        state: {"minWidth": 128, "wrapHeaderText": True, "autoHeaderHeight": True} for state in labels.states
    }
    return [
        lead(about_states(labels), meeting_select(scope, offer_everything=True), events_button()),
        *caution_notes(labels),
        *more_to_map(scope),
        card(zoomable(scope, "activity-states", "A state lasts until the next event; a long pause is pale.")),
        card(
            html.Ul(shares, className="state-shares"),
            title="The states, over all meetings",
            about="Rules read these from the log alone. They are a reason to look, not a judgement.",
        ),
        card(
            table(by_learner, "states-by-learner", digits=1, rows_shown=14, column_options=columns),
            title="Each learner",
            about="The percentage of their events in each state.",
        ),
    ]
