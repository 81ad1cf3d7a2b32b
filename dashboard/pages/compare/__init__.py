"""The Compare page: what goes with grades, where the maps of groups differ, and how sure that is."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.compare import actions, difference, outcomes, paths, robustness, side_by_side
from learnmap.dashboard.pages.compare.controls import with_controls

GROUPS = "Compare groups"
PAGE = Page(
    "compare",
    "Grades",
    "arrows-diff",
    (
        Section("", "What goes with grades", outcomes.render, needs_order=False),
        Section("difference", "Difference", with_controls(difference.render), group=GROUPS),
        Section("groups", "Side by side", with_controls(side_by_side.render), group=GROUPS),
        Section("actions", "Actions", with_controls(actions.render), group=GROUPS),
        Section("paths", "Paths", with_controls(paths.render), group=GROUPS),
        Section("robustness", "Robustness", with_controls(robustness.render), group=GROUPS),
    ),
)
