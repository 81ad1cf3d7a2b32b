"""A window as a strip of its actions, each wider the longer it lasted."""

import math
from typing import Any

from dash import html

from learnmap.pipelines.figures.maps.markov_map import duration_text
from learnmap.pipelines.figures.palette import action_colours
from learnmap.pipelines.patterns.results import Patterns


def lasting(patterns: Patterns, seconds: float) -> str:
    if math.isnan(seconds):
        return "" if patterns.trace.sequences.log.clock == "steps" else "unknown"
    return "< 1 min" if seconds == 0 and patterns.trace.to_the_minute else duration_text(seconds)


def strip(patterns: Patterns, window: int, caption: Any = None) -> html.Figure:
    colours = action_colours(patterns.trace.sequences.actions)
    steps = [
        html.Li(
            [html.Span(action), html.Small(lasting(patterns, seconds))],
            title=action,
            style={
                "--colour": colours[action],
                "flexGrow": 1 if math.isnan(seconds) else 1 + math.sqrt(seconds),
            },
        )
        for action, seconds in patterns.window(window)
    ]
    return html.Figure(
        [html.Figcaption(caption) if caption else None, html.Ol(steps)], className="pattern-strip"
    )
