"""What a model says about some sequences."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.provenance import found_from
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.data.dataset import MOST_BYTES, Dataset, affordable
from learnmap.pipelines.models.kernels import decoding
from learnmap.pipelines.models.kernels.em import Expectations, step
from learnmap.pipelines.models.kernels.lanes import IMPOSSIBLE, Floats
from learnmap.pipelines.models.matrices import Matrices
from learnmap.pipelines.models.results.criteria import Criteria, criteria_text
from learnmap.pipelines.models.results.membership import Errors, coefficient_table, probabilities_by_level
from learnmap.pipelines.models.results.standard_errors import Information
from learnmap.pipelines.models.vector import moves
from learnmap.pipelines.result import Result
from learnmap.pipelines.text.names import quoted

NO_DATA = 1e-3  # fewer expected exits than this are none


@dataclass(frozen=True, eq=False)
class Paths(Result):
    """These are the most probable hidden paths, aligned with `sequences.codes`."""

    codes: NDArray[np.int32]  # (events,) positions in `states`
    states: tuple[str, ...]
    offsets: NDArray[np.int64]  # (sequences + 1,)
    log_probability: Floats  # (units,) of the path and the observations together

    def to_lists(self) -> list[list[str]]:
        """Return the names of the states along each sequence."""
        return [
            part.tolist() for part in np.split(np.array(self.states, object)[self.codes], self.offsets[1:-1])
        ]

    def __repr__(self) -> str:
        return f"<Paths of {len(self.offsets) - 1:,} sequences through {len(self.states)} states>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scores(Result, Criteria):
    """Tables of clusters have a row for each unit: a sequence or, with per="learner", a learner."""

    model: Matrices
    data: Dataset

    @property
    def sequences(self) -> Sequences:
        """Return the sequences that were scored: all but those of `left_out`."""
        return self.data.sequences

    @property
    def left_out(self) -> tuple[str, ...]:
        """Return the learners who lack a covariate."""
        return self.data.left_out

    @cached_property
    def unknown(self) -> dict[str, int]:
        """Return the number of events of each action, or other value, that the model never saw.

        These events count as missing.
        """
        found = [pair for one in self.model.channels for pair in one.unknown(self.sequences).items()]
        return dict(sorted(found, key=lambda pair: -pair[1]))

    @property
    def notes(self) -> tuple[str, ...]:
        """Return what a reader should know before trusting the numbers."""
        notes = []
        if count := len(self.left_out):
            names = quoted(covariate.name for covariate in self.model.design.covariates)
            notes.append(f"Left out for lack of {names}: {counted(count, 'learner')}.")
        if events := sum(self.unknown.values()):
            notes.append(
                f"The model never saw {quoted(self.unknown)}, so {events:,} of the "
                f"{counted(len(self.sequences.codes), 'event')} count as missing."
            )
        return tuple(notes)

    @cached_property
    def expectations(self) -> Expectations:
        shape = self.model.shape
        found = step(shape, self.data.units_for(shape), self.data.pooled_weights(), self.model.vector[None])
        return found._replace(logliks=found.logliks.copy())  # a view would keep all the lanes alive

    @cached_property
    def logliks(self) -> pd.Series:
        """Return the log-likelihood of each unit, unweighted."""
        values = self.expectations.logliks[0][self.data.kind]
        return pd.Series(np.where(values < IMPOSSIBLE / 2, -np.inf, values), self._index, name="loglik")

    @cached_property
    def loglik(self) -> float:
        """Return the log-likelihood of all units, each with its weight."""
        return float((self.logliks.to_numpy() * self.data.weights).sum())

    @property
    def df(self) -> int:
        """Return the number of free parameters, also those estimated at zero."""
        return self.model.df

    @property
    def n(self) -> float:
        """Return the number of observed events.

        One that is missing in some channels counts as the share observed.
        """
        return self.data.n

    @cached_property
    def _index(self) -> pd.Index:
        if self.model.per == "learner":
            return self.sequences.log.learners.index[self.data.learner]
        return pd.RangeIndex(len(self.sequences), name="sequence")

    @cached_property
    def prior(self) -> pd.DataFrame:
        """Return each unit's cluster probabilities from the covariates alone."""
        units = self.data.in_order
        return pd.DataFrame(self.model.prior(units.design)[units.profile], self._index, self.model.clusters)

    @cached_property
    def posterior(self) -> pd.DataFrame:
        """Return each unit's cluster probabilities given its covariates and its events."""
        return pd.DataFrame(self.expectations.posterior[self.data.kind], self._index, self.model.clusters)

    @cached_property
    def assignments(self) -> pd.Series:
        """Return the most probable cluster of each unit."""
        codes = self.posterior.to_numpy().argmax(axis=1)
        clusters = pd.Series(
            pd.Categorical.from_codes(codes, self.model.clusters), self._index, name="cluster"
        )
        return found_from(clusters, self.data.sequences)

    @property
    def sequence_clusters(self) -> NDArray[np.int64]:
        """Return the position of each sequence's most probable cluster, whatever the unit."""
        codes = self.expectations.posterior.argmax(axis=1)[self.data.kind]
        return np.repeat(codes, np.diff(self.data.in_order.segments_at))

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """Return how many units each cluster is the most probable for, and its mean prior probability."""
        weights = self.data.weights
        counts = np.bincount(self.assignments.cat.codes, weights, len(self.model.clusters))
        prior = np.average(self.prior, axis=0, weights=weights)
        table = {"count": counts, "share": counts / counts.sum(), "mean prior": prior}
        return pd.DataFrame(table, self.model.clusters)

    @cached_property
    def classification(self) -> pd.DataFrame:
        """Return the mean cluster probabilities (columns) by most probable cluster (rows).

        Zeros if it is empty.
        """
        codes, names = self.assignments.cat.codes, self.model.clusters
        totals = [np.bincount(codes, self.posterior[name] * self.data.weights, len(names)) for name in names]
        means = np.transpose(totals) / np.maximum(self.sizes[["count"]].to_numpy(), 1e-300)
        return pd.DataFrame(means, pd.Index(names, name="most probable"), names)

    def initial(self, cluster: int | str | None = None) -> pd.Series:
        """Return the probability of each first state in a cluster."""
        return self.model.initial(cluster)

    def transition_counts(self, cluster: int | str | None = None) -> pd.DataFrame:
        """Return the expected number of each transition in a cluster."""
        counts = moves(self.model.shape, self.expectations.counts[0], self.model.position(cluster))[1:]
        labelled = self.model.transitions(cluster)
        return pd.DataFrame(counts, labelled.index, labelled.columns)

    def transitions(self, cluster: int | str | None = None) -> pd.DataFrame:
        """Return the model's transitions, with a row of zeros (no data) for a state that is
        never left here.
        """
        has_exits = self.transition_counts(cluster).sum(axis="columns") >= NO_DATA
        return self.model.transitions(cluster).mul(has_exits, axis="index")

    def paths(self, *, within_cluster: bool = False) -> Paths:
        """Return the most probable hidden paths, by the Viterbi algorithm.

        In a mixture the best path may lie outside a unit's most probable cluster; `within_cluster` keeps it
        inside.
        """
        shape = self.model.shape
        prior = self.prior.to_numpy()
        if within_cluster:
            prior = prior * np.eye(len(shape.states))[self.assignments.cat.codes]
        log_prior = np.log(prior, out=np.full(prior.shape, -np.inf), where=prior > 0)
        codes, best = decoding.viterbi(
            shape, affordable(shape, self.data.in_order), self.model.vector, log_prior
        )
        return Paths(codes, self.model.all_states, self.sequences.offsets, best)

    def state_probabilities(self, *, filtered: bool = False) -> pd.DataFrame:
        """Return each state's probability at each event, given its whole unit or, if `filtered`, its past."""
        shape, states = self.model.shape, self.model.all_states
        if len(self.sequences.codes) * len(states) * 8 > MOST_BYTES:
            raise LearnmapError(
                f"The probabilities of {len(states):,} states at {len(self.sequences.codes):,} events need "
                f"over {MOST_BYTES >> 30} GB. Score a part at a time: model.score(sequences.select(...))."
            )
        units = affordable(shape, self.data.in_order)
        probabilities = decoding.state_probabilities(shape, units, self.model.vector, filtered=filtered)
        return pd.DataFrame(probabilities, columns=states, copy=False).rename_axis("event")

    @property
    def robust(self) -> bool:
        """Tell whether standard errors are robust by learner, as when learners have several sequences."""
        return len(np.unique(self.sequences.learner)) < len(self.sequences)

    @cached_property
    def _covariances(self) -> tuple[Floats, Floats]:
        return Information(self.model, self.data).full()

    def coefficients(
        self, *, errors: Errors = "full", reference: int | str = 0, by_level: bool = False
    ) -> pd.DataFrame:
        """Return each cluster's log-odds against the reference, with errors, intervals and p-values.

        A standard error is infinite where the data do not determine the coefficient. "conditional"
        errors treat all other parameters as known, as the Markov chapter does, and are too small.
        `by_level` gives the log-odds at each level of the one covariate, as "0 + GPA" would.
        """
        if len(self.model.clusters) == 1:
            raise LearnmapError("Coefficients explain cluster membership. Fit two clusters or more.")
        if errors not in ("full", "conditional"):
            raise LearnmapError(f"Standard errors are “full” or “conditional”, not “{errors}”.")
        if errors == "full":
            plain, robust = self._covariances[0], self._covariances[1] if self.robust else None
        else:
            plain, robust = Information(self.model, self.data).conditional(), None
        position = self.model.position(reference)
        return coefficient_table(
            self.model, self.data, reference=position, plain=plain, robust=robust, by_level=by_level
        )

    def probabilities_by_level(self) -> pd.DataFrame:
        """Return the mean prior cluster probabilities if everyone had each level, or each quartile."""
        return probabilities_by_level(self.model, self.data)

    def __repr__(self) -> str:
        return f"<{self.model.title}: {criteria_text(self)}>"
