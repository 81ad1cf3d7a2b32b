"""What a map holds, whatever it was computed from and however it is looked at."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from learnmap.pipelines.figures.maps.view import Arrangement, MapView
from learnmap.pipelines.figures.palette import NEUTRAL

Dash = Literal["solid", "dashed", "dotted"]
Point = tuple[float, float]


@dataclass(frozen=True)
class Slice:
    share: float
    colour: str


@dataclass(frozen=True, kw_only=True)
class Node:
    name: str
    colour: str
    note: str = ""  # a few words under the name, on one line or several
    ends: float = 0  # the share of the card's foot that is filled
    ring: float = 0  # the share of the ring that is filled
    ring_colour: str | None = None
    pie: tuple[tuple[Slice, ...], ...] = ()  # a disc, then rings around it; drawn in place of the ring
    tooltip: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """This is an edge under one measure. `size`, from 0 to 1, sets its width."""

    label: str
    size: float
    prominence: float | None = None  # if it is not the edge's weight


@dataclass(frozen=True, kw_only=True)
class Edge:
    source: str
    target: str
    weight: float  # from 0 to 1: what hiding goes by
    readings: tuple[Reading, ...]  # one for each of the scene's measures
    count: int = 0  # of transitions
    colour: str | None = None  # None is the source's
    dash: Dash = "solid"
    tooltip: tuple[str, ...] = ()

    def prominence(self, measure: int = 0) -> float:
        """Return what fading and the layout go by, from 0 to 1."""
        own = self.readings[measure].prominence if self.readings else None
        return self.weight if own is None else own


@dataclass(frozen=True)
class LegendEntry:
    text: str
    mark: Dash | Literal["ring", "slice", "foot"] = "solid"
    colour: str | None = None


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A layout says where the nodes go.

    Maps that are given one layout show the same nodes in the same places.
    """

    names: tuple[str, ...]  # the most important first
    shown: int  # how many of them a map shows at first
    network: tuple[Point, ...]
    tall: tuple[Point, ...]  # for narrow screens
    circles: tuple[tuple[Point, ...], ...]  # of the first one, the first two, and so on

    def points(self, arrangement: Arrangement, count: int) -> tuple[Point, ...]:
        return self.circles[count - 1] if arrangement == "circle" else getattr(self, arrangement)[:count]


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A scene holds the nodes and edges of a map.

    The layout decides which nodes are drawn. The others count as hidden.
    """

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    layout: Layout
    title: str = "Process map"
    noun: str = "action"  # what a node is
    measures: Mapping[str, str] = field(default_factory=lambda: {"weight": "Weight"})  # name -> title
    legend: tuple[LegendEntry, ...] = ()
    transitions: int = 0  # all of them, with or without an edge here; 0 if edges are not counts
    view: MapView = field(default_factory=MapView)  # how the map opens
    absent: str = "no data"  # the note on a node that only the layout knows

    @cached_property
    def drawn_nodes(self) -> tuple[Node, ...]:
        """Return the nodes that are drawn, in the layout's order.

        A node that only the layout knows keeps its place, empty.
        """
        known = {node.name: node for node in self.nodes}
        tooltip = (self.absent.capitalize(),)
        return tuple(
            known.get(name) or Node(name=name, colour=NEUTRAL, note=self.absent, tooltip=tooltip)
            for name in self.layout.names
        )

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.layout.names)}

    @cached_property
    def drawn_edges(self) -> tuple[Edge, ...]:
        """Return the edges that are drawn, the heaviest first."""
        placed = (edge for edge in self.edges if edge.source in self.places and edge.target in self.places)
        return tuple(sorted(placed, key=lambda edge: (-edge.weight, -edge.count)))

    @property
    def action_count(self) -> int:
        return len({*self.layout.names, *(node.name for node in self.nodes)})

    def colour_of(self, edge: Edge) -> str:
        return edge.colour or self.drawn_nodes[self.places[edge.source]].colour
