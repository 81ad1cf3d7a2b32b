"""A model scores sequences, simulates them and is saved. Its scores lead back to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from learnmap.pipelines.disk import write_file
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.data.dataset import Weights, dataset_for, learners_of
from learnmap.pipelines.models.masked import masked_json, real_labels
from learnmap.pipelines.models.matrices import Matrices
from learnmap.pipelines.models.naming import names_from_probabilities
from learnmap.pipelines.models.results.scores import Scores
from learnmap.pipelines.models.saving import to_json
from learnmap.pipelines.models.search.compiling import warm_up
from learnmap.pipelines.models.simulation import simulate
from learnmap.pipelines.privacy.mask import Mask

MASKED_FOR_ANOTHER = (
    "Its labels were masked when it was saved for another class. "
    "To use it on any class, save it with --names (in Python, names=True)."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(Matrices):
    """A model is a mixture of Markov chains or of hidden Markov models, with all its probabilities.

    A plain hidden Markov model is a mixture of one. Methods take a cluster by its position or its name,
    and need none when there is only one.
    """

    log: EventLog | None = None  # that it was fitted to, by which `save` masks its labels
    masked_for: str | None = None  # the seal of that log, in a model that was saved with masked labels

    def score(self, sequences: Sequences, *, weights: Weights = None) -> "Scored":
        """Return the likelihood, clusters and hidden states of any sequences under this model."""
        learners_of(sequences)  # refuses what is not sequences
        real = self.masked_for and real_labels(
            self.channels, self.design, self.masked_for, Mask(sequences.log)
        )
        channels, design = real or (self.channels, self.design)
        try:
            data = dataset_for(sequences, channels=channels, design=design, per=self.per, weights=weights)
        except LearnmapError as error:
            if self.masked_for and not real:
                raise LearnmapError(f"{error} {MASKED_FOR_ANOTHER}") from error
            raise
        warm_up()
        model = replace(self, channels=channels, design=design, masked_for=None) if real else self
        return Scored(model=model, data=data)

    def simulate(
        self,
        lengths: ArrayLike,
        *,
        learners: Sequence[object] | None = None,
        attributes: pd.DataFrame | None = None,
        seed: int = 0,
    ) -> Sequences:
        """Return a simulated sequence of each length. `learners` and `attributes` are as in `lm.sequences`.

        The log's events keep the truth in the columns "simulated cluster" and "simulated state".
        """
        return simulate(self, np.atleast_1d(lengths), learners, attributes, np.random.default_rng(seed))

    def own_cluster_names(self) -> tuple[str, ...]:
        """Return names for the clusters that rest on the model's probabilities alone."""
        return names_from_probabilities(self)

    def to_json(self) -> str:
        """Return the model as JSON, which `model_from_json` reads. It holds nothing about any learner."""
        return to_json(self)

    def save(self, path: str | Path, *, names: bool = False) -> None:
        """Write the model as JSON, with its levels and personal labels masked unless `names`."""
        text = self.to_json()
        write_file(path, (text if names or self.log is None else masked_json(text, Mask(self.log))).encode())

    def to_hmmlearn(self) -> Any:
        """Return an `hmmlearn.hmm.CategoricalHMM` over `all_states` that gives the same likelihoods."""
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

    def __post_init__(self) -> None:
        # However a model was fitted or rebuilt, it passes here with its data.
        if self.model.log is None and not self.model.masked_for:
            object.__setattr__(self, "model", replace(self.model, log=self.data.sequences.log))
