"""A chart or a diagram as a file. Only a browser can lay out a Plotly figure, so it sends the SVG."""

import html
import re
import struct
from base64 import b64decode
from typing import Any
from xml.etree import ElementTree

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.theme import LIGHT_FOR_DARK
from learnmap.pipelines.figures.output.greyscale import grey_chart, recoloured, swapped, without_tint
from learnmap.pipelines.figures.output.printing import (
    COLUMNS,
    PIXELS_PER_MM,
    FigureStyle,
    figure_file,
    foot_text,
)

HEIGHT = 420  # of a chart that sets none
MOST_CHARACTERS, MOST_ELEMENTS, MOST_DEPTH = 12_000_000, 100_000, 40
LONGEST_SIDE, MOST_IMAGE_PIXELS = 10_000, 60_000_000
SHAPES = {"rect", "path", "circle", "line", "polygon", "polyline", "text", "tspan", "stop"}
DEFINITIONS = {"clipPath", "linearGradient", "pattern"}
ELEMENTS = SHAPES | DEFINITIONS | {"g", "defs", "image"}
ATTRIBUTE = re.compile(
    r"id|style|color|points|transform|d|[cd]?[xy][12]?|r[xy]?|width|height|offset|opacity|viewBox|preserveAspectRatio"
    r"|pattern(Units|Transform)|gradientUnits|clip-path|(fill|stroke|stop|font|text|shape)(-[a-z]+)?"
)
OWN_REFERENCE = re.compile(r"""url\((['"]?)#[\w.:-]+\1\)""")
PNG = re.compile(r"data:image/png;base64,(iVBORw0KGgo[A-Za-z0-9+/]{21})[A-Za-z0-9+/=]*")
UNUSABLE = "This figure is too large or too intricate to save. Zoom in, or filter the log, and try again."


def chart_for_paper(figure: dict[str, Any], style: FigureStyle) -> dict[str, Any]:
    """A figure's plain data, as a page holds it, in the colours of a white page and at the style's width."""
    figure = recoloured(figure, lambda colour: LIGHT_FOR_DARK.get(colour, colour))
    chosen = {
        old: style.colours[name] for name, old in trace_colours(figure).items() if name in style.colours
    }
    figure = recoloured(figure, lambda colour: swapped(colour, chosen))
    for trace in figure["data"]:
        if trace.get("type") == "scattergl":  # WebGL gives a bitmap, and needs a graphics card
            trace["type"] = "scatter"
    if not style.legend:
        figure["layout"]["showlegend"] = False
    if style.width in COLUMNS:
        figure["layout"]["width"] = round(COLUMNS[style.width] * PIXELS_PER_MM)
    return grey_chart(figure) if style.greyscale else figure


def trace_colours(figure: dict[str, Any]) -> dict[str, str]:
    """Return the colour of each entry of a chart's legend, by its text without a leading number."""
    found = {}
    for trace in figure["data"]:
        colour = trace.get("marker", {}).get("color") or trace.get("line", {}).get("color")
        if isinstance(colour := colour or trace.get("fillcolor"), str) and trace.get("name"):
            found[re.sub(r"^\d+  ", "", html.unescape(trace["name"]))] = colour
    return found


def chart_file(svg: str, kind: str, *, title: str, style: FigureStyle, note: str = "") -> bytes:
    """Convert a drawing, with `note` as its caption.

    `svg` may come from anyone. Only shapes, text and embedded PNG images reach the converter.
    """
    # No declarations, and so no entities.
    if len(svg) > MOST_CHARACTERS or "<!" in svg or svg.count("<") > 2 * MOST_ELEMENTS:
        raise LearnmapError(UNUSABLE)
    try:
        root = ElementTree.fromstring(svg)
        size = float(root.attrib["width"]), float(root.attrib["height"])
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise LearnmapError("The browser could not draw this figure. Reload the page.") from error
    font: dict[str, str] = {
        name: root.attrib[name] for name in ("font-family", "font-size") if name in root.attrib
    }
    body = ElementTree.Element("g", font)
    _copy_children(root, body, 0, defining=False)
    pixels = sum(_pixels(image.attrib["href"]) for image in body.iter("image"))
    if pixels > MOST_IMAGE_PIXELS or not all(1 <= side <= LONGEST_SIDE for side in size):
        raise LearnmapError(UNUSABLE)
    caption, height = foot_text(note if style.caption else "", 8, size[1], max(size[0] - 16, 100))
    markup, size = ElementTree.tostring(body, "unicode") + caption, (size[0], size[1] + height)
    return figure_file(
        without_tint(markup) if style.greyscale else markup, size, kind, title=title, style=style
    )


def _copy_children(
    source: ElementTree.Element, copy: ElementTree.Element, depth: int, *, defining: bool
) -> None:
    """A definition may not refer to another, or a few could multiply into billions of shapes."""
    if depth > MOST_DEPTH:
        raise LearnmapError(UNUSABLE)
    for child in source:
        tag = child.tag.rpartition("}")[2]
        inside = defining or tag in DEFINITIONS
        attributes = {
            name: value
            for name, value in child.attrib.items()
            if ATTRIBUTE.fullmatch(name)
            and not re.search(r"url|\\|filter", value if inside else OWN_REFERENCE.sub("", value), re.I)
        }
        if tag == "image":
            attributes["href"] = child.get("{http://www.w3.org/1999/xlink}href") or child.get("href", "")
        if tag in ELEMENTS and (tag != "image" or PNG.fullmatch(attributes["href"])):
            kept = ElementTree.SubElement(copy, tag, attributes)
            kept.text, kept.tail = child.text, child.tail
            _copy_children(child, kept, depth + 1, defining=inside)


def _pixels(address: str) -> int:
    width, height = struct.unpack(">II", b64decode(address.partition(",")[2][:32])[16:24])
    return width * height
