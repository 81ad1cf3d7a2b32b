"""Clusters of sessions or learners, by a mixture of Markov models, and the strategies that they make."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    Chart,
    Finding,
    Map,
    ResultTable,
    SmallMaps,
    Words,
    flat,
    matrix,
)
from learnmap.pipelines.analyses.core.fits import ModelSearch, moves_table, renamed
from learnmap.pipelines.analyses.core.model_methods import Modelling, about_model
from learnmap.pipelines.analyses.core.settings import Named, Seed, Shown
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts import cluster_charts
from learnmap.pipelines.figures.maps.cluster_maps import cluster_difference_scene, cluster_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference import findings
from learnmap.pipelines.inference.comparison.defaults import grade_attribute
from learnmap.pipelines.inference.tactics.clusters import Clusters, clusters, propose_clusters
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades, strategies
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.markov import MarkovModel

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit, Selection

MOST_CLUSTERS, MOST_STATES_IN_A_CLUSTER, FOLDS = 12, 6, 3
FEWEST_TO_HOLD_OUT = 15  # learners; with fewer, the best held-out score is noise


class ClusterSettings(Named):
    fewest: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] = 1
    most: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] = 6
    per: Literal["sequence", "learner"] = "sequence"
    states: Annotated[int, Field(ge=2, le=MOST_STATES_IN_A_CLUSTER)] | None = None
    one_start_state: bool = False
    covariates: tuple[str, ...] = ()
    seed: Seed = 0
    count: Shown[int | None] = None  # None takes the proposal
    view: Shown[Literal["map", "difference"]] = "map"
    reference: Shown[Annotated[int, Field(ge=0)]] = 0
    grade: Shown[str | None] = None

    @property
    def used_attributes(self) -> tuple[str, ...]:
        return self.covariates

    def fit_options(self, sessions: Sequences) -> dict[str, Any]:
        complete = sessions.log.learners.reindex(columns=list(self.covariates)).notna().all(axis="columns")
        learners = int(complete.iloc[np.unique(sessions.learner)].sum())
        return {
            "clusters": range(self.fewest, self.most + 1),
            "per": self.per,
            "states": self.states,
            "one_start_state": self.one_start_state,
            "covariates": " + ".join(f"`{name}`" for name in self.covariates) or None,
            "seed": self.seed,
            "folds": FOLDS if learners >= FEWEST_TO_HOLD_OUT and self.fewest < self.most else None,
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
    def reference(self) -> int:
        """The cluster that covariates' odds are against."""
        return self.settings.reference if self.settings.reference < self.count else 0

    @property
    def has_effects(self) -> bool:
        return bool(self.fit.model.design.covariates) and self.count > 1

    @property
    def strategies(self) -> Strategies:
        return self.analysis.cached(
            (self.clusters, "strategies"), lambda: strategies(self.clusters, seed=self.settings.seed)
        )

    @cached_property
    def grades(self) -> StrategyGrades | None:
        numbers = self.analysis.attributes.select_dtypes("number")
        column = self.settings.grade if self.settings.grade in numbers else grade_attribute(numbers)
        if column and self.count > 1 and len(self.strategies.names) > 1:
            return self.strategies.grades(column)
        return None


class ClusterSearch(ModelSearch[ClusterSettings, ChosenClusters]):
    name = "clusters"
    title = "Clusters"
    settings = ClusterSettings

    def choose(self, found: "Selection", settings: ClusterSettings, analysis: Analysis) -> ChosenClusters:
        return ChosenClusters(found, settings, analysis)

    def proposed_names(self, chosen: ChosenClusters) -> tuple[str, ...]:
        return chosen.described.names

    def notes(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[str]:
        if chosen.reference != chosen.settings.reference and chosen.settings.covariates:
            yield "The recipe's reference cluster was not found, so odds are against the first."

    def findings(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[Finding]:
        yield Finding("Ways of studying", findings.about_clusters(chosen.clusters))

    def tables(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[ResultTable]:
        found, names = chosen.clusters, chosen.clusters.names
        yield ResultTable("cluster-models", "The numbers of clusters that were tried", chosen.selection.table)
        yield flat("cluster-sizes", f"The {found.unit}s of each cluster", found.sizes, "cluster")
        yield from cluster_tables(found)
        if chosen.count == 1:
            return
        certainty = chosen.fit.classification.set_axis(names).set_axis(names, axis="columns")
        caption = f"Classification: the mean probability of each cluster, for the {found.unit}s of each row"
        yield matrix("cluster-classification", caption, certainty, "cluster")
        if chosen.has_effects:
            effects = found.effects(chosen.reference).drop(columns="step")
            yield ResultTable("coefficients", f"Log-odds against {names[chosen.reference]}", effects)
        mix = pd.concat([chosen.strategies.sizes, chosen.strategies.mix], axis="columns")
        yield flat(
            "strategies", "Each strategy's learners, and their sessions in each cluster", mix, "strategy"
        )
        if grades := chosen.grades:
            caption = f"{grades.column} by strategy, where five or more learners have one"
            yield flat("grades-by-strategy", caption, grades.tested, "strategy")

    def learner_tables(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[ResultTable]:
        memberships = chosen.clusters.memberships
        memberships.insert(1, "session", chosen.clusters.sequences.numbers)
        yield ResultTable("cluster-memberships", "Each session's most probable cluster", memberships)
        if chosen.count > 1:
            mix = pd.concat([chosen.strategies.of_learner, chosen.clusters.mix], axis="columns")
            yield flat(
                "learner-strategies", "Each learner's strategy, and their sessions in each", mix, "learner"
            )

    def maps(self, chosen: ChosenClusters, analysis: Analysis) -> dict[str, Scene]:
        from learnmap.pipelines.figures.maps.state_graph import state_scene

        def scene(position: int) -> Scene:
            if chosen.fit.model.hidden:
                return state_scene(chosen.fit, position)
            if chosen.settings.view == "difference":
                own = cluster_difference_scene(chosen.clusters, position, analysis.map, analysis.class_scene)
            else:
                own = cluster_scene(chosen.clusters, position, analysis.class_scene)
            return analysis.arranged(own, "clusters")

        return {f"cluster-{position + 1}": scene(position) for position in range(chosen.count)}

    def section(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[Block]:
        found = chosen.clusters
        yield Words(findings.about_clusters(found), role="lead")
        yield Words(
            " ".join([findings.about_number(chosen.table, chosen.proposed), *chosen.fit.notes]), role="hint"
        )
        if chosen.count > 1:
            maps = [
                Map(
                    analysis.maps_of(self)[f"cluster-{position + 1}"],
                    name,
                    f"{counted(int(count), found.unit)} ({share:.0%}). "
                    + findings.about_cluster(MarkovModel(found.members(position)), analysis.map),
                )
                for position, (name, count, share) in enumerate(found.sizes.itertuples())
            ]
            yield SmallMaps(maps, linked=not chosen.fit.model.hidden)
            yield from self.charts(chosen, analysis)
        if grades := chosen.grades:
            yield Words(
                findings.about_strategy_grades(grades, "strategies" if found.are_tactics else "clusters")
            )
            yield analysis.tables_of(self)["grades-by-strategy"]
        yield from self.folded(
            analysis, "cluster-models", "cluster-classification", "coefficients", "strategies"
        )

    def charts(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[Chart]:
        found = chosen.clusters
        with suppress(LearnmapError):  # a log without weeks
            yield Chart(cluster_charts.weekly_plot(found), "Week by week")
        if chosen.has_effects:
            effects = found.effects(chosen.reference)
            about = findings.about_effects(effects, found.names[chosen.reference])
            yield Chart(cluster_charts.effects_plot(effects), "Who tends to be in which cluster", about)
        if found.are_tactics:
            about = findings.about_strategies(chosen.strategies)
            yield Chart(cluster_charts.mix_plot(chosen.strategies.mix), "Strategies", about)

    def methods(self, chosen: ChosenClusters) -> Iterator[str]:
        from learnmap.pipelines.models.results.fitted import Request

        request, own = Request(seed=chosen.settings.seed), chosen.settings.count == chosen.count
        yield from about_model(
            Modelling(chosen.fit, request, chosen.selection, "analyst" if own else "proposal")
        )
        if chosen.count > 1:
            yield "The classification table gives each cluster's mean posterior probabilities."
            yield from about_strategies(chosen.strategies)
        if chosen.grades:
            yield from about_grades(chosen.grades)


def cluster_tables(clusters: Clusters) -> Iterator[ResultTable]:
    """Yield each cluster's transitions, and its emissions if it has hidden states."""
    fit = clusters.fit
    for position, name in enumerate(clusters.names):
        moves = moves_table(fit.model.initial(position), fit.transitions(position))
        yield matrix(f"cluster-{position + 1}-transitions", f"{name}: from row to column", moves, "from")
        if fit.model.hidden:
            emissions = fit.model.emissions(position)
            yield matrix(f"cluster-{position + 1}-emissions", f"{name}: emissions", emissions, "state")


def about_strategies(strategies: Strategies) -> Iterator[str]:
    if strategies.clusters.are_tactics:
        yield "Learners were grouped into strategies by a multinomial mixture over their clusters."


def about_grades(grades: StrategyGrades) -> Iterator[str]:
    if not np.isnan(grades.p):
        yield f"“{grades.column}” was compared between the strategies by a Kruskal-Wallis test."


CLUSTERS = ClusterSearch()
