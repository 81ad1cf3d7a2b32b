"""One item: who opened it, who has not, and what learners went back to while they worked on it."""

from typing import Any

import pandas as pd
from dash import html

from learnmap.dashboard.components.parts import card, hint
from learnmap.dashboard.pages.learners.listing import learner_list
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.inference.term.course import Course
from learnmap.pipelines.logs.wording import counted

MOST_REOPENED = 5
not_opened_list = learner_list("not-opened")


def clicked_item(click: dict[str, Any] | None, course: Course) -> int | None:
    item = (click or {}).get("points", [{}])[0].get("customdata")
    return item if isinstance(item, int) and 0 <= item < len(course.titles) else None


def item_card(scope: Scope, course: Course, item: int) -> html.Section:
    name = course.reach.names[item]
    parts: list[Any] = [html.P(course.about(name))]
    if len(reopened := course.reopened_with(name).head(MOST_REOPENED)):
        titles = dict(zip(course.reach.names, course.titles, strict=True))
        lines = [
            html.Li(f"{titles[other]}: {counted(count, 'learner')}") for other, count in reopened.items()
        ]
        parts += [html.H3("On the same days, they went back to"), html.Ul(lines)]
    if missing := course.not_opened(name):
        rows = pd.DataFrame({"Learner": missing})
        if course.grades is not None:
            rows[course.grade] = course.grades[missing].to_numpy()
        parts += [
            html.H3(f"{len(missing):,} have not opened it"),
            not_opened_list(rows, digits=1, rows_shown=8),
        ]
    else:
        parts.append(hint("Everyone has opened it."))
    return card(*parts, title=course.titles[item])
