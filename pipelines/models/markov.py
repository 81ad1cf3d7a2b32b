"""The first-order Markov model, whose estimates are plain counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.models.results.criteria import Criteria, criteria_text
from learnmap.pipelines.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class MarkovModel(Result, Criteria):
    """A first-order Markov model gives the probability of each action after each other.

    Rows are "from" and columns are "to". An action with no exits has a row of NaN: no data.
    """

    sequences: Sequences

    def __post_init__(self) -> None:
        if not isinstance(self.sequences, Sequences):
            raise LearnmapError("A Markov model is fitted to sequences. Pass log.sessions(), not the log.")

    @property
    def actions(self) -> tuple[str, ...]:
        """Return the names of the actions, in the order of the rows and columns."""
        return self.sequences.actions

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Return how often each action (columns) followed each other (rows)."""
        size = len(self.actions)
        counts = np.bincount(self.sequences.edges, minlength=size * size).reshape(size, size)
        return pd.DataFrame(counts, pd.Index(self.actions, name="from"), pd.Index(self.actions, name="to"))

    @cached_property
    def initial_counts(self) -> pd.Series:
        return self._count(self.sequences.codes[self.sequences.offsets[:-1]])

    @cached_property
    def end_counts(self) -> pd.Series:
        """Return the number of sessions that end with each action."""
        return self._count(self.sequences.codes[self.sequences.offsets[1:] - 1])

    @cached_property
    def frequencies(self) -> pd.Series:
        """Return the number of events of each action."""
        return self._count(self.sequences.codes)

    @property
    def probabilities(self) -> pd.DataFrame:
        """Return the probability of each action (columns) after each other (rows)."""
        return self.counts.div(self.counts.sum(axis="columns"), axis="index")

    @property
    def initial(self) -> pd.Series:
        """Return the probability that a session starts with each action."""
        return self.initial_counts / self.initial_counts.sum()

    @property
    def loglik(self) -> float:
        """Return the log-likelihood of the first actions and transitions. A missing action adds nothing."""
        counts = np.vstack([self.initial_counts, self.counts])
        probabilities = np.vstack([self.initial, self.probabilities])
        return float(counts[counts > 0] @ np.log(probabilities[counts > 0]))

    @property
    def df(self) -> int:
        """Return the number of free parameters, also those estimated at zero."""
        return len(self.actions) ** 2 - 1

    @property
    def n(self) -> int:
        """Return the number of observed events."""
        return int(self.frequencies.sum())

    def _count(self, codes: NDArray[np.int32]) -> pd.Series:
        counts = np.bincount(codes[codes != MISSING], minlength=len(self.actions))
        return pd.Series(counts, pd.Index(self.actions, name="action"))

    def __repr__(self) -> str:
        return f"<Markov model of {len(self.actions)} actions: {criteria_text(self)}>"
