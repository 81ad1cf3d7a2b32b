"""The Learners page: everyone in a table, and one learner in full."""

from typing import Any

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.learners import everyone, one
from learnmap.dashboard.scope import Scope


def render(scope: Scope) -> Any:
    return one.render(scope) if scope.parameter("who") else everyone.render(scope)


PAGE = Page("learners", "Learners", "users", (Section("", "Learners", render, needs_order=False),))
