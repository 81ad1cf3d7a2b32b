"""The methods text of a notebook's results says what was run, and nothing else."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.reports.methods import methods

pytestmark = pytest.mark.usefixtures("compiled_engine")


@pytest.fixture(scope="module")
def log():
    """Twelve learners with four sessions of eight events, an hour apart. One has no grade."""
    step = np.tile(np.arange(32), 12)
    events = pd.DataFrame(
        {
            "learner": np.repeat([f"s{number}" for number in range(12)], 32),
            "action": np.random.default_rng(0).choice(["read", "quiz", "forum"], len(step)),
            "time": pd.Timestamp("2025-03-03") + pd.to_timedelta(step + step // 8 * 60, "min"),
        }
    )
    grades = pd.DataFrame({"learner": events["learner"].unique(), "Grade": [*range(11), None]})
    return lm.read_log(events, learners=grades)


def test_sessions_tell_how_they_were_filtered_cut_and_selected(log):
    sessions = log.filter(attributes=[lm.AttributeFilter("Grade", low=5)]).sessions(
        gap="20min", min_length=2, max_length=5
    )
    text = lm.methods(sessions)
    for fact in ("Grade from 5", "over 20min", "fewer than 2", "after 5 events", "120 events of 6 learners"):
        assert fact in text
    assert not any(word in text for word in ("Markov", "selection", "simulated"))
    assert "Of the 24 sessions, only a selection" in lm.methods(sessions.select(sessions.numbers == 1))
    assert "over 15min" in lm.methods(log.sessions())
    assert lm.methods(lm.markov(sessions), lm.markov(log.sessions())).count("The data were") == 2


def test_a_fit_tells_its_settings(log):
    sessions = log.sessions()
    never = lm.Parameters(emissions=[[0, 1, 1], [1, 1, 1]])
    hidden = lm.fit(sessions, states=2, left_to_right=True, allowed=never, starts=3, seed=7)
    text = lm.methods(hidden)
    for fact in (
        "of 2 states, left to right, with 1 other fixed zero,",
        "seed 7",
        "of 3 starts",
        "Rabiner, L",
    ):
        assert fact in text
    assert not any(word in text for word in ("first state", "Viterbi", "chose", "clustered", "weighted"))
    assert lm.methods(hidden, lm.hidden_states(hidden)).count("Viterbi") == 1
    assert "without fitting" in lm.methods(hidden.model.score(sessions))

    mixture = lm.fit(sessions, clusters=2, per="learner", covariates="Grade", weights=[2] * 48, starts=2)
    text = lm.methods(sessions, mixture, lm.compare(sessions, by="Grade", draws=500, seed=4))
    assert text.count("The data were") == 1
    for fact in (
        "Learners were clustered",
        "left out 1 learner",
        "were weighted",
        "500 permutations",
        "seed 4",
    ):
        assert fact in text


def test_a_choice_is_put_down_to_whoever_made_it(log):
    tried = lm.fit(log.sessions(), clusters=[1, 2, 4], folds=2, starts=2)
    other = next(fit for fit in tried.fits if fit is not tried.best)
    assert "mixtures of 1, 2 and 4 Markov chains" in lm.methods(tried)
    assert "held-out learners (2 folds) chose" in lm.methods(tried)
    assert lm.methods(tried, tried.best) == lm.methods(tried)
    assert "The analyst chose" in lm.methods(tried, other)
    assert "held-out" not in lm.methods(tried, other)
    assert "no cluster under 2%" in lm.methods(lm.clusters(tried))


def test_a_recipe_and_its_results_give_the_same_words(log):
    recipe = {
        "clusters": {"most": 2, "seed": 3},
        "states": {"states": 2, "starts": 2, "one_start_state": True},
        "intended": {"path": ["read", "quiz"], "allow": "anything"},
    } | {name: {"skip": True} for name in ("attention", "intervals", "centralities", "outcomes")}
    found = lm.analyse(log.filter(attributes=[lm.AttributeFilter("Grade", high=9)]), recipe=recipe)
    text = lm.methods(found.map, found.clusters, found.states, found.conformance)
    assert text == found.methods
    assert "starting in the first state" in text
    assert "Grade up to 9" in text and "A plain Markov chain" in text
    assert "learners chosen by a hidden attribute." in methods(found.shown())[0][0]


def test_what_has_no_text_is_refused(log):
    grades = lm.StrategyGrades(column="Grade", values=None, table=None, p=0.5, circular=False)
    assert "Kruskal" in lm.methods(log.sessions(), grades)
    assert "Kruskal" not in lm.methods(log.sessions(), replace(grades, p=np.nan))
    for results, remedy in [
        ((), "Give the results"),
        ((log,), "Give sessions"),
        ((grades,), "sessions first"),
    ]:
        with pytest.raises(lm.LearnmapError, match=remedy):
            lm.methods(*results)
