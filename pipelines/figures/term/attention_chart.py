"""Where the learners who need a word stand in their class."""

import pandas as pd
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.forest_plot import LEGEND
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import LESS, NEUTRAL
from learnmap.pipelines.inference.term.attention import Attention


def attention_chart(found: Attention) -> go.Figure:
    """Draw a point for each learner of the latest cohort. Names show on hover, so a saved file has none."""
    table = found.learners.iloc[: len(found.standing.learners)]
    silent = (pd.Timestamp(found.as_of) - table["last seen"]).dt.days
    traces = [
        go.Scatter(
            x=table["active days"][rows].tolist(),
            y=silent[rows].tolist(),
            name=name,
            mode="markers",
            cliponaxis=False,
            marker={"color": colour, "symbol": symbol, "size": 9},
            hovertext=[
                "<br>".join(plain_text(line, 120) for line in (learner, *reasons))
                for learner, reasons in table["reasons"][rows].items()
            ],
            hoverinfo="text",
        )
        for name, rows, colour, symbol in (
            ("The others", ~table["listed"], NEUTRAL, "circle-open"),
            ("Needs a word", table["listed"], LESS, "circle"),
        )
    ]
    layout = {
        "template": template(),
        "height": 380,
        "legend": LEGEND,
        "xaxis": {"title": {"text": f"Active days up to {found.as_of}"}, "rangemode": "tozero"},
        "yaxis": {"title": {"text": "Days since the last visit"}, "rangemode": "tozero"},
    }
    return go.Figure(traces, layout=layout)
