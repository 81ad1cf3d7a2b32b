"""The settings of the search for clusters, and what the user chose among its models."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.fits import APPLIED, renamed
from learnmap.pipelines.analyses.core.settings import Named, SavedModel, Seed, Shown
from learnmap.pipelines.inference.comparison.defaults import grade_attribute
from learnmap.pipelines.inference.tactics.clusters import Clusters, clusters, propose_clusters
from learnmap.pipelines.inference.tactics.sentences import about_number
from learnmap.pipelines.inference.tactics.strategies import (
    MOST_STRATEGIES,
    Strategies,
    StrategyGrades,
    strategies,
)
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit, Selection

MOST_CLUSTERS, MOST_STATES_IN_A_CLUSTER, FOLDS = 12, 6, 3
FEWEST_TO_HOLD_OUT = 15  # learners; with fewer, the best held-out score is noise
USUAL_MOST = {"tactics": 8, "chains": 6}
LONG_SEQUENCE = 10  # events


class ClusterSettings(Named):
    kind: Literal["tactics", "chains"] | None = None  # None is as `settled` says
    fewest: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] = 1
    most: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] | None = None
    per: Literal["sequence", "learner"] = "sequence"
    states: Annotated[int, Field(ge=2, le=MOST_STATES_IN_A_CLUSTER)] | None = None
    one_start_state: bool = False
    covariates: tuple[str, ...] = ()
    seed: Seed = 0
    model: SavedModel = None
    count: Shown[int | None] = None  # None takes the proposal
    view: Shown[Literal["map", "difference"]] = "map"
    reference: Shown[Annotated[int, Field(ge=0)]] = 0
    grade: Shown[str | None] = None
    strategies: Shown[Annotated[int, Field(ge=1, le=MOST_STRATEGIES)] | None] = (
        None  # None takes the proposal
    )

    @property
    def used_attributes(self) -> tuple[str, ...]:
        return self.covariates

    def settled(self, sessions: Sequences) -> "ClusterSettings":
        """Return these settings with a `kind` and a `most`.

        Tactics sort sessions. A learner's one long sequence is none, and only chains have hidden states.
        """
        one_each = len(np.unique(sessions.learner)) == len(sessions)
        kind = self.kind or (
            "chains" if one_each and np.median(sessions.lengths) >= LONG_SEQUENCE else "tactics"
        )
        if self.states or self.per == "learner":
            kind = "chains"
        return self.model_copy(update={"kind": kind, "most": self.most or max(USUAL_MOST[kind], self.fewest)})

    @property
    def counts(self) -> range:
        return range(self.fewest, (self.most or USUAL_MOST["chains"]) + 1)

    @property
    def formula(self) -> str | None:
        return " + ".join(f"`{name}`" for name in self.covariates) or None

    def fit_options(self, sessions: Sequences) -> dict[str, Any]:
        """Return the keywords of `lm.fit`, for a mixture of chains."""
        complete = sessions.log.learners.reindex(columns=list(self.covariates)).notna().all(axis="columns")
        learners = int(complete.iloc[np.unique(sessions.learner)].sum())
        return {
            "clusters": self.counts,
            "per": self.per,
            "states": self.states,
            "one_start_state": self.one_start_state,
            "covariates": self.formula,
            "seed": self.seed,
            "folds": FOLDS if learners >= FEWEST_TO_HOLD_OUT and self.counts[1:] else None,
            "criterion": "bic",
        }


@dataclass(frozen=True, eq=False)
class ChosenClusters:
    """The mixtures that were tried, under the user's choice of number and names."""

    selection: "Selection"
    settings: ClusterSettings
    analysis: Analysis

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.analysis.cached(self.selection, lambda: self.selection.table.set_index("clusters"))

    @cached_property
    def proposed(self) -> int:
        return len(propose_clusters(self.selection).model.clusters)

    @cached_property
    def fit(self) -> "Fit":
        fits = {len(fit.model.clusters): fit for fit in self.selection.fits}
        return fits.get(self.settings.count or 0) or fits[self.proposed]

    @property
    def count(self) -> int:
        return len(self.fit.model.clusters)

    @property
    def described(self) -> Clusters:
        """The clusters under the names that learnmap proposes."""
        return self.analysis.cached((self.fit, "described"), lambda: clusters(self.fit))

    @cached_property
    def clusters(self) -> Clusters:
        names = renamed(self.described.names, self.settings.names)
        return self.analysis.cached((self.fit, names), lambda: clusters(self.fit, names))

    @property
    def about_number(self) -> str:
        return APPLIED if self.fit.applied else about_number(self.table, self.proposed)

    @property
    def shares_layout(self) -> bool:
        """Whether the clusters' maps all have the class's layout."""
        return not self.fit.model.hidden and (
            self.settings.view == "difference" or not self.clusters.by_purpose
        )

    @property
    def reference(self) -> int:
        """The cluster that covariates' odds are against."""
        return self.settings.reference if self.settings.reference < self.count else 0

    @property
    def has_effects(self) -> bool:
        return bool(self.fit.model.design.covariates) and self.count > 1

    @property
    def strategies(self) -> Strategies:
        count, seed = self.settings.strategies, self.settings.seed
        return self.analysis.cached(
            (self.clusters, "strategies", count), lambda: strategies(self.clusters, count=count, seed=seed)
        )

    @cached_property
    def grades(self) -> StrategyGrades | None:
        numbers = self.analysis.attributes.select_dtypes("number")
        column = self.settings.grade if self.settings.grade in numbers else grade_attribute(numbers)
        if column and self.count > 1 and len(self.strategies.names) > 1:
            return self.strategies.grades(column)
        return None
