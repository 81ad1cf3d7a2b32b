"""What became of each step of an intended path."""

import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import COLOURS, LESS, MORE, NEUTRAL
from learnmap.pipelines.mining.conformance import Conformance

BARS = {
    "as_intended": ("As intended", MORE, ""),
    "out_of_place": ("Out of turn", COLOURS[1], "/"),
    "skipped": ("Skipped", LESS, "x"),
    "not_needed": ("Not needed", NEUTRAL, "."),
}
LONGEST_LABEL = 24


def steps_chart(result: Conformance, *, dark: bool = False) -> go.Figure:
    steps, total = result.steps, max(int(result.checked.sum()), 1)
    rows = list(range(len(steps)))
    bars = [
        go.Bar(
            x=steps[outcome] / total,
            y=rows,
            orientation="h",
            name=title,
            marker={
                "color": colour,
                "pattern": {"shape": pattern, "fillmode": "overlay", "fgopacity": 0.25, "fgcolor": "#ffffff"},
            },
            texttemplate="%{x:.0%}",
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont={"color": "#000000" if outcome == "out_of_place" else "#ffffff", "weight": 600},
            hovertext=[
                f"{plain_text(action)}<br>{title}: {count:,} of {total:,} {result.per}s"
                for action, count in steps[outcome].items()
            ],
            hoverinfo="text",
        )
        for outcome, (title, colour, pattern) in BARS.items()
        if steps[outcome].any()
    ]
    return go.Figure(
        bars,
        layout={
            "template": template(dark=dark),
            "barmode": "stack",
            "height": 110 + 44 * len(steps),
            "uniformtext": {"minsize": 12, "mode": "hide"},
            "showlegend": True,
            "legend": {"orientation": "h", "traceorder": "normal", "yref": "container", "y": 0, "x": 0},
            "xaxis": {"range": [0, 1], "tickformat": ".0%", "fixedrange": True},
            "yaxis": {
                "tickvals": rows,
                "ticktext": [plain_text(action, LONGEST_LABEL) for action in steps.index],
                "ticklabelstandoff": 8,
                "autorange": "reversed",
                "fixedrange": True,
                "zeroline": False,
                "showgrid": False,
            },
        },
    )
