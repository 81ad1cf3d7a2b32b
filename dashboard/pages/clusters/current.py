"""The clusters that the user is looking at, for this page and for any other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from learnmap.dashboard.analyses import PageAnalysis, analysis_of, job_of, rename
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.analyses.chosen_clusters import ChosenClusters
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.naming import checked_cluster_names

CHANGED = "These clusters have changed. Reload the page."
Result = TypeVar("Result")


class ClusterChoices(Choices):
    """What the page is merely looking at, which no recipe holds."""

    stored_as = "clusters page"
    plot: Literal["distribution", "index"] = "distribution"


def clusters_job(scope: Scope) -> Job[Any, Any]:
    return job_of(scope, CLUSTERS)


@dataclass(frozen=True, eq=False)
class Found(ChosenClusters):
    """The chosen clusters, with the page's way to cache and to rename."""

    analysis: PageAnalysis

    @property
    def scope(self) -> Scope:
        return self.analysis.scope

    @property
    def key(self) -> str:
        return self.analysis.naming_key(CLUSTERS, self)

    def cached(self, name: object, compute: Callable[[], Result]) -> Result:
        return self.scope.cached((self.clusters, name), compute)

    def rename(self, names: list[str]) -> None:
        """An empty name goes back to the descriptive one."""
        filled = [name.strip() or own for name, own in zip(names, self.described.names, strict=True)]
        rename(self.scope, CLUSTERS, checked_cluster_names(filled, self.count))


def found_clusters(scope: Scope) -> Found | None:
    analysis = analysis_of(scope)
    chosen = analysis.result(CLUSTERS)
    return Found(chosen.selection, chosen.settings, analysis) if chosen else None


def shown_clusters(scope: Scope) -> Found:
    """Return the clusters for a click on a page that had them."""
    if found := found_clusters(scope):
        return found
    raise LearnmapError(CHANGED)
