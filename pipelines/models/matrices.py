"""A model's parameters are read here as labelled tables. They hold nothing about any learner."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models import vector as flat
from learnmap.pipelines.models.data.channels import Channel
from learnmap.pipelines.models.data.covariates import Design
from learnmap.pipelines.models.data.dataset import Per
from learnmap.pipelines.models.kernels.arrays import Shape
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.result import Result
from learnmap.pipelines.text.names import find_column


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Matrices(Result):
    """These are the probabilities of a mixture of chains or of hidden Markov models, with their labels.

    A plain hidden Markov model is a mixture of one. Methods take a cluster by its position or its name,
    and need none when there is only one.
    """

    shape: Shape
    vector: Floats
    channels: tuple[Channel, ...]
    design: Design
    per: Per
    cluster_names: tuple[str, ...] | None = None  # these are saved with the model
    state_names: tuple[str, ...] | None = None  # of `all_states`

    @property
    def hidden(self) -> bool:
        return len(self.shape.symbols) > 0

    @property
    def clusters(self) -> tuple[str, ...]:
        """Return the names of the clusters, from "Cluster 1"."""
        return tuple(f"Cluster {number + 1}" for number in range(len(self.shape.states)))

    @property
    def df(self) -> int:
        """Return the number of free parameters, also those estimated at zero."""
        return flat.free_parameters(self.shape)

    @property
    def title(self) -> str:
        """Name the kind of model and its size, as in "Mixture of 3 Markov chains"."""
        sizes = self.shape.states.tolist()
        if not self.hidden:
            return f"Mixture of {len(sizes)} Markov chains" if sizes[1:] else "Markov chain"
        states = ", ".join(map(str, sizes)) if len(set(sizes)) > 1 else str(sizes[0])
        kind = f"Mixture of {len(sizes)} hidden Markov models" if sizes[1:] else "Hidden Markov model"
        return f"{kind} with {states} state{'' if states == '1' else 's'}"

    @property
    def all_states(self) -> tuple[str, ...]:
        """Return the states of every cluster, numbered as in paths and state probabilities."""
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
        """Return the names of a cluster's states. The states of a chain are its actions."""
        if not self.hidden:
            return self.channels[0].symbols
        return tuple(f"State {number + 1}" for number in range(self.shape.states[self.position(cluster)]))

    def initial(self, cluster: int | str | None = None) -> pd.Series:
        """Return the probability that a sequence starts in each state."""
        block = flat.moves(self.shape, self.vector, self.position(cluster))
        return pd.Series(block[0], self.states(cluster), name="initial")

    def transitions(self, cluster: int | str | None = None) -> pd.DataFrame:
        """Return the probability of each state (columns) after each other (rows)."""
        block, states = flat.moves(self.shape, self.vector, self.position(cluster)), self.states(cluster)
        return pd.DataFrame(block[1:], pd.Index(states, name="from"), pd.Index(states, name="to"))

    def emissions(self, cluster: int | str | None = None, *, channel: str | None = None) -> pd.DataFrame:
        """Return each hidden state's probability of each symbol, in the first channel unless one is named."""
        if not self.hidden:
            raise LearnmapError("Only a model with hidden states has emissions. Look at its transitions.")
        names = [one.name for one in self.channels]
        index = names.index(find_column(names, channel, "the model's channels")) if channel else 0
        return pd.DataFrame(
            flat.emissions(self.shape, self.vector, self.position(cluster), index),
            pd.Index(self.states(cluster), name="state"),
            pd.Index(self.channels[index].symbols, name=names[index]),
        )

    def prior(self, design: Floats) -> Floats:
        """Return the cluster probabilities for each row of a design matrix."""
        logits = design @ flat.coefficients(self.shape, self.vector).T
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def __repr__(self) -> str:
        return f"<{self.title}, df {self.df}>"
