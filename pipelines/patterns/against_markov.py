"""Whether the network predicts better than Markov chains, on learners that neither has seen."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.maps.order import fit_chains, held_out_gains
from learnmap.pipelines.inference.tallies import Floats, Positions
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import Result

FEWEST_TO_TRAIN = 3


class Round(NamedTuple):
    """Nats per action after one round of training."""

    training: float
    stopping: float


class Split(NamedTuple):
    """Positions of sequences. No learner is in two parts."""

    learn: Positions
    stop: Positions  # says when to stop, which makes its own loss look too good
    test: Positions  # is used for nothing but the verdict


@dataclass(frozen=True, kw_only=True)
class Worth(Result):
    """This result says whether the network predicts better than Markov chains.

    Losses are in nats per action, on the same actions of the same held-out learners. Lower is better.
    """

    lstm: float
    chains: tuple[float, ...]  # of order 1, 2 and 3
    interval: tuple[float, float] | None  # 95%, of the gain over the best chain; None with too few learners
    learners: int
    actions: int

    @property
    def best_chain(self) -> float:
        return min(self.chains)

    @property
    def wins(self) -> bool:
        """Tell whether the network predicts reliably better than the best Markov chain."""
        return self.interval is not None and self.interval[0] > 0

    @property
    def table(self) -> pd.DataFrame:
        """Return the held-out loss of the network and of each Markov chain."""
        names = ["LSTM", *(f"Markov chain of order {order + 1}" for order in range(len(self.chains)))]
        return pd.DataFrame({"model": names, "held_out_loss": [self.lstm, *self.chains]})

    @property
    def sentence(self) -> str:
        """Say whether the network was worth training."""
        against = (
            f"{self.lstm:.3f} against {self.best_chain:.3f} for the best Markov chain "
            f"(order {self.chains.index(self.best_chain) + 1}), on "
            f"{counted(self.learners, 'held-out learner')}"
        )
        if self.wins:
            return f"The network was worth training: its prediction error is {against}."
        if self.lstm < self.best_chain:
            return (
                f"This log is too small to show that the network wins: its prediction error is {against}, "
                "which may be chance. Take the patterns as a rough guide."
            )
        return (
            "This log is too small, or too simple, for the network to "
            f"win: its prediction error is {against}. "
            "Take the patterns as a rough guide, and rely on the map of actions."
        )


def split_learners(sequences: Sequences, seed: int) -> Split:
    """A fifth of the learners for the verdict, and a tenth to stop by."""
    usable = sequences.lengths > 1
    learners = np.random.default_rng(seed).permutation(np.unique(sequences.learner[usable]))
    if len(learners) < FEWEST_TO_TRAIN:
        raise LearnmapError(
            f"Finding patterns needs at least {FEWEST_TO_TRAIN} learners with two actions in a row, and this "
            f"log has {len(learners)}. Widen the filters or lengthen the session gap."
        )
    test, stop, learn = np.split(learners, np.cumsum([max(round(len(learners) / n), 1) for n in (5, 10)]))
    return Split(*(np.flatnonzero(usable & np.isin(sequences.learner, part)) for part in (learn, stop, test)))


def judge(sequences: Sequences, lstm: Floats) -> Worth:
    """`lstm` has a loss at the first action of each held-out transition, and is missing elsewhere.

    The chains learn from all other learners, also those by whom the network only stopped.
    """
    before = sequences.transitions
    held = ~np.isnan(lstm[before])
    learner = pd.factorize(sequences.event_learner[before[held]])[0]
    chains = [np.bincount(learner, -np.log(one[held])) for _, one in fit_chains(sequences, held.astype(int))]
    network, actions = np.bincount(learner, lstm[before[held]]), np.bincount(learner)
    gain = held_out_gains(np.array([min(chains[1:], key=np.sum), network]), actions)
    return Worth(
        lstm=float(network.sum() / held.sum()),
        chains=tuple(float(one.sum() / held.sum()) for one in chains[1:]),
        interval=(float(gain["gain_low"][1]), float(gain["gain_high"][1])) if len(gain) else None,
        learners=len(actions),
        actions=int(held.sum()),
    )
