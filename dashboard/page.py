"""What a page tells the app about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from learnmap.dashboard.scope import Scope


@dataclass(frozen=True)
class Section:
    """A tab of a page, with an address of its own. The first one's `slug` is empty."""

    slug: str
    title: str
    render: Callable[[Scope], Any]
    needs_log: bool = True  # False for the one that mends a log that cannot be read yet
    group: str | None = None  # the tab that it shares with its neighbours, which then get a row of their own


@dataclass(frozen=True)
class Page:
    slug: str
    title: str
    icon: str  # a file in assets/icons
    sections: tuple[Section, ...]
    filtered: bool = True

    @property
    def tabs(self) -> dict[str, list[Section]]:
        tabs: dict[str, list[Section]] = {}
        for section in self.sections:
            tabs.setdefault(section.group or section.title, []).append(section)
        return tabs

    def path(self, section: Section | None = None) -> str:
        return f"/{self.slug}/{section.slug if section else ''}".rstrip("/")
