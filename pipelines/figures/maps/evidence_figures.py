"""The evidence for a map, drawn: intervals and communities on the map itself, and the long run."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.forest_plot import LEGEND, forest_plot, label_axis
from learnmap.pipelines.figures.charts.theme import template
from learnmap.pipelines.figures.maps.markov_map import probability_text
from learnmap.pipelines.figures.maps.scene import Edge, LegendEntry, Node, Reading, Scene
from learnmap.pipelines.figures.palette import COLOURS, NEUTRAL
from learnmap.pipelines.inference.intervals import MapIntervals
from learnmap.pipelines.inference.maps.order import OrderTest
from learnmap.pipelines.inference.maps.structure import Communities

MOST_ACTIONS = 30
STEPS_BACK = ("The last action (this map)", "Also the one before it", "Also a third")


def _range_text(low: float, high: float) -> str:
    """Write an interval. A dash before a sign would read as an arrow, so there it is a word."""
    start, end = probability_text(low), probability_text(high)
    if end[0] in "<>":
        return end if start == end else f"{start} to {end}"
    return f"{start}–{end}"


def interval_scene(scene: Scene, intervals: MapIntervals) -> Scene:
    """Return a Markov scene whose edges are labelled with their intervals."""
    edges = intervals.edges.set_index(["from", "to"])[["low", "high"]].apply(tuple, axis="columns").to_dict()
    starts = intervals.initial.set_index("action")

    def labelled(edge: Edge) -> Edge:
        low, high = edges[edge.source, edge.target]
        label = _range_text(low, high) if low <= high else ""
        line = f"95% interval {label}" if label else "Too few learners for an interval"
        return replace(
            edge,
            readings=(replace(edge.readings[0], label=label), *edge.readings),
            tooltip=(edge.tooltip[0], line, *edge.tooltip[1:]),
        )

    def with_start(node: Node) -> Node:
        low, high = starts.loc[node.name, ["low", "high"]]
        lines = [f"95% interval {low:.1%} to {high:.1%}"] if low <= high else []
        return replace(node, tooltip=(*node.tooltip[:2], *lines, *node.tooltip[2:]))

    return replace(
        scene,
        view=scene.view.model_copy(update={"measure": None}),
        nodes=tuple(map(with_start, scene.nodes)),
        edges=tuple(map(labelled, scene.edges)),
        measures={"interval": "95% interval", **scene.measures},
    )


def community_scene(scene: Scene, communities: Communities) -> Scene:
    """Return a Markov scene whose edges are solid within a community, and dotted between two."""
    number = communities.membership.to_dict()

    def colour(community: int) -> str:
        return COLOURS[(community - 1) % len(COLOURS)]

    def marked(edge: Edge) -> Edge:
        if number[edge.source] == number[edge.target]:
            return replace(edge, colour=colour(number[edge.source]), dash="solid")
        thin = tuple(Reading(reading.label, min(reading.size, 0.1)) for reading in edge.readings)
        return replace(edge, colour=NEUTRAL, dash="dotted", readings=thin)

    def named(node: Node) -> Node:
        note = f"Community {number[node.name]}"
        return replace(node, note=note, ring=0, ends=0, tooltip=(note, *node.tooltip))

    drawn = sorted({number[name] for name in scene.layout.names})
    return replace(
        scene,
        nodes=tuple(map(named, scene.nodes)),
        edges=tuple(map(marked, scene.edges)),
        title="Communities",
        legend=(
            *(LegendEntry(f"Within community {one}", colour=colour(one)) for one in drawn[: len(COLOURS)]),
            LegendEntry("Between communities", "dotted"),
        ),
        view=scene.view.model_copy(update={"loops": False}),
    )


def long_run_bars(stationary: pd.Series, events: pd.Series, *, dark: bool = False) -> go.Figure:
    """Draw each action's share in the long run, beside its share of the `events` in the log."""
    shares = stationary.dropna().nlargest(MOST_ACTIONS)
    axis, height = label_axis(list(shares.index), least_row=26)
    rows, hover = np.arange(len(shares)).tolist(), "%{x:.1%}<extra></extra>"
    observed = (events / events.sum())[shares.index]
    return go.Figure(
        [
            go.Bar(x=shares.tolist(), y=rows, orientation="h", name="In the long run", hovertemplate=hover),
            go.Scatter(
                x=observed.tolist(),
                y=rows,
                mode="markers",
                marker={"symbol": "diamond", "size": 10},
                name="Of the events in the log",
                hovertemplate=hover,
            ),
        ],
        layout={
            "template": template(dark=dark),
            "height": 100 + height,
            "legend": LEGEND,
            "bargap": 0.35,
            "xaxis": {"title": {"text": "Share of steps"}, "tickformat": "~%", "fixedrange": True},
            "yaxis": axis,
        },
    )


def order_plot(test: OrderTest, *, dark: bool = False) -> go.Figure:
    """Draw what each earlier action adds when predicting learners who were held out."""
    if test.by_held_out is None:
        raise LearnmapError("There are too few learners to hold any out. Read the test's table instead.")
    gains = test.table.loc[1:].rename(columns={"gain_low": "low", "gain_high": "high"})
    return forest_plot(
        gains.assign(significant=(gains["low"] > 0) | (gains["high"] < 0)),
        STEPS_BACK,
        title="Gain (nats per action)",
        value="gain",
        sides=("Predicts better", "Predicts worse"),
        number_format=".4f",
        dark=dark,
    )
