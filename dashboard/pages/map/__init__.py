"""The Map page: what learners do next, for the whole class."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.map import (
    certainty,
    conformance,
    flowchart,
    key_actions,
    long_run,
    matrix,
    memory,
    paths,
    picture,
    variants,
    weeks,
)

PAGE = Page(
    "map",
    "Map",
    "route",
    (
        Section("", "Process map", picture.render),
        Section("matrix", "Matrix", matrix.render),
        Section("weeks", "By week", weeks.render),
        Section("paths", "Common paths", paths.render, group="Paths"),
        Section("variants", "Whole sessions", variants.render, group="Paths"),
        Section("flowchart", "Flowchart", flowchart.render, group="Paths"),
        Section("intended", "Intended path", conformance.render, group="Paths"),
        Section("certainty", "Certainty", certainty.render),
        Section("key-actions", "Key actions", key_actions.render),
        Section("long-run", "Long run", long_run.render),
        Section("memory", "Memory", memory.render),
    ),
)
