"""The Open edX tracking log."""

import pandas as pd

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.moments import Mask, Moments
from learnmap.pipelines.logs.sources.source import ANONYMOUS, Source, cells, has, with_columns
from learnmap.pipelines.logs.values import classify, coalesce, matches, recode

# The server logs every request with its URL as the event type; each URL would be its own action.
PAGES = {
    "Video request": r"^/.*(_video;|/video/|type@video|transcript)",
    "Problem request": r"^/.*(_problem;|/problem/|type@problem)",
    "Forum page": r"^/.*/discussion",
    "Courseware page": r"^/.*(/courseware|/jump_to|goto_position)",
    "Progress page": r"^/.*/progress",
    "Course page": r"^/(dashboard|courses/.*/(info|about|course)/?$)",
    "Other request": r"^/",
}
CATEGORIES = {
    "Video": "video|transcript",
    "Problem": "problem|answer|hint|openassessment",
    "Forum": "forum",
    "Textbook": "book",
    "Navigation": "seq_|page|link_clicked|outline",
    "Enrolment": "enrollment",
    "Other": "",
}
STAFF_SIGNS = {
    "edited the course": r"studio_view|container_preview|^/xblock/$|^/container/|index\.published",
    "used the instructor's pages": r"/instructor(/|$)|^edx\.instructor",
}
# One click is logged by the browser, as a request, and by the server. By the event that stands for the
# click, these are its other rows.
ECHOES = {
    "^problem_check(_fail)?$": "^problem_graded$|/problem_check$",
    "^problem_save$": "^save_problem_|/problem_save$",
    "^problem_reset$": "^reset_problem|/problem_reset$",
    "^problem_show$": "^show_?answer$|/problem_show$",
    "^seq_": "/goto_position$",
}
BACKGROUND = r"^edx\.(grades|completion)\.|/(save_user_state|(publish|get)_completion|input_ajax)$"
ECHO_SECONDS = 120


def _automatic(table: pd.DataFrame, moments: Moments) -> Mask:
    kind = cells(table, "event_type")
    checks, in_browser = matches(kind, "^problem_check$"), matches(cells(table, "event_source"), "^browser$")
    found = matches(kind, BACKGROUND) | moments.near(checks & in_browser, checks & ~in_browser, ECHO_SECONDS)
    for click, echo in ECHOES.items():
        found |= moments.near(matches(kind, echo), matches(kind, click), ECHO_SECONDS)
    return found


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    kind = cells(table, "event_type")
    event = coalesce(classify(kind, PAGES), recode(kind, lambda names: names.str.removeprefix("edx.")))
    return with_columns(table, {"Event kind": event, "Category": classify(event, CATEGORIES)})


SOURCE = Source(
    name="edx",
    title="an Open edX tracking log",
    recognise=lambda table: (
        has("username", "event_type", "time")(table)
        and (
            has(("event_source", "context.course_id"))(table)
            or matches(cells(table, "event_type"), r"^/|^edx\.").any()
        )
    ),
    derive=_derive,
    learner=("username",),
    levels={"event": "Event kind", "category": "Category"},
    time=("time",),
    exclude={
        ANONYMOUS: lambda table: (
            ~matches(cells(table, "username"), ".") | matches(cells(table, "username"), "^anonymous$")
        )
    },
    automatic={"automatic rows, such as the second record of one answer": _automatic},
    staff_signs=lambda table: classify(cells(table, "event_type"), STAFF_SIGNS),
    same_event=("event_type",),
    identities=("context.user_id",),
)
