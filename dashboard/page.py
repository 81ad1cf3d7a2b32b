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
    applies: Callable[[Scope], bool] = lambda scope: True  # False leaves it out of the menu for this log

    def part(self, title: str, icon: str, *slugs: str) -> "Page":
        """Return some of its tabs as a page of their own in the menu. They keep their addresses."""
        sections = tuple(one for one in self.sections if one.slug in slugs)
        return replace(self, title=title, icon=icon, sections=sections)

    def without(self, part: "Page") -> "Page":
        return replace(self, sections=tuple(one for one in self.sections if one not in part.sections))

    def is_for(self, scope: Scope) -> bool:
        """Tell whether the page has anything to show for the open log, or might once that can be read."""
        try:
            return self.applies(scope) and bool(self._suited(scope))
        except LearnmapError:
            return True

    def for_log(self, scope: Scope) -> "Page":
        """Return the page with only the tabs that suit the open log, or whole if none does."""
        try:
            return replace(self, sections=self._suited(scope) or self.sections)
        except LearnmapError:
            return self

    def _suited(self, scope: Scope) -> tuple[Section, ...]:
        has_order = not scope.whole.holds_totals
        return tuple(
            one for one in self.sections if (has_order or not one.needs_order) and one.applies(scope)
        )

    @property
    def tabs(self) -> dict[str, list[Section]]:
        tabs: dict[str, list[Section]] = {}
        for section in self.sections:
            tabs.setdefault(section.group or section.title, []).append(section)
        return tabs

    def path(self, section: Section | None = None) -> str:
        return f"/{self.slug}/{section.slug if section else ''}".rstrip("/")
