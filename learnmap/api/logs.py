"""Reading logs."""

from collections.abc import Callable
from dataclasses import fields
from inspect import Parameter, cleandoc, signature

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


def _show_recipe_keywords(function: Callable[..., EventLog]) -> None:
    """Make help and completion show the fields of `Recipe` in place of `**settings`."""
    *own, _ = signature(function).parameters.values()
    keywords = [
        Parameter(one.name, Parameter.KEYWORD_ONLY, default=one.default, annotation=one.type)
        for one in fields(Recipe)
    ]
    function.__dict__["__signature__"] = signature(function).replace(parameters=[*own, *keywords])
    lines = [f"{one.name}: {one.metadata.get('help') or one.default.__doc__}" for one in fields(Recipe)]
    function.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), "", *lines])


_show_recipe_keywords(read_log)
