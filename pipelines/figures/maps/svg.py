"""A picture as SVG. Colours are those of a white page; assets/map/widget.css has the dark ones."""

import html
from math import cos, pi, sin

from learnmap.pipelines.figures.fonts import BOLD, FAMILY
from learnmap.pipelines.figures.maps import cards
from learnmap.pipelines.figures.maps.curves import CORNER, LABEL_HALF_HEIGHT, Floats
from learnmap.pipelines.figures.maps.picture import LABEL_SIZE, Picture, Stroke
from learnmap.pipelines.figures.maps.scene import Dash, LegendEntry, Node, Scene, Slice
from learnmap.pipelines.figures.palette import INK, MUTED, NEUTRAL, PAPER

RING_RADIUS = 13
DASHES: dict[Dash, str] = {"solid": "none", "dashed": "9 5", "dotted": "2 4"}
# XML has no way to write these.
_UNWRITABLE = dict.fromkeys([*range(32), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF], " ")


def escape(text: str) -> str:
    return html.escape(text.translate(_UNWRITABLE))


def layers(scene: Scene, picture: Picture) -> str:
    """Draw edges, then their labels, then cards, so that no line is ever drawn over a word."""
    lightest_first = picture.strokes[::-1]
    edges = "".join(_edge(stroke, scene.colour_of(stroke.edge)) for stroke in lightest_first)
    labels = "".join(_label(stroke) for stroke in lightest_first)
    nodes = "".join(
        node_markup(node, box[0], box[1], dimmed=node.name in picture.dimmed)
        for node, box in zip(scene.drawn_nodes, picture.boxes, strict=False)
    )
    return (
        f'<g class="lm-edges">{edges}</g>'
        f'<g class="lm-labels" font-family="{FAMILY}" font-size="{LABEL_SIZE}" text-anchor="middle">'
        f"{labels}</g>"
        f'<g class="lm-nodes" font-family="{FAMILY}">{nodes}</g>'
    )


def node_markup(node: Node, x: float, y: float, *, dimmed: bool = False) -> str:
    card, colour = cards.card_of(node), escape(node.colour)
    left, height = -card.half_width, cards.text_height(card.lines, node.note)
    shape = (
        f'x="{left}" y="{-card.half_height}" width="{2 * card.half_width}" '
        f'height="{2 * card.half_height}" rx="{CORNER}"'
    )
    if node.pie:
        middle = -card.half_height + cards.PIE_MARGIN + cards.PIE_RADIUS
        start, top, anchor = 0, middle + cards.PIE_RADIUS + cards.PIE_MARGIN - 2.0, "middle"
        emblem = f'<g class="lm-pie" transform="translate(0 {middle})">{_pie(node.pie)}</g>'
    else:
        start, top, anchor = left + cards.TEXT_LEFT, -height / 2, "start"
        emblem = (
            f'<g transform="translate({left + 23} 0)"><circle r="7.5" fill="{colour}"/>'
            f"{_ring(node.ring, RING_RADIUS, 4, node.colour, node.ring_colour)}</g>"
        )
    # The spaces between the lines keep their words apart for a screen reader.
    text = " ".join(
        f'<text class="lm-name" x="{start}" y="{top + row * cards.LINE_HEIGHT + 13:g}" fill="{INK}" '
        f'font-size="{cards.NAME_SIZE}" font-weight="{BOLD}">{escape(line)}</text>'
        for row, line in enumerate(card.lines)
    )
    for below, line in reversed(list(enumerate(reversed(node.note.splitlines())))):
        text += (
            f' <text class="lm-note" x="{start}" y="{top + height - 3 - below * cards.NOTE_HEIGHT:g}" '
            f'fill="{MUTED}" font-size="{cards.NOTE_SIZE}">{escape(line)}</text>'
        )
    if node.ends:
        emblem += _foot(left + CORNER, card.half_height, 2 * (card.half_width - CORNER) * node.ends)
    return (
        f'<g class="lm-node" transform="translate({x:g} {y:g})">'
        f'<rect class="lm-paper" {shape} fill="{PAPER}"/>'
        f'<g class="lm-face" opacity="{0.25 if dimmed else 1}" text-anchor="{anchor}">'
        f'<rect class="lm-card" {shape} fill="{colour}" fill-opacity="0.09" '
        f'stroke="{colour}" stroke-width="{3 if node.pie else 1.25}"/>{emblem}{text}</g></g>'
    )


def legend_mark(entry: LegendEntry) -> str:
    """Draw a legend's mark in a space of 26 by 16."""
    colour = entry.colour or NEUTRAL
    if entry.mark == "slice":
        return f'<circle cx="18" cy="8" r="6" fill="{escape(colour)}"/>'
    if entry.mark == "foot":
        card = f'<rect x="1" y="1" width="24" height="11" rx="4" fill="none" stroke="{NEUTRAL}"/>'
        return card + _foot(5, 12, 10)
    if entry.mark == "ring":
        return f'<g transform="translate(13 8)">{_ring(0.35, 6, 3, colour, entry.colour)}</g>'
    return (
        f'<path d="M1 8H18" stroke="{escape(colour)}" stroke-width="2.5" '
        f'stroke-dasharray="{DASHES[entry.mark]}"/>'
        f'<path d="M25 8L17 12V4Z" fill="{escape(colour)}"/>'
    )


def _foot(left: float, y: float, length: float) -> str:
    return (
        f'<path class="lm-ring" d="M{left:g} {y:g}h{length:.1f}" stroke="{INK}" stroke-width="4" '
        'stroke-linecap="round"/>'
    )


def _ring(share: float, radius: float, width: float, track: str, colour: str | None) -> str:
    circle, length = f'r="{radius}" fill="none" stroke-width="{width}"', 2 * pi * radius
    ring = f'<circle {circle} stroke="{escape(track)}" stroke-opacity="0.22"/>'
    if share > 0:
        paint = f'stroke="{escape(colour)}"' if colour else f'class="lm-ring" stroke="{INK}"'
        ring += (
            f'<circle {circle} {paint} stroke-dasharray="{share * length:.2f} {length:.2f}" '
            'transform="rotate(-90)"/>'
        )
    return ring


def _pie(rings: tuple[tuple[Slice, ...], ...]) -> str:
    """Draw the slices clockwise from the top. The disc is as wide as two rings."""
    unit, paths = cards.PIE_RADIUS / (len(rings) + 1), []
    for number, slices in enumerate(rings):
        inner, outer, start = unit * (number + 1) + 1.5 if number else 0, unit * (number + 2), 0.0
        for one in slices:
            # In two arcs, because one arc cannot be a whole circle.
            turns = (start, start + one.share / 2, start + one.share)
            outline = f"M{_arcs(outer, turns, sweep=1)}L{_arcs(inner, turns[::-1], sweep=0)}Z"
            paths.append(f'<path d="{outline}" fill="{escape(one.colour)}"/>')
            start += one.share
    return f'<g class="lm-slices" stroke="{PAPER}" stroke-width="0.6">{"".join(paths)}</g>'


def _arcs(radius: float, turns: tuple[float, ...], *, sweep: int) -> str:
    points = (f"{radius * sin(2 * pi * turn):.2f} {-radius * cos(2 * pi * turn):.2f}" for turn in turns)
    return f"A{radius:g} {radius:g} 0 0 {sweep} ".join(points)


def _edge(stroke: Stroke, colour: str) -> str:
    # Not `opacity`, for which a renderer makes a layer: a dense map would take a minute as a PNG.
    return (
        f'<g class="lm-edge" stroke-opacity="{stroke.opacity:.3f}" fill-opacity="{stroke.opacity:.3f}" '
        f'stroke="{escape(colour)}" fill="{escape(colour)}">'
        f'<path class="lm-line" d="M{_pairs(stroke.arrow[:1])}C{_pairs(stroke.arrow[1:4])}" fill="none" '
        f'stroke-width="{stroke.width:g}" stroke-dasharray="{DASHES[stroke.edge.dash]}"/>'
        f'<path class="lm-head" stroke="none" d="M{_pairs(stroke.head)}Z"/></g>'
    )


def _label(stroke: Stroke) -> str:
    if stroke.label_box is None:
        return ""
    x, y, half_width, _ = stroke.label_box
    ink = f'fill="{MUTED}"' if stroke.faded else f'fill="{INK}" font-weight="{BOLD}"'
    return (
        f'<g class="lm-label{" lm-faded" * stroke.faded}" transform="translate({x:.1f} {y:.1f})">'
        f'<rect class="lm-paper" x="{-half_width:g}" y="{-LABEL_HALF_HEIGHT}" width="{2 * half_width:g}" '
        f'height="{2 * LABEL_HALF_HEIGHT:g}" rx="{LABEL_HALF_HEIGHT}" fill="{PAPER}"/>'
        f'<text y="4" {ink}>{escape(stroke.label)}</text></g>'
    )


def _pairs(points: Floats) -> str:
    return " ".join(f"{x:.1f} {y:.1f}" for x, y in points.tolist())
