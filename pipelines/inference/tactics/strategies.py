"""Learners grouped by their mix of tactics, and whether their grades differ."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.naming import marks, numbered_if_alike
from learnmap.pipelines.result import Result
from learnmap.pipelines.text.names import find_column

MOST_STRATEGIES = 4
SMALLEST_SHARE = 0.05
STARTS = 16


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

    def __repr__(self) -> str:
        test = "not tested" if np.isnan(self.p) else f"Kruskal-Wallis p = {self.p:.4f}"
        return f"{self.column} by strategy: {test}\n{self.table.to_string()}"


@dataclass(frozen=True, eq=False, repr=False)
class Strategies(Result):
    """Strategies are groups of learners who use a similar mix of tactics.

    Where each learner is in just one cluster, the strategies are the clusters themselves.
    """

    clusters: Clusters
    of_learner: pd.Series  # categorical, for each learner with a session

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
        circular = bool(self.clusters.fit.model.design.covariates)
        testable = not circular and len(samples) > 1 and pd.concat(samples).nunique() > 1
        p = float(kruskal(*samples).pvalue) if testable else np.nan
        return StrategyGrades(column=column, values=values, table=table, p=p, circular=circular)

    def __repr__(self) -> str:
        return f"<Strategies: {', '.join(f'{name} ({size:,})' for name, size in self.sizes.items())}>"


def strategies(clusters: Clusters, *, seed: int = 0) -> Strategies:
    """Fit mixtures of 1 to 4 multinomials to the learners' counts of tactics, and choose by BIC."""
    mix = clusters.mix
    if clusters.are_tactics:
        codes = _grouped(clusters, seed)
        names = _names(mix.groupby(codes).sum().to_numpy(), clusters.names)
    else:
        codes, names = mix.to_numpy().argmax(axis=1), clusters.names
    return Strategies(
        clusters, pd.Series(pd.Categorical.from_codes(codes, names), mix.index, name="strategy")
    )


def _grouped(clusters: Clusters, seed: int) -> np.ndarray:
    from learnmap.pipelines.models.fitting import fit

    learners, tactics = clusters.mix.shape
    fewest = max(FEWEST_LEARNERS, SMALLEST_SHARE * learners)
    most = min(MOST_STRATEGIES, int(learners // fewest))
    if most < 2 or tactics < 2:
        return np.zeros(learners, int)
    fits = fit(
        _as_events(clusters), clusters=range(1, most + 1), per="learner", starts=STARTS, seed=seed
    ).fits

    def bic(loglik: float, count: int) -> float:
        """The engine's counts transitions, of which there are none here, and events rather than learners."""
        return -2 * loglik + (count * tactics - 1) * np.log(learners)

    sound = [one for one in fits if one.sizes["count"].min() >= fewest]
    best = min(sound, key=lambda one: bic(one.loglik, len(one.sizes)))
    return best.assignments.cat.codes.to_numpy()


def _as_events(clusters: Clusters) -> Sequences:
    """Each session as a sequence of one event, its tactic. A chain over these is a multinomial."""
    sessions, count = clusters.sequences, len(clusters.sequences)
    events = sessions.log.events[["learner", "time", "case", "row"]].iloc[
        sessions.rows[sessions.offsets[:-1]]
    ]
    tactic = pd.Categorical.from_codes(clusters.codes, clusters.fit.model.clusters)
    return replace(
        sessions,
        log=replace(sessions.log, events=events.assign(action=tactic).reset_index(drop=True)),
        codes=clusters.codes.astype(np.int32),
        offsets=np.arange(count + 1),
        rows=np.arange(count),
    )


def _names(mixes: np.ndarray, tactics: tuple[str, ...]) -> tuple[str, ...]:
    """After the tactic that each leans to most, against the class; and the next, where two lean alike."""
    if len(mixes) == 1:
        return ("Everyone",)
    leanings = [np.argsort(-marks(mix, mixes.sum(axis=0)), kind="stable") for mix in mixes]
    firsts = [leaning[0] for leaning in leanings]
    return numbered_if_alike(
        [
            f"Leans to {tactics[first]}" + (f", then {tactics[second]}" if firsts.count(first) > 1 else "")
            for first, second, *_ in leanings
        ]
    )
