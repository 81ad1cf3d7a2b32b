"""The Export page: the report, tables and figures that leave the dashboard, and the recipe behind them."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.export import downloads

PAGE = Page("export", "Export", "download", (Section("", "Export", downloads.render, needs_order=False),))
