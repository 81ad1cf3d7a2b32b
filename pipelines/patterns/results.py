"""Patterns found in a log, with a sample of its windows to look at. Nothing here needs jax."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.tallies import Floats, Positions
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.patterns.against_markov import Round, Worth
from learnmap.pipelines.patterns.clustering import Candidate, nearest, silhouettes
from learnmap.pipelines.patterns.describing import shared_paths
from learnmap.pipelines.patterns.inputs import Singles
from learnmap.pipelines.patterns.model import PatternModel
from learnmap.pipelines.patterns.stretches import Stretches, patterns_of
from learnmap.pipelines.patterns.trace import Trace, Windows
from learnmap.pipelines.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Patterns(Result):
    """Patterns are clusters of windows of actions that a network finds alike.

    A window is known by its position in the sample, which is its row in `windows`.
    """

    model: PatternModel
    stretches: Stretches
    sample: Windows
    embeddings: Singles  # (windows, dimensions), of length one
    points: Singles  # (windows, 2)
    curve: tuple[Round, ...]
    candidates: tuple[Candidate, ...]
    worth: Worth
    seed: int | None = None  # the dashboard stores patterns without it

    @property
    def trace(self) -> Trace:
        return self.stretches.trace

    @cached_property
    def pattern(self) -> pd.Categorical:
        """Of each window."""
        return patterns_of(nearest(self.embeddings, self.model.centroids), self.model.names)

    @cached_property
    def _silhouettes(self) -> Floats:
        return silhouettes(self.embeddings, self.pattern.codes)

    @property
    def silhouette(self) -> float:
        """Return the mean silhouette by cosine distance, from -1 to 1.

        It is missing with only one pattern.
        """
        return float(self._silhouettes.mean())

    @cached_property
    def windows(self) -> pd.DataFrame:
        """Return each window's `learner`, `time`, `step` in its session, `pattern`, `silhouette`, `x` and
        `y`.
        """
        sequences, start = self.trace.sequences, self.sample.start
        session = np.searchsorted(sequences.offsets, start, side="right") - 1
        return pd.DataFrame(
            {
                "learner": sequences.log.learners.index[sequences.learner[session]],
                "time": sequences.times[start],
                "step": start - sequences.offsets[session] + 1,
                "pattern": self.pattern,
                "silhouette": self._silhouettes,
                "x": self.points[:, 0],
                "y": self.points[:, 1],
            }
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """Return each pattern's number and `share` of the stretches, its `learners` and its `silhouette`."""
        counts = self.stretches.counts
        columns = {
            "stretches": counts.sum(),
            "share": counts.sum() / len(self.stretches.cluster),
            "learners": (counts > 0).sum(),
            "silhouette": self.windows.groupby("pattern", observed=False)["silhouette"].mean(),
        }
        return pd.DataFrame(columns).set_axis(self.pattern.categories.rename("pattern"))

    def window(self, window: int) -> list[tuple[str, float]]:
        """Return a window's actions, each with its seconds, which are missing where they are unknown."""
        start, sequences = self.sample.start[self._known([window])[0]], self.trace.sequences
        steps = range(start, start + self.model.window)
        return [(sequences.actions[sequences.codes[at]], float(self.trace.seconds[at])) for at in steps]

    def distance(self, one: int, other: int) -> float:
        """Return the cosine distance: 0 for equal windows, 1 for unrelated and 2 for opposite ones."""
        first, second = self.embeddings[self._known([one, other])]
        return max(0.0, float(1 - first @ second))

    def neighbours(self, window: int, count: int = 5) -> list[int]:
        """Return the nearest windows first, without those that share an action with this one or with each
        other.
        """
        order = np.argsort(-(self.embeddings @ self.embeddings[self._known([window])[0]]), kind="stable")
        return self._apart(np.append(window, order), count + 1)[1:]

    def typical(self, pattern: str, count: int = 3) -> list[int]:
        """Return windows near the middle of a pattern, with different actions if its nearer half has them."""
        if pattern not in self.model.names:
            raise LearnmapError(f"There is no pattern “{pattern}”. Check its spelling.")
        members = np.flatnonzero(self.pattern == pattern)
        closeness = self.embeddings[members] @ self.embeddings[members].sum(axis=0)
        order = members[np.argsort(-closeness, kind="stable")]
        position, _ = self.sample.take(order[: len(order) // 2 + 1]).grid(self.model.window)
        _, first = np.unique(self.trace.sequences.codes[position], axis=0, return_index=True)
        return self._apart(np.append(order[np.sort(first)], order), count)

    def shared(self, windows: Sequence[int]) -> pd.DataFrame:
        """Return the actions and paths that these windows hold, those that most set them apart first."""
        chosen = np.isin(np.arange(len(self.sample)), self._known(windows))
        return shared_paths(self.trace, self.sample, chosen).reset_index(drop=True)

    def renamed(self, names: Mapping[str, str]) -> "Patterns":
        """New names for some patterns. Giving one the name of another merges the two."""
        return self.with_names(self.model.renamed(names).names)

    def with_names(self, names: tuple[str, ...]) -> "Patterns":
        """One for each cluster, as in `model.names`."""
        return replace(
            self, model=replace(self.model, names=names), stretches=replace(self.stretches, names=names)
        )

    @property
    def sentences(self) -> list[str]:
        """Say what was found, and how far it can be trusted."""
        sequences, model = self.trace.sequences, self.model
        found = (
            f"{counted(len(self.table), 'pattern')} in windows of {model.window} actions, from "
            f"{counted(len(sequences.codes), 'action')} of {counted(len(self.stretches.counts), 'learner')}."
        )
        repeats = "Repeats were merged into one action" if model.merge_repeats else "Repeats were kept apart"
        durations = (
            "the log has no durations"
            if np.isnan(self.trace.seconds).all()
            else f"a pause counts for at most {model.idle:g} s"
        )
        return [found, self.worth.sentence, f"{repeats}, and {durations}."]

    def _known(self, windows: Sequence[int]) -> Positions:
        if not len(windows) or any(one not in range(len(self.sample)) for one in map(int, windows)):
            raise LearnmapError(f"Choose windows by their numbers, from 0 to {len(self.sample) - 1:,}.")
        return np.array(windows, int)

    def _apart(self, order: Positions, count: int) -> list[int]:
        chosen: list[int] = []
        for window in order.tolist():
            if len(chosen) == count:
                break
            if (np.abs(self.sample.start[chosen] - self.sample.start[window]) >= self.model.window).all():
                chosen.append(window)
        return chosen

    def __repr__(self) -> str:
        return "\n".join([*self.sentences, self.table.round(3).to_string()])
