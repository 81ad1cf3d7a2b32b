"""Canvas page views, the web_logs table of Canvas Data, and Canvas Live Events."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.moments import Mask, Moments
from learnmap.pipelines.logs.sources.source import (
    FILE,
    IMPERSONATED,
    SYSTEM,
    Source,
    cells,
    has,
    stated_role,
    with_columns,
)
from learnmap.pipelines.logs.values import classify, coalesce, combine, joined, matches, recode

CONTROLLER = ("controller", "web_application_controller", "value.web_application_controller")
ACTION = ("action", "web_application_action", "value.web_application_action")
USER = ("user_id", "links.user", "value.user_id")
REAL_USER = ("real_user_id", "links.real_user", "value.real_user_id", "metadata.real_user_id")
TIME = ("created_at", "timestamp", "value.timestamp")
ROLE = ("context_role", "enrollment_type", "role", "metadata.context_role")
STAFF_SIGNS = {
    "graded work": r"^gradebooks: (speed_grader|update_submission)",
    "edited the course": (
        r"^(assignments|context_modules|quizzes/quizzes|courses): (create|update|destroy|edit|new)$"
    ),
}
TUTOR_SIGNS = {
    # A learner's own grades are "gradebooks: grade_summary".
    "graded work": r"^gradebooks: (show|history)|^gradebook_(csvs|uploads)",
    "edited the course": (
        r"^(assignments|assignment_groups|context_modules|quizzes/quizzes|courses)(_api)?: "
        r"(create|update|destroy|edit|new)$|^courses: (settings|student_view)$|^content_migrations"
    ),
}
POLLING = r"^page_views: update|: (ping|unread_count|activity_stream_summary)$"
PAGE_LOAD_SECONDS = 60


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


def _in_the_background(table: pd.DataFrame, moments: Moments) -> Mask:
    """A page fetches its parts from the API. The mobile apps use nothing else, so those requests stay."""
    api = matches(cells(table, "url", "value.url"), "/api/(v1|graphql)")
    fetched = api & matches(cells(table, "http_method", "value.http_method"), "^get$")
    return (
        matches(cells(table, "user_request"), "^(false|f|0)$")
        | matches(cells(table, "Request"), POLLING)
        | moments.near(fetched, ~api, PAGE_LOAD_SECONDS)
    )


SOURCE = Source(
    name="canvas",
    title="Canvas page views",
    recognise=has(CONTROLLER, TIME),
    derive=_derive,
    learner=("Learner", FILE),
    levels={"component": "Area", "event": "Request"},
    time=TIME,
    exclude={IMPERSONATED: _masquerading},
    automatic={"automatic requests that a page made in the background": _in_the_background},
    staff_signs=lambda table: classify(cells(table, "Request"), STAFF_SIGNS),
    role_signs=lambda table: coalesce(
        stated_role(cells(table, *ROLE)), classify(cells(table, "Request"), TUTOR_SIGNS)
    ),
    same_event=("request_id", "id", "Request"),
)

LIVE_EVENTS = Source(
    name="canvas-live",
    title="Canvas Live Events",
    recognise=has("metadata.event_name", "metadata.event_time"),
    derive=lambda table, recipe: with_columns(table, {"Learner": cells(table, "metadata.user_id")}),
    learner=("Learner",),
    levels={"event": "metadata.event_name", "component": "body.asset_type"},
    time=("metadata.event_time",),
    exclude={SYSTEM: lambda table: cells(table, "Learner").isna().to_numpy(), IMPERSONATED: _masquerading},
    automatic={
        "automatic rows, such as a grade after a quiz": lambda table, moments: matches(
            cells(table, "metadata.event_name"), "^(course_)?grade_change$|^course_(progress|completed)$"
        )
    },
    role_signs=lambda table: stated_role(cells(table, *ROLE)) if has(ROLE)(table) else None,
    same_event=("metadata.request_id", "metadata.event_name"),
    identities=("metadata.user_login", "metadata.user_sis_id"),
)
