"""The weekly states as a timeline of every learner, as a graph, and against the grades."""

from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from learnmap.pipelines.figures.charts.forest_plot import LEGEND, forest_plot
from learnmap.pipelines.figures.charts.theme import DARK_PAGE, LIGHT_PAGE, plain_text, template
from learnmap.pipelines.figures.maps.scene import Node, Scene
from learnmap.pipelines.figures.maps.state_graph import scene_of_states
from learnmap.pipelines.inference.term.hindsight import Hindsight
from learnmap.pipelines.inference.term.weekly_states import AWAY
from learnmap.pipelines.inference.term.weeks import Weeks

# Darker is more engaged, also in greyscale, and no action has these hues.
COLOURS = {
    "Away": "#fde8cd",
    "Light": "#c3baf0",
    "Steady": "#8977dc",
    "Active": "#5b45bd",
    "Very active": "#47309f",
}
AWAY_IN_GRAPH = "#d9a05b"  # arrows in the pale shade would be invisible
BREAK, BREAK_COLOUR = "Break", "#c9ced6"
MOST_ROWS = 5_000
MOST_NAMED = 45
ROWS_HEIGHT, NAMED_ROW, MIX_HEIGHT, FRAME_HEIGHT = 440, 15, 80, 110
MOST_TICKS = 10


def timeline_order(weeks: Weeks) -> np.ndarray:
    """Return the learners' rows by their kind of path, and within it the most engaged first."""
    engagement = np.nanmean(np.where(weeks.terms.at_work, weeks.codes, np.nan), axis=1)
    return np.lexsort((-engagement, weeks.kinds.cat.codes))


def weeks_timeline(weeks: Weeks, *, dark: bool = False) -> go.Figure:
    """Draw a row for each learner, under the class's mix of states in each week."""
    order = timeline_order(weeks)
    rows = order[np.linspace(0, len(order) - 1, min(len(order), MOST_ROWS)).round().astype(int)]
    is_named = len(rows) <= MOST_NAMED
    height = max(NAMED_ROW * len(rows), 200) if is_named else ROWS_HEIGHT
    split = height / (height + MIX_HEIGHT)
    mix = weeks.mix
    bars = [
        go.Bar(
            x=mix.index.tolist(),
            y=mix[state].tolist(),
            name=state,
            yaxis="y2",
            marker={"color": COLOURS[state], "line": {"width": 0}},
            hovertemplate=f"{weeks.unit.title()} %{{x}}: %{{y:.0%}} {state.lower()}<extra></extra>",
        )
        for state in reversed(weeks.states)
    ]
    if (weeks.terms.in_term & ~weeks.terms.at_work).any():
        breaks = mix.index[mix.isna().all(axis="columns")].tolist() or [None]
        bars.append(go.Bar(x=breaks, y=[1] * len(breaks), name=BREAK, yaxis="y2", marker_color=BREAK_COLOUR))
    shapes, labels = _kind_labels(weeks, rows, dark)
    sampled = f"{len(rows):,} of {len(order):,} learners" if len(rows) < len(order) else ""
    return go.Figure(
        [_cells(weeks, rows), *bars],
        layout={
            "template": template(dark=dark),
            "height": height + MIX_HEIGHT + FRAME_HEIGHT,
            "barmode": "stack",
            "bargap": 0,
            "legend": LEGEND | {"traceorder": "reversed"},
            "margin": {"r": 92, "t": 24},
            "shapes": shapes,
            "annotations": labels,
            "xaxis": _week_axis(weeks),
            "yaxis": {
                "domain": [0, split - 0.02],
                "type": "category",
                "autorange": "reversed",
                "showticklabels": is_named,
                "tickfont": {"size": 11},
                "dtick": 1 if is_named else None,
                "title": {"text": sampled},
                "showgrid": False,
            },
            "yaxis2": {
                "domain": [split, 1],
                "range": [0, 1],
                "tickvals": [0.5],
                "ticktext": ["Class"],
                "showgrid": False,
                "fixedrange": True,
            },
        },
    )


def learner_weeks(weeks: Weeks, learner: str, *, dark: bool = False) -> go.Figure:
    """Draw one learner's clicks in every week of their course, in the colours of their states."""
    row = weeks.learners.get_loc(learner)
    terms, numbers = weeks.terms, np.array(weeks.terms.numbers)
    clicks = terms.grid("clicks")
    part = next(one for one in terms.parts if terms.learners[row] in one.cohort.members)
    usual = np.median(part.measures.clicks, axis=0)
    names = np.where(terms.at_work[row], np.array(weeks.states)[weeks.codes[row]], BREAK)
    stub = 0.04 * max(np.nanmax(clicks[row]), usual.max())  # so that a week away shows its colour
    bars = [
        go.Bar(
            x=numbers[own].tolist(),
            y=(clicks[row, own] + stub).tolist(),
            base=-stub,
            width=0.8,
            customdata=clicks[row, own].tolist(),
            name=name,
            marker={"color": colour, "line": {"color": BREAK_COLOUR, "width": 1}},
            hovertemplate=f"{name}: %{{customdata}} clicks<extra></extra>",
        )
        for name, colour in (COLOURS | {BREAK: BREAK_COLOUR}).items()
        if (own := (names == name) & terms.in_term[row]).any()
    ]
    ink = (DARK_PAGE if dark else LIGHT_PAGE)[0]
    median = go.Scatter(
        x=numbers[terms.columns(part)].tolist(),
        y=usual.tolist(),
        name="The class's median",
        mode="lines",
        line={"color": ink, "width": 1.5, "dash": "dot", "shape": "hvh"},
        hoverinfo="skip",
    )
    return go.Figure(
        [*bars, median],
        layout={
            "template": template(dark=dark),
            "height": 240,
            "barmode": "overlay",
            "legend": LEGEND,
            "xaxis": _week_axis(weeks) | {"range": [part.number - 0.5, part.number + part.length - 0.5]},
            "yaxis": {"title": {"text": "Clicks"}, "fixedrange": True},
        },
    )


def weeks_scene(weeks: Weeks) -> Scene:
    """Return the graph of the states, with the probability of each change from one week to the next."""
    nodes = [
        Node(
            name=name,
            colour=AWAY_IN_GRAPH if name == AWAY else COLOURS[name],
            ring=row["share"],
            note=f"{row['share']:.0%} of {weeks.unit}s",
            tooltip=(weeks.descriptions[name],),
        )
        for name, row in weeks.profiles.iterrows()
    ]
    weeks_in = np.bincount(weeks.working_codes[:, :-1].ravel() + 1, minlength=len(nodes) + 1)[1:]
    counts = (weeks_in[:, None] * weeks.probabilities).round().astype(int)
    title = f"States from {weeks.unit} to {weeks.unit}"
    scene = scene_of_states(nodes, weeks.probabilities, counts, title=title)
    return replace(scene, view=scene.view.model_copy(update={"hide_below": 0.1}))


def endings_chart(weeks: Weeks, *, dark: bool = False) -> go.Figure:
    """Draw the grades of the learners with each kind of path."""
    grades = np.asarray(weeks.grades)[weeks.terms.learners]
    kinds = weeks.kinds.to_numpy()
    boxes = [
        go.Box(
            x=grades[own].tolist(),
            name=f"{kind} ({own.sum():,})",
            boxpoints="all" if len(grades) <= 400 else False,
            pointpos=0,
            jitter=0.6,
            marker={"color": COLOURS["Active"], "size": 4, "opacity": 0.6},
            line={"color": COLOURS["Steady"], "width": 1.5},
            hoverinfo="skip",
        )
        for kind in weeks.kinds.cat.categories
        if (own := (kinds == kind) & ~np.isnan(grades)).any()
    ]
    return go.Figure(
        boxes,
        layout={
            "template": template(dark=dark),
            "height": 70 + 46 * len(boxes),
            "showlegend": False,
            "xaxis": {"title": {"text": plain_text(str(weeks.grade), 60)}, "fixedrange": True},
            "yaxis": {"autorange": "reversed", "fixedrange": True},
        },
    )


def hindsight_chart(found: Hindsight, *, dark: bool = False) -> go.Figure:
    """Draw how well each week's ranking matched the grades, where 50% is chance."""
    table = found.weeks
    return forest_plot(
        table.assign(significant=table["low"] > 0.5),
        [f"Week {week}" for week in table.index],
        title="Pairs in the right order (50% is chance)",
        value="auc",
        reference=0.5,
        sides=("Better than chance", "Worse than chance"),
        number_format=".0%",
        dark=dark,
    ).update_xaxes(range=[min(0.4, table["low"].min()), 1])


def _cells(weeks: Weeks, rows: np.ndarray) -> go.Heatmap:
    colours = [*(COLOURS[state] for state in weeks.states), BREAK_COLOUR, "rgba(0,0,0,0)"]
    codes = np.select(
        [weeks.terms.at_work, weeks.terms.in_term], [weeks.codes, len(colours) - 2], len(colours) - 1
    )
    edges = np.linspace(0, 1, len(colours) + 1).tolist()
    gap = 1 if len(rows) <= MOST_NAMED else 0
    return go.Heatmap(
        z=codes[rows].astype(np.int8),
        x0=weeks.terms.numbers.start,
        y=[plain_text(name) for name in weeks.learners[rows]],
        zmin=-0.5,
        zmax=len(colours) - 0.5,
        colorscale=[(edges[at + end], colour) for at, colour in enumerate(colours) for end in (0, 1)],
        showscale=False,
        xgap=gap,
        ygap=gap,
        hovertemplate=f"%{{y}}, {weeks.unit} %{{x}}<extra></extra>",
    )


def _kind_labels(weeks: Weeks, rows: np.ndarray, dark: bool) -> tuple[list[Any], list[Any]]:
    """Return a line above each kind of path, and its name beside it."""
    kinds, ink = weeks.kinds, (DARK_PAGE if dark else LIGHT_PAGE)[0]
    codes, firsts = np.unique(kinds.cat.codes.to_numpy()[rows], return_index=True)
    middles = (firsts + np.append(firsts[1:], len(rows)) - 1) / 2
    # Small kinds lie close together, so their names are pushed apart, and then back inside.
    least = len(rows) * 28 / ROWS_HEIGHT if len(rows) > MOST_NAMED else min(2, len(rows) / 7)
    steps = least * np.arange(len(middles))
    middles = np.minimum(np.maximum.accumulate(middles - steps), len(rows) - least / 2 - steps[-1]) + steps
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": ink, "width": 1}}
    label = {
        "xref": "paper",
        "x": 1,
        "xanchor": "left",
        "align": "left",
        "showarrow": False,
        "font": {"size": 11},
    }
    sizes = kinds.value_counts()
    return (
        [line | {"y0": first - 0.5, "y1": first - 0.5} for first in firsts[1:].tolist()],
        [
            label | {"y": middle, "text": f"<b>{kind}</b><br>{sizes[kind]:,}"}
            for kind, middle in zip(kinds.cat.categories[codes], middles.tolist(), strict=True)
        ],
    )


def _week_axis(weeks: Weeks) -> dict[str, Any]:
    numbers, first = weeks.terms.numbers, weeks.terms.first_day(1)
    since = "of each cohort's course" if weeks.terms.parts[1:] else f"from {first.day} {first:%b %Y}"
    return {
        "title": {"text": f"{weeks.unit.title()} {since}"},
        "tickvals": list(numbers[:: -(-len(numbers) // MOST_TICKS)]),
        "range": [numbers.start - 0.5, numbers.stop - 0.5],
        "showgrid": False,
        "fixedrange": True,
    }
