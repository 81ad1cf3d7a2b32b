"""Charts of clusters: how many to take, who uses which and when, and the grades that go with them."""

import textwrap
from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.axes import named_axis, time_title
from learnmap.pipelines.figures.charts.forest_plot import forest_plot
from learnmap.pipelines.figures.charts.theme import plain_text, template
from learnmap.pipelines.figures.palette import COLOURS, INK, LESS, NEUTRAL, cluster_colours
from learnmap.pipelines.figures.timelines.sequence_plots import share_bars
from learnmap.pipelines.figures.timelines.tracks import Track
from learnmap.pipelines.inference.busy_span import BusySpan, busy_span
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades

MOST_POINTS = 2_000
MOST_LEARNER_ROWS, MOST_NAMED_ROWS, MOST_WEEK_COLUMNS = 200, 40, 30
LEGEND = {
    "orientation": "h",
    "xref": "container",
    "yref": "container",
    "x": 0,
    "y": 1,
    "yanchor": "top",
    "traceorder": "normal",
    "itemclick": False,
    "itemdoubleclick": False,
}


def cluster_track(clusters: Clusters) -> Track:
    """Return each event of `clusters.sequences`, labelled with the cluster of its session."""
    return Track(
        title="Tactics" if clusters.are_tactics else "Clusters",
        codes=np.repeat(clusters.codes, clusters.sequences.lengths),
        labels=clusters.names,
        colours=cluster_colours(len(clusters.names)),
    )


def criterion_plot(values: pd.Series, shown: int, *, share: bool = False, dark: bool = False) -> go.Figure:
    """Draw one column of a selection's table, indexed by the number of clusters.

    The number `shown` is ringed.
    """
    number = ".1%" if share else ",.1f"
    line = go.Scatter(
        x=values.index.tolist(),
        y=values.tolist(),
        mode="lines+markers",
        marker={"color": COLOURS[0], "size": 8},
        hovertemplate=f"%{{x}} clusters: %{{y:{number}}}<extra></extra>",
    )
    ring = {"symbol": "circle-open", "size": 20, "color": LESS, "line": {"width": 2.5}}
    layout = {
        "template": template(dark=dark),
        "height": 220,
        "showlegend": False,
        "xaxis": {"title": {"text": "Clusters"}, "dtick": 1, "showgrid": False, "fixedrange": True},
        "yaxis": {
            "title": {"text": values.name},
            "tickformat": ".0%" if share else ",.0f",
            "fixedrange": True,
        }
        | ({"range": (0, 1.08)} if share else {}),
    }
    return go.Figure([line, go.Scatter(x=[shown], y=[values[shown]], marker=ring, hoverinfo="skip")], layout)


def weekly_plot(
    clusters: Clusters, learner: str | None = None, *, height: int = 260, dark: bool = False
) -> go.Figure:
    """Draw the mix in each week, of the class or of one learner."""
    table, span = _busy_weeks(clusters)
    numbers = table.index.get_level_values("week")
    first, last = int(numbers.min()), int(numbers.max())
    if learner is not None:
        table = table[table.index.get_level_values("learner") == learner]
    weeks = table.groupby("week").sum()
    x = {
        "title": time_title(span, "Week"),
        "range": (first - 0.5, last + 0.5),
        "dtick": ceil((last - first + 1) / 20),
    }
    return share_bars(
        [cluster_track(clusters)],
        [weeks.to_numpy()],
        weeks.index.to_numpy(),
        x,
        whole="%{customdata:,.0f} sessions",
        height=height,
        dark=dark,
    )


def _busy_weeks(clusters: Clusters) -> tuple[pd.DataFrame, BusySpan | None]:
    table, span = clusters.by_week, busy_span(clusters.sequences)
    return table[table.index.get_level_values("week").isin(span.weeks)] if span else table, span


def learner_weeks_plot(strategies: Strategies, *, dark: bool = False) -> go.Figure:
    """Draw a row for each learner, by strategy. Each week is a little bar that their tactics share.

    Of a large class, evenly spaced learners stand for the rest. Of a long log, weeks are pooled.
    """
    clusters = strategies.clusters
    shares = clusters.mix.div(clusters.mix.sum(axis="columns"), axis="index")
    codes = strategies.of_learner.cat.codes.to_numpy()
    leaning = (shares.groupby(codes).mean() - shares.mean()).reindex(codes).to_numpy().argmax(axis=1)
    order = np.lexsort([-shares.to_numpy()[np.arange(len(codes)), leaning], codes])
    order = order[:: ceil(len(order) / MOST_LEARNER_ROWS)]
    learners, codes = shares.index[order], codes[order]

    table, span = _busy_weeks(clusters)
    start = span.weeks.start if span else int(table.index.get_level_values("week").min())
    row, week = learners.get_indexer(table.index.get_level_values(0)), table.index.get_level_values(1) - start
    pooled = ceil((week.max() + 1) / MOST_WEEK_COLUMNS)
    cells = table[row >= 0].groupby([row[row >= 0], (week // pooled)[row >= 0]]).sum()
    row, column = (cells.index.get_level_values(level).to_numpy() for level in (0, 1))
    counts = cells.to_numpy()
    widths = 0.92 * pooled * counts / counts.sum(axis=1, keepdims=True)
    lefts = (start - 0.5 + (column + 0.04) * pooled)[:, None] + widths.cumsum(axis=1) - widths
    who = np.array([plain_text(name, 40) for name in learners], object)
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "y": row[used],
            "x": widths[used, code].round(3),
            "base": lefts[used, code].round(3).tolist(),
            "width": 0.85,
            "name": plain_text(name, 40),
            "marker": {"color": colour, "line": {"width": 0}},
            "hovertext": who[row[used]].tolist(),
            "customdata": counts[used, code],
            "hovertemplate": f"<b>%{{hovertext}}</b><br>{plain_text(name)}: %{{customdata}}<extra></extra>",
        }
        for code, (name, colour, used) in enumerate(
            zip(clusters.names, cluster_colours(len(clusters.names)), counts.T > 0, strict=True)
        )
    ]
    named, firsts = len(learners) <= MOST_NAMED_ROWS, np.flatnonzero(np.diff(codes, prepend=-1))
    middles = (firsts + np.append(firsts[1:], len(codes)) - 1) / 2
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": NEUTRAL, "width": 1.5}}
    layout = {
        "template": template(dark=dark),
        "height": 120 + len(learners) * (18 if named else 5),
        "barmode": "overlay",
        "legend": LEGEND,
        "showlegend": True,
        "shapes": [rule | {"y0": first - 0.5, "y1": first - 0.5} for first in firsts[1:].tolist()],
        "xaxis": {
            "title": time_title(span, "Week"),
            "dtick": pooled,
            "tick0": start,
            "showgrid": False,
            "zeroline": False,
            "range": (start - 0.5, start - 0.5 + (column.max() + 1) * pooled),
        },
        "yaxis": {
            "range": (len(learners) - 0.5, -0.5),
            "tickvals": list(range(len(learners))) if named else middles.tolist(),
            "ticktext": [plain_text(name, 18) for name in learners]
            if named
            else [_wrapped(strategies.names[code]) for code in codes[firsts]],
            "showgrid": False,
            "zeroline": False,
        },
    }
    return go.Figure(bars, layout)


def mix_plot(table: pd.DataFrame, *, dark: bool = False) -> go.Figure:
    """Draw a bar for each row, shared among the clusters in the columns."""
    shares = table.div(table.sum(axis="columns"), axis="index")
    bars = [
        go.Bar(
            orientation="h",
            y=list(range(len(shares))),
            x=shares[name].tolist(),
            name=plain_text(name, 40),
            marker={"color": colour, "line": {"width": 0}},
            texttemplate="%{x:.0%}",
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont={"color": INK},
            hovertemplate=f"{plain_text(name)}: %{{x:.1%}}<extra></extra>",
        )
        for name, colour in zip(shares, cluster_colours(shares.shape[1]), strict=True)
    ]
    layout = {
        "template": template(dark=dark),
        "height": 130 + 52 * len(shares),
        "barmode": "stack",
        "bargap": 0.3,
        "legend": LEGEND,
        "showlegend": True,
        "uniformtext": {"minsize": 11, "mode": "hide"},
        "xaxis": {"range": (0, 1), "tickformat": ".0%", "fixedrange": True},
        "yaxis": _rows(shares.index),
    }
    return go.Figure(bars, layout)


def effects_plot(effects: pd.DataFrame, *, dark: bool = False) -> go.Figure:
    """Draw the tested rows of `Clusters.effects`, each for one `step` of its term."""
    tested = effects[effects["q"].notna()].sort_values("term", kind="stable")
    labels = [
        f"{term}{f' +{step:.3g}' * (step != 1)}: {cluster}"
        for cluster, term, step in zip(tested["cluster"], tested["term"], tested["step"], strict=True)
    ]
    scaled = tested.assign(**{name: tested[name] * tested["step"] for name in ("estimate", "low", "high")})
    return forest_plot(
        scaled, labels, title="Log-odds", value="estimate", sides=("Likelier", "Less likely"), dark=dark
    )


def grades_plot(grades: StrategyGrades, *, dark: bool = False) -> go.Figure:
    """A box for each strategy, with a dot for each learner unless they are very many."""
    few = len(grades.values) <= MOST_POINTS
    boxes = [
        go.Box(
            x=part["grade"].to_numpy(),
            y0=row,
            orientation="h",
            boxpoints="all" if few else False,
            pointpos=0,
            jitter=0.6,
            marker={"color": COLOURS[0], "size": 5, "opacity": 0.7},
            line={"color": NEUTRAL, "width": 1.5},
            fillcolor="rgba(125,135,153,0.15)",
            hovertext=[plain_text(name) for name in part.index] if few else None,
            hoveron="points",
            hoverinfo="text+x",
        )
        for row, (_, part) in enumerate(grades.values.groupby("strategy", observed=False))
    ]
    layout = {
        "template": template(dark=dark),
        "height": 130 + 52 * len(boxes),
        "showlegend": False,
        "xaxis": {"title": {"text": plain_text(grades.column)}, "zeroline": False, "fixedrange": True},
        "yaxis": _rows(grades.table.index),
    }
    return go.Figure(boxes, layout)


def _rows(names: pd.Index) -> dict[str, object]:
    return named_axis(map(_wrapped, names), range=(len(names) - 0.5, -0.5), ticklabelstandoff=6)


def _wrapped(name: str) -> str:
    return "<br>".join(map(plain_text, textwrap.wrap(name, 22, max_lines=3, placeholder="…")))
