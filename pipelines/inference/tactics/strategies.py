"""Learners grouped by their mix of tactics, and whether their grades differ."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.permutation import ALPHA, holm
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.inference.tactics.matching import Partition
from learnmap.pipelines.inference.tactics.mixes import are_apart, fitted_groups, proposed_groups
from learnmap.pipelines.logs.provenance import found_from
from learnmap.pipelines.models.naming import marks, numbered_if_alike
from learnmap.pipelines.result import Result
from learnmap.pipelines.text.names import find_column

MOST_STRATEGIES = 6
CLEARLY_MORE, CLEARLY_OTHER_MIX = 1.3, 0.04  # times the sessions; the share of them that differs in tactic


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StrategyGrades(Result):
    """This result compares a grade between the learners of each strategy."""

    column: str
    values: pd.DataFrame  # `strategy` and `grade` of each learner who has one
    table: pd.DataFrame  # `learners`, `median`, `lower quartile` and `upper quartile` of each strategy
    p: float  # Kruskal-Wallis, over the strategies with five graded learners; missing if not tested
    circular: bool  # covariates helped to form the clusters, so nothing was tested

    @property
    def differs(self) -> bool:
        return self.p <= ALPHA

    @property
    def tested(self) -> pd.DataFrame:
        """Return the rows of `table` for the strategies with enough learners to test."""
        return self.table[self.table["learners"] >= FEWEST_LEARNERS]

    @property
    def pairs(self) -> pd.DataFrame:
        """Return a Mann-Whitney test of every two strategies, with `p` corrected by Holm's method.

        `higher` is the chance that a learner of the first has the higher grade, with ties counted as half.
        """
        from scipy.stats import mannwhitneyu

        grades, medians = self.values.groupby("strategy", observed=True)["grade"], self.table["median"]
        rows = []
        for pair in combinations(() if np.isnan(self.p) else self.tested.index, 2):
            first, second = map(grades.get_group, pair)
            test = mannwhitneyu(first, second)
            higher = test.statistic / (len(first) * len(second))
            rows.append((*pair, medians[pair[0]] - medians[pair[1]], higher, test.pvalue))
        table = pd.DataFrame(rows, columns=["first", "second", "median difference", "higher", "p"])
        return table.assign(p=holm(table["p"].to_numpy(float))) if rows else table

    def __repr__(self) -> str:
        test = "not tested" if np.isnan(self.p) else f"Kruskal-Wallis p = {self.p:.4f}"
        return f"{self.column} by strategy: {test}\n{self.table.to_string()}"


@dataclass(frozen=True, eq=False, repr=False)
class Strategies(Result):
    """Strategies are groups of learners with a similar number of sessions and mix of tactics.

    Where each learner is in just one cluster, the strategies are the clusters themselves.
    """

    clusters: Clusters
    of_learner: pd.Series  # categorical, for each learner with a session
    apart: bool = True  # False if the number was given, and only cuts a continuum into pieces

    @property
    def names(self) -> tuple[str, ...]:
        """Return the name of each strategy."""
        return tuple(self.of_learner.cat.categories)

    @property
    def sizes(self) -> pd.Series:
        """Return the number of learners with each strategy."""
        return self.of_learner.value_counts(sort=False).rename("learners")

    @property
    def mix(self) -> pd.DataFrame:
        """Return the sessions of each strategy in each tactic."""
        return self.clusters.mix.groupby(self.of_learner, observed=False).sum()

    def grades(self, column: str) -> StrategyGrades:
        """Compare the strategies on any number in the table of learners."""
        from scipy.stats import kruskal

        learners = self.clusters.sequences.log.learners
        column = find_column(learners.columns, column, "the learners' attributes")
        if not pd.api.types.is_any_real_numeric_dtype(learners[column]):
            raise LearnmapError(f"“{column}” is not a number. Choose a column of grades.")
        values = self.of_learner.to_frame().assign(grade=learners[column].astype(float))
        values = values[np.isfinite(values["grade"])]
        grades = values.groupby("strategy", observed=False)["grade"]
        table = pd.DataFrame(
            {
                "learners": grades.size(),
                "median": grades.median(),
                "lower quartile": grades.quantile(0.25),
                "upper quartile": grades.quantile(0.75),
            }
        )
        samples = [sample for _, sample in grades if len(sample) >= FEWEST_LEARNERS]
        source = self.clusters.source
        circular = not isinstance(source, Partition) and bool(source.model.design.covariates)
        testable = not circular and len(samples) > 1 and pd.concat(samples).nunique() > 1
        p = float(kruskal(*samples).pvalue) if testable else np.nan
        return StrategyGrades(column=column, values=values, table=table, p=p, circular=circular)

    def __repr__(self) -> str:
        return f"<Strategies: {', '.join(f'{name} ({size:,})' for name, size in self.sizes.items())}>"


def strategies(clusters: Clusters, *, count: int | None = None, seed: int = 0) -> Strategies:
    """Group the learners by their number of sessions and their mix of tactics.

    Without a `count` there are 1 to 4 strategies, and a class whose learners form a continuum has one.
    """
    mix, apart = clusters.mix, True
    counts = mix.to_numpy()
    if count is not None and not (isinstance(count, int) and 1 <= count <= MOST_STRATEGIES):
        raise LearnmapError(f"The number of strategies must be a whole number from 1 to {MOST_STRATEGIES}.")
    if not clusters.are_tactics:
        codes, names = counts.argmax(axis=1), clusters.names
    else:
        codes = proposed_groups(counts, seed) if count is None else fitted_groups(counts, count, seed)[0]
        names, apart = _names(counts, codes, clusters.names), are_apart(counts, codes, seed)
    of_learner = pd.Series(pd.Categorical.from_codes(codes, names), mix.index, name="strategy")
    return Strategies(clusters, found_from(of_learner, clusters.sequences), apart)


def _names(counts: np.ndarray, codes: np.ndarray, tactics: tuple[str, ...]) -> tuple[str, ...]:
    """Name each strategy after what sets it apart from the class: its amount, a tactic, or both."""
    if not codes.any():
        return ("Everyone",)
    amounts, usual, names = np.log(counts.sum(axis=1)), counts.sum(axis=0) / counts.sum(), []
    for members in (codes == one for one in range(codes.max() + 1)):
        amount, mix = (
            amounts[members].mean() - amounts.mean(),
            counts[members].sum(axis=0) / counts[members].sum(),
        )
        parts = []
        if abs(amount) >= np.log(CLEARLY_MORE):
            parts.append("Many sessions" if amount > 0 else "Few sessions")
        if np.abs(mix - usual).sum() / 2 >= CLEARLY_OTHER_MIX:
            tactic = tactics[marks(mix, usual).argmax()].removeprefix("Mostly ")
            parts.append(f"{'more' if parts else 'More'} {tactic}")
        names.append(", ".join(parts) or "In between")
    return numbered_if_alike(names)
