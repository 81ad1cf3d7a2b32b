"""The Compare page: what goes with grades, where the maps of groups differ, and how sure that is."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.compare import actions, difference, outcomes, paths, robustness, side_by_side
from learnmap.dashboard.pages.compare.controls import with_controls

PAGE = Page(
    "compare",
    "Compare",
    "arrows-diff",
    (
        Section("", "What goes with grades", outcomes.render, needs_order=False),
        Section("difference", "Difference", with_controls(difference.render)),
        Section("groups", "Side by side", with_controls(side_by_side.render)),
        Section("actions", "Actions", with_controls(actions.render)),
        Section("paths", "Paths", with_controls(paths.render)),
        Section("robustness", "Robustness", with_controls(robustness.render)),
    ),
)
