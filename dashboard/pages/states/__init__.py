"""The States page: the hidden states behind the actions, and every learner's way through them."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.states import contents, number, picture, sessions, time_spent, weeks
from learnmap.dashboard.pages.states.search import once_fitted

PAGE = Page(
    "states",
    "Hidden states",
    "chart-pie",
    (
        Section("", "Week by week", weeks.render, needs_order=False, applies=weeks.has_weeks),
        Section("events", "Graph and timelines", once_fitted(picture.render)),
        Section("contents", "What they hold", once_fitted(contents.render)),
        Section("time", "Time spent", once_fitted(time_spent.render)),
        Section("number", "How many", once_fitted(number.render, always=True)),
        Section("sessions", "All sessions", sessions.render),
    ),
)
