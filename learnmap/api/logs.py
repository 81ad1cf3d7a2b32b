"""Reading logs."""

from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs.demo.course import demo_course
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.from_lists import sequences
from learnmap.pipelines.logs.reading import read_log
from learnmap.pipelines.logs.recipe import AttributeFilter, Coding, Filters, Recipe, Rename, Rule
from learnmap.pipelines.logs.sequences import Sequences

__all__ = [
    "AmbiguityError",
    "AttributeFilter",
    "Coding",
    "EventLog",
    "Filters",
    "LearnmapError",
    "Recipe",
    "Rename",
    "Rule",
    "Sequences",
    "demo_course",
    "read_log",
    "sequences",
]
