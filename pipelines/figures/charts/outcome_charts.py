"""What goes with an outcome: every measure in one picture, and one measure's learners."""

import textwrap

import numpy as np
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.forest_plot import forest_plot, label_axis
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import MORE
from learnmap.pipelines.inference.outcomes.outcomes import Outcomes

LETTERS = 24  # in a line of a label, so that a phone has room for the dots
MOST_DOTS = 3_000
FEW_VALUES = 12  # up to which dots are shaken apart


def measures_chart(found: Outcomes, *, dark: bool = False) -> go.Figure:
    """Draw each measure's correlation with its interval, the strongest at the top."""
    measures = found.measures
    figure = forest_plot(
        measures,
        measures.index.tolist(),
        title=f"Rank correlation with {found.by}",
        value="rho",
        sides=("Goes with higher", "Goes with lower"),
        dark=dark,
    )
    labels = [" ".join(textwrap.wrap(name, LETTERS, max_lines=2, placeholder="…")) for name in measures.index]
    axis, height = label_axis(labels, letters=LETTERS)
    return figure.update_layout(yaxis=axis, height=120 + height, xaxis={"side": "top"})


def scatter_chart(found: Outcomes, measure: str, *, names: bool = False, dark: bool = False) -> go.Figure:
    """Draw a dot for each learner. With `names`, pointing at one says who it is."""
    pairs, levels, rng = found.pairs(measure), found.outcome.levels, np.random.default_rng(0)
    pairs = pairs.sample(MOST_DOTS, random_state=rng) if len(pairs) > MOST_DOTS else pairs

    def shaken(column: str) -> list[float]:
        values, distinct = pairs[column].to_numpy(), np.unique(pairs[column])
        room = np.diff(distinct).min() if 1 < len(distinct) <= FEW_VALUES else 0
        return (values + room * rng.uniform(-0.15, 0.15, len(values))).round(4).tolist()

    hover = [
        f"{f'<b>{plain_text(str(name), 60)}</b><br>' if names else ''}{value:.4g}, "
        + (plain_text(levels[int(outcome)], 40) if levels else f"{outcome:.4g}")
        for name, value, outcome in pairs.itertuples()
    ]
    dots = go.Scatter(
        x=shaken("value"),
        y=shaken("outcome"),
        mode="markers",
        marker={"color": MORE, "size": 7, "opacity": 0.6},
        hovertext=hover,
        hoverinfo="text",
    )
    words = {"tickvals": list(range(len(levels))), "ticktext": [plain_text(one, 20) for one in levels]}
    return go.Figure(
        dots,
        layout={
            "template": template(dark=dark),
            "height": 340,
            "hovermode": "closest",
            "dragmode": False,
            "xaxis": {"title": {"text": plain_text(measure, 60)}, "zeroline": False, "fixedrange": True},
            "yaxis": {"title": {"text": plain_text(found.by, 40)}, "zeroline": False, "fixedrange": True}
            | (words if levels else {}),
        },
    )
