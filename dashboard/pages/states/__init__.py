"""The States page: the hidden states behind the actions, and every learner's way through them."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.states import contents, number, picture, sessions, time_spent, weeks
from learnmap.dashboard.pages.states.search import once_fitted

EVENTS = "Within sessions"
PAGE = Page(
    "states",
    "States",
    "chart-pie",
    (
        Section("", "Week by week", weeks.render, needs_order=False, applies=weeks.has_weeks),
        Section("events", "Graph and timelines", once_fitted(picture.render), group=EVENTS),
        Section("contents", "What they hold", once_fitted(contents.render), group=EVENTS),
        Section("time", "Time spent", once_fitted(time_spent.render), group=EVENTS),
        Section("number", "How many", once_fitted(number.render, always=True), group=EVENTS),
        Section("sessions", "All sessions", sessions.render, group=EVENTS),
    ),
)
