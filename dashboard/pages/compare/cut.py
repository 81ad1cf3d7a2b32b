"""The histogram of a number, with a cut to drag along it."""

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import html

from learnmap.dashboard.pages.compare.editing import control
from learnmap.pipelines.figures.palette import LESS, MORE, NEUTRAL
from learnmap.pipelines.inference.comparison.differences import Pair
from learnmap.pipelines.inference.comparison.groups import Grouping

BARS = 32


def cut_histogram(values: pd.Series, grouping: Grouping | None, pair: Pair | None) -> html.Div:
    """The pair's bars have the colours of the difference map."""
    numbers = values.dropna().to_numpy(float)
    low, high = float(numbers.min()), float(numbers.max())
    digits = int(2 - np.floor(np.log10(high - low)))
    if (numbers % 1 == 0).all():
        digits = min(digits, 0)
    step = 10.0**-digits
    start, end = (
        round(float(to(value / step) * step), digits) for to, value in ((np.floor, low), (np.ceil, high))
    )
    # A bar lies to the right of its value, so the highest needs room to show above a cut at it.
    edge = round(end + step * np.ceil((end - start) / (BARS - 1) / step), digits) if end == high else end
    counts = np.histogram(numbers, min(BARS, round((edge - start) / step)), (start, edge))[0]
    cuts = grouping.cuts if grouping and grouping.cuts else (float(np.median(numbers)),)
    bars = [html.I(style={"--bar": f"{count / counts.max():.0%}"}) for count in counts]
    stops = [f"{(cut - start) / (edge - start):.2%}" for cut in (*cuts, edge)]
    bands = ", ".join(
        f"{colour} 0 {stop}" for colour, stop in zip(_colours(grouping, pair), stops, strict=True)
    )
    slider = dmc.Slider(
        **control("dragged_cut", cuts[len(cuts) // 2]),
        # A cut at the lowest value would leave nobody below it.
        min=round(start + step, digits),
        max=end if end == high else round(end - step, digits),
        domain=[start, edge],
        step=step,
        precision=max(digits, 0),
        thumbLabel=f"Cut {values.name} at",
    )
    ends = html.Div(
        [html.Span(f"{start:,.10g}"), html.Span("Drag the line to cut elsewhere"), html.Span(f"{end:,.10g}")],
        className="cut-ends",
    )
    return html.Div(
        [html.Div(bars, className="cut-bars", style={"--bands": bands}), slider, ends], className="cut"
    )


def _colours(grouping: Grouping | None, pair: Pair | None) -> list[str]:
    """Of the bands between the cuts, from the lowest."""
    if not (grouping and pair):
        return [NEUTRAL] * 2
    colours = [
        {pair.first.name: MORE, pair.second.name: LESS}.get(name, NEUTRAL)
        for name in reversed(grouping.names)
    ]
    # Between the top and the bottom lies a band that is no group.
    return colours if len(colours) > len(grouping.cuts) else [colours[0], NEUTRAL, colours[1]]
