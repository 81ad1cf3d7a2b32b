"""The scatter of windows, and what pointing, clicking and a lasso bring up beside it."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
from dash import Input, Output, Patch, State, callback, ctx, dcc, html, no_update

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import aria, card, hint, lead
from learnmap.dashboard.pages.patterns.found import PatternChoices, patterns_of
from learnmap.dashboard.pages.patterns.grades import attributes
from learnmap.dashboard.pages.patterns.mapping import map_button
from learnmap.dashboard.pages.patterns.strips import lasting, strip
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.figures.charts import pattern_plots as plots
from learnmap.pipelines.inference.comparison.forming import groups
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.patterns.results import Patterns

POINT = "Point at or tap a dot to see its actions and how long each took."
CLICK = (
    "Click a dot for its nearest neighbours, and a second dot for the distance between the two. "
    "Draw around some dots to see what they share."
)
GROUP = "group:"
MOST_SHARED = 7


def render(scope: Scope, patterns: Patterns) -> list[Any]:
    options = _colourings(scope)
    colour = scope.chosen(PatternChoices).colour
    colour = colour if colour in options else "pattern"
    select = dropdown(options, id="pattern-colour", value=colour, size="xs", w=230, **aria("Colour by"))
    sentence = (
        f"{counted(len(patterns.table), 'pattern')}. Each dot is a window of {patterns.model.window} actions "
        "in a row, and similar windows lie close together."
    )
    scatter = chart(_scatter(scope, patterns, colour), "windows", id="pattern-scatter")
    side = [
        card(html.Div(hint(POINT), id="pattern-pointed")),
        card(html.Div(hint(CLICK), id="pattern-chosen", className="stack")),
    ]
    worth = patterns.worth
    return [
        lead(sentence, select, map_button()),
        None if worth.wins else html.P(worth.sentence, className="pattern-caution"),
        html.Div([card(scatter), html.Div(side, className="stack")], className="pattern-windows"),
        hint(
            f"The picture shows {len(patterns.sample):,} windows, drawn at random and laid out by t-SNE: "
            "neighbours are alike, but long distances mean little. " + (worth.sentence if worth.wins else "")
        ),
        dcc.Store("pattern-last-clicked"),
    ]


def _colourings(scope: Scope) -> dict[str, str]:
    log = scope.whole
    options = {"pattern": "Colour by pattern", "session": "Colour by time in the session"}
    if log.first is not None and log.last - log.first > pd.Timedelta(days=1):
        options["date"] = "Colour by date"
    return options | {GROUP + name: f"Colour by {name}" for name in attributes(scope)}


def _scatter(scope: Scope, patterns: Patterns, colour: str) -> go.Figure:
    if colour.startswith(GROUP):
        return plots.scatter_by_group(
            patterns, groups(scope.sessions, colour.removeprefix(GROUP)), dark=scope.dark
        )
    if colour == "pattern":
        return plots.scatter_by_pattern(patterns, dark=scope.dark)
    return plots.scatter_by_time(patterns, in_session=colour == "session", dark=scope.dark)


def _windows_in(event: dict[str, Any] | None) -> list[int]:
    return [point["customdata"] for point in (event or {}).get("points", []) if "customdata" in point]


def _captioned(patterns: Patterns, window: int, *, beside: int | None = None) -> html.Figure:
    row = patterns.windows.iloc[window]
    when = (
        f"{row['time']:%d %b, %H:%M}"
        if patterns.trace.sequences.log.clock == "calendar"
        else f"step {row['step']}"
    )
    distance = "" if beside is None else f" · distance {patterns.distance(beside, window):.3f}"
    return strip(patterns, window, [html.B(row["pattern"]), f" {row['learner']} · {when}{distance}"])


def _clicked(patterns: Patterns, window: int, earlier: int | None) -> list[Any]:
    parts: list[Any] = [html.H2("This window"), _captioned(patterns, window)]
    if earlier is not None:
        parts = [
            html.H2(f"Distance {patterns.distance(earlier, window):.3f}"),
            hint(
                "Between the last two that you clicked, by cosine: 0 for equal windows, 1 or more for unlike."
            ),
            _captioned(patterns, earlier),
            _captioned(patterns, window),
        ]
    neighbours = [_captioned(patterns, one, beside=window) for one in patterns.neighbours(window, 4)]
    return [*parts, html.H2("Nearest neighbours" + " of the second" * (earlier is not None)), *neighbours]


def _shared(patterns: Patterns, windows: list[int]) -> list[Any]:
    shared, rows = patterns.shared(windows).head(MOST_SHARED), patterns.windows.iloc[windows]
    mix = rows["pattern"].value_counts(normalize=True)

    def cell(share: float, seconds: float) -> html.Td:
        return html.Td([f"{share:.0%}", None if pd.isna(seconds) else html.Small(lasting(patterns, seconds))])

    head = html.Tr([html.Th(text) for text in ("Windows that hold", "These", "Others")])
    body = [
        html.Tr(
            [
                html.Td(one.path),
                cell(one.share, one.seconds),
                cell(one.share_elsewhere, one.seconds_elsewhere),
            ]
        )
        for one in shared.itertuples()
    ]
    return [
        html.H2(f"{counted(len(windows), 'window')} of {counted(rows['learner'].nunique(), 'learner')}"),
        hint(", ".join(f"{share:.0%} “{name}”" for name, share in mix[mix > 0].head(3).items()) + "."),
        html.Table([html.Thead(head), html.Tbody(body)], className="pattern-shared"),
        hint("What most sets them apart comes first, with how long it usually takes."),
    ]


@callback(Input("pattern-colour", "value"), SCOPE, prevent_initial_call=True)
def recolour(colour: str, data: ScopeData) -> None:
    if Scope.of(data).change(PatternChoices, colour=colour):
        redraw()


@callback(
    Output("pattern-pointed", "children"),
    Input("pattern-scatter", "hoverData"),
    SCOPE,
    prevent_initial_call=True,
)
def show_pointed(pointed: dict[str, Any] | None, data: ScopeData) -> Any:
    windows = _windows_in(pointed)
    return _captioned(patterns_of(Scope.of(data)), windows[0]) if windows else hint(POINT)


@callback(
    Output("pattern-chosen", "children"),
    Output("pattern-last-clicked", "data"),
    Output("pattern-scatter", "figure"),
    Input("pattern-scatter", "clickData"),
    Input("pattern-scatter", "selectedData"),
    State("pattern-last-clicked", "data"),
    SCOPE,
    prevent_initial_call=True,
)
def show_chosen(
    click: dict[str, Any] | None, lasso: dict[str, Any] | None, earlier: int | None, data: ScopeData
) -> Any:
    patterns = patterns_of(Scope.of(data))
    if "pattern-scatter.clickData" in ctx.triggered_prop_ids and (clicked := _windows_in(click)):
        window = clicked[0]
        earlier = None if earlier == window else earlier
        x, y = patterns.points[[window] if earlier is None else [earlier, window]].T.tolist()
        rings = Patch()
        rings["data"][plots.MARKS].update({"x": x, "y": y})
        return _clicked(patterns, window, earlier), window, rings
    windows = _windows_in(lasso)
    return _shared(patterns, windows) if windows else hint(CLICK), None, no_update
