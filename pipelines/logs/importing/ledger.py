"""The account of a table's rows: each is kept, or left out for exactly one reason."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from learnmap.pipelines.errors import LearnmapError


@dataclass
class Ledger:
    kept: NDArray[np.bool_]
    left_out: dict[str, NDArray[np.int64]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.kept)

    def leave_out(self, reason: str, rows: ArrayLike, remedy: str = "Check the chosen columns.") -> None:
        """`rows` is a mask. A row that is already out keeps its first reason."""
        newly = np.flatnonzero(self.kept & np.asarray(rows))
        if len(newly):
            self.left_out[reason] = newly
            self.kept[newly] = False
        if not self.kept.any():
            reasons = "; ".join(f"{reason}: {len(rows):,}" for reason, rows in self.left_out.items())
            raise LearnmapError(f"{remedy} No events are left, because every row was left out ({reasons}).")
