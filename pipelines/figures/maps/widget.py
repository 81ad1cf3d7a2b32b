"""A map as one piece of HTML, which the scripts in assets/ bring to life wherever it appears."""

import html
import string
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson

from learnmap.pipelines.figures.fonts import ASSETS, font_faces
from learnmap.pipelines.figures.maps.cards import card_of
from learnmap.pipelines.figures.maps.picture import (
    Picture,
    label_half_width,
    picture_of,
    stroke_width,
)
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.svg import DASHES, escape, layers, legend_mark, node_markup

LAYOUTS = {"network": "Network", "tall": "Tall", "circle": "Circle"}
ZOOM_BUTTONS = (
    ("in", "Zoom in", "M8 3v10M3 8h10"),
    ("out", "Zoom out", "M3 8h10"),
    ("fit", "Fit the whole map", "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10"),
)
BLANK = Picture(boxes=np.empty((0, 4)), dimmed=frozenset(), strokes=(), bounds=(0, 0, 1, 1), caption="")
KEYS = "Enter selects, E steps through an action's arrows, arrow keys move it, Escape clears."


def map_markup(
    scene: Scene, *, key: str = "", link: str = "", controls: bool = True, drawn: bool = True
) -> str:
    """Return the widget, with no script of its own.

    If it is `drawn`, it is a picture even without the scripts.

    A widget that replaces one with the same `key` keeps its settings and dragged nodes. Widgets with
    the same `link` share their arrangement, their number of actions and their dragged nodes.
    """
    picture = picture_of(scene, scene.view) if drawn else BLANK
    spare_nodes = "".join(node_markup(node, 0, 0) for node in scene.drawn_nodes[len(picture.boxes) :])
    # In single quotes, JSON's own quotes need no escaping.
    data = orjson.dumps(_data(scene), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    data = html.escape(data, quote=False).replace("'", "&#39;")
    buttons = "".join(
        f'<button type="button" data-zoom="{name}" title="{title}" aria-label="{title}">'
        f'<svg viewBox="0 0 16 16" aria-hidden="true"><path d="{path}"/></svg></button>'
        for name, title, path in ZOOM_BUTTONS
    )
    legend = "".join(
        f'<li><svg width="26" height="16" aria-hidden="true">{legend_mark(entry)}</svg>'
        f"{escape(entry.text)}</li>"
        for entry in scene.legend
    )
    return (
        f'<div class="lm-map" data-key="{escape(key)}" data-link="{escape(link)}" data-scene=\'{data}\'>'
        f"{_controls(scene) if controls else ''}"
        f'<div class="lm-stage"><svg class="lm-canvas" viewBox="{" ".join(map(str, picture.bounds))}" '
        f'role="group" aria-label="{escape(scene.title)}" aria-description="{escape(KEYS)}">'
        f"{layers(scene, picture)}<defs>{spare_nodes}</defs></svg>"
        '<div class="lm-tooltip" role="tooltip" hidden></div></div>'
        f'<div class="lm-foot"><div class="lm-words">'
        f'<p class="lm-caption" aria-live="polite">{picture.caption}</p>'
        f'<ul class="lm-legend">{legend}</ul></div><div class="lm-zoom">{buttons}</div></div></div>'
    )


def standalone(markup: str) -> str:
    """Add to widgets their font, styles and scripts, for a page that loads nothing from assets/."""
    styles = (ASSETS / "map/widget.css").read_text(encoding="utf-8")
    scripts = "".join(path.read_text(encoding="utf-8") for path in sorted(ASSETS.glob("map/*.js")))
    faces = font_faces(html.unescape(markup) + string.printable + "→")
    return f"<style>{faces}{styles}</style>{markup}<script>{scripts}</script>"


def _data(scene: Scene) -> dict[str, Any]:
    """Return what assets/map/picture.js needs to draw the scene under any view."""
    return {
        "nodes": [
            {"name": node.name, "hw": card.half_width, "hh": card.half_height, "tooltip": node.tooltip}
            for node, card in zip(scene.drawn_nodes, map(card_of, scene.drawn_nodes), strict=True)
        ],
        "edges": [
            {
                "source": scene.places[edge.source],
                "target": scene.places[edge.target],
                "weight": edge.weight,
                "count": edge.count,
                "colour": scene.colour_of(edge),
                "dash": DASHES[edge.dash],
                "readings": [
                    (one.label, label_half_width(one), stroke_width(one), edge.prominence(measure))
                    for measure, one in enumerate(edge.readings)
                ],
                "tooltip": edge.tooltip,
            }
            for edge in scene.drawn_edges
        ],
        "layout": scene.layout,
        "measures": list(scene.measures),
        "noun": scene.noun,
        "actionCount": scene.action_count,
        "transitions": scene.transitions,
        "view": scene.view.model_dump(),
        "keys": KEYS,
    }


def _controls(scene: Scene) -> str:
    def slider(name: str, title: str) -> str:
        return (
            f'<label class="lm-slider"><span>{title}</span><output data-for="{name}"></output>'
            f'<input type="range" data-setting="{name}" aria-label="{title}"></label>'
        )

    def choice(name: str, title: str, options: Mapping[str, str]) -> str:
        items = "".join(
            f'<option value="{escape(value)}">{escape(text)}</option>' for value, text in options.items()
        )
        return (
            f'<label class="lm-choice"><span>{title}</span>'
            f'<select data-setting="{name}">{items}</select></label>'
        )

    def switch(name: str, title: str) -> str:
        return f'<label class="lm-switch"><input type="checkbox" data-setting="{name}">{title}</label>'

    noun = escape(scene.noun)
    return (
        f'<div class="lm-controls">{slider("actions", f"{noun.capitalize()}s")}'
        f"{slider('hide_below', 'Arrows')}"
        f"{choice('measure', 'Show', scene.measures) if len(scene.measures) > 1 else ''}"
        f"{switch('loops', 'Repeats')}"
        '<details class="lm-more"><summary>More</summary><div class="lm-panel">'
        f"{choice('layout', 'Layout', LAYOUTS)}{slider('fade_below', 'Fade arrows')}"
        f"{switch('keep_strongest', f'Keep each {noun}’s main way in and out')}"
        '<button type="button" data-reset>Reset the map</button></div></details></div>'
    )
