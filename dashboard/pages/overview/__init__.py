"""The Overview: the findings that matter most, and whom to talk to."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.overview import attention, news, summary

PAGE = Page(
    "overview",
    "Overview",
    "home",
    (
        Section(
            "", "Summary", lambda scope: [*news.news_card(scope), *summary.render(scope)], needs_order=False
        ),
        Section(
            "attention",
            "Whom to talk to",
            attention.render,
            needs_order=False,
            applies=lambda scope: scope.whole.clock == "calendar" or bool(scope.whole.report.match),
        ),
    ),
)
