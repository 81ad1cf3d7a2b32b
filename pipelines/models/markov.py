"""The first-order Markov model, whose estimates are plain counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.models.results.criteria import aic, bic, criteria_text
from learnmap.pipelines.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class MarkovModel(Result):
    """Rows are "from" and columns are "to". An action with no exits has a row of NaN: no data."""

    sequences: Sequences

    def __post_init__(self) -> None:
        if not isinstance(self.sequences, Sequences):
            raise LearnmapError("A Markov model is fitted to sequences. Pass log.sessions(), not the log.")

    @property
    def actions(self) -> tuple[str, ...]:
        return self.sequences.actions

    @cached_property
    def counts(self) -> pd.DataFrame:
        size = len(self.actions)
        counts = np.bincount(self.sequences.edges, minlength=size * size).reshape(size, size)
        return pd.DataFrame(counts, pd.Index(self.actions, name="from"), pd.Index(self.actions, name="to"))

    @cached_property
    def initial_counts(self) -> pd.Series:
        return self._count(self.sequences.codes[self.sequences.offsets[:-1]])

    @cached_property
    def frequencies(self) -> pd.Series:
        """The number of events of each action."""
        return self._count(self.sequences.codes)

    @property
    def probabilities(self) -> pd.DataFrame:
        return self.counts.div(self.counts.sum(axis="columns"), axis="index")

    @property
    def initial(self) -> pd.Series:
        return self.initial_counts / self.initial_counts.sum()

    @property
    def loglik(self) -> float:
        """Of the observed first actions and transitions; a step to or from a missing action adds nothing."""
        counts = np.vstack([self.initial_counts, self.counts])
        probabilities = np.vstack([self.initial, self.probabilities])
        return float(counts[counts > 0] @ np.log(probabilities[counts > 0]))

    @property
    def df(self) -> int:
        """Every free parameter, also those estimated at zero."""
        return len(self.actions) ** 2 - 1

    @property
    def n(self) -> int:
        return int(self.frequencies.sum())

    @property
    def aic(self) -> float:
        return aic(self)

    @property
    def bic(self) -> float:
        return bic(self)

    def _count(self, codes: NDArray[np.int32]) -> pd.Series:
        counts = np.bincount(codes[codes != MISSING], minlength=len(self.actions))
        return pd.Series(counts, pd.Index(self.actions, name="action"))

    def __repr__(self) -> str:
        return f"<Markov model of {len(self.actions)} actions: {criteria_text(self)}>"
