"""The transition matrix as a heat map."""

import numpy as np
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.axes import named_axis
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.maps.layout import MOST_NODES
from learnmap.pipelines.figures.maps.markov_map import by_frequency, probability_text
from learnmap.pipelines.models.markov import MarkovModel

MOST_WITH_NUMBERS = 20
LONGEST_TICK = 28


def transition_heat_map(model: MarkovModel, *, dark: bool = False) -> go.Figure:
    """Rows are "from", the most frequent action first. A cell's `customdata` is its [from, to]."""
    occurring = by_frequency(model)
    codes = occurring[:MOST_NODES]
    cells = np.ix_(codes, codes)
    probabilities, counts = model.probabilities.to_numpy()[cells], model.counts.to_numpy()[cells]
    names = [model.actions[code] for code in codes]
    labels = [plain_text(name) for name in names]
    numbers = [[probability_text(one) if one > 0 else "" for one in row] for row in probabilities]
    hover = [
        [
            f"<b>{source} → {target}</b><br>Probability: {numbers[row][column] or 0}"
            f"<br>Transitions: {counts[row, column]:,}"
            for column, target in enumerate(labels)
        ]
        for row, source in enumerate(labels)
    ]
    theme = template(dark=dark)
    heat = go.Heatmap(
        z=probabilities,
        zmin=0,
        zmax=1,
        colorscale=theme.layout.colorscale.sequential,
        colorbar={"thickness": 10, "outlinewidth": 0, "title": {"text": "Probability", "side": "right"}},
        customdata=[[[source, target] for target in names] for source in names],
        text=numbers,
        texttemplate="%{text}" if len(codes) <= MOST_WITH_NUMBERS else None,
        hovertext=hover,
        hoverinfo="text",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    )
    ticks = [plain_text(name, LONGEST_TICK) for name in names]
    axis = named_axis(ticks)
    no_exits = np.isnan(probabilities).all(axis=1)
    rows = [f"{tick} (no data)" if empty else tick for tick, empty in zip(ticks, no_exits, strict=True)]
    part = (
        f" (the {len(codes)} most frequent of {len(occurring):,} actions)"
        if len(codes) < len(occurring)
        else ""
    )
    return go.Figure(
        heat,
        layout={
            "template": theme,
            "height": 170 + len(codes) * (32 if len(codes) <= MOST_WITH_NUMBERS else 20),
            "xaxis": {**axis, "side": "top", "title": {"text": f"To{part}"}},
            "yaxis": {**axis, "ticktext": rows, "autorange": "reversed", "title": {"text": "From"}},
        },
    )
