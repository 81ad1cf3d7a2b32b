"""From an SVG drawing to a file of a given width: SVG, PDF, or PNG at 300 dpi."""

import html
from functools import cache
from typing import Literal

import vl_convert

from learnmap.pipelines.checking import Written
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.fonts import FONTS, font_faces
from learnmap.pipelines.figures.maps.svg import escape
from learnmap.pipelines.figures.palette import PAPER

FORMATS = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
COLUMNS = {"single": 90, "one-and-a-half": 140, "double": 190}  # millimetres
DPI, LONGEST_PNG_SIDE = 300, 6000
POINTS_PER_MM, POINTS_PER_PIXEL = 72 / 25.4, 0.75
PIXELS_PER_MM = 4.7  # at which a chart is laid out, so that its 12 px text prints at 7 pt


class FigureStyle(Written):
    width: Literal["screen", "single", "one-and-a-half", "double"] = "screen"
    greyscale: bool = False


def check_format(kind: str) -> None:
    if kind not in FORMATS:
        raise LearnmapError(
            "A figure is saved as SVG, PNG or PDF. End the file's name in .svg, .png or .pdf."
        )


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
