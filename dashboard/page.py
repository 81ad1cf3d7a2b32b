"""What a page tells the app about itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from learnmap.dashboard.scope import Scope
from learnmap.pipelines.errors import LearnmapError


@dataclass(frozen=True)
class Section:
    """A tab of a page, with an address of its own. The first one's `slug` is empty."""

    slug: str
    title: str
    render: Callable[[Scope], Any]
    needs_log: bool = True  # False for the one that mends a log that cannot be read yet
    group: str | None = None  # the tab that it shares with its neighbours, which then get a row of their own
    needs_order: bool = True  # False if it also serves a log of daily totals
    applies: Callable[[Scope], bool] = lambda scope: True  # False leaves its tab out for this log

    def draw(self, scope: Scope) -> Any:
        if self.needs_order:
            scope.whole.require_order()
        return self.render(scope)


@dataclass(frozen=True)
class Page:
    slug: str
    title: str
    icon: str  # a file in assets/icons
    sections: tuple[Section, ...]
    filtered: bool = True

    def for_log(self, scope: Scope) -> "Page":
        """Return the page with only the tabs that suit the open log, or whole if none does."""
        try:
            has_order = not scope.whole.holds_totals
        except LearnmapError:
            return self
        suited = (one for one in self.sections if (has_order or not one.needs_order) and one.applies(scope))
        return replace(self, sections=tuple(suited) or self.sections)

    @property
    def tabs(self) -> dict[str, list[Section]]:
        tabs: dict[str, list[Section]] = {}
        for section in self.sections:
            tabs.setdefault(section.group or section.title, []).append(section)
        return tabs

    def path(self, section: Section | None = None) -> str:
        return f"/{self.slug}/{section.slug if section else ''}".rstrip("/")
