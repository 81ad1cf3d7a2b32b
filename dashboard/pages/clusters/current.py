"""The clusters that the user is looking at, for this page and for any other."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeVar

import pandas as pd
from pydantic import Field

from learnmap.dashboard.jobs import Job, Reporter, Saved, Settings, Task
from learnmap.dashboard.jobs.fits import rebuild_fit, run_fit
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.analyses.settings import ClusterSearch, ClustersShown
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.tactics.cluster_names import checked_cluster_names
from learnmap.pipelines.inference.tactics.clusters import Clusters, clusters, propose_clusters
from learnmap.pipelines.inference.tactics.strategies import Strategies, strategies
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Selection

MOST_NAMINGS = 50
CHANGED = "These clusters have changed. Reload the page."
Result = TypeVar("Result")


class Mixture(ClusterSearch, Settings):
    @property
    def used_attributes(self) -> tuple[str, ...]:
        return self.covariates


class ClusterChoices(ClustersShown, Choices):
    stored_as = "clusters"

    mixture: Mixture = Mixture()
    names: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # by `Found.key`, the latest last
    plot: Literal["distribution", "index"] = "distribution"


def fit_mixtures(sessions: Sequences, mixture: Mixture, reporter: Reporter) -> Saved:
    return run_fit(sessions, reporter, **mixture.fit_options(sessions))


FIT_MIXTURES = Task("clusters", Mixture, fit_mixtures, rebuild_fit)


def clusters_job(scope: Scope) -> "Job[Mixture, Selection]":
    return Job(scope, FIT_MIXTURES, scope.chosen(ClusterChoices).mixture)


@dataclass(frozen=True)
class Found:
    """The result of the job, under the user's choice of number and names."""

    job: "Job[Mixture, Selection]"
    selection: "Selection"
    choices: ClusterChoices

    @property
    def scope(self) -> Scope:
        return self.job.scope

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.scope.cached((self.job.key, "table"), lambda: self.selection.table.set_index("clusters"))

    @cached_property
    def proposed(self) -> int:
        return len(propose_clusters(self.selection).model.clusters)

    @property
    def count(self) -> int:
        count, mixture = self.choices.count, self.job.settings
        return count if count and mixture.fewest <= count <= mixture.most else self.proposed

    @property
    def key(self) -> str:
        """Names belong to one fit: under other data or settings, "Cluster 2" is something else."""
        return f"{self.job.key}:{self.count}"

    @cached_property
    def described(self) -> Clusters:
        """Under their descriptive names."""
        fit = self.selection.fits[self.count - self.job.settings.fewest]
        return self.scope.cached((self.key, "described"), lambda: clusters(fit))

    @cached_property
    def clusters(self) -> Clusters:
        names = self.choices.names.get(self.key, self.described.names)
        return self.scope.cached((self.key, names), lambda: replace(self.described, names=names))

    @property
    def strategies(self) -> Strategies:
        return self.cached("strategies", lambda: strategies(self.clusters, seed=self.job.settings.seed))

    def cached(self, name: object, compute: Callable[[], Result]) -> Result:
        return self.scope.cached((self.key, self.clusters.names, name), compute)

    def rename(self, names: list[str]) -> None:
        """An empty name goes back to the descriptive one."""
        filled = [name.strip() or own for name, own in zip(names, self.described.names, strict=True)]
        others = [entry for entry in self.choices.names.items() if entry[0] != self.key][-MOST_NAMINGS:]
        self.scope.change(
            ClusterChoices, names=dict(others) | {self.key: checked_cluster_names(filled, self.count)}
        )


def found_clusters(scope: Scope) -> Found | None:
    job = clusters_job(scope)
    selection = job.result()
    return None if selection is None else Found(job, selection, scope.chosen(ClusterChoices))


def shown_clusters(scope: Scope) -> Found:
    """For a click on a page that had them."""
    if found := found_clusters(scope):
        return found
    raise LearnmapError(CHANGED)
