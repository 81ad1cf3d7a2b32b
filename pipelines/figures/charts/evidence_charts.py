"""Charts of the checks beside a map: centralities as learners are dropped, between groups, and times."""

import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.forest_plot import LEGEND, forest_plot
from learnmap.pipelines.figures.charts.theme import template
from learnmap.pipelines.figures.palette import NEUTRAL
from learnmap.pipelines.inference.maps.centralities import MEASURES
from learnmap.pipelines.inference.maps.centrality_tests import (
    THRESHOLD,
    CentralityComparison,
    CentralityStability,
)
from learnmap.pipelines.inference.maps.times import Times

MOST_ROWS = 30
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x")


def dropping_plot(found: CentralityStability, *, dark: bool = False) -> go.Figure:
    """Draw, for each measure, the correlation that 95% of the draws reach as more learners are dropped."""
    traces = [
        go.Scatter(
            x=rows["dropped"].tolist(),
            y=rows["reached"].tolist(),
            name=measure.replace("_", "-").capitalize(),
            mode="lines+markers",
            marker={"symbol": symbol, "size": 7},
            cliponaxis=False,
            hovertemplate="%{y:.2f}",
        )
        for measure, symbol in zip(MEASURES, SYMBOLS, strict=True)
        for rows in [found.dropping[found.dropping["measure"] == measure]]
    ]
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": THRESHOLD, "y1": THRESHOLD}
    layout = {
        "template": template(dark=dark),
        "height": 380,
        "legend": LEGEND,
        "shapes": [line | {"line": {"color": NEUTRAL, "width": 1, "dash": "dash"}}],
        "xaxis": {"title": {"text": "Learners dropped"}, "tickformat": ".0%", "fixedrange": True},
        "yaxis": {"title": {"text": "Correlation"}, "rangemode": "tozero", "fixedrange": True},
    }
    return go.Figure(traces, layout=layout)


def centrality_difference_plot(found: CentralityComparison, *, measure: str = "in_strength") -> go.Figure:
    """Draw each action's difference in one measure between the first group and the last that it meets."""
    rows = found.of(measure).dropna(subset="difference")
    first = rows["first_group"].iloc[0]
    rows = rows[rows["first_group"] == first]
    second = rows["second_group"].iloc[-1]
    rows = rows[rows["second_group"] == second].sort_values("difference", ascending=False)
    return forest_plot(
        rows,
        rows["action"].tolist(),
        title=f"Difference in {measure.replace('_', ' ')}",
        sides=(f"Higher for {first}", f"Higher for {second}"),
        number_format="+.3g",
    )


def times_plot(found: Times, *, dark: bool = False) -> go.Figure:
    """Draw the mean time after each of the actions that take most time in all."""
    rows = found.actions.nlargest(MOST_ROWS, "total").assign(low=float("nan"), high=float("nan"))
    return forest_plot(
        rows,
        rows["action"].tolist(),
        title="Mean seconds to the next event",
        value="mean",
        reference=None,
        number_format=",.0f",
        dark=dark,
    )
