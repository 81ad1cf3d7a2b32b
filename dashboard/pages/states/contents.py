"""The model as numbers: what each state emits, and what follows it."""

from typing import Any

import pandas as pd

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, lead, wide
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.map.matrix import START
from learnmap.dashboard.pages.states.controls import number_control
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.states import ChosenStates


def render(scope: Scope, current: ChosenStates) -> list[Any]:
    from learnmap.pipelines.figures.charts.state_charts import emission_heat_map

    model, names = current.fit.model, list(current.names)
    cards = []
    for place, (channel, track) in enumerate(zip(model.channels, current.decoded.observed, strict=True)):
        emissions = model.emissions(channel=channel.name).set_axis(names)
        name = f"emissions-{place + 1}" if place else "emissions"
        numbers = table(
            emissions.T.reset_index(names=track.title, allow_duplicates=True), name, rows_shown=14
        )
        figure = chart(emission_heat_map(emissions, dark=scope.dark), name)
        figure = wide(figure, 200 + 90 * len(names), track.title)
        cards.append(card(figure, folded("As a table", numbers), title=track.title))
    moves = pd.concat([model.initial().to_frame(START).T, current.fit.transitions()])
    moves = moves.mask(moves.sum(axis="columns") == 0, axis="index").set_axis(names, axis="columns")
    moves = moves.set_axis([START, *names]).reset_index(names="From", allow_duplicates=True)
    return [
        lead(
            "Each column shows what learners do in one state, and adds up to 100%. "
            "Statisticians call these emission probabilities.",
            number_control(current),
        ),
        *cards,
        card(
            table(moves, "state-transitions"),
            title="What follows each state",
            about="The chance of each state at the next action. An empty row means no data.",
        ),
    ]
