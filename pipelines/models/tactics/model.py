"""The model of tactics is a mixture like any other, whose clusters are known by the traits of sessions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn, cast

import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.data.dataset import Dataset, Weights
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.models.model import Model, Scored
from learnmap.pipelines.models.results.fitted import Fit, Selection
from learnmap.pipelines.models.saving import tactics_to_json
from learnmap.pipelines.models.tactics.names import tactic_names
from learnmap.pipelines.models.tactics.traits import Tallies, Traits, as_units, weighed
from learnmap.pipelines.text.summary import Summary

STABLE, HALF_STABLE = 0.8, 0.5  # adjusted Rand indices


def _no_chain(*_: Any, **__: Any) -> NoReturn:
    raise LearnmapError(
        "A model of tactics sorts sessions, and has no chain of its own. "
        "Take lm.markov(clusters.members(name)), or fit chains with lm.fit(sessions, clusters=3)."
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class TacticData(Dataset):
    traits: Traits

    @classmethod
    def of(cls, data: Dataset, traits: Traits) -> "TacticData":
        return cls(**{name: getattr(data, name) for name in Dataset.__dataclass_fields__}, traits=traits)

    @cached_property
    def tallies(self) -> Tallies:
        """Return the counts of the distinct sessions."""
        return self.traits.tallies(self.distinct.alphabet[self.distinct.events, 0], self.distinct.events_at)

    def units_for(self, shape: Shape) -> Units:
        if (manner := self.traits.has_manner(shape)) not in self._counted:
            counts = weighed(self.tallies, manner=manner)
            self._counted[manner] = as_units(counts, self.distinct.profile, self.distinct.design)
        return self._counted[manner]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TacticModel(Model):
    """This model sorts sessions into tactics by what they are for and, if need be, by length and order."""

    traits: Traits

    initial = transitions = emissions = simulate = to_hmmlearn = _no_chain

    @property
    def rows(self) -> Floats:
        """Return each tactic's probabilities, laid out as `Traits.rows` says."""
        return self.vector[: len(self.shape.allowed)].reshape(len(self.clusters), -1)

    @property
    def has_manner(self) -> bool:
        return self.traits.has_manner(self.shape)

    @property
    def look_ins(self) -> int | None:
        """Return the position of the cluster of look-ins, if there is one."""
        return len(self.clusters) - 1 if self.clusters[1:] and self.rows[-1, 0] > 0.5 else None

    @property
    def title(self) -> str:
        count = len(self.clusters) - (self.look_ins is not None)
        traits = "purpose, length and order" if self.has_manner else "purpose"
        return (
            f"{count} tactic{'s' * (count > 1)} by {traits}{', and look-ins' * (self.look_ins is not None)}"
        )

    def own_cluster_names(self) -> tuple[str, ...]:
        return tactic_names(self.traits, self.channels[0].symbols, self.rows)

    def score(self, sequences: Sequences, *, weights: Weights = None) -> "TacticScores":
        """Return the tactic of each of any sessions under this model."""
        scored = super().score(sequences, weights=weights)
        return TacticScores(
            model=cast(TacticModel, scored.model), data=TacticData.of(scored.data, self.traits)
        )

    def to_json(self) -> str:
        named = replace(self, cluster_names=self.cluster_names or self.own_cluster_names())
        return tactics_to_json(named, self.traits.navigation, self.traits.ordered)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TacticScores(Scored):
    """A tactic's first actions and transitions are counted in the sessions for which it is most probable."""

    model: TacticModel

    paths = state_probabilities = _no_chain

    def initial(self, cluster: int | str | None = None) -> pd.Series:
        return self._members(cluster).initial.fillna(0).rename("initial")

    def transition_counts(self, cluster: int | str | None = None) -> pd.DataFrame:
        return self._members(cluster).counts.astype(float)

    def transitions(self, cluster: int | str | None = None) -> pd.DataFrame:
        return self._members(cluster).probabilities.fillna(0)

    def _members(self, cluster: int | str | None) -> MarkovModel:
        return MarkovModel(self.sequences.select(self.sequence_clusters == self.model.position(cluster)))

    def __repr__(self) -> str:
        return f"<{self.model.title}>"


@dataclass(frozen=True, kw_only=True)
class Soundness:
    """This is the evidence for one number of tactics. Look-ins have no part in it."""

    distinct: bool  # whether every two tactics really differ, and none is tiny
    smallest: float  # the share of the smallest tactic
    difference: float | None  # of the two most alike, from 0 to 1
    stability: float | None  # the mean adjusted Rand index between random halves of the class


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TacticFit(TacticScores, Fit):
    soundness: Soundness | None = None  # None for a saved model on another log

    @property
    def _search_notes(self) -> list[str]:
        tallies = cast(TacticData, self.data).tallies
        blind = int(((tallies.lengths == 0) & ~tallies.look_in)[self.data.kind].sum()) if self.unknown else 0
        return (
            [f"Sessions that hold nothing else ({blind:,}) count in the commonest tactic."] if blind else []
        )

    def summary(self) -> Summary:
        names = self.model.cluster_names or self.model.own_cluster_names()
        return Summary(self.model.title, self.notes, (("Clusters of sessions", self.sizes.set_axis(names)),))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TacticSelection(Selection):
    """This holds models with more and more tactics, fitted to the same sessions."""

    fits: tuple[TacticFit, ...]

    @property
    def best(self) -> TacticFit:
        """Return the most tactics that are distinct and stable, or half stable if no two are stable."""
        distinct = [
            (fit, fit.soundness.stability or 0)
            for fit in self.fits
            if fit.soundness and fit.soundness.distinct and fit.soundness.difference is not None
        ]
        for least in (STABLE, HALF_STABLE):
            if sound := [fit for fit, stability in distinct if stability >= least]:
                return sound[-1]
        return next((fit for fit in self.fits if fit.model.look_ins), self.fits[0])

    @property
    def table(self) -> pd.DataFrame:
        """Return a row for each of `fits`, with what tells its tactics apart and the evidence for them."""
        rows = [
            {
                "clusters": len(fit.model.clusters),
                "by": "purpose, length and order" if fit.model.has_manner else "purpose",
                **(vars(fit.soundness) if fit.soundness else {}),
            }
            for fit in self.fits
        ]
        table = pd.DataFrame(rows)
        return table.astype({name: float for name in ("difference", "stability") if name in table})

    def summary(self) -> Summary:
        table = self.table.set_axis(["*" if fit is self.best else "" for fit in self.fits])
        lines = (f"Proposed: {self.best.model.title}",)
        return Summary(f"{len(self.fits)} candidate models", lines, (("Candidates", table),))
