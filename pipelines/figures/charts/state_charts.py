"""Charts of a hidden Markov model: how many states, what each emits, and the time spent in each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.axes import named_axis, time_title
from learnmap.pipelines.figures.charts.heat_map import LONGEST_TICK, MOST_WITH_NUMBERS
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.maps.layout import MOST_NODES
from learnmap.pipelines.figures.palette import COLOURS, NEUTRAL
from learnmap.pipelines.figures.timelines.decoded import Decoded
from learnmap.pipelines.figures.timelines.panels import wrapped
from learnmap.pipelines.figures.timelines.sequence_plots import share_bars
from learnmap.pipelines.inference.busy_span import busy_span
from learnmap.pipelines.inference.states import SMALLEST_GAIN


def about_time(decoded: Decoded) -> str:
    shares = decoded.shares_by_learner.mean()
    return (
        f"Learners move among {len(shares)} hidden states, and spend the most time in “{shares.idxmax()}” "
        f"({shares.max():.0%} on average)."
    )


def about_number(table: pd.DataFrame, proposed: int) -> str:
    """Why a number of states is proposed. `table` is a selection's."""
    if "chain_bic" in table and (lead := table["bic"].min() - table["chain_bic"].iloc[0]) >= 0:
        return f"For its size, the plain map of actions fits better than any states (by {lead:,.0f} in BIC)."
    states = table["states"].tolist()
    best = states[int(table["bic"].to_numpy().argmin())]
    if len(states) == 1:
        return f"Only {best} states were tried. The expert settings can compare several numbers."
    tried = f"Of {states[0]} to {states[-1]} states"
    if proposed < best:
        return (
            f"{tried}, {proposed} are proposed: one more would add under {SMALLEST_GAIN:.0%} of what "
            f"states can explain. {best} fit best for their size, but the extra ones are often near copies."
        )
    sentence = f"{tried}, {best} fit best for their size."
    if best == states[-1]:
        return f"{sentence} That is the most tried, so there may be more."
    if best == states[0]:
        return f"{sentence} That is the fewest tried, so there may be no phases at all."
    return sentence


def states_plot(table: pd.DataFrame, chosen: int, *, dark: bool = False) -> go.Figure:
    """Draw BIC and AIC by the number of states, from a selection's `table`. The chosen number is ringed."""
    states = table["states"].tolist()
    lines = [
        go.Scatter(
            x=states,
            y=table[column].tolist(),
            name=column.upper(),
            mode="lines+markers",
            line={"color": colour, "dash": dash},
            marker={"size": size},
            hovertemplate="%{x} states: %{y:,.1f}",
        )
        for column, colour, dash, size in (("bic", COLOURS[0], "solid", 9), ("aic", NEUTRAL, "dot", 6))
    ]
    if "chain_bic" in table:
        level = {"x": [states[0], states[-1]], "y": [table["chain_bic"].iloc[0]] * 2, "mode": "lines"}
        style = {"color": COLOURS[2], "dash": "dash"}
        lines.append(go.Scatter(**level, name="BIC of the plain map", line=style, hovertemplate="%{y:,.1f}"))
    ring = go.Scatter(
        x=[chosen],
        y=[table["bic"].iloc[states.index(chosen)]],
        name="Shown",
        mode="markers",
        marker={"symbol": "circle-open", "size": 20, "color": COLOURS[5], "line": {"width": 2.5}},
        hoverinfo="skip",
    )
    layout = {
        "template": template(dark=dark),
        "height": 340,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {
            "title": {"text": "Hidden states"},
            "tickvals": states,
            "showgrid": False,
            "fixedrange": True,
        },
        "yaxis": {"title": {"text": "Lower is better"}, "tickformat": ",.0f", "fixedrange": True},
    }
    return go.Figure([*lines, ring], layout)


def emission_heat_map(emissions: pd.DataFrame, *, dark: bool = False) -> go.Figure:
    """`emissions` has a row for each state, which the figure turns into a column."""
    used = emissions.max().nlargest(MOST_NODES).index
    shown = emissions.loc[:, emissions.columns.isin(used)].T
    shown = shown.iloc[np.lexsort([-shown.max(axis="columns"), shown.to_numpy().argmax(axis=1)])]
    theme = template(dark=dark)
    heat = go.Heatmap(
        z=shown.to_numpy(),
        zmin=0,
        zmax=1,
        colorscale=theme.layout.colorscale.sequential,
        colorbar={"thickness": 10, "outlinewidth": 0, "tickformat": ".0%"},
        text=[
            [f"{share:.0%}" if share >= 0.005 else "" for share in row] for row in shown.to_numpy().tolist()
        ],
        texttemplate="%{text}",
        hovertext=[[f"<b>{plain_text(a)}</b><br>{plain_text(b)}" for a in shown] for b in shown.index],
        hovertemplate="%{hovertext}: %{z:.1%}<extra></extra>",
        xgap=2,
        ygap=2,
    )
    part = f"The {len(shown)} likeliest of {emissions.shape[1]:,}" if len(shown) < emissions.shape[1] else ""
    layout = {
        "template": theme,
        "height": 150 + len(shown) * (32 if len(shown) <= MOST_WITH_NUMBERS else 20),
        "xaxis": _named_axis(shown.columns) | {"side": "top"},
        "yaxis": _named_axis(shown.index, LONGEST_TICK, 1)
        | {"autorange": "reversed", "title": {"text": part}},
    }
    return go.Figure(heat, layout)


def time_by_group_plot(decoded: Decoded, attribute: str | None = None, *, dark: bool = False) -> go.Figure:
    shares = decoded.shares_by_group(attribute)
    sizes = shares.index.get_level_values("Learners").to_numpy()
    x = _named_axis(shares.index.get_level_values("Group"), 10) | {
        "title": {"text": plain_text(attribute or "")}
    }
    return share_bars(
        [decoded.states],
        [shares.to_numpy() * sizes[:, None]],
        np.arange(len(shares)),
        x,
        whole="the time, on average over %{customdata:,.0f} learners",
        dark=dark,
    )


def time_by_period_plot(decoded: Decoded, *, dark: bool = False) -> go.Figure:
    table = decoded.time_by_period
    is_date = isinstance(table.index, pd.DatetimeIndex)
    if span := busy_span(decoded.sequences):
        first, last = table.index.searchsorted(pd.to_datetime([span.first, span.last]), "right")
        table = table.iloc[max(first - 1, 0) : last]
    x = {"type": "date", "title": time_title(span)}
    return share_bars(
        [decoded.states],
        [table.to_numpy()],
        table.index.to_numpy(),
        x if is_date else {"title": {"text": table.index.name}},
        whole=f"%{{customdata:,.0f}} {decoded.unit}",
        dark=dark,
    )


def _named_axis(names: Sequence[str], width: int = 14, lines: int = 3) -> dict[str, object]:
    return named_axis((wrapped(name, width, lines) for name in names), ticklabeloverflow="allow")
