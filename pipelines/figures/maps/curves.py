"""The shapes of edges and the places of their labels.

assets/map/curves.js does the same arithmetic in the browser, and a test holds the two together.
A box is (x, y, half width, half height). An arrow is a cubic curve's four points, then its tip.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Places = NDArray[np.intp]

CORNER = 20
LANE = 6  # keeps the two edges of a pair apart at their ends
# In order of preference. No bend is another's negative, or a pair would share one line.
BENDS = (0.12, 0.2, 0.04, 0.3, -0.16, -0.25, 0.42, -0.36, 0.56, -0.49)
SHIFTS = (0, -26, 26)  # of the point aimed at, along the target card
# Each row is a bend, a shift, and the cost of not being the first choice.
ROUTES = np.array(
    [
        (bend, shift, rank * (rank + 3) / 2 + 3 * (shift != 0))
        for rank, bend in enumerate(BENDS)
        for shift in SHIFTS
    ]
)
MOST_ROUTED = 120  # lighter edges take the first route
HIT_COST, CROSSING_COST, ELBOW_ROOM = 60, 9, 20
CORNER_STOPS = np.arange(5) / 4
LOOP_SPOTS = np.array([(0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])  # along the card, and its side
LABEL_STOPS = np.array([0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82])
OFF_THE_LINE = np.array([(0, -17), (0, 17)])  # for an arrow so short that its label would hide its head
LABEL_HALF_HEIGHT = 8
SAMPLES = np.arange(1, 24) / 24
HALVINGS = 14


def link_arrows(boxes: Floats, sources: Places, targets: Places, widths: Floats) -> Floats:
    """Route the arrows between different cards, the heaviest first.

    Each takes the plainest route that goes round other cards and keeps clear of earlier arrows.
    """
    routes = np.zeros(len(sources), np.intp)
    routes[:MOST_ROUTED] = _choose_routes(boxes, sources[:MOST_ROUTED], targets[:MOST_ROUTED])
    at, leaves, arrives = _course(boxes[sources], boxes[targets], ROUTES[routes])
    tip = at(arrives)
    stops = _halve(leaves, arrives, lambda t: _length(at(t) - tip) > _head_length(widths))
    first, last = at(leaves), at(stops)
    middle = 2 * at((leaves + stops) / 2) - (first + last) / 2
    return np.stack([first, (first + 2 * middle) / 3, (last + 2 * middle) / 3, last, tip], axis=1)


def loop_arrow(boxes: Floats, place: int, width: float, traffic: Floats) -> Floats:
    """Return a self-loop, on the part of its card where the fewest points of `traffic` pass."""
    x, y, half_width, half_height = boxes[place]
    along, side = LOOP_SPOTS.T
    xs, ys = x + along * max(half_width - 34, 0), y + side * (half_height + 1)
    rooms = np.column_stack([xs, ys + side * 26, np.full((len(xs), 2), (26, 24))])[:, None]
    crowd = _within(traffic, rooms, 2).sum(axis=1) + 100 * _overlap(rooms, boxes).sum(axis=1)
    x, y, side = (values[crowd.argmin()] for values in (xs, ys, side))
    tip = np.array([x + 11, y + side * 2])
    last = tip + np.array([0.34, side * 0.94]) * _head_length(np.array(width))
    return np.array([(x - 12, y), (x - 31, y + side * 42), (x + 24, y + side * 42), last, tip])


def label_boxes(
    arrows: Floats, loops: NDArray[np.bool_], half_widths: Floats, boxes: Floats
) -> list[Floats | None]:
    """Find for each arrow in turn the quietest place along it that covers no card and no other label."""
    traffic, heads = points_on(arrows, SAMPLES), (arrows[:, 3] + arrows[:, 4]) / 2
    taken = boxes
    labels: list[Floats | None] = []
    for index, (stops, half_width) in enumerate(
        zip(points_on(arrows, LABEL_STOPS), half_widths, strict=True)
    ):
        if loops[index]:
            stops = _around_loop(arrows[index], half_width)
        else:
            stops = np.vstack([stops, stops[0] + OFF_THE_LINE])
        spots = np.column_stack([stops, np.full((len(stops), 2), (half_width, LABEL_HALF_HEIGHT))])[:, None]
        free = ~_overlap(spots, taken).any(axis=1) & (half_width > 0)
        others = np.delete(traffic, index, axis=0).reshape(-1, 2)
        crowd = _within(others, spots, 4).sum(axis=1) + 5 * _within(heads, spots, 5).sum(axis=1)
        crowd[len(LABEL_STOPS) :] += 4
        label = spots[np.where(free, crowd, np.inf).argmin(), 0] if free.any() else None
        labels.append(label)
        if label is not None:
            taken = np.vstack([taken, label])
    return labels


def arrowheads(arrows: Floats, widths: Floats) -> Floats:
    """Return four corners for each arrowhead: the tip, a barb, the notch and the other barb."""
    base, tip = arrows[:, 3], arrows[:, 4]
    ahead = (tip - base) / np.maximum(_length(tip - base), 0.01)[:, None]
    across = ahead[:, ::-1] * [1, -1] * (3.5 + 0.75 * widths)[:, None]
    return np.stack([tip, base - 2 * ahead + across, base - 0.4 * ahead, base - 2 * ahead - across], axis=1)


def points_on(arrows: Floats, stops: Floats) -> Floats:
    """Return points along the curves, with the shape (arrows, stops, 2)."""
    t, s = stops[:, None], 1 - stops[:, None]
    a, b, c, d = (arrows[:, None, corner] for corner in range(4))
    return s * s * s * a + 3 * s * s * t * b + 3 * s * t * t * c + t * t * t * d


def _choose_routes(boxes: Floats, sources: Places, targets: Places) -> list[int]:
    at, leaves, arrives = _course(boxes[sources, None], boxes[targets, None], ROUTES)
    paths = at(SAMPLES[:, None, None])
    costs = np.tile(ROUTES[:, 2], (len(sources), 1))
    for place, box in enumerate(boxes):
        in_the_way = (sources != place) & (targets != place)
        costs += HIT_COST * _within(paths, box, 9).sum(axis=0) * in_the_way[:, None]
    # (arrows, routes, corners, 2): each course as a few straight pieces, from its tail to its tip
    outlines = np.moveaxis(at(leaves + (arrives - leaves) * CORNER_STOPS[:, None, None]), 0, 2)
    taken = np.empty((len(sources), len(CORNER_STOPS), 2))
    routes = []
    for index, choices in enumerate(outlines):
        gaps = _length(choices[:, [0, -1], None] - taken[:index, [0, -1]].reshape(-1, 2))
        jostling = np.floor(np.maximum(ELBOW_ROOM - gaps, 0)).sum(axis=2) @ [1, 2]
        crossings = _straddles(choices, taken[:index]) & _straddles(taken[:index], choices).transpose(
            2, 3, 0, 1
        )
        routes.append(int((costs[index] + jostling + CROSSING_COST * crossings.sum(axis=(1, 2, 3))).argmin()))
        taken[index] = choices[routes[-1]]
    return routes


def _straddles(lines: Floats, others: Floats) -> NDArray[np.bool_]:
    """Tell by (line, piece, other, piece) whether the other's piece has an end on each side of the line's."""
    start, step = lines[:, :-1, None, None], np.diff(lines, axis=1)[:, :, None, None]
    left = step[..., 0] * (others[..., 1] - start[..., 1]) > step[..., 1] * (others[..., 0] - start[..., 0])
    return left[..., :-1] != left[..., 1:]


def _course(
    source: Floats, target: Floats, route: Floats
) -> tuple[Callable[[Floats], Floats], Floats, Floats]:
    """Return a quadratic curve from card to card, and how far along it leaves the one and
    reaches the other.
    """
    start, end = _anchor(source, target, 0 * route[..., 1]), _anchor(target, source, route[..., 1])
    normal = (end - start)[..., ::-1] * [1, -1]
    lane = normal / np.maximum(_length(normal), 1)[..., None] * LANE
    start, end = start + lane, end + lane
    control = (start + end) / 2 + normal * route[..., :1]

    def at(stops: Floats) -> Floats:
        t, s = stops[..., None], 1 - stops[..., None]
        return s * s * start + 2 * s * t * control + t * t * end

    zero = np.zeros(start.shape[:-1])
    leaves = _halve(zero, zero + 0.5, lambda t: _distance(at(t), source) < 1)
    arrives = _halve(zero + 0.5, zero + 1, lambda t: _distance(at(t), target) > 4)
    return at, leaves, arrives


def _anchor(box: Floats, other: Floats, shift: Floats) -> Floats:
    """Edges aim at points along a card's middle, so that their ends spread out."""
    reach = box[..., 2] - box[..., 3]
    x = box[..., 0] + np.clip((other[..., 0] - box[..., 0]) * 0.12 + shift, -reach, reach)
    return np.stack(np.broadcast_arrays(x, box[..., 1]), axis=-1)


def _around_loop(arrow: Floats, half_width: float) -> Floats:
    """A label would hide most of a loop, so it goes beyond it, or to one side."""
    (x, y), side = arrow[0], np.sign(arrow[1, 1] - arrow[0, 1])
    return np.array(
        [(x + 11, y + side * 46), (x + 34 + half_width, y + side * 22), (x - 11 - half_width, y + side * 22)]
    )


def _head_length(widths: Floats) -> Floats:
    return 7 + 1.1 * widths


def _halve(low: Floats, high: Floats, too_early: Callable[[Floats], NDArray[np.bool_]]) -> Floats:
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        early = too_early(middle)
        low, high = np.where(early, middle, low), np.where(early, high, middle)
    return low


def _length(vectors: Floats) -> Floats:
    return np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2)


def _distance(points: Floats, boxes: Floats) -> Floats:
    """Return the distance from the outline of a card with round corners."""
    return _length(np.maximum(np.abs(points - boxes[..., :2]) - boxes[..., 2:] + CORNER, 0)) - CORNER


def _within(points: Floats, boxes: Floats, margin: float) -> NDArray[np.bool_]:
    return (np.abs(points[..., 0] - boxes[..., 0]) < boxes[..., 2] + margin) & (
        np.abs(points[..., 1] - boxes[..., 1]) < boxes[..., 3] + margin
    )


def _overlap(boxes: Floats, others: Floats) -> NDArray[np.bool_]:
    close = np.abs(boxes[..., :2] - others[..., :2]) < boxes[..., 2:] + others[..., 2:] + 2
    return close[..., 0] & close[..., 1]
