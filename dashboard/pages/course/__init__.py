"""The Course page: the teacher's own pages, files and quizzes."""

from learnmap.dashboard.components.analysis_section import with_result
from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.course import items, moves
from learnmap.pipelines.analyses.course import COURSE
from learnmap.pipelines.logs.items import item_column

PAGE = Page(
    "course",
    "Course",
    "book",
    (
        Section("", "Items", with_result(COURSE, items.render), needs_order=False),
        Section("moves", "Going on and back", with_result(COURSE, moves.render), needs_order=False),
    ),
    applies=lambda scope: scope.whole.clock == "calendar" and item_column(scope.whole) is not None,
)
