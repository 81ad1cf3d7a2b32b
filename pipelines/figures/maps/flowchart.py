"""A discovered process as SVG, with the cards of the process map."""

import html
from base64 import b64encode
from dataclasses import replace
from math import dist
from typing import NamedTuple

from learnmap.pipelines.figures.fonts import FAMILY, font_faces, text_width
from learnmap.pipelines.figures.maps.cards import card_of
from learnmap.pipelines.figures.maps.scene import Node
from learnmap.pipelines.figures.maps.svg import node_markup
from learnmap.pipelines.figures.palette import INK, MUTED, NEUTRAL, PAPER, action_colours
from learnmap.pipelines.mining.blocks import MARGIN, ROUND, Box, Point, lay_out
from learnmap.pipelines.mining.discovery import Discovery
from learnmap.pipelines.mining.flowchart import Kind
from learnmap.pipelines.mining.tree import NOTHING, Tree

LEGEND: dict[Kind, str] = {
    "start": "Start",
    "choice": "One of the branches",
    "parallel": "Every branch, in any order",
    "end": "End",
}
LEGEND_HEIGHT, LEGEND_SIZE = 40, 12
BEND, HEAD = 8, 8
# The colours of a white page, and those that stand for them on a dark one.
ON_DARK = {INK: "#eef1f6", MUTED: "#a7b0c0", PAPER: "#1d1f24"}


class FlowchartPicture(NamedTuple):
    svg: str  # a whole file, with its legend and its font
    width: int

    @property
    def address(self) -> str:
        """Return the picture as an address for an <img>."""
        return f"data:image/svg+xml;base64,{b64encode(self.svg.encode()).decode()}"


def flowchart_picture(found: Discovery, *, dark: bool = False) -> FlowchartPicture:
    notes: dict[str, str] = {}
    tree, colours = _with_notes(found.tree, notes), action_colours(found.actions)
    nodes = {name: Node(name=name, colour=colours[name], note=notes.get(name, "")) for name in tree.actions}
    cards = {name: card_of(node) for name, node in nodes.items()}
    drawing = lay_out(tree, lambda name: (cards[name].half_width, cards[name].half_height))
    chart = drawing.chart
    shapes = (
        node_markup(nodes[name], box.x, box.y) if name else _symbol(kind, box)
        for kind, name, box in zip(chart.kinds, chart.names, drawing.boxes, strict=True)
    )
    legend, legend_width = _legend([kind for kind in LEGEND if kind in chart.kinds], drawing.height + 22)
    body = "".join([*map(_arrow, drawing.routes), *shapes, legend])
    width, height = round(max(drawing.width, legend_width)), round(drawing.height) + LEGEND_HEIGHT
    body = f'<rect width="{width}" height="{height}" fill="{PAPER}"/>{body}'
    for light, other in ON_DARK.items() if dark else ():
        body = body.replace(f'"{light}"', f'"{other}"')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="{FAMILY}"><title>Flowchart</title>'
        f"<style>{font_faces(html.unescape(body))}</style>{body}</svg>"
    )
    return FlowchartPicture(svg, width)


def _with_notes(tree: Tree, notes: dict[str, str]) -> Tree:
    """A word on its card says that one action may be repeated or left out, in place of two gateways."""
    children = tuple(_with_notes(child, notes) for child in tree.children)
    alone = len(children) == 2 and children[0].action and children[1] == NOTHING
    if not alone or tree.operator not in ("loop", "choice"):
        return replace(tree, children=children)
    action, word = children[0].action, "may repeat" if tree.operator == "loop" else "optional"
    notes[action] = word if notes.get(action, word) == word else "optional, may repeat"
    return children[0]


def _symbol(kind: Kind, box: Box) -> str:
    outline, size = f'fill="{PAPER}" stroke="{MUTED}"', ROUND - 1
    if kind in ("start", "end"):
        mark = '<path d="M-4 -6L7 0L-4 6Z"/>' if kind == "start" else '<path d="M-5 -5H5V5H-5Z"/>'
        shape = f'<circle r="{size}" {outline} stroke-width="1.5"/><g fill="{INK}">{mark}</g>'
    else:
        mark = "M-6 0H6M0 -6V6" if kind == "parallel" else "M-4 -4L4 4M-4 4L4 -4"
        shape = (
            f'<path d="M{-size} 0L0 {-size}L{size} 0L0 {size}Z" {outline} stroke-width="1.5" '
            'stroke-linejoin="round"/>'
            f'<path d="{mark}" stroke="{INK}" stroke-width="2" stroke-linecap="round"/>'
        )
    return f'<g transform="translate({box.x:g} {box.y:g})">{shape}</g>'


def _arrow(route: tuple[Point, ...]) -> str:
    (x, y), (neck_x, neck_y) = route[-1], _towards(route[-1], route[-2], HEAD)
    line = "M{:g} {:g}".format(*route[0])
    for before, corner, after in zip(route, route[1:], route[2:], strict=False):
        points = (*_towards(corner, before, BEND), *corner, *_towards(corner, after, BEND))
        line += "L{:g} {:g}Q{:g} {:g} {:g} {:g}".format(*points)
    side_x, side_y = (y - neck_y) / 2, (neck_x - x) / 2
    return (
        f'<path d="{line}L{neck_x:g} {neck_y:g}" fill="none" stroke="{NEUTRAL}" stroke-width="1.6"/>'
        f'<path d="M{x:g} {y:g}L{neck_x + side_x:g} {neck_y + side_y:g}L{neck_x - side_x:g} '
        f'{neck_y - side_y:g}Z" fill="{NEUTRAL}"/>'
    )


def _towards(start: Point, end: Point, length: float) -> Point:
    share = length / dist(start, end)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _legend(kinds: list[Kind], y: float) -> tuple[str, float]:
    parts, x = [], float(MARGIN)
    for kind in kinds:
        parts.append(
            f'<g transform="translate({x + 12:.0f} {y:g})"><g transform="scale(0.7)">'
            f"{_symbol(kind, Box(0, 0, ROUND, ROUND))}</g>"
            f'<text x="17" y="4" font-size="{LEGEND_SIZE}" fill="{MUTED}">{LEGEND[kind]}</text></g>'
        )
        x += text_width(LEGEND[kind], LEGEND_SIZE) + 50
    return "".join(parts), x
