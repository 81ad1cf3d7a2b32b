"""The Data page: what was done to the file, and the place to overrule it."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.data import actions, columns, learners, report, robot, sessions

PAGE = Page(
    "data",
    "Data",
    "database",
    (
        Section("", "What was read", report.render, needs_order=False),
        Section("columns", "Columns", columns.render, needs_log=False, needs_order=False),
        Section("actions", "Actions", actions.render, needs_order=False),
        Section("sessions", "Sessions", sessions.render),
        Section("grades", "Grades", learners.render, needs_order=False),
        Section("robot", "Robot actions", robot.render),
    ),
    filtered=False,
)
