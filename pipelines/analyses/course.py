"""The course's own pages, files and quizzes: who reached each, and how learners moved along them."""

from collections.abc import Iterator
from typing import Any

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Chart, Finding, ResultTable, flat
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.inference.term.course import Course, course_of

ABOUT_ITEMS = "From top to bottom, the order in which the class reached them."
ABOUT_MOVES = "Across sessions. The thicker an arc, the more learners made that move."


class TheCourse(Definition[Settings, Course]):
    name = "course"
    title = "The course"
    called = "the course's items"
    settings = Settings
    result_type = Course
    needs_order = False

    def run(self, settings: Settings, analysis: Analysis) -> Course:
        return course_of(analysis.sessions.log)

    def findings(self, course: Course, analysis: Analysis) -> Iterator[Finding]:
        yield Finding(self.title, course.sentences[0], max(course.thinning[1], 0.1))

    def sentences(self, course: Course, analysis: Analysis) -> list[str]:
        return course.sentences

    def tables(self, course: Course, analysis: Analysis) -> Iterator[ResultTable]:
        items = course.items.join(course.by_grade) if course.by_grade is not None else course.items
        yield flat("items", "Items, in the order in which the class reached them", items, "name")
        yield ResultTable("item-moves", "Learners who made each move along the course", course.moves)

    def charts(self, course: Course, analysis: Analysis) -> Iterator[Chart]:
        from learnmap.pipelines.figures.term.course_charts import items_chart, moves_chart

        yield Chart(items_chart(course), "Who reached each item", ABOUT_ITEMS)
        yield Chart(moves_chart(course), "Going on, skipping and going back", ABOUT_MOVES)

    def methods(self, course: Course) -> Iterator[str]:
        yield (
            f"The {len(course.titles):,} items that anyone opened were ordered by the median time at which "
            "learners first opened them, counted from the start of each learner's cohort. A learner came "
            "back to an item if they opened it on more than one day."
        )

    def as_json(self, course: Course, analysis: Analysis) -> dict[str, Any]:
        found = super().as_json(course, analysis)
        return {"sentences": found["sentences"], "items": found["items"], "moves": found["item-moves"]}


COURSE = TheCourse()
