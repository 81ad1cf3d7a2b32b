"""A model scores sequences, simulates them and is saved. Its scores lead back to it."""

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
from learnmap.pipelines.models.data.dataset import Weights, dataset_for
from learnmap.pipelines.models.matrices import Matrices
from learnmap.pipelines.models.naming import names_from_probabilities
from learnmap.pipelines.models.results.scores import Scores
from learnmap.pipelines.models.saving import to_json
from learnmap.pipelines.models.search.compiling import warm_up
from learnmap.pipelines.models.simulation import simulate


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(Matrices):
    """A model is a mixture of Markov chains or of hidden Markov models, with all its probabilities.

    A plain hidden Markov model is a mixture of one. Methods take a cluster by its position or its name,
    and need none when there is only one.
    """

    def score(self, sequences: Sequences, *, weights: Weights = None) -> "Scored":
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

    def own_cluster_names(self) -> tuple[str, ...]:
        """Return names for the clusters that rest on the model's probabilities alone."""
        return names_from_probabilities(self)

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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scored(Scores):
    """This is what a model says about some sequences: their likelihood, clusters and hidden states.

    Tables of clusters have a row for each unit: a sequence or, with per="learner", a learner.
    """

    model: Model
