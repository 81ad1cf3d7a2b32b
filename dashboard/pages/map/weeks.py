"""The map week by week, on the layout of the whole course."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html

from learnmap.dashboard.components.map_panel import SELECTION, map_downloads, map_kind, map_widget
from learnmap.dashboard.components.parts import card, hint, lead
from learnmap.dashboard.pages.map.choices import EvidenceChoices
from learnmap.dashboard.pages.map.class_map import class_scene
from learnmap.dashboard.pages.map.edge_details import model_edge_details
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.busy_span import busy_span
from learnmap.pipelines.inference.comparison.periods import Week, weekly
from learnmap.pipelines.inference.maps.sentences import about_week

WEEK_MAP = "week"
MOST_LABELS = 14


def _weeks(scope: Scope) -> tuple[Week, ...]:
    span = busy_span(scope.sessions)
    return scope.cached("weeks", lambda: weekly(span.inside(scope.sessions) if span else scope.sessions))


def _chosen_week(scope: Scope) -> Week:
    weeks, number = _weeks(scope), scope.chosen(EvidenceChoices).week
    return next((week for week in weeks if week.number == number), weeks[0])


@map_kind(WEEK_MAP, file=lambda scope, part: f"week-{_chosen_week(scope).number}")
def week_map(scope: Scope, part: str = "") -> Scene:
    """One widget shows every week in turn, so that its sliders and dragged nodes stay."""
    week = _chosen_week(scope)
    return replace(markov_scene(week.model, layout=class_scene(scope, "").layout), title=week.name)


def render(scope: Scope) -> list[Any]:
    weeks, chosen = _weeks(scope), _chosen_week(scope)
    every, busiest = -(-len(weeks) // MOST_LABELS), max(len(week.sequences) for week in weeks)
    bars = [html.I(style={"height": f"{len(week.sequences) / busiest:.0%}"}) for week in weeks]
    slider = dmc.Slider(
        id="week",
        value=weeks.index(chosen),
        min=0,
        max=len(weeks) - 1,
        marks=[{"value": place, "label": str(weeks[place].number)} for place in range(0, len(weeks), every)],
        label=None,
        thumbLabel="Week",
    )
    picker = html.Div([html.Div(bars, className="week-bars"), slider], className="week-picker")
    span = busy_span(scope.sessions)
    return [
        lead(
            [
                html.Strong(about_week(chosen), id="week-sentence"),
                " Slide through the weeks. The bars count sessions.",
            ],
            map_downloads(scope, WEEK_MAP),
        ),
        card(picker if len(weeks) > 1 else None, html.Div(map_widget(scope, WEEK_MAP), id="week-map")),
        hint(f"Not shown: {span.outside}. Filter to those dates to see them.") if span else None,
        html.Div(id="week-details", className="details"),
    ]


@callback(
    Output("week-map", "children"),
    Output("week-sentence", "children"),
    Input("week", "value"),
    SCOPE,
    prevent_initial_call=True,
)
def show_week(place: int, data: ScopeData) -> Any:
    scope = Scope.of(data)
    week = _weeks(scope)[place]
    scope.change(EvidenceChoices, week=week.number)
    return map_widget(scope, WEEK_MAP), about_week(week)


@callback(Output("week-details", "children"), SELECTION, Input("week-sentence", "children"), SCOPE)
def show_edge(selection: dict[str, Any] | None, _: str, data: ScopeData) -> Any:
    if not selection or selection["map"] != WEEK_MAP or selection["kind"] != "edge":
        return None
    return model_edge_details(_chosen_week(Scope.of(data)).model, selection["source"], selection["target"])
