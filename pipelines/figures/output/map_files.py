"""A map as a file, with its caption and legend beneath it and its font inside."""

from learnmap.pipelines.figures.fonts import FAMILY, text_width, wrap
from learnmap.pipelines.figures.maps.picture import picture_of
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.svg import escape, layers, legend_mark
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.output.greyscale import grey_scene, without_tint
from learnmap.pipelines.figures.output.printing import FigureStyle, figure_file
from learnmap.pipelines.figures.palette import MUTED

NARROWEST = 460
PADDING, FOOT_SIZE, FOOT_LINE, MARK_WIDTH = 16, 12, 20, 32


def map_file(scene: Scene, kind: str, view: MapView | None = None, style: FigureStyle | None = None) -> bytes:
    """`kind` is "svg", "png" or "pdf". Without a view, the map is as it opens."""
    view, style = view or scene.view, style or FigureStyle()
    if style.width == "single" and view.layout == "network" and not view.positions:
        # A wide map's text would shrink past reading.
        view = view.model_copy(update={"layout": "tall"})
    scene, definitions = grey_scene(scene) if style.greyscale else (scene, "")
    picture = picture_of(scene, view)
    left, top, width, height = picture.bounds
    room = max(width, NARROWEST)
    measure = scene.measures[view.measure or next(iter(scene.measures))]
    foot, foot_height = _foot(scene, f"Labels: {measure.lower()}. {picture.caption}", room - 2 * PADDING)
    body = (
        f'{definitions}<g transform="translate({(room - width) // 2 + PADDING - left} {PADDING - top})">'
        f"{layers(scene, picture)}</g>"
        f'<g transform="translate({2 * PADDING} {height + PADDING})" font-family="{FAMILY}" '
        f'font-size="{FOOT_SIZE}" fill="{MUTED}">{foot}</g>'
    )
    size = room + 2 * PADDING, height + foot_height + 2 * PADDING
    body = without_tint(body) if style.greyscale else body
    return figure_file(body, size, kind, title=scene.title, style=style)


def _foot(scene: Scene, caption: str, room: int) -> tuple[str, int]:
    parts, x, y = [], 0.0, 0

    def write(text: str, start: float) -> None:
        nonlocal y
        for row, line in enumerate(wrap(text, room - start, FOOT_SIZE)):
            y += FOOT_LINE * (row > 0)
            parts.append(f'<text x="{start:.0f}" y="{y + 12}">{escape(line)}</text>')

    for entry in scene.legend:
        needed = MARK_WIDTH + text_width(entry.text, FOOT_SIZE) + 20
        if x and x + needed > room:
            x, y = 0, y + FOOT_LINE
        parts.append(f'<g transform="translate({x:.0f} {y})">{legend_mark(entry)}</g>')
        write(entry.text, x + MARK_WIDTH)
        x += needed
    y += FOOT_LINE if scene.legend else 0
    write(caption, 0)
    return "".join(parts), y + FOOT_LINE
