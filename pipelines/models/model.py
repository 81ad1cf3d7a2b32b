"""A model's parameters with their labels, and nothing about any learner."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from learnmap.pipelines.disk import write_file
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models import layout as flat
from learnmap.pipelines.models.data.channels import Channel
from learnmap.pipelines.models.data.covariates import Design
from learnmap.pipelines.models.data.dataset import Per, Weights, dataset_for
from learnmap.pipelines.models.kernels.arrays import Layout
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.results.scored import Scored
from learnmap.pipelines.models.saving import to_json
from learnmap.pipelines.models.search.compiling import warm_up
from learnmap.pipelines.models.simulation import simulate
from learnmap.pipelines.text.names import find_column


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """A mixture of chains or of hidden Markov models. A plain HMM is a mixture of one.

    Methods take a cluster by its position or its name, and need none when there is only one.
    """

    layout: Layout
    vector: Floats
    channels: tuple[Channel, ...]
    design: Design
    per: Per

    @property
    def hidden(self) -> bool:
        return len(self.layout.symbols) > 0

    @property
    def clusters(self) -> tuple[str, ...]:
        return tuple(f"Cluster {number + 1}" for number in range(len(self.layout.states)))

    @property
    def df(self) -> int:
        """Every free parameter, also those estimated at zero."""
        return flat.free_parameters(self.layout)

    @property
    def title(self) -> str:
        sizes = self.layout.states.tolist()
        if not self.hidden:
            return f"Mixture of {len(sizes)} Markov chains" if sizes[1:] else "Markov chain"
        states = ", ".join(map(str, sizes)) if len(set(sizes)) > 1 else str(sizes[0])
        kind = f"Mixture of {len(sizes)} hidden Markov models" if sizes[1:] else "Hidden Markov model"
        return f"{kind} with {states} state{'' if states == '1' else 's'}"

    @property
    def all_states(self) -> tuple[str, ...]:
        """The states of every cluster, numbered as in paths and state probabilities."""
        if len(self.clusters) == 1:
            return self.states()
        return tuple(f"{cluster}: {state}" for cluster in self.clusters for state in self.states(cluster))

    def position(self, cluster: int | str | None) -> int:
        names = self.clusters
        if cluster is None and len(names) == 1:
            return 0
        if cluster in names:
            return names.index(cluster)
        if isinstance(cluster, int | np.integer) and 0 <= cluster < len(names):
            return int(cluster)
        raise LearnmapError(f"Choose a cluster: 0 to {len(names) - 1}, or a name such as “{names[0]}”.")

    def states(self, cluster: int | str | None = None) -> tuple[str, ...]:
        """The states of a chain are its actions."""
        if not self.hidden:
            return self.channels[0].symbols
        return tuple(f"State {number + 1}" for number in range(self.layout.states[self.position(cluster)]))

    def initial(self, cluster: int | str | None = None) -> pd.Series:
        block = flat.moves(self.layout, self.vector, self.position(cluster))
        return pd.Series(block[0], self.states(cluster), name="initial")

    def transitions(self, cluster: int | str | None = None) -> pd.DataFrame:
        block, states = flat.moves(self.layout, self.vector, self.position(cluster)), self.states(cluster)
        return pd.DataFrame(block[1:], pd.Index(states, name="from"), pd.Index(states, name="to"))

    def emissions(self, cluster: int | str | None = None, *, channel: str | None = None) -> pd.DataFrame:
        """Of the first channel, unless another is named."""
        if not self.hidden:
            raise LearnmapError("Only a model with hidden states has emissions. Look at its transitions.")
        names = [one.name for one in self.channels]
        index = names.index(find_column(names, channel, "the model's channels")) if channel else 0
        return pd.DataFrame(
            flat.emissions(self.layout, self.vector, self.position(cluster), index),
            pd.Index(self.states(cluster), name="state"),
            pd.Index(self.channels[index].symbols, name=names[index]),
        )

    def prior(self, design: Floats) -> Floats:
        """Cluster probabilities for each row of a design matrix."""
        logits = design @ flat.coefficients(self.layout, self.vector).T
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def score(self, sequences: Sequences, *, weights: Weights = None) -> Scored:
        """The likelihood, clusters and hidden states of any sequences under this model."""
        data = dataset_for(
            sequences, channels=self.channels, design=self.design, per=self.per, weights=weights
        )
        warm_up()
        return Scored(model=self, data=data)

    def simulate(
        self,
        lengths: ArrayLike,
        *,
        learners: Sequence[object] | None = None,
        attributes: pd.DataFrame | None = None,
        seed: int = 0,
    ) -> Sequences:
        """A simulated sequence of each length. `learners` and `attributes` are as in `lm.sequences`.

        The log's events keep the truth in the columns "simulated cluster" and "simulated state".
        """
        return simulate(self, np.atleast_1d(lengths), learners, attributes, np.random.default_rng(seed))

    def to_json(self) -> str:
        return to_json(self)

    def save(self, path: str | Path) -> None:
        write_file(path, self.to_json().encode())

    def to_hmmlearn(self) -> Any:
        """An `hmmlearn.hmm.CategoricalHMM` over `all_states` that gives the same likelihoods."""
        if len(self.channels) > 1 or self.design.covariates or (self.per == "learner" and self.clusters[1:]):
            raise LearnmapError(
                "hmmlearn has no channels, covariates or clusters of learners. "
                "Fit without them, or combine the channels into one."
            )
        try:
            from hmmlearn.hmm import CategoricalHMM
        except ImportError as error:
            raise LearnmapError("This needs hmmlearn. Install it with: pip install hmmlearn") from error
        from scipy.linalg import block_diag

        symbols, shares = len(self.channels[0].symbols), self.prior(np.ones((1, 1)))[0]
        converted = CategoricalHMM(
            len(self.all_states), n_features=symbols, init_params="", implementation="scaling"
        )
        converted.startprob_ = np.concatenate([share * self.initial(one) for one, share in enumerate(shares)])
        converted.transmat_ = block_diag(*map(self.transitions, self.clusters))
        emissions = [self.emissions(one) if self.hidden else np.eye(symbols) for one in self.clusters]
        converted.emissionprob_ = np.vstack(emissions)
        return converted

    def __repr__(self) -> str:
        return f"<{self.title}, df {self.df}>"
