"""The scene of one map minus another."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from learnmap.pipelines.figures.maps.layout import MOST_NODES, lay_out
from learnmap.pipelines.figures.maps.markov_map import probability_text
from learnmap.pipelines.figures.maps.scene import Edge, Layout, LegendEntry, Node, Reading, Scene
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.palette import LESS, MORE, NEUTRAL, action_colours

MEASURES = {"difference": "Difference in probability", "both": "Both probabilities"}
THRESHOLDS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3)
EDGES_AT_FIRST, MOST_SUPPORTED_AT_FIRST = 24, 40
WIDEST_FROM = 0.12  # so that a map of slight differences looks slight
UNSUPPORTED_SIZE = 0.08


def difference_scene(
    first: pd.DataFrame,
    second: pd.DataFrame,
    first_initial: pd.Series,
    second_initial: pd.Series,
    *,
    names: tuple[str, str],
    layout: Layout | None = None,
    evidence: pd.DataFrame | None = None,
    supported_starts: Collection[str] = (),
    are_changes: bool = False,
) -> Scene:
    """Return the map of `first` minus `second`.

    Both are probabilities over all of a log's actions, in its order, with rows "from", unless they
    `are_changes` in those probabilities.

    A row of NaN is no data, and has no edges. `evidence` has `from`, `to` and `significant`, and may have
    `low`, `high` and `q`. With it, only the significant edges are solid and only the `supported_starts`
    have a coloured ring. Without it the map describes, and claims nothing.
    """
    tested = evidence is not None
    starts = pd.DataFrame({"first": first_initial, "second": second_initial}).reindex(first.index).fillna(0)
    use = (first.abs().sum() + second.abs().sum() + starts.abs().sum(axis="columns")).sort_values(
        ascending=False, kind="stable"
    )
    colours = action_colours(list(first.index))
    nodes = tuple(
        _node(
            name,
            colours[name],
            starts.loc[name],
            names,
            name in supported_starts if tested else None,
            are_changes,
        )
        for name in use.index[use > 0]
    )
    drawn = list(layout.names if layout else (node.name for node in nodes[:MOST_NODES]))
    one, other = (table.reindex(index=drawn, columns=drawn).to_numpy(float) for table in (first, second))
    rows = None
    if evidence is not None:
        among = evidence[evidence["from"].isin(drawn) & evidence["to"].isin(drawn)]
        rows = {(row["from"], row["to"]): row for row in among.to_dict("records")}
    edges = _edges(drawn, one, other, names, rows, signed_text if are_changes else probability_text)
    more = "Rose more, or fell less," if are_changes else "Likelier"

    hide_below = next(
        (step for step in THRESHOLDS if sum(edge.weight >= step for edge in edges) <= EDGES_AT_FIRST),
        THRESHOLDS[-1],
    )
    # A small difference that is reliable matters more than a large one that is not: it opens in view.
    for at in [at for at, edge in enumerate(edges) if tested and edge.dash == "solid"][
        :MOST_SUPPORTED_AT_FIRST
    ]:
        edges[at] = replace(edges[at], weight=max(edges[at].weight, hide_below))
    return Scene(
        nodes=nodes,
        edges=tuple(edges),
        layout=layout or lay_out(nodes, edges),
        title=f"{names[0]} minus {names[1]}",
        measures=MEASURES,
        legend=(
            LegendEntry(f"{more} for {names[0]}", colour=MORE),
            LegendEntry(f"{more} for {names[1]}", colour=LESS),
            *([LegendEntry("Not reliable: could be chance", "dotted")] if tested else []),
            LegendEntry("Difference in sessions that start here" + " (grey: not reliable)" * tested, "ring"),
        ),
        view=MapView(hide_below=hide_below, fade_below=0, keep_strongest=False),
    )


def signed_text(difference: float) -> str:
    """Two decimals, or as many as it takes to show that it is not zero."""
    digits = next((digits for digits in (2, 3, 4) if round(difference, digits)), 2)
    return f"{difference:+.{digits}f}".replace("-", "−") if round(difference, digits) else "0.00"


def _node(
    name: str,
    colour: str,
    starts: pd.Series,
    names: tuple[str, str],
    supported: bool | None,
    are_changes: bool,
) -> Node:
    difference = starts["first"] - starts["second"]
    verdict = {None: (), True: ("A reliable difference",), False: ("Not a reliable difference",)}[supported]
    note = f"starts {signed_text(difference)}" if supported or abs(difference) >= 0.005 else ""
    told = "starts changed by {:+.1%} of sessions" if are_changes else "starts {:.1%} of sessions"
    return Node(
        name=name,
        colour=colour,
        note=note,
        ring=abs(difference),
        ring_colour=NEUTRAL if supported is False else MORE if difference > 0 else LESS,
        tooltip=(
            *([f"{note.capitalize()}, the difference between these:"] if note else []),
            *(f"{who}: {told.format(share)}" for who, share in zip(names, starts, strict=True)),
            *verdict,
        ),
    )


def _edges(
    actions: list[str],
    first: np.ndarray,
    second: np.ndarray,
    names: tuple[str, str],
    evidence: Mapping[tuple[str, str], Mapping[Any, Any]] | None,
    as_text: Callable[[float], str],
) -> list[Edge]:
    """Return the edges of the difference, the largest first."""
    sizes = np.nan_to_num(np.abs(first - second))
    cells = sorted(zip(*np.nonzero(sizes > 1e-12), strict=True), key=lambda cell: -sizes[cell])
    rows = [(evidence or {}).get((actions[source], actions[target]), {}) for source, target in cells]
    solid = [evidence is None or bool(row.get("significant")) for row in rows]
    widest = max([WIDEST_FROM, *(sizes[cell] for cell, one in zip(cells, solid, strict=True) if one)])
    label_all = not any(solid)
    edges = []
    for cell, row, supported in zip(cells, rows, solid, strict=True):
        difference = float(first[cell] - second[cell])
        both = [as_text(float(table[cell])) for table in (first, second)]
        size = abs(difference) / widest
        size = max(size, 1.5 * UNSUPPORTED_SIZE) if supported else UNSUPPORTED_SIZE * min(0.5 + size, 1)
        edges.append(
            Edge(
                source=actions[cell[0]],
                target=actions[cell[1]],
                weight=abs(difference),
                colour=MORE if difference > 0 else LESS,
                dash="solid" if supported else "dotted",
                readings=(
                    Reading(signed_text(difference) if supported or label_all else "", size),
                    Reading(" vs ".join(both), size),
                ),
                tooltip=(
                    *(f"{who}: {text}" for who, text in zip(names, both, strict=True)),
                    f"Difference {signed_text(difference)}",
                    *(() if evidence is None else _verdict(row)),
                ),
            )
        )
    return edges


def _verdict(row: Mapping[Any, Any]) -> list[str]:
    lines = []
    if pd.notna(row.get("low")):
        lines.append(f"95% interval {signed_text(row['low'])} to {signed_text(row['high'])}")
    if "q" in row and pd.isna(row["q"]):
        return [*lines, "Too few learners to test"]
    q = "" if "q" not in row else " (q < 0.001)" if row["q"] < 0.001 else f" (q = {row['q']:.3f})"
    return [*lines, ("Reliable" if row.get("significant") else "Not reliable") + q]
