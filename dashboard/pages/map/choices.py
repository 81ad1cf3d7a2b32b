"""What the user chose to look at in the sections on evidence."""

from typing import ClassVar

from learnmap.dashboard.scope import Choices


class EvidenceChoices(Choices):
    stored_as: ClassVar[str] = "evidence"

    week: int | None = None  # its number
    path_length: int = 3
    source: str | None = None  # the action whose exits are plotted
    centrality: str = "in_strength"
