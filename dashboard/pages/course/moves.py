"""The map of the items along the course, across sessions."""

from typing import Any

from dash import Input, Output, callback, html, no_update

from learnmap.dashboard.analyses import required
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import aria, card, folded, lead, wide
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.course.items import LEAST_WIDTH
from learnmap.dashboard.pages.course.one_item import clicked_item, item_card
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.course import ABOUT_MOVES, COURSE
from learnmap.pipelines.figures.term.course_charts import moves_chart
from learnmap.pipelines.inference.term.course import Course

ALL = "all"


def render(scope: Scope, course: Course) -> list[Any]:
    choice = dropdown(
        {ALL: "All items"} | dict(enumerate(course.titles)),
        id="moves-focus",
        value=ALL,
        searchable=True,
        size="xs",
        w=240,
        **aria("The item to look at"),
    )
    figure = moves_chart(course, dark=scope.dark)
    example = item_card(scope, course, course.most_reopened[0]) if course.most_reopened else None
    return [
        lead(course.going_back or "Hardly anyone went back to an earlier item."),
        html.Div(
            [
                card(
                    wide(chart(figure, "moves", id="course-moves"), LEAST_WIDTH, "Moves along the course"),
                    title="Going on, skipping and going back",
                    about=f"{ABOUT_MOVES} Click an item to see only its own.",
                    actions=choice,
                ),
                html.Div([html.Div(id="moves-item"), html.Div(example)], className="stack beside example"),
            ],
            className="with-aside",
        ),
        folded("All the numbers", table(course.moves.rename(columns=str.capitalize), "item-moves")),
    ]


@callback(
    Output("moves-focus", "value"), Input("course-moves", "clickData"), SCOPE, prevent_initial_call=True
)
def choose_item(click: dict[str, Any] | None, data: ScopeData) -> Any:
    item = clicked_item(click, required(Scope.of(data), COURSE))
    return no_update if item is None else str(item)


@callback(
    Output("course-moves", "figure"),
    Output("moves-item", "children"),
    Input("moves-focus", "value"),
    SCOPE,
    prevent_initial_call=True,
)
def show_item(chosen: str, data: ScopeData) -> Any:
    scope = Scope.of(data)
    course = required(scope, COURSE)
    item = {str(position): position for position in range(len(course.titles))}.get(chosen)
    details = None if item is None else item_card(scope, course, item)
    return moves_chart(course, focus=item, dark=scope.dark), details
