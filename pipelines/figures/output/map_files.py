"""A map, or several as panels, as a file: with one caption and legend beneath, and the font inside."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from string import ascii_lowercase

import numpy as np

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.fonts import BOLD, FAMILY, text_width, wrap
from learnmap.pipelines.figures.maps.picture import Picture, picture_of
from learnmap.pipelines.figures.maps.scene import LegendEntry, Scene
from learnmap.pipelines.figures.maps.svg import escape, layers, legend_mark
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.output.colouring import in_colours
from learnmap.pipelines.figures.output.greyscale import grey_scenes, without_tint
from learnmap.pipelines.figures.output.printing import (
    COLUMNS,
    FOOT_LINE,
    FOOT_SIZE,
    POINTS_PER_MM,
    FigureStyle,
    figure_file,
    foot_text,
)
from learnmap.pipelines.figures.output.spacing import spaced_pictures
from learnmap.pipelines.figures.palette import INK

NARROWEST = 460
PADDING, MARK_WIDTH = 16, 32
TITLE_SIZE, TITLE_LINE = 18, 24
MOST_PANELS = 12
NARROW_MM, PAGE_HEIGHT_MM = 100, 225  # up to which a map takes its tall layout; what a page has room for
MOST_POINTS_PER_PIXEL = 0.6  # a small map is not blown up to fill its column: its names print at 8.4 pt

Placed = tuple[int, int, str]  # markup, after its x and y


def map_file(
    scene: Scene, kind: str, view: MapView | None = None, style: FigureStyle | None = None, note: str = ""
) -> bytes:
    """Return a map as "svg", "png" or "pdf". Without a view it is as it opens. `note` ends its caption."""
    style = style or FigureStyle()
    body, size = map_drawing([replace(scene, view=view or scene.view)], style, note)
    return figure_file(body, size, kind, title=scene.title, style=style)


def map_drawing(
    scenes: Sequence[Scene], style: FigureStyle, note: str = "", columns: int | None = None
) -> tuple[str, tuple[float, float]]:
    """Return the markup and the size of a figure. Several maps stand in rows, each under its title."""
    if len(scenes) > MOST_PANELS:
        raise LearnmapError(f"A figure holds at most {MOST_PANELS} maps, not {len(scenes)}. Make several.")
    columns = min(columns or _usual_columns(len(scenes), style), len(scenes))
    scenes, definitions = [in_colours(scene, style.colours) for scene in scenes], ""
    if style.greyscale:
        scenes, definitions = grey_scenes(scenes)
    millimetres = COLUMNS.get(style.width)
    least = millimetres * POINTS_PER_MM / MOST_POINTS_PER_PIXEL - 2 * PADDING if millimetres else NARROWEST
    pictures = _pictures(scenes, millimetres and millimetres / columns, least / columns)
    panels, width, height = _panels(scenes, pictures, columns)
    room = max(width, ceil(least))
    caption = " ".join(filter(None, [_caption(scenes, pictures), note])) if style.caption else ""
    legend = list(dict.fromkeys(entry for scene in scenes for entry in scene.legend)) if style.legend else []
    foot, foot_height = _foot(legend, caption, room - PADDING)
    whole = height + foot_height + 2 * PADDING
    if millimetres:
        room = max(room, ceil(whole * millimetres / PAGE_HEIGHT_MM) - 2 * PADDING)
    placed = [((room - width) // 2 + PADDING + x, PADDING + y, markup) for x, y, markup in panels]
    placed.append((PADDING + PADDING // 2, height + PADDING + 4, foot))
    body = definitions + "".join(f'<g transform="translate({x} {y})">{markup}</g>' for x, y, markup in placed)
    return without_tint(body) if style.greyscale else body, (room + 2 * PADDING, whole)


def _usual_columns(count: int, style: FigureStyle) -> int:
    return 1 if style.width == "single" else 2 if count <= 4 else 3


def _pictures(scenes: Sequence[Scene], millimetres: float | None, room: float) -> list[Picture]:
    """On the screen, and where the user moved a node, a map stays as it was seen."""
    if not millimetres or any(scene.view.positions for scene in scenes):
        return [picture_of(scene, scene.view) for scene in scenes]
    if millimetres <= NARROW_MM:  # a wide map's text would shrink past reading
        scenes = [
            replace(one, view=one.view.model_copy(update={"layout": "tall"}))
            if one.view.layout == "network"
            else one
            for one in scenes
        ]
    return spaced_pictures(scenes, room)


def _panels(
    scenes: Sequence[Scene], pictures: Sequence[Picture], columns: int
) -> tuple[list[Placed], int, int]:
    """Return the maps and their titles in a grid, with its width and height."""
    starts, sizes = np.hsplit(np.array([picture.bounds for picture in pictures]), 2)
    if all(scene.layout == scenes[0].layout for scene in scenes):  # a node has one place in every panel
        cell = (starts + sizes).max(axis=0) - starts.min(axis=0)
        starts[:] = starts.min(axis=0)
    else:
        cell = sizes.max(axis=0)
        starts -= (cell - sizes) // 2
    (width, height), parts = cell.tolist(), []
    titles = [
        wrap(f"({letter}) {scene.title}", width - PADDING, TITLE_SIZE, BOLD)[:3] if len(scenes) > 1 else []
        for letter, scene in zip(ascii_lowercase, scenes, strict=False)
    ]
    head = TITLE_LINE * max(map(len, titles))
    for number, (left, top) in enumerate(starts.tolist()):
        row, column = divmod(number, columns)
        x, y = column * (width + PADDING), row * (head + height + PADDING)
        parts.append((x - left, y + head - top, layers(scenes[number], pictures[number])))
        for line, text in enumerate(titles[number]):
            look = f'font-family="{FAMILY}" font-size="{TITLE_SIZE}" font-weight="{BOLD}" fill="{INK}"'
            parts.append(
                (x + PADDING // 2, y + TITLE_SIZE + line * TITLE_LINE, f"<text {look}>{escape(text)}</text>")
            )
    rows = ceil(len(scenes) / columns)
    return parts, columns * (width + PADDING) - PADDING, rows * (head + height + PADDING) - PADDING


def _caption(scenes: Sequence[Scene], pictures: Sequence[Picture]) -> str:
    measures = (scene.measures[scene.view.measure or next(iter(scene.measures))] for scene in scenes)
    parts = [picture.caption for picture in pictures]
    if len(parts) > 1:
        parts = [f"({letter}) {part}" for letter, part in zip(ascii_lowercase, parts, strict=False)]
    return f"Labels: {'; '.join(dict.fromkeys(measures)).lower()}. {' '.join(parts)}"


def _foot(legend: Sequence[LegendEntry], caption: str, room: int) -> tuple[str, int]:
    parts, x, y, height = [], 0.0, 0, 0
    for entry in legend:
        needed = MARK_WIDTH + text_width(entry.text, FOOT_SIZE) + 20
        if x and x + needed > room:
            x, y = 0, y + height
        text, height = foot_text(entry.text, x + MARK_WIDTH, y, room - x - MARK_WIDTH)
        height = max(height, FOOT_LINE)
        parts.append(f'<g transform="translate({x:.0f} {y})">{legend_mark(entry)}</g>{text}')
        x += needed
    text, caption_height = foot_text(caption, 0, y + height, room)
    return "".join(parts) + text, y + height + caption_height
