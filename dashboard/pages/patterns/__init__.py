"""The Patterns page: learning processes found in the trace, to be named and mapped."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.patterns import grades, naming, theory, training, windows
from learnmap.dashboard.pages.patterns.starting import once_found

PAGE = Page(
    "patterns",
    "Patterns",
    "chart-bubble",
    (
        Section("", "Windows", once_found(windows.render)),
        Section("names", "Name and merge", once_found(naming.render)),
        Section("theory", "Theory", once_found(theory.render)),
        Section("grades", "Grades", once_found(grades.render)),
        Section("training", "Training", once_found(training.render)),
    ),
)
