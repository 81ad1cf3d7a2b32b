"""Sessions that look alike, clustered by Ward's method or PAM on their optimal-matching distances."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Chart, ResultTable, flat
from learnmap.pipelines.analyses.core.definition import Definition, Saved
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.analyses.core.stored_tables import from_plain_table, to_plain_table
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.timelines.sections import sectioned_plot
from learnmap.pipelines.inference.tactics.clusters import Clusters, clusters
from learnmap.pipelines.inference.tactics.matching import (
    METHODS,
    MOST_CLUSTERS,
    Matching,
    Method,
    Partition,
    assembled,
    numbers_to_try,
    partition,
)
from learnmap.pipelines.logs.sequences import Sequences

CLEAR, WEAK = 0.5, 0.25  # mean silhouettes, by Kaufman and Rousseeuw's rule of thumb


class MatchingSettings(Settings):
    method: Method = "ward"
    count: Annotated[int, Field(ge=2, le=MOST_CLUSTERS)] | None = None  # None goes by the silhouette
    normalise: bool = True

    @property
    def matching(self) -> Matching:
        return Matching(method=self.method, costs="transitions", indel=1.0, normalise=self.normalise)


@dataclass(frozen=True, eq=False)
class Found:
    """This holds no name of an action or a learner, so a mask has nothing to change in it."""

    codes: np.ndarray
    silhouettes: np.ndarray
    candidates: pd.DataFrame


class ByDistance(Definition[MatchingSettings, Clusters]):
    name = "matching"
    title = "Sessions that look alike"
    called = "the clusters by optimal matching"
    settings = MatchingSettings
    always, on_request = False, True
    is_job = True
    megabytes = 300
    result_type = Partition
    references: ClassVar = {
        "Kaufman & Rousseeuw, 1990": "Kaufman, L., & Rousseeuw, P. J. (1990). Finding groups in data: An "
        "introduction to cluster analysis. Wiley."
    }

    def why_not(self, settings: MatchingSettings, analysis: Analysis) -> str | None:
        try:
            numbers_to_try(analysis.sessions, settings.count)
        except LearnmapError as error:
            return str(error)
        return None

    def run(self, settings: MatchingSettings, analysis: Analysis) -> Found:
        found = partition(analysis.sessions, settings.matching, settings.count)
        return Found(found.sequence_clusters, found.silhouettes, found.candidates)

    def save(self, found: Found) -> Saved:
        arrays = {"codes": found.codes, "silhouettes": found.silhouettes}
        return Saved(to_plain_table(found.candidates.reset_index()), arrays)

    def load(self, saved: Saved, sessions: Sequences) -> Found:
        candidates = from_plain_table(saved.data).set_index("clusters")
        return Found(saved.arrays["codes"], saved.arrays["silhouettes"], candidates)

    def choose(self, found: Found, settings: MatchingSettings, analysis: Analysis) -> Clusters:
        parts = (found.codes, found.silhouettes, found.candidates)
        return clusters(assembled(analysis.sessions, settings.matching, *parts))

    def sentences(self, found: Clusters, analysis: Analysis) -> list[str]:
        width = found.partition.silhouettes.mean()
        verdict = (
            "clearly apart" if width > CLEAR else "only weakly apart" if width > WEAK else "hardly apart"
        )
        shares = ", ".join(f"“{name}” ({share:.0%})" for name, share in found.sizes["share"].items())
        return [
            f"By their order of actions, the sessions fall into {len(found.names)} clusters: {shares}.",
            f"They are {verdict} (mean silhouette {width:.2f}).",
        ]

    def tables(self, found: Clusters, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat(
            "matched-clusters", "Clusters by optimal matching", found.named(found.partition.sizes), "cluster"
        )
        yield flat(
            "silhouettes", "The numbers of clusters that were tried", found.partition.candidates, "clusters"
        )

    def learner_tables(self, found: Clusters, analysis: Analysis) -> Iterator[ResultTable]:
        yield ResultTable("matched-sessions", "Each session's cluster by optimal matching", found.memberships)

    def charts(self, found: Clusters, analysis: Analysis) -> Iterator[Chart]:
        yield Chart(sectioned_plot(found.sequences, found.codes, found.names), "The sessions of each cluster")

    def methods(self, found: Clusters | Partition) -> Iterator[str]:
        fit = found.partition if isinstance(found, Clusters) else found
        how, tried = fit.model, fit.candidates.index
        costs = "from the transition rates" if isinstance(how.costs, str) else "set by the analyst"
        indel = "half the largest of them" if how.indel == "auto" else f"{how.indel:g}"
        scaled = ", divided by the longer length" if how.normalise else ""
        yield (
            f"Sequences were clustered by {METHODS[how.method]} on their optimal-matching distances "
            f"(substitution costs {costs}, an indel cost of {indel}{scaled}). The {len(how.clusters)} "
            f"clusters had a mean silhouette of {fit.silhouettes.mean():.2f} (Kaufman & Rousseeuw, 1990)."
        )
        if len(tried) > 1:
            yield f"That was the best of {tried.min()} to {tried.max()} clusters in which each held 2%."


MATCHING = ByDistance()
