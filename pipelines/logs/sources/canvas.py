"""Canvas page views and the web_logs table of Canvas Data."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.source import FILE, IMPERSONATED, Source, cells, has, with_columns
from learnmap.pipelines.logs.values import classify, combine, joined, recode

CONTROLLER = ("controller", "web_application_controller", "value.web_application_controller")
ACTION = ("action", "web_application_action", "value.web_application_action")
USER = ("user_id", "links.user", "value.user_id")
REAL_USER = ("real_user_id", "links.real_user", "value.real_user_id")
TIME = ("created_at", "timestamp", "value.timestamp")
STAFF_SIGNS = {
    "graded work": r"^gradebooks: (speed_grader|update_submission)",
    "edited the course": (
        r"^(assignments|context_modules|quizzes/quizzes|"
        r"courses): (create|update|destroy|edit|new)$"
    ),
}


def _person(table: pd.DataFrame, names: tuple[str, ...]) -> pd.Series:
    return recode(cells(table, *names), lambda ids: ids.mask(ids.isin(["\\N", "NULL"])))


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    request = joined(cells(table, *CONTROLLER), cells(table, *ACTION), ": ")
    return with_columns(
        table, {"Learner": _person(table, USER), "Area": cells(table, *CONTROLLER), "Request": request}
    )


def _masquerading(table: pd.DataFrame) -> NDArray[np.bool_]:
    other = combine(
        _person(table, REAL_USER), cells(table, "Learner"), lambda real, user: real.mask(real == user)
    )
    return other.notna().to_numpy()


SOURCE = Source(
    name="canvas",
    title="Canvas page views",
    recognise=has(CONTROLLER, TIME),
    derive=_derive,
    learner=("Learner", FILE),
    levels={"component": "Area", "event": "Request"},
    time=TIME,
    exclude={IMPERSONATED: _masquerading},
    staff_signs=lambda table: classify(cells(table, "Request"), STAFF_SIGNS),
    same_event=("request_id", "id", "Request"),
)
