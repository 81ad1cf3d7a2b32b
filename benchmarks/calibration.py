"""How often the comparison cries wolf, and how often its intervals hold the truth."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import learnmap as lm
from benchmarks.classes import first_against_rest, random_map, resampled_class, simulated_class, two_periods
from learnmap.pipelines.models.markov import MarkovModel

ACTIONS = 6


class Rates(NamedTuple):
    """Shares of comparisons with each kind of finding."""

    whole_map: float
    any_edge: float
    any_frequency: float


def rates(comparisons):
    found = [
        (one.p <= 0.05, one.edges["significant"].any(), one.frequencies["significant"].any())
        for one in comparisons
    ]
    return Rates(*np.mean(found, axis=0))


def false_alarms(sequences, sizes, splits, rng, **options):
    """Over random splits of a real class."""
    names = sequences.log.learners.index[np.unique(sequences.learner)]
    groupings = (
        pd.Series(np.repeat(["A", "B"], sizes), rng.permutation(names)[: sum(sizes)]) for _ in range(splits)
    )
    return rates(lm.compare(sequences, by, seed=seed, **options) for seed, by in enumerate(groupings))


def activity_false_alarms(typical_sessions, classes, rng, **options):
    """Over simulated classes with one map, whose first 8 learners differ from the rest in activity."""
    maps = [random_map(ACTIONS, rng)] * len(typical_sessions)
    simulated = (simulated_class(maps, _around(typical_sessions, rng), rng) for _ in range(classes))
    return rates(
        lm.compare(one, first_against_rest(one, 8), seed=seed, **options)
        for seed, one in enumerate(simulated)
    )


def edge_coverage(sequences, classes, rng, **options):
    truth = MarkovModel(sequences).probabilities.stack()
    tables = (lm.intervals(resampled_class(sequences, 30, rng), **options).edges for _ in range(classes))
    return _covered(pd.concat(tables).set_index(["from", "to"]), truth).mean()


def centrality_coverage(sequences, classes, rng):
    tables = (lm.centralities(resampled_class(sequences, 30, rng)) for _ in range(classes))
    return _covered(pd.concat(tables), lm.centralities(sequences)["value"]).groupby("measure").mean()


def difference_coverage(sizes, classes, rng, *, paired=False, **options):
    """For two groups with different maps, or for two periods in which each learner keeps their own map."""
    usual = random_map(ACTIONS, rng)
    changed = usual if paired else 0.7 * usual + 0.3 * random_map(ACTIONS, rng)
    tables = []
    for _ in range(classes):
        one = simulated_class([changed] * sizes[0] + [usual] * sizes[1], _around([12] * sum(sizes), rng), rng)
        if paired:
            tables.append(lm.compare(two_periods(one), periods="2024-02-01", **options).edges)
        else:
            tables.append(lm.compare(one, first_against_rest(one, sizes[0]), **options).edges)
    truth = pd.DataFrame(changed - usual, one.actions, one.actions).stack()
    return _covered(pd.concat(tables).set_index(["from", "to"]), truth).mean()


def _around(typical, rng):
    return np.ceil(rng.lognormal(np.log(typical), 0.7)).astype(int)


def _covered(table, truth):
    table = table[["low", "high"]].assign(truth=truth.reindex(table.index).to_numpy()).dropna()
    return table["truth"].between(table["low"] - 1e-12, table["high"] + 1e-12)
