"""How often the comparison cries wolf, and how often its intervals hold the truth."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

import learnmap as lm
from benchmarks.classes import first_against_rest, random_map, resampled_class, simulated_class, two_periods
from learnmap.pipelines.inference.comparison.pair_tests import whole_test
from learnmap.pipelines.inference.comparison.pairing import Pairing
from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.inference.tallies import edge_tally, initial_tally, stack
from learnmap.pipelines.models.markov import MarkovModel

ACTIONS = 6
DRAWS, WIDE_DRAWS = 199, 399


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


def map_tally(grouping):
    return stack([edge_tally(grouping.owned, "events"), initial_tally(grouping.owned, "events")])


def whole_map_p(sessions, options, rng):
    """Return the p of `lm.compare` without its slower tables. No transition is reliable unless the map is."""
    grouping = lm.groups(sessions, **options)
    return whole_test(map_tally(grouping), Pairing(grouping, 0, 1), DRAWS, rng).p


def share_found(study, learners, effect, runs, rng):
    """Return the share of simulated studies with a finding. One that is refused has none."""
    found = 0
    for _ in range(runs):
        with suppress(lm.LearnmapError):
            found += whole_map_p(*study(learners, effect, rng), rng) <= ALPHA
    return found / runs


def shuffled_alarms(sessions, outcome, options, runs, rng):
    """Return the share of findings in a real course whose outcomes are dealt out anew each time."""
    shuffles = (pd.Series(rng.permutation(outcome), outcome.index) for _ in range(runs))
    return np.mean([whole_map_p(sessions, {"by": by, **options}, rng) <= ALPHA for by in shuffles])


def g_test_p(tally, first, rng):
    """Return the p of the G statistic under plain permutations of learners, as a yardstick."""
    labels = rng.permuted(np.tile(np.arange(tally.learners) < first, (WIDE_DRAWS + 1, 1)), axis=1).T * 1.0
    labels[:, 0] = np.arange(tally.learners) < first
    numbers = np.arange(tally.totals.sum() + 1)
    entropy, g = special.xlogy(numbers, numbers), 0
    for counts, sign in ((tally.counts, 1), (tally.totals, -1)):
        one = (counts @ labels).astype(int)
        g += sign * (entropy[one] + entropy[counts.sum(axis=1).astype(int)[:, None] - one]).sum(axis=0)
    return np.mean(g >= g[0] - 1e-9)


def power_beside_g(maps, runs, rng):
    """Return our power and the G statistic's on the same classes, of 30 learners for each of two `maps`."""
    p = []
    for _ in range(runs):
        one, other = maps(rng)
        sessions = simulated_class([one] * 30 + [other] * 30, _around([20] * 60, rng), rng)
        grouping = lm.groups(sessions, first_against_rest(sessions, 30))
        tally = map_tally(grouping)
        p.append((whole_test(tally, Pairing(grouping, 0, 1), WIDE_DRAWS, rng).p, g_test_p(tally, 30, rng)))
    return np.mean(np.array(p) <= ALPHA, axis=0)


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
