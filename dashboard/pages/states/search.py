"""Starting the search for hidden states, and its expert settings."""

import json
from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, State, callback, html

from learnmap.dashboard.analyses import (
    settings_of,
)
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import card, folded, hint, link_button, notice, row
from learnmap.dashboard.components.saved_model import saved_model_notice, saved_model_part
from learnmap.dashboard.jobs import job_panel
from learnmap.dashboard.pages.map.class_map import class_model
from learnmap.dashboard.pages.states.choices import change
from learnmap.dashboard.pages.states.current import current_states, states_job
from learnmap.dashboard.pages.states.weeks import has_weeks
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.states import FEWEST_STATES, MOST_STARTS, MOST_STATES, STATES, ChosenStates
from learnmap.pipelines.logs.pace import PACE

ALL_NUMBERS = "all"
MOST_CHANNEL_VALUES = 50
INVITATION = (
    "Learners move through phases, such as reading or practising, that a log does not name. "
    "A hidden Markov model finds these hidden states from the order of the actions, "
    "and shows who was in which state, and when."
)
ONE_ACTION = "Hidden states differ in what learners do in them, so they need two actions or another channel."
SWITCHES = {
    "grow": "Stop where more states gain little",
    "combine": "Combine the channels into one",
    "left_to_right": "Left to right: no return to an earlier state",
    "one_start_state": "Every session starts in state 1",
}


def once_fitted(
    render: Callable[[Scope, ChosenStates], list[Any]], *, always: bool = False
) -> Callable[[Scope], list[Any]]:
    """Make a tab that shows the search and then its states, but useless ones only if `always`."""

    def body(scope: Scope) -> list[Any]:
        if current := current_states(scope):
            return render(scope, current) if always or current.is_shown else [_adds_nothing(scope, current)]
        job = states_job(scope)
        if job.settings.channels == ("action",) and np.count_nonzero(class_model(scope).frequencies) < 2:
            recode = link_button("Choose the actions", scope.link("/data/actions"))
            return [notice("There is only one action", ONE_ACTION, recode)]
        return [job_panel(job, "Find hidden states", INVITATION, button="Find states")]

    return lambda scope: [*saved_model_notice(scope, STATES), *body(scope), _settings(scope)]


def _adds_nothing(scope: Scope, current: ChosenStates) -> html.Section:
    instead = ("See every learner's weeks", "/states") if has_weeks(scope) else ("See the map", "/map")
    return notice(
        "The map says it all",
        current.worth.reason,
        link_button(instead[0], scope.link(instead[1])),
        link_button("Why?", scope.link("/states/number")),
        dmc.Button("Show them anyway", id="states-anyway", variant="default"),
    )


@callback(Input("states-anyway", "n_clicks"), SCOPE, prevent_initial_call=True)
def show_anyway(clicks: int | None, scope: ScopeData) -> None:
    if clicks:
        change(Scope.of(scope), anyway=True)


def _channels(scope: Scope) -> list[str]:
    from learnmap.pipelines.models.data.channels import ACTION, NOT_CHANNELS

    log = scope.sessions.log
    columns = [
        name
        for name in log.events
        if name not in (*NOT_CHANNELS, ACTION) and 1 < log.events[name].nunique() <= MOST_CHANNEL_VALUES
    ]
    return list(dict.fromkeys([ACTION, *[PACE] * (log.clock != "steps"), *columns]))


def _settings(scope: Scope) -> html.Section:
    search = settings_of(scope, STATES)
    numbers = {ALL_NUMBERS: f"{FEWEST_STATES} to {MOST_STATES}"}
    numbers |= {str(one): str(one) for one in range(FEWEST_STATES, MOST_STATES + 1)}
    whole = {"allowDecimal": False, "allowNegative": False, "w": 130}
    channels = scope.cached("state channels", lambda: _channels(scope))
    moves, shows = _zero_options(scope, search.states or 0)
    zeros = {"searchable": True, "limit": 100, "w": 320, "disabled": not search.states}
    fields = [
        dropdown(
            numbers,
            id="search-states",
            label="Numbers of states to try",
            value=str(search.states or ALL_NUMBERS),
            w=180,
        ),
        dmc.MultiSelect(
            id="search-channels",
            label="Channels: what is observed",
            data=list(dict.fromkeys([*channels, *search.channels])),
            value=list(search.channels),
            w=320,
        ),
        dmc.NumberInput(
            id="search-starts",
            label="Starts",
            value=search.starts or "",
            placeholder="Automatic",
            min=1,
            max=MOST_STARTS,
            **whole,
        ),
        dmc.NumberInput(id="search-seed", label="Seed", value=search.seed, **whole),
    ]
    return card(
        folded(
            "Expert settings",
            row(*fields),
            row(
                *(
                    dmc.Switch(id=f"search-{name}", label=label, checked=getattr(search, name))
                    for name, label in SWITCHES.items()
                )
            ),
            row(
                dmc.MultiSelect(
                    id="search-moves",
                    label="Fixed zeros: moves that never happen",
                    data=moves,
                    value=[json.dumps(pair) for pair in search.never_moves],
                    **zeros,
                ),
                dmc.MultiSelect(
                    id="search-shows",
                    label="Fixed zeros: what a state never shows",
                    data=shows,
                    value=[json.dumps(pair) for pair in search.never_shows],
                    **zeros,
                ),
            ),
            hint("Pace is the time since the previous action. Fixed zeros need one number of states to try."),
            row(dmc.Button("Fit with these settings", id="search-again", variant="default")),
        ),
        saved_model_part(scope, STATES),
    )


def _zero_options(scope: Scope, count: int) -> tuple[list[Any], list[Any]]:
    states = range(1, count + 1)
    moves = [{"value": json.dumps([a, b]), "label": f"State {a} → State {b}"} for a in states for b in states]
    shows = [
        {"value": json.dumps([state, action]), "label": f"State {state}: {action}"}
        for state in states
        for action in scope.sessions.actions
    ]
    return moves, shows


@callback(
    *(
        Output(f"search-{name}", prop)
        for name in ("moves", "shows")
        for prop in ("data", "disabled", "value")
    ),
    Input("search-states", "value"),
    State("search-moves", "value"),
    State("search-shows", "value"),
    SCOPE,
    prevent_initial_call=True,
)
def offer_zeros(states: str, moves: list[str], shows: list[str], scope: ScopeData) -> list[Any]:
    count = 0 if states == ALL_NUMBERS else min(int(states), MOST_STATES)
    answer: list[Any] = []
    for options, chosen in zip(_zero_options(Scope.of(scope), count), (moves, shows), strict=True):
        answer += [options, not count, [one["value"] for one in options if one["value"] in chosen]]
    return answer


@callback(
    Input("search-again", "n_clicks"),
    *(
        State(f"search-{name}", "value")
        for name in ("states", "channels", "starts", "seed", "moves", "shows")
    ),
    *(State(f"search-{name}", "checked") for name in SWITCHES),
    SCOPE,
    prevent_initial_call=True,
)
def search_again(clicks: int | None, *values: Any) -> None:
    if not clicks:
        return
    states, channels, starts, seed, moves, shows, *switches, data = values
    search = {
        "states": None if states == ALL_NUMBERS else states,
        "channels": channels,
        "starts": starts or None,
        "seed": seed or 0,
        "never_moves": sorted(map(json.loads, moves)),
        "never_shows": sorted(map(json.loads, shows)),
    }
    scope = Scope.of(data)
    before = states_job(scope)
    change(scope, **search, **dict(zip(SWITCHES, switches, strict=True)), shown=None, model=None)
    if (job := states_job(scope)).key != before.key:
        before.cancel()
    job.start()
