"""Small seeded runs of the checks that `python -m benchmarks compare` makes in full."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import learnmap as lm
from benchmarks.calibration import activity_false_alarms, difference_coverage, edge_coverage, rates
from benchmarks.classes import first_against_rest, random_map, simulated_class
from learnmap.pipelines.inference.comparison.contrast import Contrast
from learnmap.pipelines.inference.comparison.design import Units
from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.inference.comparison.whole_map import whole_map_test
from learnmap.pipelines.inference.tallies import edge_tally, initial_tally, stack

# The README's promise. Every run is seeded, and the long-run rates (1% to 4.6%) are in docs/benchmarks.md.
MOST_ALARMS = 0.05


@pytest.fixture(scope="module")
def edify(shared):
    return lambda name: lm.read_log(shared / "data" / "moodle" / f"edify_{name}.csv").sessions()


def whole_map_p(sessions, sizes, splits, rng):
    """Return the p of `lm.compare` for random splits, without its slower intervals and tables."""
    owned = lm.groups(sessions, first_against_rest(sessions, sizes[0])).owned
    tally, count = stack([edge_tally(owned, "events"), initial_tally(owned, "events")]), sum(sizes)
    units = Units(np.arange(count), np.zeros(count, int), np.empty((count, 0)))
    p = []
    for _ in range(splits):
        dealt = tally.of(rng.permutation(tally.learners)[:count])
        contrast = Contrast(
            units=units, compared=np.repeat([1.0, 0.0], sizes), activity=dealt.totals.sum(axis=0)
        )
        p.append(whole_map_test(dealt, contrast, draws=199, rng=rng).p)
    return np.array(p)


def unequal_class(learners, rng):
    """A simulated class with no groups, whose learners differ in habits and in activity."""
    sessions = np.ceil(rng.lognormal(2.5, 0.7, learners)).astype(int)
    return simulated_class([random_map(5, rng)] * learners, sessions, rng)


def test_at_most_one_in_twenty_of_all_splits_of_a_class_differ(rng):
    # Every way to halve the class is tried, so this rate has no sampling error.
    sessions = unequal_class(10, rng)
    names = sessions.log.learners.index
    halves = [names.isin([names[0], *others]) for others in combinations(names[1:], 4)]
    found = rates(lm.compare(sessions, pd.Series(half, names), draws=2_000) for half in halves)
    assert max(found) <= MOST_ALARMS


def test_random_splits_of_a_simulated_class_rarely_differ(rng):
    p = whole_map_p(unequal_class(30, rng), (8, 22), 1_000, rng)
    assert 0.02 <= np.mean(p <= ALPHA) <= MOST_ALARMS


def test_random_splits_of_real_courses_rarely_differ(edify, rng):
    p = [whole_map_p(edify(name), sizes, 600, rng) for name, sizes in [("f19", (8, 22)), ("sp18", (17, 18))]]
    assert 0.02 <= np.mean(np.concatenate(p) <= ALPHA) <= MOST_ALARMS


def test_a_quiet_small_group_is_not_a_different_map(rng):
    found = activity_false_alarms(np.repeat([3, 16], [8, 22]), 100, rng, draws=500)
    assert max(found.whole_map, found.any_edge) <= MOST_ALARMS


def test_a_busy_small_group_is_not_a_different_map(rng):
    # Permutations alone raise an alarm in about one such class in nine.
    found = activity_false_alarms(np.repeat([16, 3], [8, 22]), 150, rng, draws=300, weight="learners")
    assert found.whole_map <= 0.06  # 150 classes measure a long-run rate near 5% only this closely


def test_intervals_cover_with_30_learners(edify, rng):
    assert 0.93 <= edge_coverage(edify("f19"), 60, rng, draws=500) <= 0.99


@pytest.mark.parametrize("paired", [False, True])
def test_intervals_of_differences_cover(paired, rng):
    assert 0.92 <= difference_coverage((8, 22), 40, rng, paired=paired, draws=500) <= 0.98


def test_p_is_uniform_when_a_large_class_is_drawn_in_strata(rng):
    sessions = lm.sequences([["a"]] * 600)
    counts = pd.DataFrame(rng.poisson(rng.lognormal(1, 1, (600, 1)), (600, 500)))
    p = lm.compare_counts(counts, lm.groups(sessions, first_against_rest(sessions, 150)), draws=1_000).table[
        "p"
    ]
    assert stats.kstest(p, "uniform").pvalue > 0.01
