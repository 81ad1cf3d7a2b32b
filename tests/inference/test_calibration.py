"""Small seeded runs of the checks that `python -m benchmarks designs compare` makes in full."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import learnmap as lm
from benchmarks.calibration import difference_coverage, edge_coverage, rates, share_found, shuffled_alarms
from benchmarks.classes import first_against_rest, random_map, simulated_class
from benchmarks.studies import STUDIES

MOST_ALARMS = 0.05


def within_error(runs):
    """The test is exact, so its rate in a simulation lies on either side of 5%."""
    return stats.binom.ppf(0.99, runs, MOST_ALARMS) / runs


@pytest.fixture(scope="module")
def edify(shared):
    return lambda name: lm.read_log(shared / "data" / "moodle" / f"edify_{name}.csv").sessions()


def unequal_class(learners, rng):
    """A simulated class with no groups, whose learners differ in habits and in activity."""
    sessions = np.ceil(rng.lognormal(2.5, 0.7, learners)).astype(int)
    return simulated_class([random_map(5, rng)] * learners, sessions, rng)


def test_at_most_one_in_twenty_of_all_splits_of_a_class_differ(rng):
    # Every way to halve the class is tried, so this rate has no sampling error.
    sessions = unequal_class(10, rng)
    names = sessions.log.learners.index
    halves = [names.isin([names[0], *others]) for others in combinations(names[1:], 4)]
    found = rates(lm.compare(sessions, pd.Series(half, names), draws=1_000) for half in halves)
    assert max(found) <= MOST_ALARMS


def test_random_splits_of_a_real_course_rarely_differ(edify, rng):
    sessions = edify("f19")
    outcome = first_against_rest(sessions, 8)
    assert 0.02 <= shuffled_alarms(sessions, outcome, {}, 300, rng) <= within_error(300)


def test_no_design_falls_into_its_trap_and_each_finds_a_large_effect(rng):
    alarms = [share_found(study, 40, 0, 25, rng) for study in STUDIES.values()]
    assert max(alarms) <= within_error(25)
    assert np.mean(alarms) <= within_error(25 * len(alarms))
    assert min(share_found(study, 40, 1.5, 2, rng) for study in STUDIES.values()) == 1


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
