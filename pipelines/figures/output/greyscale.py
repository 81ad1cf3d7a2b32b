"""Figures for a page printed without colour. Colours that differ become greys that differ."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np

from learnmap.pipelines.figures.maps.scene import Node, Scene, Slice
from learnmap.pipelines.figures.palette import COLOURS, NEUTRAL, OTHERS

Rgb = tuple[int, ...]
COLOUR = re.compile(r"#([0-9a-f]{6})\b|rgba?\((\d+), ?(\d+), ?(\d+)(, ?[\d.]+)?\)", re.IGNORECASE)
LEAST_CHROMA = 40  # of 255; the theme's bluish greys have less
DARKEST, PALEST, PALEST_LINE = 30, 205, 150
LINE_GREY = "#454545"
MOST_PLAIN_GREYS = 3  # past this many, the palest is paler
FILLS = ("#303030", "#8c8c8c", "#cfcfcf")
HATCHES = ("M-1 7L7-1M-1 1L1-1M5 7L7 5", "M3 2.2V3.8", "M-1-1L7 7M-1 5L1 7M5-1L7 1", "M0 3H6", "M0 3H6M3 0V6")
BAR_PATTERNS = ("", "/", ".", "\\", "-", "x", "|", "+")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "x", "star")


def grey_scenes(scenes: Sequence[Scene]) -> tuple[list[Scene], str]:
    """Return the scenes in the same greys, with the SVG definitions that their hatched slices need.

    Only the legend's colours carry meaning, since every node has its name on it.
    """
    slices = [one.colour for scene in scenes for node in scene.nodes for ring in node.pie for one in ring]
    fills, definitions = {OTHERS: "#f6f6f6"}, []
    # By its place in the palette, so that an action has one fill in every figure.
    for number, colour in enumerate(dict.fromkeys([*COLOURS, *(one for one in slices if one != OTHERS)])):
        if colour not in slices:
            continue
        fills[colour] = FILLS[number] if number < len(FILLS) else f"url(#hatch{number})"
        if number >= len(FILLS):
            lap, hatch = divmod(number - len(FILLS), len(HATCHES))
            ground, ink = ("#505050", "#ffffff") if lap % 2 else ("#cccccc", "#202020")
            definitions.append(
                f'<pattern id="hatch{number}" width="6" height="6" patternUnits="userSpaceOnUse" '
                f'patternTransform="scale({0.75 * (1 + lap // 2)})">'
                f'<rect width="6" height="6" fill="{ground}"/>'
                f'<path d="{HATCHES[hatch]}" stroke="{ink}" stroke-width="1.4"/></pattern>'
            )
    legend = [entry for scene in scenes for entry in scene.legend]
    signs = _spaced([_rgb(one.colour) for one in legend if one.colour and one.mark != "slice"], PALEST_LINE)

    def grey(colour: str | None) -> Any:
        if colour is None:
            return None
        level = signs.get(_rgb(colour))
        return "#a8a8a8" if colour == NEUTRAL else LINE_GREY if level is None else "#" + f"{level:02x}" * 3

    def node(old: Node) -> Node:
        pie = tuple(tuple(Slice(one.share, fills[one.colour]) for one in ring) for ring in old.pie)
        return replace(old, colour=LINE_GREY, ring_colour=grey(old.ring_colour), pie=pie)

    def greyed(scene: Scene) -> Scene:
        return replace(
            scene,
            nodes=tuple(map(node, scene.nodes)),
            edges=tuple(replace(edge, colour=grey(edge.colour)) for edge in scene.edges),
            legend=tuple(
                replace(one, colour=fills.get(one.colour or "") if one.mark == "slice" else grey(one.colour))
                for one in scene.legend
            ),
        )

    return list(map(greyed, scenes)), f"<defs>{''.join(definitions)}</defs>" if definitions else ""


def grey_chart(figure: dict[str, Any]) -> dict[str, Any]:
    """Return in greys a Plotly figure that is given as plain data.

    Bars also get patterns, and points get shapes.
    """
    used: list[Rgb] = []
    # A heat map that bears numbers runs from light to dark already, and no darker than they can be read on.
    spread = [one for one in figure["data"] if not (one.get("type") == "heatmap" and "text" in one)]
    recoloured(spread, lambda colour: used.append(_rgb(colour)))
    levels = _spaced(used, PALEST if len(set(used)) > MOST_PLAIN_GREYS else PALEST_LINE)
    greyed = recoloured(figure, lambda colour: _grey(colour, levels))
    for kinds, key, values in (
        (("bar",), "pattern", BAR_PATTERNS),
        (("scatter", "scattergl"), "symbol", SYMBOLS),
    ):
        marks: dict[str, str] = defaultdict(cycle(values).__next__)
        for trace in greyed["data"]:
            marker = trace.get("marker", {})
            if trace.get("type") in kinds and isinstance(marker.get("color"), str):
                mark = marks[marker["color"]]
                if key == "pattern" and "texttemplate" in trace and len(levels) <= MOST_PLAIN_GREYS:
                    trace.pop("textfont", None)  # Plotly then picks one that shows on the new grey
                elif key == "pattern":
                    trace.pop("texttemplate", None)  # it could not be read on hatching
                    marker[key] = {"shape": mark, "fillmode": "overlay", "size": 5, "solidity": 0.25}
                elif marker.get(key, "circle") == "circle":
                    marker[key] = mark
    return greyed


def recoloured(part: Any, change: Callable[[str], object], *, is_colour: bool = False) -> Any:
    """Return a copy of a Plotly figure's plain data.

    Labels that happen to spell a colour stay as they are.
    """
    if isinstance(part, dict):
        return {key: recoloured(value, change, is_colour="color" in key) for key, value in part.items()}
    if isinstance(part, list):
        return [recoloured(one, change, is_colour=is_colour) for one in part]
    return change(part) if is_colour and isinstance(part, str) and COLOUR.fullmatch(part) else part


def swapped(colour: str, swaps: Mapping[str, str]) -> str:
    """Return the colour that takes this one's place, however it is written, and as transparent as it was."""
    new = {_rgb(old): one for old, one in swaps.items() if COLOUR.fullmatch(old)}.get(_rgb(colour))
    if new is None:
        return colour
    channels = ",".join(map(str, _rgb(new)))
    return COLOUR.sub(lambda found: f"rgba({channels}{found[5]})" if found[5] else new, colour)


def without_tint(markup: str) -> str:
    """Turn the slightly blue inks of our own SVG into pure greys."""
    return re.sub(r'((?:fill|stroke)=")(#\w{6})"', lambda found: f'{found[1]}{_grey(found[2], {})}"', markup)


def _spaced(colours: Iterable[Rgb], palest: int) -> dict[Rgb, int]:
    """Space greys evenly in the colours' order of lightness, so that a scale still runs the same way."""
    hues = sorted({one for one in colours if max(one) - min(one) >= LEAST_CHROMA}, key=_lightness)
    if len(hues) == 1:
        return {}
    return dict(zip(hues, np.linspace(DARKEST, palest, len(hues)).astype(int).tolist(), strict=True))


def _grey(colour: str, levels: dict[Rgb, int]) -> str:
    level = levels.get(_rgb(colour), _lightness(_rgb(colour)))
    if colour.startswith("#"):
        return "#" + f"{level:02x}" * 3
    return COLOUR.sub(lambda found: f"rgba({level},{level},{level}{found[5] or ',1'})", colour)


def _rgb(colour: str) -> Rgb:
    return tuple(bytes.fromhex(colour[1:]) if colour[0] == "#" else map(int, re.findall(r"\d+", colour)[:3]))


def _lightness(rgb: Rgb) -> int:
    return round(float(np.dot(rgb, (0.299, 0.587, 0.114))))
