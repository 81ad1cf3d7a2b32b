"""A process tree as a flowchart with a place for everything. Blocks nest, so no two lines cross."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from learnmap.pipelines.mining.flowchart import Flowchart, Kind
from learnmap.pipelines.mining.tree import NOTHING, Tree

Point = tuple[float, float]
Ends = tuple[int, int] | None  # the first and the last node of a block, if it has any
GAP, LANE_GAP, MARGIN = 26, 14, 12
ROUND = 16  # half the size of a gateway or an event


class Box(NamedTuple):
    x: float  # of the centre
    y: float
    half_width: float
    half_height: float


class Extent(NamedTuple):
    width: float
    above: float  # the line on which the block is entered and left
    below: float


@dataclass(frozen=True, kw_only=True)
class Drawing:
    chart: Flowchart
    boxes: tuple[Box, ...]  # one for each node
    routes: tuple[tuple[Point, ...], ...]  # one for each flow
    width: float
    height: float


def lay_out(tree: Tree, half_size: Callable[[str], Point] = lambda action: (60, 32)) -> Drawing:
    """From left to right. `half_size` is that of an action's box."""
    canvas = _Canvas(half_size)
    width, above, below = canvas.extent(tree)
    y, left = MARGIN + max(above, ROUND), MARGIN + 2 * ROUND + GAP
    start = canvas.node("start", MARGIN + ROUND, y)
    ends = canvas.place(tree, left + width / 2, y, 1)
    canvas.through(start, ends, canvas.node("end", left + width + GAP + ROUND, y), y)
    return Drawing(
        chart=Flowchart(tuple(canvas.kinds), tuple(canvas.names), tuple(canvas.flows)),
        boxes=tuple(canvas.boxes),
        routes=tuple(canvas.routes),
        width=width + 2 * left,
        height=y + max(below, ROUND) + MARGIN,
    )


class _Canvas:
    def __init__(self, half_size: Callable[[str], Point]) -> None:
        self.half_size = half_size
        self.kinds: list[Kind] = []
        self.names: list[str] = []
        self.boxes: list[Box] = []
        self.flows: list[tuple[int, int]] = []
        self.routes: list[tuple[Point, ...]] = []

    def extent(self, tree: Tree) -> Extent:
        if not tree.children:
            half_width, half_height = self.half_size(tree.action) if tree.action else (0, 4)
            return Extent(2 * half_width, half_height, half_height)
        parts = [self.extent(child) for child in tree.children]
        widths, aboves, belows = zip(*parts, strict=True)
        if tree.operator == "sequence":
            return Extent(sum(widths) + GAP * (len(parts) - 1), max(aboves), max(belows))
        lanes = _lanes(parts)
        return Extent(
            max(widths) + 4 * ROUND + 2 * GAP, max(aboves[0] - lanes[0], ROUND), lanes[-1] + belows[-1]
        )

    def place(self, tree: Tree, x: float, y: float, way: int) -> Ends:
        """Centred on `x`. The `way` is -1 on a loop's way back."""
        if tree == NOTHING:
            return None
        if tree.action:
            task = self.node("task", x, y, tree.action)
            return task, task
        parts, reach = [self.extent(child) for child in tree.children], self.extent(tree).width / 2
        if tree.operator == "sequence":
            return self._in_line(tree, parts, x - way * reach, y, way)
        kind: Kind = "parallel" if tree.operator == "parallel" else "choice"
        first, last = (self.node(kind, x + side * (reach - ROUND), y) for side in (-way, way))
        for number, (child, lane) in enumerate(zip(tree.children, _lanes(parts), strict=True)):
            if tree.operator == "loop" and number:
                self.through(last, self.place(child, x, y + lane, -way), first, y + lane)
            else:
                self.through(first, self.place(child, x, y + lane, way), last, y + lane)
        return first, last

    def _in_line(self, tree: Tree, parts: list[Extent], edge: float, y: float, way: int) -> Ends:
        whole: Ends = None
        for child, part in zip(tree.children, parts, strict=True):
            if ends := self.place(child, edge + way * part.width / 2, y, way):
                if whole:
                    self._link(whole[1], ends[0], y)
                whole = ((whole or ends)[0], ends[1])
            edge += way * (part.width + GAP)
        return whole

    def node(self, kind: Kind, x: float, y: float, name: str = "") -> int:
        self.kinds.append(kind)
        self.names.append(name)
        self.boxes.append(Box(x, y, *(self.half_size(name) if name else (ROUND, ROUND))))
        return len(self.kinds) - 1

    def through(self, source: int, block: Ends, target: int, lane: float) -> None:
        for pair in [(source, block[0]), (block[1], target)] if block else [(source, target)]:
            self._link(*pair, lane)

    def _link(self, source: int, target: int, lane: float) -> None:
        one, other = self.boxes[source], self.boxes[target]
        self.flows.append((source, target))
        self.routes.append((*_port(one, other, lane), *reversed(_port(other, one, lane))))


def _lanes(parts: list[Extent]) -> list[float]:
    """The first branch goes straight on, and the others beneath it."""
    lanes, floor = [0.0], max(parts[0].below, ROUND)
    for part in parts[1:]:
        lanes.append(floor + LANE_GAP + part.above)
        floor = lanes[-1] + part.below
    return lanes


def _port(box: Box, other: Box, lane: float) -> list[Point]:
    """From the edge of a box to the lane along which its line runs."""
    if lane == box.y:
        return [(box.x + (box.half_width if other.x > box.x else -box.half_width), lane)]
    return [(box.x, box.y + box.half_height), (box.x, lane)]
