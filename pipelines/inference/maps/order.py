"""Whether the last action is enough to predict the next one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS, UPPER
from learnmap.pipelines.inference.tallies import Floats, Owned, Positions, numbered
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.result import Result

HIGHEST_ORDER = 3
FOLDS = 5
# A rare history leans on the next shorter one: each distinct action seen after it counts as this
# many events' worth of that prediction (after Witten and Bell, 1991).
SMOOTHING = 3.0


@dataclass(frozen=True, eq=False, repr=False)
class OrderTest(Result):
    """This test says how many earlier actions help to predict the next.

    `table` is indexed by order: `loglik`, `df`, `n`, `bic`, `held_out_loss` (nats per action), and the `gain`
    in that loss over the order below with its 95% interval, `gain_low` and `gain_high`.
    """

    table: pd.DataFrame
    by_bic: int
    by_held_out: int | None  # the highest order with a reliable gain; None with too few learners

    @property
    def sentences(self) -> list[str]:
        """Say how far back it is worth looking."""
        memory = ["no earlier action", "the last action", "the last two actions", "the last three actions"]
        by_bic = f"Looking at {memory[self.by_bic]} best balances fit against complexity (the lowest BIC)."
        if self.by_held_out is None:
            return [by_bic, f"Holding learners out needs at least {FEWEST_LEARNERS} of them."]
        if self.by_held_out <= 1:
            return [
                "First order is enough: longer histories bring no reliable gain on held-out learners.",
                by_bic,
            ]
        loss = self.table["held_out_loss"]
        return [
            f"The map leaves something out: {memory[self.by_held_out]} predict other learners' next action "
            f"with {1 - loss[self.by_held_out] / loss[1]:.1%} less loss than the last action alone.",
            by_bic,
        ]

    def __repr__(self) -> str:
        return "\n".join([*self.sentences, self.table.to_string()])


def order_test(sequences: Sequences, *, seed: int = 0) -> OrderTest:
    """Compare Markov chains of order 0 to 3, all scored on the same events: those that follow another.

    Near a session's start the history is as long as there is one. Each learner is held out once.
    """
    owned = Owned.by_learner(sequences)
    before, size = sequences.transitions, len(sequences.actions)
    if not len(before):
        raise LearnmapError("No session has two actions in a row. Lengthen the session gap.")
    learner, distinct = pd.factorize(owned.event_owner[before])
    learners = len(distinct)
    fold = (np.random.default_rng(seed).permutation(learners) % FOLDS)[learner]
    logliks, losses = [], []
    for loglik, predicted in fit_chains(sequences, fold):
        logliks.append(loglik)
        losses.append(np.bincount(learner, -np.log(predicted)))

    # Every history that can occur, seen or not, as the first-order model counts its parameters.
    histories = np.array([1, *np.cumsum(float(size) ** np.arange(1, HIGHEST_ORDER + 1))])
    table = pd.DataFrame({"loglik": logliks, "df": (histories * (size - 1)).astype(int), "n": len(before)})
    table["bic"] = -2 * table["loglik"] + table["df"] * np.log(len(before))
    held_out = held_out_gains(np.array(losses), np.bincount(learner))
    table = table.join(held_out).rename_axis("order")
    best = int(max(table.index[table["gain_low"] > 0], default=0)) if learners >= FEWEST_LEARNERS else None
    return OrderTest(table, int(table["bic"].idxmin()), best)


def fit_chains(sequences: Sequences, fold: Positions) -> Iterator[tuple[float, Floats]]:
    """For each order from 0: the log-likelihood, and each transition's probability by the other folds."""
    before, size = sequences.transitions, len(sequences.actions)
    target = sequences.codes[before + 1]
    continues = np.zeros(len(sequences.codes), bool)
    continues[before + 1] = True

    history: Positions = np.zeros(len(before), np.int64)
    known, predicted = np.ones(len(before), bool), np.full(len(before), 1 / size)
    for order in range(HIGHEST_ORDER + 1):
        if order:
            earlier = np.maximum(before + 1 - order, 0)
            history = numbered(history * (size + 1) + np.where(known, sequences.codes[earlier], size))[0]
            known &= continues[earlier]
        loglik, predicted = _fit_chain(history, target, size, fold, predicted)
        yield loglik, predicted


def _fit_chain(
    history: Positions, target: Positions, size: int, fold: Positions, shorter: Floats
) -> tuple[float, Floats]:
    cell, cells = numbered(history * size + target)
    slot = fold * len(cells) + cell
    counts = np.bincount(slot, minlength=FOLDS * len(cells)).reshape(FOLDS, -1)
    overall, history_of = counts.sum(axis=0), cells // size
    loglik = float(overall @ np.log(overall / np.bincount(history_of, overall)[history_of]))

    learnt = overall - counts
    totals = np.array([np.bincount(history_of, one) for one in learnt])
    prior = SMOOTHING * np.maximum([np.bincount(history_of, one > 0) for one in learnt], 1)
    place = fold * totals.shape[1] + history
    return loglik, (learnt.take(slot) + prior.take(place) * shorter) / (totals + prior).take(place)


def held_out_gains(losses: Floats, events: Positions) -> pd.DataFrame:
    """From each order's loss for each learner."""
    columns = ["held_out_loss", "gain", "gain_low", "gain_high"]
    learners = len(events)
    if learners < FEWEST_LEARNERS:
        return pd.DataFrame(columns=columns, dtype=float)
    gains = -np.diff(losses, axis=0, prepend=np.nan)
    gain = gains.sum(axis=1) / events.sum()
    error = (gains - gain[:, None] * events).std(axis=1, ddof=1) * np.sqrt(learners) / events.sum()
    margin = special.stdtrit(learners - 1, UPPER) * error
    values = [losses.sum(axis=1) / events.sum(), gain, gain - margin, gain + margin]
    return pd.DataFrame(dict(zip(columns, values, strict=True)))
