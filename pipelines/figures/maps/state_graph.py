"""The scene of a hidden Markov model: each state is a pie of its emissions, with a ring per channel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.cards import card_of
from learnmap.pipelines.figures.maps.layout import lay_out
from learnmap.pipelines.figures.maps.markov_map import probability_text
from learnmap.pipelines.figures.maps.scene import Edge, Layout, LegendEntry, Node, Reading, Scene, Slice
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.palette import OTHERS
from learnmap.pipelines.figures.state_colours import state_colours, symbol_colours
from learnmap.pipelines.inference.timelines.state_names import checked_names, state_names
from learnmap.pipelines.models.model import Scored

COMBINE_BELOW = 0.05
LEAST_PROBABILITY = 0.0005  # EM leaves a transition that never happens just above zero
MOST_IN_TOOLTIP = 8
MOST_IN_A_RING, RING_GAP = 5, 60
VIEW = MapView(hide_below=0.01, fade_below=0.03, keep_strongest=False)


def state_scene(
    fitted: Scored,
    cluster: int | str | None = None,
    *,
    names: Sequence[str] | None = None,
    combine_below: float = COMBINE_BELOW,
) -> Scene:
    """Return the graph of a hidden Markov model, or of one cluster in a mixture of them.

    Emissions rarer than `combine_below` share one slice. `names` replaces `state_names`.
    """
    if not 0 <= combine_below <= 1:
        raise LearnmapError(f"Slices are combined below a share from 0 to 1, not {combine_below}.")
    model = fitted.model
    emissions = [model.emissions(cluster, channel=channel.name) for channel in model.channels]
    count = len(emissions[0])
    names = state_names(model, cluster) if names is None else checked_names(names, count)
    first = int(model.shape.first_state[model.position(cluster)])
    palettes = [np.array(colours) for colours in symbol_colours(model)]
    nodes = [
        Node(
            name=name,
            colour=colour,
            note=f"starts {_start_text(initial)}",
            pie=tuple(
                _slices(table.iloc[state], palette, combine_below)
                for table, palette in zip(emissions, palettes, strict=True)
            ),
            tooltip=(
                f"Starts {_start_text(initial)}: {initial:.1%} of sessions",
                *(line for table in emissions for line in _commonest(table.iloc[state])),
            ),
        )
        for state, (name, colour, initial) in enumerate(
            zip(names, state_colours(model)[first:], model.initial(cluster), strict=False)
        )
    ]
    # Expected counts, rounded so that they keep their total.
    running = fitted.transition_counts(cluster).to_numpy().cumsum().round().astype(int)
    counts = np.diff(running, prepend=0).reshape(count, count)
    legend = _legend(emissions, palettes, combine_below)
    return scene_of_states(nodes, fitted.transitions(cluster).to_numpy(), counts, legend=legend)


def scene_of_states(
    nodes: Sequence[Node],
    probabilities: np.ndarray,
    counts: np.ndarray,
    *,
    title: str = "Hidden states",
    legend: tuple[LegendEntry, ...] = (),
) -> Scene:
    """Return the graph of any states, from the probability and the number of each transition."""
    edges = _edges([node.name for node in nodes], probabilities, counts)
    return Scene(
        nodes=tuple(nodes),
        edges=edges,
        layout=_layout(nodes, edges),
        title=title,
        noun="state",
        measures={"probability": "Probability"},
        legend=legend,
        transitions=int(counts.sum()),
        view=VIEW,
    )


def _own_slice(shares: pd.Series | pd.DataFrame, combine_below: float) -> np.ndarray:
    return shares.to_numpy() >= max(combine_below, LEAST_PROBABILITY)


def _slices(shares: pd.Series, colours: np.ndarray, combine_below: float) -> tuple[Slice, ...]:
    own = _own_slice(shares, combine_below)
    slices = tuple(map(Slice, shares[own].tolist(), colours[own].tolist()))
    rest = float(shares[~own].sum())
    return (*slices, Slice(rest, OTHERS)) if rest >= LEAST_PROBABILITY else slices


def _commonest(shares: pd.Series) -> list[str]:
    top = shares[shares >= 0.005].nlargest(MOST_IN_TOOLTIP)
    return [f"{symbol}: {share:.0%}" for symbol, share in top.items()]


def _legend(
    emissions: list[pd.DataFrame], palettes: list[np.ndarray], combine_below: float
) -> tuple[LegendEntry, ...]:
    entries, combined = [], False
    for ring, (table, colours) in enumerate(zip(emissions, palettes, strict=True)):
        own = _own_slice(table, combine_below)
        combined |= bool((table.mask(own, 0).sum(axis="columns") >= LEAST_PROBABILITY).any())
        where = f" ({table.columns.name}, ring {ring})" if ring else ""
        entries += [
            LegendEntry(f"{symbol}{where}", "slice", colour)
            for symbol, colour, drawn in zip(table.columns, colours.tolist(), own.max(axis=0), strict=True)
            if drawn
        ]
    limit = max(combine_below, LEAST_PROBABILITY)
    rest = LegendEntry(f"Others, each under {100 * limit:g}%", "slice", OTHERS)
    return (*entries, rest) if combined else tuple(entries)


def _start_text(initial: float) -> str:
    return probability_text(initial * (initial >= LEAST_PROBABILITY))


def _edges(names: Sequence[str], probabilities: np.ndarray, counts: np.ndarray) -> tuple[Edge, ...]:
    edges = []
    for source, target in zip(*np.nonzero(probabilities >= LEAST_PROBABILITY), strict=True):
        probability, count = float(probabilities[source, target]), int(counts[source, target])
        label = probability_text(probability)
        # States mostly last, so loops are drawn thinner, or they would drown the moves between states.
        size = probability / 2 if source == target else probability**0.7
        edges.append(
            Edge(
                source=names[source],
                target=names[target],
                weight=probability,
                count=count,
                readings=(Reading(label, size),),
                tooltip=(f"Probability {label}", f"About {count:,} of {counts[source].sum():,} transitions"),
            )
        )
    return tuple(edges)


def _layout(nodes: Sequence[Node], edges: Sequence[Edge]) -> Layout:
    """A few states stand in a ring, because the map's grids would stretch them out of a small stage."""
    layout, count = lay_out(nodes, edges), len(nodes)
    if not 2 <= count <= MOST_IN_A_RING:
        return layout
    angles = 2 * np.pi * np.arange(count) / count - np.pi / 2 * (count == 2)
    ring = np.column_stack([np.sin(angles), -1.2 * np.cos(angles)])
    room = 2 * np.max([(card.half_width, card.half_height) for card in map(card_of, nodes)], axis=0)
    apart = (np.abs(ring - np.roll(ring, 1, axis=0)) / (room + RING_GAP)).max(axis=1).min()
    points = tuple((x, y) for x, y in (ring / apart).round().tolist())
    return replace(layout, tall=points, network=points if count <= 3 else layout.network)
