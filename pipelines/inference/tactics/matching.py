"""Clusters without a model: Ward's method or PAM, on the optimal-matching distances between sequences."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.tallies import Floats, Positions, require_sequences
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.result import Frozen

if TYPE_CHECKING:
    from learnmap.pipelines.models.similarity.distances import Costs, Indel

Method = Literal["ward", "pam"]
METHODS = {"ward": "Ward's method", "pam": "partitioning around medoids (PAM)"}
COUNTS, MOST_CLUSTERS = range(2, 7), 30
MOST_DISTINCT = 6_000  # sequences; Ward's method then holds two tables of 290 MB
SMALLEST_SHARE = 0.02


@dataclass(frozen=True, eq=False, kw_only=True)
class Matching:
    """This says how sequences were matched and clustered. It stands where a fit has its model."""

    method: Method
    costs: "Costs"  # as `lm.distances` takes them, like the next two
    indel: "Indel"
    normalise: bool
    clusters: tuple[str, ...] = ()
    per: str = field(default="sequence", init=False)
    hidden: bool = field(default=False, init=False)

    def position(self, cluster: int | str) -> int:
        for place, name in enumerate(self.clusters):
            if cluster in (place, name):
                return place
        raise LearnmapError(f"There is no cluster “{cluster}”. Give its name, or its position from 0.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Partition(Frozen):
    """A partition puts each sequence in one cluster. It stands where other clusters have their fit."""

    model: Matching
    sequences: Sequences
    sequence_clusters: Positions  # (sequences,) the largest cluster is the first
    silhouettes: Floats  # (sequences,)
    candidates: pd.DataFrame  # the mean `silhouette` and the `smallest` share, by the number of clusters

    @property
    def robust(self) -> bool:
        """Tell whether any learner has several sequences."""
        return bool((np.diff(self.sequences.learner) == 0).any())

    @property
    def sizes(self) -> pd.DataFrame:
        counts = np.bincount(self.sequence_clusters)
        means = np.bincount(self.sequence_clusters, self.silhouettes) / counts
        table = {"count": counts, "share": counts / counts.sum(), "silhouette": means}
        return pd.DataFrame(table, pd.Index(self.model.clusters, name="cluster"))

    @cached_property
    def _maps(self) -> list[MarkovModel]:
        places = range(len(self.model.clusters))
        return [MarkovModel(self.sequences.select(self.sequence_clusters == place)) for place in places]

    def initial(self, cluster: int | str) -> pd.Series:
        return self._maps[self.model.position(cluster)].initial

    def transition_counts(self, cluster: int | str) -> pd.DataFrame:
        return self._maps[self.model.position(cluster)].counts

    def transitions(self, cluster: int | str) -> pd.DataFrame:
        return self._maps[self.model.position(cluster)].probabilities.fillna(0)

    def __repr__(self) -> str:
        found = f"{len(self.model.clusters)} clusters by {METHODS[self.model.method]}"
        return f"<{found}: mean silhouette {self.silhouettes.mean():.2f}>"


def numbers_to_try(sequences: Sequences, clusters: int | Iterable[int] | None) -> list[int]:
    """Return the numbers of clusters that these sequences allow, or say at once why there are none."""
    from learnmap.pipelines.models.similarity.distances import matchable

    asked = COUNTS if clusters is None else clusters if isinstance(clusters, Iterable) else [clusters]
    counts = list(asked)
    if not counts or not all(
        isinstance(one, int | np.integer) and 2 <= one <= MOST_CLUSTERS for one in counts
    ):
        raise LearnmapError(f"Choose from 2 to {MOST_CLUSTERS} clusters, as a whole number or a range.")
    distinct = len(matchable(require_sequences(sequences))[1]) - 1
    if distinct > MOST_DISTINCT:
        raise LearnmapError(
            f"Clustering by distance takes up to {MOST_DISTINCT:,} different sequences, not {distinct:,}. "
            "Filter the log, or use tactics."
        )
    if min(counts) > distinct:
        raise LearnmapError(f"{min(counts)} clusters need as many different sequences, not {distinct}.")
    return sorted({int(count) for count in counts if count <= distinct})


def partition(sequences: Sequences, matching: Matching, clusters: int | Iterable[int] | None) -> Partition:
    """Take the number with the best mean silhouette, among those whose every cluster holds 2%."""
    from learnmap.pipelines.models.similarity import partitions
    from learnmap.pipelines.models.similarity.distances import distinct_distances

    if matching.method not in get_args(Method):
        raise LearnmapError(f"“{matching.method}” is not a way to cluster. Choose ward or pam.")
    counts = numbers_to_try(sequences, clusters)
    distances, kind = distinct_distances(sequences, matching.costs, matching.indel, matching.normalise)
    weights = np.bincount(kind).astype(float)
    found = list(getattr(partitions, matching.method)(distances, weights, counts))
    widths = [partitions.silhouettes(distances, weights, one)[kind] for one in found]
    table = {
        "silhouette": [one.mean() for one in widths],
        "smallest": [np.bincount(one, weights).min() / len(kind) for one in found],
    }
    candidates = pd.DataFrame(table, pd.Index(counts, name="clusters"))
    sound = candidates["smallest"] >= min(SMALLEST_SHARE, candidates["smallest"].max())
    best = counts.index(candidates["silhouette"][sound].idxmax())
    rank = np.argsort(np.argsort(-np.bincount(found[best], weights), kind="stable"))
    return assembled(sequences, matching, rank[found[best]][kind], widths[best], candidates)


def assembled(
    sequences: Sequences, matching: Matching, codes: Positions, widths: Floats, candidates: pd.DataFrame
) -> Partition:
    names = tuple(f"Cluster {place + 1}" for place in range(codes.max() + 1))
    return Partition(
        model=replace(matching, clusters=names),
        sequences=sequences,
        sequence_clusters=codes,
        silhouettes=widths,
        candidates=candidates,
    )
