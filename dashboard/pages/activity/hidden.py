"""A hidden Markov model beside the rules."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
import plotly.graph_objects as go
from dash import ALL, Input, State, callback, html

from learnmap.dashboard.analyses import change_settings, rename
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import aria, card, columns, folded, hint, lead, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.components.zoomable import zoomable, zoomable_kind
from learnmap.dashboard.jobs import job_panel
from learnmap.dashboard.pages.activity.hidden_model import hidden_job, required_hidden
from learnmap.dashboard.pages.activity.labelled import caution_notes, sessions_of
from learnmap.dashboard.pages.activity.meetings import meeting_select, meeting_timelines
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.activity.hidden import FLATTERY, PHASES, STATE_COUNTS, HiddenActivity
from learnmap.pipelines.activity.sentences import (
    about_choice,
    about_combined,
    about_hidden,
    about_hidden_state,
)
from learnmap.pipelines.analyses.activity_hidden import ACTIVITY_HIDDEN
from learnmap.pipelines.figures.charts.activity_charts import (
    confusion_heat_map,
    hidden_tracks,
    with_one_legend,
)
from learnmap.pipelines.figures.timelines.raster import Window

MOST_WORK_UNASKED = 60_000  # learners times events: some seconds
CRITERIA = [
    "Hidden states",
    "Held-out log-likelihood",
    "AIC",
    "BIC",
    "Log-likelihood",
    "df",
    "n",
    "Mean rank",
]


@zoomable_kind("rules-and-model")
def timelines(scope: Scope, window: Window, _: str | None) -> go.Figure:
    figure = meeting_timelines(scope, hidden_tracks(required_hidden(scope)), window, height=220)
    return with_one_legend(figure)


def render(scope: Scope) -> Any:
    job = hidden_job(scope)
    if job.result() is None:
        sessions = sessions_of(scope)
        if len(set(sessions.learner)) * len(sessions.codes) <= MOST_WORK_UNASKED:
            job.start(asked=False)
        return job_panel(
            job,
            "A second opinion, without rules",
            "A hidden Markov model finds the phases of work by itself, from the order and pace of the "
            "actions. Models with 2 to 9 phases are tried, each tested on learners it has not seen.",
            button="Find hidden states",
        )
    hidden = required_hidden(scope)
    agreement = hidden.agreement
    by_state = pd.DataFrame(
        {"Events": agreement.confusion.sum(axis="columns"), "Model agrees (%)": 100 * agreement.by_state}
    ).reset_index(names="State by the rules")
    return [
        lead(about_hidden(hidden), meeting_select(scope, offer_everything=True)),
        hint(FLATTERY),
        *caution_notes(hidden.labels),
        card(zoomable(scope, "rules-and-model"), hint(about_combined(hidden))),
        _names(hidden),
        columns(
            card(table(by_state, "agreement-by-state", digits=1), title="Agreement in each state"),
            card(
                chart(confusion_heat_map(agreement, dark=scope.dark), "confusion"), title="Where they differ"
            ),
        ),
        card(
            folded(
                "The number of hidden states",
                hint(about_choice(hidden)),
                dropdown(
                    [str(count) for count in hidden.table.index],
                    id="hidden-count",
                    label="Hidden states",
                    value=str(len(hidden.names)),
                    w=140,
                ),
                table(
                    hidden.table.reset_index().set_axis(CRITERIA, axis="columns"), "hidden-states", digits=1
                ),
            )
        ),
    ]


def _names(hidden: HiddenActivity) -> html.Section:
    cells: list[Any] = []
    for number, (state, *names) in enumerate(hidden.names.itertuples()):
        cells.append(html.Div([html.H3(state), hint(about_hidden_state(hidden, state))]))
        cells += [
            dmc.Autocomplete(
                id={"type": "hidden-name", "state": number, "phase": phase},
                value=name,
                data=list(hidden.labels.states),
                filter={"function": "everyOption"},
                leftSection=hint(phase.capitalize()),
                leftSectionWidth=52,
                **aria(f"{state}, {phase} in a session"),
            )
            for phase, name in zip(PHASES, names, strict=True)
        ]
    return card(
        html.Div(cells, className="hidden-names"),
        row(
            dmc.Button("Use these names", id="keep-names"),
            dmc.Button("Propose them again", id="propose-names", variant="default"),
        ),
        title="Names of the hidden states",
        about="Each is named after the state that it overlaps most. Several may share a name, and one may "
        f"mean something else early in a session ({hidden.early_text}) than later.",
    )


def _keep_names(scope: Scope, names: dict[str, tuple[str, str]]) -> None:
    rename(scope, ACTIVITY_HIDDEN, names)
    redraw()


TYPED_NAMES = State({"type": "hidden-name", "state": ALL, "phase": ALL}, "value")


@callback(
    Input("keep-names", "n_clicks"),
    TYPED_NAMES,
    SCOPE,
    prevent_initial_call=True,
)
def keep_names(clicks: int | None, typed: list[str], data: ScopeData) -> None:
    if clicks:
        hidden = required_hidden(scope := Scope.of(data))
        names = dict(zip(hidden.names.index, zip(typed[::2], typed[1::2], strict=True), strict=True))
        hidden.named(names)  # refuses an empty name
        _keep_names(scope, names)


@callback(Input("propose-names", "n_clicks"), TYPED_NAMES, SCOPE, prevent_initial_call=True)
def propose_names(clicks: int | None, _: list[str], data: ScopeData) -> None:
    """It takes the typed names only so that the redraw may replace them."""
    if clicks:
        _keep_names(Scope.of(data), {})


@callback(Input("hidden-count", "value"), SCOPE, prevent_initial_call=True)
def choose_count(value: str, data: ScopeData) -> None:
    scope = Scope.of(data)
    if int(value) in STATE_COUNTS and int(value) != len(required_hidden(scope).names):
        change_settings(scope, ACTIVITY_HIDDEN, count=int(value))
        redraw()
