import numpy as np
import pytest

import learnmap as lm
from benchmarks.classes import hidden_class, random_map
from benchmarks.planted import planted_sessions
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.states import STATES


def counts(sessions, states):
    """By BIC, and as proposed."""
    selection = lm.fit(sessions, states=states, starts=8)
    return [len(fit.model.states()) for fit in (selection.best, lm.propose_states(selection))]


def test_a_small_class_gets_what_bic_takes():
    assert counts(hidden_class(3, 2_000, np.random.default_rng(0)), [4, 2, 3]) == [3, 3]


def test_differences_between_learners_make_no_more_states():
    sessions = hidden_class(3, 20_000, np.random.default_rng(0), likeness=10)
    assert counts(sessions, range(2, 5)) == [4, 3]


def test_only_numbers_of_states_are_proposed():
    with pytest.raises(lm.LearnmapError, match="numbers of states"):
        lm.propose_states(lm.fit(lm.sequences(["abab", "aabb"]), clusters=[1, 2], starts=1))


def test_a_plain_chain_gets_no_states_and_real_phases_do():
    random = np.random.default_rng(0)
    chain, _ = planted_sessions([(random_map(5, random), 8)], random, learners=15)
    for sessions, verdict in ((chain, "chain"), (hidden_class(3, 2_000, random), "adds")):
        chosen = Analysis(sessions=sessions).require(STATES)
        assert (chosen.worth.verdict, chosen.is_shown) == (verdict, verdict == "adds")
        assert chosen.candidates["loglik"][0] == pytest.approx(lm.markov(sessions).loglik)
