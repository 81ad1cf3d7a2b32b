"""Every item with who reached it, and beside it the one that was clicked."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html

from learnmap.dashboard.analyses import required
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, hint, lead, link_button, row, wide
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.course.one_item import clicked_item, item_card
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.course import ABOUT_ITEMS, COURSE
from learnmap.pipelines.figures.term.course_charts import MOST_ITEMS, items_chart
from learnmap.pipelines.inference.term.course import Course

LEAST_WIDTH = 460
TITLES = {"name": "Item", "week": "Week reached", "in the busiest day": "Handed in within a day"}


def render(scope: Scope, course: Course) -> list[Any]:
    by_grade, everything = scope.parameter("by") == "grade", scope.parameter("items") == "all"
    figure = items_chart(course, most=None if everything else MOST_ITEMS, by_grade=by_grade, dark=scope.dark)
    now = {"by": "grade" if by_grade else "time", "items": "all" if everything else "main"}
    views = []
    if course.by_grade is not None:
        text, other = ("Show when", "time") if by_grade else ("Show by grade", "grade")
        views.append(link_button(text, scope.link("/course", **now | {"by": other})))
    if len(course.titles) > MOST_ITEMS:
        text, other = ("Only the main items", "main") if everything else ("Show every item", "all")
        views.append(link_button(text, scope.link("/course", **now | {"items": other})))
    first, *others = course.sentences
    rows = course.items.assign(share=course.items["share"].round(2)).drop(columns="for one group")
    rows = rows.reset_index().rename(columns=lambda name: TITLES.get(name, name.capitalize()))
    beside = [
        html.Div(id="course-item"),
        card(dmc.List([dmc.ListItem(one) for one in others], spacing="xs"), title="Also") if others else None,
    ]
    return [
        lead(first),
        html.Div(
            [
                card(
                    wide(chart(figure, "items", id="course-items"), LEAST_WIDTH, "The course's items"),
                    title="Who reached each item",
                    about=f"{ABOUT_ITEMS} Click one for who has not opened it.",
                    actions=row(*views),
                ),
                html.Div(beside, className="stack beside"),
            ],
            className="with-aside",
        ),
        folded(
            "All the numbers",
            table(rows, "items", digits=2, rows_shown=15),
            hint("A log does not hold the items that nobody opened."),
        ),
    ]


@callback(
    Output("course-item", "children"), Input("course-items", "clickData"), SCOPE, prevent_initial_call=True
)
def show_item(click: dict[str, Any] | None, data: ScopeData) -> Any:
    scope = Scope.of(data)
    course = required(scope, COURSE)
    item = clicked_item(click, course)
    return None if item is None else item_card(scope, course, item)
