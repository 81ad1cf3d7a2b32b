"""The results of a recipe on one log: what a report, its tables and its maps are made from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.analyses.plan import Plan
from learnmap.pipelines.analyses.settings import attributes_of
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.scene import Layout
from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair
from learnmap.pipelines.inference.comparison.defaults import grade_attribute
from learnmap.pipelines.inference.fading import Fading, fading
from learnmap.pipelines.inference.findings import about_clusters, about_fading, about_grades, about_sessions
from learnmap.pipelines.inference.states import propose_states
from learnmap.pipelines.inference.tactics.cluster_names import numbered_if_alike
from learnmap.pipelines.inference.tactics.clusters import Clusters, clusters, propose_clusters
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades, strategies
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.markov import MarkovModel

if TYPE_CHECKING:
    from learnmap.pipelines.figures.timelines.decoded import Decoded
    from learnmap.pipelines.mining.conformance import Conformance
    from learnmap.pipelines.mining.discovery import Discovery
    from learnmap.pipelines.models.results.fitted import Fit, Selection
    from learnmap.pipelines.patterns.results import Patterns

SIMULATED = "the simulated "  # how the demos' tables are named


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis:
    """An analysis that was not run is None."""

    sessions: Sequences
    recipe: Recipe
    plan: Plan
    layout: Layout  # of the whole log, so that filters move no node
    comparison: Comparison | None = None
    cluster_fits: "Selection | None" = None
    state_fits: "Selection | None" = None
    activity: Labels | None = None
    hidden_activity: HiddenActivity | None = None
    patterns: "Patterns | None" = None
    conformance: "Conformance | None" = None
    flowchart: "Discovery | None" = None
    notes: tuple[str, ...] = ()  # on parts of the recipe that did not apply; they name nobody
    left_out: dict[str, str] = field(default_factory=dict)  # why, by analysis; a reason may name someone
    simulated: bool = False
    anonymous: bool = False

    @cached_property
    def map(self) -> MarkovModel:
        return MarkovModel(self.sessions)

    @property
    def learners(self) -> int:
        return len(np.unique(self.sessions.learner))

    @property
    def pair(self) -> MapPair | None:
        """The two groups that are drawn."""
        if not self.comparison:
            return None
        chosen = self.plan.compare and self.plan.compare.pair
        return next((pair for pair in self.comparison.pairs if pair.names == chosen), self.comparison.main)

    @cached_property
    def described_clusters(self) -> Clusters | None:
        """Under the names that learnmap proposes."""
        if not self.cluster_fits:
            return None
        chosen = (
            fit for fit in self.cluster_fits.fits if len(fit.model.clusters) == self.plan.clusters.count
        )
        return clusters(next(chosen, None) or propose_clusters(self.cluster_fits))

    @cached_property
    def clusters(self) -> Clusters | None:
        found = self.described_clusters
        return found and clusters(found.fit, _renamed(found.names, self.plan.clusters.names))

    @property
    def reference(self) -> int:
        """The cluster that covariates' odds are against."""
        known = self.clusters and self.plan.clusters.reference < len(self.clusters.names)
        return self.plan.clusters.reference if known else 0

    @cached_property
    def strategies(self) -> Strategies | None:
        if not self.clusters or len(self.clusters.names) == 1:
            return None
        return strategies(self.clusters, seed=self.plan.clusters.seed)

    @cached_property
    def strategy_grades(self) -> StrategyGrades | None:
        numbers = attributes_of(self.sessions).select_dtypes("number")
        column = self.plan.clusters.grade if self.plan.clusters.grade in numbers else grade_attribute(numbers)
        if not (column and self.strategies and len(self.strategies.names) > 1):
            return None
        return self.strategies.grades(column)

    @cached_property
    def state_fit(self) -> "Fit | None":
        if not self.state_fits:
            return None
        chosen = (fit for fit in self.state_fits.fits if len(fit.model.all_states) == self.plan.states.shown)
        return next(chosen, None) or propose_states(self.state_fits)

    @property
    def described_states(self) -> tuple[str, ...]:
        from learnmap.pipelines.figures.state_labels import state_names

        return state_names(self.state_fit.model) if self.state_fit else ()

    @property
    def state_names(self) -> tuple[str, ...]:
        return _renamed(self.described_states, self.plan.states.names)

    @cached_property
    def decoded(self) -> "Decoded | None":
        from learnmap.pipelines.figures.timelines.decoded import decode

        return decode(self.state_fit).named(self.state_names) if self.state_fit else None

    @cached_property
    def fading(self) -> Fading | None:
        try:
            return fading(self.sessions)
        except LearnmapError:
            return None

    @property
    def findings(self) -> dict[str, str]:
        """The Overview's sentences, by their titles."""
        found = {
            "How sessions go": about_sessions(self.map),
            "Ways of studying": self.clusters and about_clusters(self.clusters),
            "What differs between groups": self.comparison and about_grades(self.comparison),
            "Whose activity has fallen off": self.fading and about_fading(self.fading),
        }
        return {title: sentence for title, sentence in found.items() if sentence}

    @property
    def cautions(self) -> list[str]:
        missing = (f"Left out: {title}. {reason}".strip() for title, reason in self.left_out.items())
        return [*self.notes, *missing]

    def __repr__(self) -> str:
        return "\n".join([*(f"{title}: {text}" for title, text in self.findings.items()), *self.cautions])


def is_simulated(sessions: Sequences) -> bool:
    return any(name.startswith(SIMULATED) for name in sessions.report.files)


def _renamed(names: tuple[str, ...], own: dict[str, str]) -> tuple[str, ...]:
    return numbered_if_alike([own.get(name, name) for name in names])


def own_names(proposed: tuple[str, ...], shown: tuple[str, ...]) -> dict[str, str]:
    """As a plan keeps them."""
    return {old: new for old, new in zip(proposed, shown, strict=True) if old != new}


def proposal_key(hidden: HiddenActivity, state: str) -> str:
    """What a plan calls a hidden state of a robot log."""
    return f"{state}: {', '.join(hidden.proposed.loc[state])}"
