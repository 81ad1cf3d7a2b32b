"""How far two or more labellings of the same events agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.result import Result


@dataclass(frozen=True, eq=False)
class Agreement(Result):
    """An agreement says how often two labellings of the same events give the same state."""

    confusion: pd.DataFrame  # counts of events, with the same states as rows and as columns

    @classmethod
    def between(
        cls,
        rows: NDArray[np.integer],
        columns: NDArray[np.integer],
        states: Sequence[str],
        names: Sequence[str],
    ) -> "Agreement":
        both, size = (rows >= 0) & (columns >= 0), len(states)
        counts = np.bincount(rows[both].astype(np.int64) * size + columns[both], minlength=size * size)
        return cls(pd.DataFrame(counts.reshape(size, size), *(pd.Index(states, name=name) for name in names)))

    @property
    def overall(self) -> float:
        """Return the share of events on which the two labellings agree."""
        counts = self.confusion.to_numpy()
        return float(np.trace(counts) / counts.sum())

    @property
    def by_state(self) -> pd.Series:
        """Return, for each row's state, the share of its events that the columns put there too."""
        return (np.diag(self.confusion) / self.confusion.sum(axis="columns")).rename("agreement")

    @property
    def kappa(self) -> float:
        """Return Cohen's kappa. It is undefined, NaN, when both use one and the same state throughout."""
        counts = self.confusion.to_numpy(float)
        chance = float(counts.sum(axis=0) @ counts.sum(axis=1) / counts.sum() ** 2)
        return (self.overall - chance) / (1 - chance) if chance < 1 else nan

    def __repr__(self) -> str:
        return f"<Agreement on {self.overall:.0%} of events, kappa {self.kappa:.2f}>"


def krippendorff_alpha(ratings: NDArray[np.integer]) -> float:
    """Return Krippendorff's alpha of nominal codes, given as raters by events and negative where a rater gave
    none.

    It is undefined, NaN, unless the events with two ratings or more show two different codes.
    """
    given = ratings >= 0
    given &= given.sum(axis=0) >= 2
    values, events = ratings[given].astype(np.int64), np.nonzero(given)[1]
    totals = np.bincount(values).astype(float)
    unlike_by_chance = totals.sum() ** 2 - (totals**2).sum()
    if not unlike_by_chance:
        return nan
    cells, alike = np.unique(events * len(totals) + values, return_counts=True)
    raters = given.sum(axis=0)[cells // len(totals)]
    unlike = (alike * (raters - alike) / (raters - 1)).sum()
    return float(1 - (len(values) - 1) * unlike / unlike_by_chance)
