"""The Data page: what was done to the file, and the place to overrule it."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.data import actions, columns, learners, report, robot, sessions

PAGE = Page(
    "data",
    "Data",
    "database",
    (
        Section("", "What was read", report.render),
        Section("columns", "Columns", columns.render, needs_log=False),
        Section("actions", "Actions", actions.render),
        Section("sessions", "Sessions", sessions.render),
        Section("grades", "Grades", learners.render),
        Section("robot", "Robot actions", robot.render),
    ),
    filtered=False,
)
