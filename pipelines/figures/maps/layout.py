"""Places for nodes: on a staggered grid or a wheel with few crossings, or around a circle.

Cards in different cells cannot overlap, so the search only has to untangle edges.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from learnmap.pipelines.figures.maps.cards import card_of
from learnmap.pipelines.figures.maps.curves import Floats, Places
from learnmap.pipelines.figures.maps.scene import Edge, Layout, Node, Point

MOST_NODES = 40
SHOWN_WHOLE = 30  # a map of more nodes than this opens on its first SHOWN_OF_MANY
SHOWN_OF_MANY = 20
FEW = 15  # nodes, up to which there is room for wider gaps and time for a longer search
ASPECT = 1.9
WEAKEST_TIE = 0.04
PRESENCE = 0.2  # what an edge counts for just by being drawn
LENGTH_COST, PIERCING_COST, UNEVEN_ROWS_COST = 0.5, 1.5, 0.02  # against 1 for a crossing
MOST_SWEEPS = 5
CIRCLE_GAPS = np.array([70, 56])


def lay_out(nodes: Sequence[Node], edges: Sequence[Edge]) -> Layout:
    """Give the most important nodes first, and the edges of every map that will share the layout."""
    nodes = nodes[:MOST_NODES]
    shown = len(nodes) if len(nodes) <= SHOWN_WHOLE else SHOWN_OF_MANY
    sizes = 2.0 * np.array([(card.half_width, card.half_height) for card in map(card_of, nodes)])
    ties = _ties(nodes, edges, shown)
    sketch = _sketch(ties[:shown, :shown])
    card = np.maximum(sizes[:shown].max(axis=0), sizes.max(axis=0) - 20)
    gaps = (130, 120) if shown <= 6 else (104, 96) if shown <= FEW else (72, 80)
    wide = _wheel if 6 <= shown <= FEW and _has_hub(ties) else _wide_grid
    network = _on_grid(ties, sketch, wide(card, card + gaps, shown))
    tall = _on_grid(ties, sketch[:, ::-1], _tall_grid(card, card + np.array([40, 96]), shown))
    order = _circle_order(network, shown)
    return Layout(
        names=tuple(node.name for node in nodes),
        shown=shown,
        network=_points(network),
        tall=_points(tall),
        circles=tuple(_points(_circle(order[order < n], sizes)) for n in range(1, len(nodes) + 1)),
    )


def _ties(nodes: Sequence[Node], edges: Sequence[Edge], shown: int) -> Floats:
    """Return how much it matters that each pair of nodes is joined by a short, clear line."""
    places = {node.name: place for place, node in enumerate(nodes)}
    weights = np.zeros((len(nodes), len(nodes)))
    for edge in edges:
        if edge.source in places and edge.target in places and edge.source != edge.target:
            pair = places[edge.source], places[edge.target]
            weights[pair] = max(weights[pair], edge.prominence())
    weights /= weights.max() or 1
    strongest_first = np.argsort(-weights, axis=1, kind="stable").argsort(axis=1)
    kept = (weights >= WEAKEST_TIE) & (strongest_first < (5 if shown <= FEW else 3))
    core = weights[:shown, :shown]
    kept[core.argmax(axis=0), np.arange(shown)] = kept[np.arange(shown), core.argmax(axis=1)] = True
    ties = np.where(kept & (weights > 0), PRESENCE + weights, 0)
    return ties + ties.T


def _sketch(ties: Floats) -> Floats:
    """Return a first guess from a spring layout, with its long axis level."""
    import networkx as nx

    graph = nx.from_numpy_array(ties + 0.01 * (1 - np.eye(len(ties))))
    points = np.array(list(nx.spring_layout(graph, seed=0, iterations=40).values()))
    return points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]


@dataclass(frozen=True, kw_only=True)
class _Grid:
    cells: Floats  # their middles, in the order in which they are taken into use
    room: int  # how many of them the first nodes may use
    cell: Floats
    card: Floats
    starts: int  # of the search


def _bricks(cell: Floats, columns: int, rows: int) -> Floats:
    column, row = np.mgrid[-columns : columns + 1, -rows : rows + 1].reshape(2, -1)
    return np.column_stack([column + row % 2 / 2, row]) * cell


def _wide_grid(card: Floats, cell: Floats, shown: int) -> _Grid:
    room = ceil(1.2 * shown) + 1
    rows = max(2, round(sqrt(room * cell[0] / cell[1] / ASPECT)))
    cells = _bricks(cell, 7, 7)
    offsets = np.abs(cells / cell - [0.1, 0.5 * (rows % 2 == 0)])
    spare_row = offsets[:, 1] > rows / 2
    reach = np.where(spare_row, offsets[:, 1] * room / rows**2 + 0.6, 0)
    reach = np.maximum(offsets[:, 0], reach) + 0.02 * offsets.sum(axis=1)
    cells = cells[np.argsort(reach, kind="stable")]
    return _Grid(cells=cells, room=room, cell=cell, card=card, starts=8 if shown <= FEW else 2)


def _has_hub(ties: Floats) -> bool:
    """Tell whether one node, such as a course's front page, is tied to most others."""
    return bool(np.count_nonzero(ties, axis=1).max() >= 0.7 * (len(ties) - 1))


def _wheel(card: Floats, cell: Floats, shown: int) -> _Grid:
    """Return one cell in the middle and the rest around it, which leaves every spoke a clear run."""
    rim = shown - 1
    angles = (np.arange(rim) + 0.5) * 2 * np.pi / rim
    around = np.column_stack([np.sin(angles), -np.cos(angles)]) * cell * max(1.15, 0.155 * rim)
    around *= max(1, _stretch(around, np.tile(card, (rim, 1)), np.array([44, 40])))
    return _Grid(cells=np.vstack([(0, 0), around]).round(), room=shown, cell=cell, card=card, starts=8)


def _tall_grid(card: Floats, cell: Floats, shown: int) -> _Grid:
    cells = _bricks(cell, 1, 12)
    cells = cells[np.abs(cells[:, 0]) <= cell[0]]
    cells = cells[
        np.argsort(np.abs(cells / cell - [0, 0.1]) @ [1.2 if shown <= 7 else 0.1, 1], kind="stable")
    ]
    return _Grid(cells=cells, room=ceil(1.08 * shown), cell=cell, card=card, starts=2 if shown <= FEW else 1)


def _on_grid(ties: Floats, sketch: Floats, grid: _Grid) -> Floats:
    """Untangle the sketched nodes in the grid's first cells, then put the rest where they fit."""
    from scipy.optimize import linear_sum_assignment

    shown, inner = len(sketch), grid.cells[: grid.room]
    costs = _Costs(ties[:shown, :shown], inner, grid.cell, grid.card)
    found = []
    for angle in np.arange(grid.starts) * 2 * np.pi / grid.starts:
        turned = sketch @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
        spread = turned / (turned.std(axis=0) + 1e-9) * inner.std(axis=0) + inner.mean(axis=0)
        found.append(costs.descend(linear_sum_assignment(_distances(spread, inner) ** 2)[1]))
    taken = list(min(found, key=lambda result: result[0])[1])
    for node in range(shown, len(ties)):
        cells = grid.cells[: max(grid.room, node + 5)]
        pull = _distances(cells, cells[taken]) @ (ties[node, :node] + 0.1 / node)
        pull[taken] = np.inf
        taken.append(pull.argmin())
    return grid.cells[taken]


class _Costs:
    """This counts crossings, lengths and pierced cards, by looking them up in tables over the cells."""

    def __init__(self, ties: Floats, cells: Floats, cell: Floats, card: Floats) -> None:
        self.room = len(cells)
        self.rows = cells[:, 1, None] == np.unique(cells[:, 1])
        self.one, self.two = np.nonzero(np.triu(ties))
        self.weights = ties[self.one, self.two]
        ends = np.column_stack([self.one, self.two])
        apart = (ends[:, None, :, None] != ends[None, :, None, :]).all(axis=(2, 3))
        self.first, self.second = np.nonzero(np.triu(apart))
        self.pair_weights = np.sqrt(self.weights[self.first] * self.weights[self.second])

        x, y = (cells[None, :] - cells[:, None]).transpose(2, 0, 1)
        area = x[:, :, None] * y[:, None, :] - y[:, :, None] * x[:, None, :]
        side = np.sign(area.round()).astype(np.int8).reshape(self.room**2, self.room)
        parted = (side[:, :, None] * side[:, None, :] < 0).reshape(self.room**2, -1)
        self.crosses = (parted & parted.T).ravel()
        along = x[:, :, None] * x[:, None, :] + y[:, :, None] * y[:, None, :]
        between = (along > 0) & (along < (x**2 + y**2)[:, :, None])
        near = np.abs(area) < (np.abs(y) * card[0] + np.abs(x) * card[1])[:, :, None] / 2
        self.pierces = (between & near).reshape(self.room**2, self.room).astype(np.float32)
        self.lengths = (np.hypot(x / cell[0], 0.85 * y / cell[1]) ** 1.5).ravel()

    def of(self, trials: Places) -> Floats:
        """Return one cost for each row, which gives the cell of every node."""
        lines = trials[:, self.one] * self.room + trials[:, self.two]
        crossings = self.crosses[(lines * self.room**2)[:, self.first] + lines[:, self.second]]
        filled = np.zeros((len(trials), self.room), np.float32)
        np.put_along_axis(filled, trials, 1, axis=1)
        pierced = np.einsum("tec,tc->te", self.pierces[lines], filled)
        each = LENGTH_COST * self.lengths[lines] + PIERCING_COST * pierced
        uneven = UNEVEN_ROWS_COST * ((filled @ self.rows) ** 2).sum(axis=1)
        return (np.einsum("tp,p->t", crossings, self.pair_weights) + each @ self.weights + uneven).round(5)

    def descend(self, places: Places) -> tuple[float, Places]:
        """Move each node to its best cell, swapping with whichever is there, until none gains."""
        cost, cells = self.of(places[None])[0], np.arange(self.room)
        for _ in range(MOST_SWEEPS):
            before = cost
            for node in range(len(places)):
                trials = np.where(places == cells[:, None], places[node], places)
                trials[:, node] = cells
                if (costs := self.of(trials)).min() < cost:
                    cost, places = costs.min(), trials[costs.argmin()]
            if cost == before:
                break
        return cost, places


def _circle_order(network: Floats, shown: int) -> Places:
    """Return the nodes in their order around the network's middle, which keeps neighbours together."""
    x, y = (network - network[:shown].mean(axis=0)).T
    order = np.argsort(np.arctan2(y * ASPECT, x), kind="stable")
    return np.roll(order, -int(order.argmin()))


def _circle(order: Places, sizes: Floats) -> Floats:
    """Cards are wide and low, so they stand further apart at the top than at the sides."""
    count = len(order)
    if count < 3:
        return np.column_stack([np.arange(count) * (sizes[:count, 0].max() + 150), np.zeros(count)])
    room = sizes[:count].max(axis=0) + CIRCLE_GAPS
    angles = np.linspace(0, 2 * np.pi, 361)
    outline = np.column_stack([1.7 * np.sin(angles), -np.cos(angles)])
    walked = np.append(0, np.linalg.norm(np.diff(outline, axis=0) / room, axis=1).cumsum())
    stops = np.arange(count) / count * walked[-1]
    points = np.column_stack([np.interp(stops, walked, axis) for axis in outline.T])[order.argsort()]
    return points * max(120, _stretch(points, sizes[:count], CIRCLE_GAPS))


def _stretch(points: Floats, sizes: Floats, gaps: Floats) -> float:
    """Return the least factor that leaves these gaps between cards of these sizes."""
    clearance = (np.abs(points[:, None] - points[None]) / ((sizes[:, None] + sizes[None]) / 2 + gaps)).max(
        axis=2
    )
    return 1 / clearance[np.triu_indices(len(points), 1)].min()


def _distances(points: Floats, others: Floats) -> Floats:
    return np.linalg.norm(points[:, None] - others[None], axis=2)


def _points(points: Floats) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in points.round().tolist())
