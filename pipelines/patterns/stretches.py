"""A log cut into stretches that do not overlap, each with its pattern: the log of patterns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.inference.comparison.differences import ShareComparison, compare_counts
from learnmap.pipelines.inference.comparison.forming import groups
from learnmap.pipelines.inference.tallies import Positions
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import table_from_frame
from learnmap.pipelines.logs.reading import interpret
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.patterns.trace import Trace, Windows
from learnmap.pipelines.result import Result

TIME_COLUMNS = {"calendar": "start", "elapsed": "seconds", "steps": "step"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Stretches(Result):
    """Stretches are the pieces into which a log is cut, each with its pattern."""

    trace: Trace
    windows: Windows
    cluster: Positions  # (stretches,)
    names: tuple[str, ...]  # of each cluster; those with one name are one pattern

    @cached_property
    def pattern(self) -> pd.Categorical:
        return patterns_of(self.cluster, self.names)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Return one row per stretch: its learner, when it begins, its session, pattern and number of
        actions.
        """
        sequences, start = self.trace.sequences, self.windows.start
        log = sequences.log
        session = np.searchsorted(sequences.offsets, start, side="right") - 1
        begins: NDArray = sequences.times[start]
        if log.clock == "steps":
            begins = start - sequences.offsets[session] + 1
        elif log.clock == "elapsed":
            begins = (begins - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        return pd.DataFrame(
            {
                "learner": log.learners.index[sequences.learner[session]],
                TIME_COLUMNS[log.clock]: begins,
                "session": session + 1,
                "pattern": self.pattern,
                "actions": self.windows.length,
            }
        )

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Return how many stretches of each pattern each learner has."""
        return self.table.groupby(["learner", "pattern"], observed=False).size().unstack()

    def as_input(self) -> tuple[Tables, Tables | None, Recipe]:
        """The log of patterns and its learners, as if they had been opened, and how to read them."""
        log = self.trace.sequences.log
        key = "learner" + "_" * max(
            (len(name) for name in log.learners if "learner" in name.lower()), default=0
        )
        attributes = log.learners.loc[self.counts.index].reset_index(names=key)
        recipe = Recipe(
            source="table",
            learner="learner",
            action="pattern",
            time=TIME_COLUMNS[log.clock],
            session="session",
            row_order="oldest-first",
            keep_staff=True,
            learners_key=key if attributes.shape[1] > 1 else None,
            gap="none",
        )
        return (
            Tables((table_from_frame("the patterns", self.table.drop(columns="actions")),)),
            Tables((table_from_frame("the learners", attributes),)) if recipe.learners_key else None,
            recipe,
        )

    def sessions(self) -> Sequences:
        """Return the same sessions with patterns for actions, ready for `markov`, `compare` and `fit`."""
        return interpret(*self.as_input()).sessions()

    def compare(
        self, by: str | pd.Series, *, split: str | float | None = None, seed: int = 0
    ) -> ShareComparison:
        """Test which patterns take a larger share in one group of learners, such as those
        with higher grades.
        """
        return compare_counts(self.counts, groups(self.trace.sequences, by, split=split), seed=seed)

    def __repr__(self) -> str:
        return f"<Stretches: {len(self.cluster):,} of {counted(len(self.pattern.categories), 'pattern')}>"


def patterns_of(cluster: Positions, names: tuple[str, ...]) -> pd.Categorical:
    pattern, distinct = pd.factorize(pd.Index(names))
    return pd.Categorical.from_codes(pattern[cluster], distinct)
