"""A scene under a view: what is shown, where, and how strongly.

assets/map/picture.js follows the same rules in the browser, and a test holds the two together.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.fonts import BOLD, text_width
from learnmap.pipelines.figures.maps import curves
from learnmap.pipelines.figures.maps.cards import card_of
from learnmap.pipelines.figures.maps.curves import Floats
from learnmap.pipelines.figures.maps.scene import Edge, Reading, Scene
from learnmap.pipelines.figures.maps.view import MapView

LABEL_SIZE = 11
MOST_LABELS = 70
FADED, DIMMED = 0.36, 0.06
MARGIN = np.array([16, 60])  # around cards; loops need the height


@dataclass(frozen=True, kw_only=True)
class Stroke:
    edge: Edge
    arrow: Floats
    head: Floats
    width: float
    opacity: float
    faded: bool
    label: str
    label_box: Floats | None


@dataclass(frozen=True, kw_only=True)
class Picture:
    boxes: Floats  # of the first so many of the scene's drawn nodes
    dimmed: frozenset[str]
    strokes: tuple[Stroke, ...]  # the heaviest first
    bounds: tuple[int, int, int, int]  # left, top, width, height
    caption: str


def picture_of(scene: Scene, view: MapView) -> Picture:
    count = min(view.actions or scene.layout.shown, len(scene.layout.names))
    nodes = scene.drawn_nodes[:count]
    boxes = np.array(
        [
            (*view.positions.get(node.name, point), card.half_width, card.half_height)
            for node, card, point in zip(
                nodes, map(card_of, nodes), scene.layout.points(view.layout, count), strict=True
            )
        ],
        float,
    )
    edges = shown_edges(scene, view, count)
    measure = _measure(scene, view)
    readings = [edge.readings[measure] for edge in edges]
    widths = np.array([stroke_width(reading) for reading in readings])
    arrows = _arrows(scene, edges, boxes, widths)

    names = {node.name for node in nodes}
    isolated = view.isolated if view.isolated in names else None
    lit = [index for index, edge in enumerate(edges) if isolated in (None, edge.source, edge.target)]
    near = {isolated, *(name for index in lit for name in (edges[index].source, edges[index].target))}
    labelled = lit[:MOST_LABELS]
    half_widths = np.array([label_half_width(readings[index]) for index in labelled])
    loops = np.array([edges[index].source == edges[index].target for index in labelled])
    labels = dict(zip(labelled, curves.label_boxes(arrows[labelled], loops, half_widths, boxes), strict=True))

    strokes = []
    for index, (edge, head) in enumerate(zip(edges, curves.arrowheads(arrows, widths), strict=True)):
        faded = edge.prominence(measure) < view.fade_below
        opacity = (FADED if isolated is None else 2 * FADED) if faded else 0.68 + 0.035 * widths[index]
        strokes.append(
            Stroke(
                edge=edge,
                arrow=arrows[index],
                head=head,
                width=widths[index],
                opacity=opacity if isolated in (None, edge.source, edge.target) else DIMMED,
                faded=faded,
                label=readings[index].label,
                label_box=labels.get(index),
            )
        )
    return Picture(
        boxes=boxes,
        dimmed=frozenset(() if isolated is None else names - near),
        strokes=tuple(strokes),
        bounds=_bounds(
            np.vstack([boxes, *(box for box in labels.values() if box is not None)]), count, arrows
        ),
        caption=_caption(scene, count, edges),
    )


def shown_edges(scene: Scene, view: MapView, count: int) -> list[Edge]:
    """Return the edges at or over the threshold, and the busiest in or out of a node that would have none."""
    edges = [
        edge
        for edge in scene.drawn_edges
        if max(scene.places[edge.source], scene.places[edge.target]) < count
        and (view.loops or edge.source != edge.target)
    ]
    links = [edge for edge in edges if edge.source != edge.target]
    strong = [edge for edge in links if edge.weight >= view.hide_below]
    left, entered = {edge.source for edge in strong}, {edge.target for edge in strong}
    kept = set()
    for edge in sorted(links, key=lambda edge: -edge.count) if view.keep_strongest else ():
        if edge.source not in left or edge.target not in entered:
            kept.add((edge.source, edge.target))
            left.add(edge.source)
            entered.add(edge.target)
    return [edge for edge in edges if edge.weight >= view.hide_below or (edge.source, edge.target) in kept]


def stroke_width(reading: Reading) -> float:
    return round(0.8 + 7.7 * min(reading.size, 1) ** 0.8, 1)


def label_half_width(reading: Reading) -> int:
    return ceil(text_width(reading.label, LABEL_SIZE, BOLD) / 2) + 4 if reading.label else 0


def _measure(scene: Scene, view: MapView) -> int:
    if view.measure is None:
        return 0
    if view.measure not in scene.measures:
        raise LearnmapError(
            f"This map cannot show “{view.measure}”. Choose from {', '.join(scene.measures)}."
        )
    return list(scene.measures).index(view.measure)


def _arrows(scene: Scene, edges: list[Edge], boxes: Floats, widths: Floats) -> Floats:
    sources = np.array([scene.places[edge.source] for edge in edges], np.intp)
    targets = np.array([scene.places[edge.target] for edge in edges], np.intp)
    links = sources != targets
    arrows = np.empty((len(edges), 5, 2))
    arrows[links] = curves.link_arrows(boxes, sources[links], targets[links], widths[links])
    traffic = curves.points_on(arrows[links], curves.SAMPLES).reshape(-1, 2)
    for index in np.flatnonzero(~links):
        arrows[index] = curves.loop_arrow(boxes, sources[index], widths[index], traffic)
        traffic = np.vstack([traffic, *curves.points_on(arrows[index, None], curves.SAMPLES)])
    return arrows


def _bounds(boxes: Floats, cards: int, arrows: Floats) -> tuple[int, int, int, int]:
    """`boxes` holds the cards, then the labels."""
    reach = boxes[:, 2:] + 4
    reach[:cards] = boxes[:cards, 2:] + MARGIN
    points = curves.points_on(arrows, curves.SAMPLES).reshape(-1, 2)
    left, top = np.floor(np.vstack([boxes[:, :2] - reach, points - 10]).min(axis=0))
    right, bottom = np.ceil(np.vstack([boxes[:, :2] + reach, points + 10]).max(axis=0))
    return int(left), int(top), int(right - left), int(bottom - top)


def _caption(scene: Scene, count: int, edges: list[Edge]) -> str:
    actions = f"{count} {scene.noun}{'s' * (count != 1)}"
    if count < scene.action_count:
        actions = f"the {count} most frequent of {scene.action_count:,} {scene.noun}s"
    caption = f"Showing {actions} and {len(edges):,} arrow{'s' * (len(edges) != 1)}."
    if not scene.transitions:
        return caption
    hidden = scene.transitions - sum(edge.count for edge in edges)
    if not hidden:
        return f"{caption} No transition is hidden."
    tenths = min(int(1000 * hidden / scene.transitions + 0.5), 999)
    share = f"{tenths / 10:g}%" if tenths else "Under 0.1%"
    return f"{caption} {share} of the {scene.transitions:,} transitions are hidden."
