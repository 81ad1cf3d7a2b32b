"""The Overview: the class map, activity over time, and a few sentences that lead to their evidence."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.overview import fallen_off, summary

PAGE = Page(
    "overview",
    "Overview",
    "home",
    (Section("", "Summary", summary.render), Section("fallen-off", "Who has fallen off", fallen_off.render)),
)
