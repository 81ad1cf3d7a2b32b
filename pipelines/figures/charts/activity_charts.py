"""Activity states as tracks and Plotly figures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from learnmap.pipelines.activity.agreement import Agreement
from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.pace import pace_named
from learnmap.pipelines.figures.charts.axes import named_axis
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import COLOURS, action_colours
from learnmap.pipelines.figures.timelines.tracks import Track

STATE_COLOURS = {
    "Forethought": COLOURS[3],
    "Engaged Concentration": COLOURS[0],
    "Monitoring and Testing": COLOURS[2],
    "Reflect and Repair": COLOURS[1],
    "Wheel Spinning": COLOURS[5],
    "Mind Wandering": COLOURS[6],
    "Acting": "#a9b1bf",
}
LONGEST_TICK = 24
PALE = 0.1


def state_colours(states: Sequence[str]) -> dict[str, str]:
    """The seven keep their colours whatever other states there are."""
    others = action_colours([str(number) for number in range(len(states) + len(STATE_COLOURS))]).values()
    spare = (colour for colour in others if colour not in STATE_COLOURS.values())
    return {state: STATE_COLOURS.get(state) or next(spare) for state in states}


def rules_track(labels: Labels) -> Track:
    """Return the states that the rules give, as a track.

    An event that a Long pause follows is pale, since its state says little about that pause.
    """
    return Track(
        title="States by the rules",
        codes=labels.codes,
        labels=labels.states,
        colours=tuple(state_colours(labels.states).values()),
        certainty=np.where(np.append(labels.paces[1:] == pace_named("Long"), False), PALE, 1.0),
    )


def hidden_tracks(hidden: HiddenActivity) -> list[Track]:
    colours = tuple(state_colours(hidden.states).values())
    rules = replace(rules_track(hidden.labels), labels=hidden.states, colours=colours)
    return [
        rules,
        replace(rules, title="Hidden states, by their names", codes=hidden.codes),
        replace(rules, title="The two combined", codes=hidden.combined),
    ]


def with_one_legend(figure: go.Figure) -> go.Figure:
    """Return the figure with one legend, for panels that share their states."""
    seen = set()
    for trace in figure.data:
        if trace.type != "heatmap":
            trace.update(legend="legend2", showlegend=trace.name not in seen)
            seen.add(trace.name)
    return figure


def confusion_heat_map(agreement: Agreement, *, dark: bool = False) -> go.Figure:
    """Draw where two labellings differ, shaded by each row's shares so that rare states can be read too."""
    counts = agreement.confusion
    shares = counts.div(counts.sum(axis="columns").clip(lower=1), axis="index")
    axis = named_axis(plain_text(state, LONGEST_TICK) for state in counts.index)
    theme = template(dark=dark)
    heat = go.Heatmap(
        z=shares.to_numpy(),
        zmin=0,
        zmax=1,
        text=counts.map(lambda count: f"{count:,}" if count else "").to_numpy(),
        texttemplate="%{text}",
        hovertemplate="Rules: %{y}<br>Model: %{x}<br>%{z:.0%} of the row<extra></extra>",
        colorscale=theme.layout.colorscale.sequential,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    layout = {
        "template": theme,
        "height": 170 + 32 * len(counts),
        "xaxis": axis | {"title": {"text": "Model"}, "tickangle": -40},
        "yaxis": axis | {"title": {"text": "Rules"}, "autorange": "reversed"},
    }
    return go.Figure(heat, layout)
