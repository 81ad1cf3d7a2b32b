"""A fitted mixture as named clusters: how many to take, what is typical of each, and who uses which."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.periods import week_numbers
from learnmap.pipelines.inference.comparison.permutation import ALPHA, benjamini_hochberg
from learnmap.pipelines.inference.tactics.matching import Partition
from learnmap.pipelines.logs.provenance import found_from
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.models.naming import checked_cluster_names, names_from_members
from learnmap.pipelines.result import Result

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit, Selection

SMALLEST_SHARE = 0.02
TYPICAL_LENGTHS = (0.5, 0.25, 0.75, 0.9)  # quantiles


def propose_clusters(selection: "Selection") -> "Fit":
    """Return the lowest BIC among the candidates whose every cluster holds 2% of the units, or else the
    smallest. Among tactics it is their `best`.
    """
    if hasattr(selection.fits[0], "soundness"):
        return selection.best
    sound = [fit for fit in selection.fits if fit.sizes["share"].min() >= SMALLEST_SHARE]
    return min(sound, key=lambda fit: fit.bic) if sound else min(selection.fits, key=lambda fit: fit.df)


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Result):
    """Each sequence counts in its most probable cluster. Clusters of sessions are study tactics."""

    source: "Fit | Partition"
    names: tuple[str, ...]

    @property
    def fit(self) -> "Fit":
        """Return the fitted model behind the clusters."""
        if isinstance(self.source, Partition):
            raise LearnmapError(
                "These clusters were found by distance, so they have no model. See lm.tactics."
            )
        return self.source

    @property
    def partition(self) -> Partition:
        """Return the `silhouettes` and the `candidates` of clusters that were found by distance."""
        if not isinstance(self.source, Partition):
            raise LearnmapError(
                "These clusters come from a model, not from distances. See lm.cluster_sequences."
            )
        return self.source

    @property
    def sequences(self) -> Sequences:
        """Return the sequences that were clustered."""
        return self.source.sequences

    @cached_property
    def codes(self) -> NDArray[np.int64]:
        """Return the cluster of each of `sequences`, as a position in `names`."""
        return self.source.sequence_clusters.astype(np.int64, copy=False)

    @property
    def are_tactics(self) -> bool:
        """Whether one learner can be in several clusters, session by session."""
        return self.source.model.per == "sequence" and self.source.robust

    @property
    def unit(self) -> str:
        return "session" if self.are_tactics else "learner"

    @property
    def sizes(self) -> pd.DataFrame:
        """Return the `count` and the `share` of each cluster."""
        return self.named(self.source.sizes[["count", "share"]]).astype({"count": int})

    @property
    def by_purpose(self) -> bool:
        """Tell whether these come from the model of tactics, and not from a mixture of chains."""
        return hasattr(self.source.model, "traits")

    @property
    def stability(self) -> float | None:
        """Return how well two random halves of the class agree on these tactics, as an adjusted Rand index.

        It is None for a mixture of chains, for a saved model and for more tactics than are distinct.
        """
        soundness = getattr(self.source, "soundness", None)
        return soundness.stability if soundness else None

    @property
    def look_ins(self) -> int | None:
        """Return the position of the cluster whose sessions hold nothing but navigation, if there is one."""
        return getattr(self.source.model, "look_ins", None)

    @cached_property
    def actions(self) -> pd.DataFrame:
        """Return each action's share of the events of each cluster."""
        sequences, size = self.sequences, len(self.sequences.actions)
        cells = (np.repeat(self.codes, sequences.lengths) * size + sequences.codes)[
            sequences.codes != MISSING
        ]
        counts = np.bincount(cells, minlength=len(self.names) * size).reshape(-1, size)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return pd.DataFrame(shares, pd.Index(self.names, name="cluster"), sequences.actions)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """Return each cluster's `sizes`, its number of learners, and its median events and minutes."""
        sequences = self.sequences
        sessions = pd.DataFrame({"median events": sequences.lengths})
        if sequences.log.clock != "steps":
            spans = sequences.times[sequences.offsets[1:] - 1] - sequences.times[sequences.offsets[:-1]]
            sessions["median minutes"] = spans / np.timedelta64(1, "m")
        medians = sessions.groupby(self.codes).median().reindex(range(len(self.names)))
        return self.sizes.assign(learners=(self.mix > 0).sum()).join(medians.set_axis(self.names))

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table of the fit, with these names in place of "Cluster 1" and so on."""
        names = dict(zip(self.source.model.clusters, self.names, strict=True))
        return table.rename(index=names, columns=names)

    def position(self, cluster: int | str) -> int:
        return self.names.index(cluster) if cluster in self.names else self.source.model.position(cluster)

    def members(self, cluster: int | str) -> Sequences:
        """Return the sequences that most probably belong to a cluster."""
        return self.sequences.select(self.codes == self.position(cluster))

    @cached_property
    def mix(self) -> pd.DataFrame:
        """Return each learner's number of sessions in each cluster."""
        learners, owner = np.unique(self.sequences.learner, return_inverse=True)
        index = self.sequences.log.learners.index[learners].rename("learner")
        return found_from(pd.DataFrame(self._tally(owner, len(learners)), index, self.names), self.sequences)

    @cached_property
    def by_week(self) -> pd.DataFrame:
        """Return each learner's number of sessions in each cluster, for each week in which they had one.

        Week 1 is the one in which their term began.
        """
        week = week_numbers(self.sequences)
        first, weeks = int(week.min()), int(np.ptp(week)) + 1
        pairs, owner = np.unique(self.sequences.learner * np.int64(weeks) + week - first, return_inverse=True)
        learners = self.sequences.log.learners.index[pairs // weeks]
        index = pd.MultiIndex.from_arrays([learners, pairs % weeks + first], names=["learner", "week"])
        return pd.DataFrame(self._tally(owner, len(pairs)), index, self.names)

    @property
    def memberships(self) -> pd.DataFrame:
        """Return a row for each sequence: its learner, start, length and cluster, and the probability or
        the silhouette of that.
        """
        sequences = self.sequences
        table = {
            "learner": sequences.log.learners.index[sequences.learner],
            "start": sequences.times[sequences.offsets[:-1]],
            "events": sequences.lengths,
            "cluster": pd.Categorical.from_codes(self.codes, self.names),
        }
        if isinstance(self.source, Partition):
            table["silhouette"] = self.source.silhouettes
        else:
            per_unit = np.diff(self.fit.data.in_order.segments_at)
            table["probability"] = np.repeat(self.fit.posterior.to_numpy().max(axis=1), per_unit)
        return pd.DataFrame(table).drop(columns=[] if sequences.log.clock == "calendar" else ["start"])

    def effects(self, reference: int | str = 0) -> pd.DataFrame:
        """Return the fit's coefficients, with `q` and `significant` for all but intercepts and undetermined
        ones.

        `step` is a fair amount of each term to compare by: 1 for a level, and a number's standard deviation
        among the learners.
        """
        table = self.fit.coefficients(reference=self.position(reference))
        is_effect = np.tile([bool(term) for term in self.fit.model.design.terms], len(self.names) - 1)
        tested = is_effect & np.isfinite(table["se"].to_numpy())
        q = np.full(len(table), np.nan)
        q[tested] = benjamini_hochberg(table["p"].to_numpy()[tested])
        names = dict(zip(self.source.model.clusters, self.names, strict=True))
        design = self.fit.model.design.matrix(self.fit.data.learners_covariates)
        step = np.where(np.isin(design, (0, 1)).all(axis=0), 1, design.std(axis=0))
        table = table.rename(index=names, level="cluster").reset_index()
        return table.assign(q=q, significant=q <= ALPHA, step=np.tile(step, len(self.names) - 1))

    def _tally(self, owner: NDArray[np.intp], owners: int) -> NDArray[np.intp]:
        size = len(self.names)
        return np.bincount(owner * size + self.codes, minlength=owners * size).reshape(owners, size)

    def typical(self, cluster: int | str) -> Sequences:
        """Return up to four real sequences: at each of the cluster's usual lengths, the one whose first
        action and transitions are most like the whole cluster's, by cosine.
        """
        members = self.members(cluster)
        chosen = np.zeros(len(members), bool)
        if len(members):
            usual, lengths = np.bincount(_steps(members)), members.lengths
            seen: list[list[int]] = []
            for length in np.quantile(lengths, TYPICAL_LENGTHS, method="lower"):
                alike = np.flatnonzero(lengths == length)
                likeness = _likeness(members.select(lengths == length), usual)
                for one in alike[np.argsort(-likeness, kind="stable")][:50]:
                    if (codes := members.codes[members.offsets[one] :][:length].tolist()) not in seen:
                        seen.append(codes)
                        chosen[one] = True
                        break
        return members.select(chosen)

    def __repr__(self) -> str:
        return (
            f"<Clusters: {', '.join(f'{name} ({share:.0%})' for name, share in self.sizes['share'].items())}>"
        )


def clusters(fit: "Fit | Partition", names: Sequence[str] | None = None) -> Clusters:
    """Name the clusters of a fit. Without `names`, each is called after the actions that mark it out."""
    if not hasattr(fit, "sequence_clusters"):
        raise LearnmapError("Clusters come from one fit. Pass lm.propose_clusters(selection), or its best.")
    count = len(fit.model.clusters)
    if names is not None:
        return Clusters(fit, checked_cluster_names(names, count))
    if isinstance(fit, Partition):
        return Clusters(fit, names_from_members(fit.sequences, fit.sequence_clusters, count))
    model = fit.model
    if hasattr(fit, "search") and not fit.applied:
        # Made afresh, since the fit's actions may have been masked since its model was named.
        if hasattr(model, "traits"):
            return Clusters(fit, model.own_cluster_names())
        return Clusters(fit, names_from_members(fit.sequences, fit.sequence_clusters, count))
    return Clusters(fit, model.cluster_names or model.own_cluster_names())


def _likeness(some: Sequences, usual: NDArray[np.intp]) -> NDArray[np.float64]:
    """Proportional to the cosine between each sequence's counts of steps and the `usual` ones."""
    step, owner = _steps(some), np.repeat(np.arange(len(some)), some.lengths)
    own = pd.factorize(owner * len(usual) + step)[0]
    return np.bincount(owner, usual[step]) / np.sqrt(np.bincount(owner, np.bincount(own)[own]))


def _steps(sequences: Sequences) -> NDArray[np.int64]:
    """Each event with the one before it, as one number."""
    size = len(sequences.actions) + 1  # the last stands for a start, and for a missing action
    codes = np.where(sequences.codes == MISSING, size - 1, sequences.codes).astype(np.int64)
    before = np.roll(codes, 1)
    before[sequences.offsets[:-1]] = size - 1
    return before * size + codes
