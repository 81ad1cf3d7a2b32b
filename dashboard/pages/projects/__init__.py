"""The Projects page. It needs no open project, so it is reached from the header and is not in PAGES."""

from learnmap.dashboard.pages.projects.listing import render
from learnmap.dashboard.pages.projects.menu import SLUG

__all__ = ["SLUG", "render"]
