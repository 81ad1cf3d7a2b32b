"""The charts of a comparison: its differences, the learners behind one, and how they hold up."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.forest_plot import LEGEND, forest_plot, label_axis, row_labels
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import LESS, MORE, NEUTRAL
from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair
from learnmap.pipelines.inference.comparison.differences import Pair
from learnmap.pipelines.inference.comparison.robustness import KEYS, Robustness
from learnmap.pipelines.inference.comparison.sentences import largest_first

MOST_ROWS, MOST_FINDINGS = 20, 40
SMALLEST_DOT, LARGEST_DOT = 5, 26
OUTCOMES = {
    "holds": ("Still reliable", MORE, "circle"),
    "same direction": ("Same direction, not reliable", MORE, "circle-open"),
    "reversed": ("Reversed", LESS, "x"),
    "not tested": ("Too little data", NEUTRAL, "line-ew-open"),
}


def difference_plot(pair: Pair, table: pd.DataFrame, *, dark: bool = False) -> go.Figure:
    """Draw the rows that matter most in a pair's table of edges, actions or paths."""
    rows = largest_first(table.dropna(subset="difference")).head(MOST_ROWS)
    rows = rows.sort_values(["significant", "difference"], ascending=False)
    return forest_plot(
        rows.assign(**{column: 100 * rows[column] for column in ("difference", "low", "high")}),
        row_labels(rows),
        title="Percentage points",
        sides=(f"More for {pair.first.name}", f"More for {pair.second.name}"),
        number_format="+.2f",
        dark=dark,
    )


def share_bars(pair: Pair, table: pd.DataFrame, *, title: str, dark: bool = False) -> go.Figure:
    """Draw both groups' own shares of the commonest actions, with their intervals."""
    rows = table.loc[(table["first"].abs() + table["second"].abs()).nlargest(MOST_ROWS).index]
    if pair.kind == "change":
        title = f"Change in the {title.lower()}"
    bars = [
        go.Bar(
            x=rows[side].tolist(),
            orientation="h",
            name=plain_text(group.name, 52),
            marker={"color": colour, "pattern": {"shape": pattern, "solidity": 0.75, "size": 5}},
            error_x={
                "array": (rows[f"{side}_high"] - rows[side]).tolist(),
                "arrayminus": (rows[side] - rows[f"{side}_low"]).tolist(),
                "color": NEUTRAL,
                "width": 0,
            },
            hovertemplate="%{x:.1%}<extra></extra>",
        )
        for side, group, colour, pattern in (
            ("first", pair.first, MORE, ""),
            ("second", pair.second, LESS, "/"),
        )
    ]
    axis, height = label_axis(row_labels(rows), least_row=32)
    return go.Figure(
        bars,
        layout={
            "template": template(dark=dark),
            "height": 120 + height,
            "legend": LEGEND,
            "xaxis": {"title": {"text": title}, "tickformat": "~%", "fixedrange": True},
            "yaxis": axis,
        },
    )


def learner_plot(comparison: Comparison, pair: MapPair, edge: pd.Series, *, dark: bool = False) -> go.Figure:
    """Draw each learner's own probability of one of the pair's edges. A dot's area is their weight."""
    values = comparison.learner_values(edge["from"], edge["to"]).dropna(subset="probability")
    values = values[values["group"].isin(pair.names)]
    if pair.kind == "change":
        values = _changes(values, comparison.grouping.occasions)
    largest = LARGEST_DOT if comparison.weight == "events" else 2 * SMALLEST_DOT
    sizes = (largest * np.sqrt(values["weight"] / values["weight"].max())).clip(lower=SMALLEST_DOT)
    traces, marks = [], []
    for place, (side, group, colour) in enumerate(
        (("first", pair.first, MORE), ("second", pair.second, LESS))
    ):
        own = values[values["group"] == group.name].sort_values(["probability", "learner"])
        # Neighbours in value go far apart in height, and the same way on every drawing.
        spread = (np.arange(len(own)) * 0.618 + 0.5) % 1 - 0.5
        hover = [
            f"<b>{plain_text(one.learner, 60)}</b><br>{_own_value(pair, one)}"
            f"<br>{one.weight:.1%} of the group's weight"
            for one in own.itertuples()
        ]
        marker = {"size": sizes[own.index].tolist(), "color": colour, "opacity": 0.55}
        traces.append(
            go.Scatter(
                x=own["probability"].tolist(),
                y=(place + 0.62 * spread).tolist(),
                mode="markers",
                marker=marker,
                hovertext=hover,
                hoverinfo="text",
            )
        )
        if len(own):
            ends = {"x0": edge[side], "x1": edge[side], "y0": place - 0.42, "y1": place + 0.42}
            marks.append({"type": "line", "line": {"color": colour, "width": 3}} | ends)
    return go.Figure(
        traces,
        layout={
            "template": template(dark=dark),
            "height": 280,
            "showlegend": False,
            "shapes": marks,
            "xaxis": {
                "title": {"text": "Own change" if pair.kind == "change" else "Own probability"},
                "tickformat": "~%",
                "fixedrange": True,
            },
            "yaxis": label_axis(pair.names, letters=16)[0] | {"showgrid": False},
        },
    )


def _changes(values: pd.DataFrame, occasions: tuple[str, ...]) -> pd.DataFrame:
    """Return a row for each learner who is in both periods, with their change as the `probability`."""
    one, other = (values[values["period"] == name].set_index(["learner", "group"]) for name in occasions)
    weight = 1 / (1 / one["weight"] + 1 / other["weight"])
    changes = pd.DataFrame(
        {"probability": one["probability"] - other["probability"], "weight": weight}
    ).dropna()
    return changes.assign(weight=weight / weight.groupby("group").transform("sum")).reset_index()


def _own_value(pair: Pair, row: Any) -> str:
    if pair.kind == "change":
        return f"{100 * row.probability:+.1f} points"
    return f"{row.count:,} of {row.exits:,} times"


def robustness_grid(varied: Robustness, *, dark: bool = False) -> go.Figure:
    """Draw a row for each of the largest findings, and a column for each other setting."""
    findings = varied.findings.sort_values("difference", key=abs, ascending=False).head(MOST_FINDINGS)
    variants = pd.Index(varied.variants["variant"])
    cells = findings[KEYS].assign(row=range(len(findings))).merge(varied.details, on=KEYS)
    traces = [
        go.Scatter(
            x=variants.get_indexer(some["variant"]).tolist(),
            y=some["row"].tolist(),
            name=name,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 13, "line": {"width": 2, "color": colour}},
            hovertext=[
                name if np.isnan(one) else f"{name}: {100 * one:+.2f} points" for one in some["difference"]
            ],
            hoverinfo="text",
        )
        for outcome, (name, colour, symbol) in OUTCOMES.items()
        if len(some := cells[cells["outcome"] == outcome])
    ]
    axis, height = label_axis(finding_labels(findings))
    return go.Figure(
        traces,
        layout={
            "template": template(dark=dark),
            "height": 120 + height,
            "showlegend": True,
            "legend": LEGEND,
            "xaxis": {
                "side": "top",
                "tickvals": list(range(len(variants))),
                "ticktext": ["<br>".join(textwrap.wrap(name, 7)) for name in variants],
                "range": [-0.5, len(variants) - 0.5],
                "showgrid": False,
                "zeroline": False,
                "fixedrange": True,
            },
            "yaxis": axis,
        },
    )


def finding_labels(findings: pd.DataFrame) -> list[str]:
    starts = {"initial": "Starting with", "frequency": "Share of"}
    return [
        f"{starts.get(kind) or f'{source} →'} {target}" for kind, source, target in findings[KEYS].to_numpy()
    ]
