"""Named clusters, study tactics and strategies, and whose activity has fallen off."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from learnmap.api.drawing import Map, notebook_html
from learnmap.api.labelled import Labelled, as_sequences
from learnmap.api.maps import MarkovMap
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.fading import Fading, fading
from learnmap.pipelines.inference.tactics import clusters as naming
from learnmap.pipelines.inference.tactics.clusters import propose_clusters
from learnmap.pipelines.inference.tactics.matching import Matching, Method, partition
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades, strategies
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.models.model import Model
    from learnmap.pipelines.models.results.fitted import Fit, Selection
    from learnmap.pipelines.models.similarity.distances import Costs, Indel

__all__ = [
    "Clusters",
    "Fading",
    "Strategies",
    "StrategyGrades",
    "cluster_sequences",
    "clusters",
    "fading",
    "propose_clusters",
    "strategies",
    "tactics",
]


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(naming.Clusters):
    """These are named clusters, in which each sequence counts in its most probable one.

    A notebook shows their maps.
    """

    selection: "Selection | None" = None  # from which the fit was proposed

    def map(self, cluster: int | str, *, difference: bool = False) -> Map:
        """Return a cluster's map, or its untested `difference` from the class's map.

        With hidden states it is the cluster's graph of states.
        """
        from learnmap.pipelines.figures.maps.cluster_maps import cluster_difference_scene, cluster_scene
        from learnmap.pipelines.figures.maps.state_graph import state_scene

        position, everyone = self.position(cluster), self._everyone
        if self.source.model.hidden and difference:
            raise LearnmapError("The class's map has no hidden states to differ from. Leave out difference.")
        if self.source.model.hidden:
            return Map(state_scene(self.fit, position), self.sequences.log)
        if difference:
            return Map(
                cluster_difference_scene(self, position, everyone, everyone._scene), self.sequences.log
            )
        return Map(cluster_scene(self, position, everyone._scene), self.sequences.log)

    def save(self, path: str | Path, *, names: bool = False) -> None:
        """Write the model with these clusters' names, so that `lm.tactics` can apply it to another log."""
        replace(self.fit.model, cluster_names=self.names).save(path, names=names)

    @cached_property
    def _everyone(self) -> MarkovMap:
        return MarkovMap(self.sequences)

    def _repr_html_(self) -> str:
        titles = [f"{name}: {share:.0%} of {self.unit}s" for name, share in self.sizes["share"].items()]
        return notebook_html(map(self.map, range(len(titles))), titles=titles)


def clusters(fit: "Fit | Selection", names: Sequence[str] | None = None) -> Clusters:
    """Name the clusters of a fit, or of the one among several that `propose_clusters` takes.

    Without `names`, each is called after the actions that mark it out.

    >>> import learnmap as lm
    >>> sessions = lm.sequences(["ababab"] * 6 + ["aaaabbbb"] * 4)
    >>> found = lm.clusters(lm.fit(sessions, clusters=2), names=["Switching", "Staying"])
    >>> found.sizes["count"].to_dict()
    {'Switching': 6, 'Staying': 4}
    """
    from learnmap.pipelines.models.results.fitted import Selection

    named = naming.clusters(propose_clusters(fit) if isinstance(fit, Selection) else fit, names)
    return Clusters(named.fit, named.names, fit if isinstance(fit, Selection) else None)


def tactics(
    sessions: Sequences,
    *,
    clusters: int | None = None,
    covariates: str | None = None,
    model: "Model | None" = None,
    seed: int = 0,
) -> Clusters:
    """Sort sessions by what they are for and, where that tells more apart, by their length and order.

    Without a number of `clusters`, in which look-ins count as one, it takes the most that are distinct
    and stable. A saved `model` is applied under its own names, and nothing is fitted.

    >>> import learnmap as lm
    >>> lm.tactics(lm.sequences([["quiz"] * 3, ["quiz"], ["forum"] * 4] * 20)).sizes["count"].to_dict()
    {'quiz': 40, 'forum': 20}
    """
    from learnmap.pipelines.analyses.core.fits import applied
    from learnmap.pipelines.models.tactics.search import CLUSTERS, find_tactics

    if model is not None and (clusters is not None or covariates):
        raise LearnmapError("A saved model brings its own clusters and covariates. Leave those out.")
    counts = CLUSTERS if clusters is None else [clusters]
    selection = (
        applied(model, sessions)
        if model
        else find_tactics(sessions, clusters=counts, covariates=covariates, seed=seed)
    )
    named = naming.clusters(selection.best)
    return Clusters(named.fit, named.names, selection if len(selection.fits) > 1 else None)


def cluster_sequences(
    sequences: Labelled,
    *,
    method: Method = "ward",
    clusters: int | Iterable[int] | None = None,
    costs: "Costs" = "transitions",
    indel: "Indel" = 1.0,
    normalise: bool = True,
    names: Sequence[str] | None = None,
) -> Clusters:
    """Cluster sequences by "ward" or "pam", on the optimal-matching distances of `lm.distances`.

    Of several numbers of `clusters`, 2 to 6 by default, it takes the one with the best mean silhouette.
    Without `normalise`, sequences of unequal length are mostly sorted by their length.

    >>> import learnmap as lm
    >>> found = lm.cluster_sequences(lm.sequences(["aaab", "aaaa", "aaba", "cccc", "ccbc"]), method="pam")
    >>> found.sizes["count"].tolist()
    [3, 2]
    """
    matching = Matching(method=method, costs=costs, indel=indel, normalise=normalise)
    named = naming.clusters(partition(as_sequences(sequences), matching, clusters), names)
    return Clusters(named.source, named.names)
