"""From an SVG drawing to a file of a given width: SVG, PDF, or PNG at 300 dpi."""

import html
import re
from collections.abc import Collection
from functools import cache
from typing import Literal

import vl_convert
from pydantic import Field, field_validator

from learnmap.pipelines.checking import Written
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.fonts import FAMILY, FONTS, font_faces, wrap
from learnmap.pipelines.figures.maps.svg import escape
from learnmap.pipelines.figures.palette import MUTED, PAPER
from learnmap.pipelines.text.names import quoted

FORMATS = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
COLUMNS = {"single": 90, "one-and-a-half": 140, "double": 190}  # millimetres
DPI, LONGEST_PNG_SIDE = 300, 6000
POINTS_PER_MM, POINTS_PER_PIXEL = 72 / 25.4, 0.75
PIXELS_PER_MM = 4.7  # at which a chart is laid out, so that its 12 px text prints at 7 pt
FOOT_SIZE, FOOT_LINE = 12, 18  # of the text under a figure


class FigureStyle(Written):
    width: Literal["screen", "single", "one-and-a-half", "double"] = "screen"
    greyscale: bool = False
    caption: bool = True  # what the labels are, what is hidden, and any filters
    legend: bool = True
    colours: dict[str, str] = Field(
        default_factory=dict
    )  # by the name of a node, a group or a legend's entry

    @field_validator("colours")
    @classmethod
    def _are_colours(cls, colours: dict[str, str]) -> dict[str, str]:
        for name, colour in colours.items():
            if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
                raise ValueError(f"write the colour of “{name}” as six hexadecimal digits, such as #0072b2")
        return {name: colour.lower() for name, colour in colours.items()}


def check_format(kind: str) -> None:
    if kind not in FORMATS:
        raise LearnmapError(
            "A figure is saved as SVG, PNG or PDF. End the file's name in .svg, .png or .pdf."
        )


def check_colours(style: FigureStyle, known: Collection[str]) -> None:
    """Refuse a colour for something that the figure does not have, as after a slip in its name."""
    if unknown := [name for name in style.colours if name not in known]:
        choices = f" Choose from {quoted(known)}." if known else ""
        raise LearnmapError(f"The figure has nothing called {quoted(unknown)} to colour.{choices}")


def foot_text(text: str, left: float, top: float, room: float) -> tuple[str, int]:
    """Return small text that is wrapped to a width, and its height."""
    lines = wrap(text, room, FOOT_SIZE) if text else []
    rows = (
        f'<text x="{left:.0f}" y="{top + FOOT_SIZE + row * FOOT_LINE:.0f}" font-family="{FAMILY}" '
        f'font-size="{FOOT_SIZE}" fill="{MUTED}">{escape(line)}</text>'
        for row, line in enumerate(lines)
    )
    return "".join(rows), len(lines) * FOOT_LINE


def figure_file(body: str, size: tuple[float, float], kind: str, *, title: str, style: FigureStyle) -> bytes:
    """`body` is trusted markup that fills `size`, in pixels."""
    check_format(kind)
    width, height = size
    points = COLUMNS[style.width] * POINTS_PER_MM / width if style.width in COLUMNS else POINTS_PER_PIXEL
    if kind == "png":
        # Whole dots, or the converter leaves a sliver at the edge.
        points = round(points * width * DPI / 72) * 72 / DPI / width
        points = min(points, LONGEST_PNG_SIDE * 72 / DPI / max(size))
    # The converters count in points, and embed what they use of the font themselves.
    unit, faces = ("pt", font_faces(html.unescape(body))) if kind == "svg" else ("", "")
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * points:.3f}{unit}" '
        f'height="{height * points:.3f}{unit}" viewBox="0 0 {width:g} {height:g}" role="img">'
        f"<title>{escape(title)}</title><style>{faces}</style>"
        f'<rect width="{width:g}" height="{height:g}" fill="{PAPER}"/>{body}</svg>'
    )
    if kind == "svg":
        return svg.encode()
    _register_font()
    return vl_convert.svg_to_pdf(svg) if kind == "pdf" else vl_convert.svg_to_png(svg, ppi=DPI)


@cache
def _register_font() -> None:
    vl_convert.register_font_directory(str(FONTS))
