import pickle
from concurrent.futures import Executor, Future

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import learnmap as lm
from learnmap.pipelines.logs.from_lists import sequences_from_codes
from learnmap.pipelines.models.kernels.em import scores, step
from learnmap.pipelines.models.search import racing as search
from learnmap.pipelines.models.search.racing import Ground
from learnmap.pipelines.models.search.starts import at_random

TRUTH = lm.Parameters(
    initial=[0.7, 0.3], transitions=[[0.9, 0.1], [0.2, 0.8]], emissions=[[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]]
)


@pytest.fixture(scope="module")
def hmm():
    return lm.make_model(lm.sequences(["abc"]), TRUTH, states=2)


@pytest.fixture(scope="module")
def small(hmm):
    return hmm.simulate([15] * 40, learners=[f"Secret name {index // 4}" for index in range(40)])


class Distant(Executor):
    """Sends everything through pickle, as a cluster would."""

    def __init__(self):
        self.sent = []

    def submit(self, function, *arguments):
        self.sent.append(pickle.dumps((function, arguments)))
        function, arguments = pickle.loads(self.sent[-1])
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(function(*arguments))))
        return future


@pytest.mark.parametrize(
    "options", [{"states": 3}, {"clusters": 3, "starts": 21}, {"clusters": 2, "folds": 3}]
)
def test_the_answer_is_the_same_on_any_workers(small, options):
    distant = Distant()
    places = [{"workers": 1}, {"workers": 5}, {"executor": distant}]
    first, *others = [lm.fit(small, seed=3, **options, **place) for place in places]
    for other in others:
        assert other.model.to_json() == first.model.to_json()
        assert (other.search, other.held_out) == (first.search, first.held_out)
    assert distant.sent
    assert not any(b"Secret" in message or b"pandas" in message for message in distant.sent)


def test_an_explicit_number_of_starts_all_converge(small):
    fit = lm.fit(small, states=2, starts=19)
    assert (fit.starts, fit.search.perturbed, fit.converged) == (19, 0, True)
    assert fit.starts_at_best > 10


def test_a_few_long_sequences_are_sampled_within(hmm, monkeypatch):
    monkeypatch.setattr(search, "SAMPLE_SIZE", 4000)
    sequences = hmm.simulate([20_000, 3, 9_001, 500])
    fit = lm.fit(sequences, states=2)
    assert fit.search.sampled
    assert fit.loglik == pytest.approx(lm.fit(sequences, states=2, start=TRUTH, starts=1).loglik, abs=1e-3)
    assert not lm.fit(sequences, states=2, one_start_state=True).search.sampled


@pytest.mark.parametrize("sample_size", [search.SAMPLE_SIZE, 4000])
def test_simulated_parameters_are_recovered(hmm, monkeypatch, sample_size):
    monkeypatch.setattr(search, "SAMPLE_SIZE", sample_size)
    sequences = hmm.simulate([25] * 1200)
    fit = lm.fit(sequences, states=2)
    np.testing.assert_allclose(fit.model.vector, hmm.vector, atol=0.04)
    assert fit.search.sampled == (sample_size == 4000)
    assert fit.converged
    assert fit.loglik == pytest.approx(lm.fit(sequences, states=2, start=TRUTH, starts=1).loglik, abs=1e-3)
    assert np.mean(fit.paths().codes == sequences.log.events["simulated state"].cat.codes) > 0.8


def test_clusters_of_learners_are_recovered(two_habits):
    model, sequences = two_habits(200, each=6, per="learner")
    fit = lm.fit(sequences, clusters=2, covariates="x", per="learner")
    truth = sequences.log.events.groupby("learner")["simulated cluster"].first()
    assert fit.assignments.index.tolist() == truth.index.tolist()
    assert np.mean(fit.assignments.to_numpy() == truth.to_numpy()) > 0.97
    np.testing.assert_allclose(fit.transitions(1), model.transitions(1), atol=0.04)


def test_weights_count_as_repeats():
    lists, weights = ["abab", "aab", "bbba", "ba", "aaaa"], [3, 1, 2, 1, 4]
    weighted = lm.fit(lm.sequences(lists), clusters=2, weights=weights)
    repeated = lm.fit(lm.sequences(np.repeat(lists, weights)), clusters=2)
    assert weighted.bic == pytest.approx(repeated.bic)
    pd.testing.assert_frame_equal(weighted.classification, repeated.classification)
    by_column = lm.fit(lm.sequences(lists, attributes=pd.DataFrame({"w": weights})), clusters=2, weights="w")
    assert by_column.loglik == weighted.loglik


def test_fixed_zeros_stay_and_lower_df(small):
    fit = lm.fit(small, states=3, left_to_right=True, one_start_state=True)
    assert not np.tril(fit.transitions(), -1).any()
    assert fit.model.initial().tolist() == [1, 0, 0]
    assert fit.df == 3 + 6


def test_zeros_among_starting_values_are_not_fixed(small):
    fit = lm.fit(small, states=2, start=lm.Parameters(transitions=[[1, 0], [0.5, 0.5]]), starts=1)
    assert fit.df == 7


def test_held_out_likelihood_is_that_of_learners_never_seen():
    lists, learners = ["aab", "ab", "bba", "bab", "ac"], ["x", "x", "y", "y", "z"]
    expected = 0
    for learner in "xyz":
        counts = pd.DataFrame(1 / 3, list("^abc"), list("abc"))
        moves = [
            (owner, *pair)
            for owner, one in zip(learners, lists, strict=True)
            for pair in zip("^" + one, one, strict=False)
        ]
        for owner, before, after in moves:
            counts.loc[before, after] += owner != learner
        chances = counts.div(counts.sum(axis=1), axis=0)
        expected += sum(
            np.log(chances.loc[before, after]) for owner, before, after in moves if owner == learner
        )
    fit = lm.fit(lm.sequences(lists, learners=learners), folds="leave-one-out")
    assert fit.held_out == pytest.approx(expected)


def test_selection_finds_the_true_size(hmm):
    selection = lm.fit(hmm.simulate([20] * 100), states=range(1, 5), folds=4)
    assert selection.criterion == "held_out"
    assert selection.best is selection.fits[1]
    assert selection.table["bic"].idxmin() == 1
    assert (selection.table["held_out"] < selection.table["loglik"]).all()


def test_progress_rises_to_one(small):
    seen = []
    lm.fit(small, states=[2, 3], progress=lambda progress: seen.append(progress.fraction))
    assert len(seen) > 4
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_cancel(small):
    seen = []
    with pytest.raises(lm.Cancelled):
        lm.fit(small, states=range(2, 9), progress=seen.append, cancel=lambda: len(seen) > 2)
    assert seen[-1].fraction < 0.5


@pytest.mark.parametrize("starts", [None, 500])
def test_with_no_time_there_is_still_a_fit_that_says_so(small, starts):
    with pytest.warns(lm.ConvergenceWarning, match="4 states. The time limit") as caught:
        fit = lm.fit(small, states=4, time_limit=1e-9, starts=starts)
    assert caught[0].filename == __file__
    assert np.isfinite(fit.loglik)
    assert (fit.converged, fit.search.timed_out, fit.starts) == (False, True, 8)
    assert "time limit" in str(fit.summary())


@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=6), max_size=5),
    st.integers(1, 4),
    st.sampled_from([None, 1, 3]),
)
def test_no_tiny_log_ends_in_an_exception_or_nan(lists, clusters, states):
    table = pd.DataFrame({"x": np.arange(len(lists) + 1) % 2})
    sequences = lm.sequences([["a"], *lists], attributes=table)
    fit = lm.fit(sequences, clusters=clusters, states=states, covariates="x" if clusters > 1 else None)
    tables = [fit.model.vector, fit.posterior, fit.classification, fit.state_probabilities(filtered=True)]
    assert all(np.isfinite(np.asarray(table)).all() for table in tables)
    assert fit.loglik < 1e-9
    assert "nan" not in str(fit.summary()).lower()
    if clusters > 1:
        assert not fit.coefficients().isna().any(axis=None)


def test_an_action_with_no_exits_has_no_data():
    fit = lm.fit(lm.sequences(["abab", "aabz", "bbaa"]), clusters=2)
    assert not fit.transitions(0).loc["z"].any()
    assert "no data" in str(fit.summary())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clusters": 0}, "from 1 to 50"),
        ({"states": 2.5}, "whole number"),
        ({"states": range(10**9)}, "candidate"),
        ({"clusters": []}, "candidate"),
        ({"states": 2, "starts": 10**6}, "starts"),
        ({"states": 2, "folds": 11}, "hold out 10 learners"),
        ({"states": 2, "criterion": "held_out"}, "folds"),
        ({"clusters": 2, "per": "class"}, "sequence or to a learner"),
        ({"clusters": 2, "weights": [1, 2]}, "40 positive numbers"),
        ({"clusters": 2, "per": "learner", "weights": range(1, 41)}, "one weight"),
        ({"clusters": 2, "left_to_right": True}, "hidden states"),
        ({"clusters": 2, "allowed": lm.Parameters(transitions=np.eye(3))}, "impossible"),
        ({"states": 2, "start": lm.Parameters(initial=[1, 1, 1])}, "must be 2 numbers"),
        ({"states": 2, "states_per_cluster": [2, 3]}, "Give only them"),
    ],
)
def test_mistakes_are_explained(small, options, message):
    with pytest.raises(lm.LearnmapError, match=message):
        lm.fit(small, **options)


@pytest.mark.filterwarnings("ignore::learnmap.ConvergenceWarning")
@pytest.mark.parametrize(("states", "channels"), [(2, 1), (5, 1), (9, 1), (3, 2)])
def test_phrases_change_no_step_of_em(states, channels):
    random = np.random.default_rng(states)
    lengths = np.array([1, 2, 3000, *random.integers(1, 40, 300)])
    codes = random.choice([-1, 0, 1, 2], lengths.sum(), p=[0.03, 0.8, 0.12, 0.05])
    columns = pd.DataFrame({"tool": random.choice(["x", "y"], len(codes), p=[0.9, 0.1])})
    sessions = sequences_from_codes(codes, lengths, list("abc"), columns=columns)
    fit = lm.fit(sessions, states=states, channels=["action", "tool"][:channels], starts=1, time_limit=1e-9)
    shape, units = fit.model.shape, fit.data.distinct
    weights = random.choice([0, 1, 2.5], len(units.profile))
    starts = at_random(shape, fit.model.vector, 8, random)
    # The least likely model that EM can reach must not underflow either.
    starts[0, : len(shape.allowed)] = 1e-14
    starts[0, shape.rows_at[1:] - 1] = 1
    shorter = Ground(units, weights).to_climb(shape)
    assert len(shorter[0].events) < len(units.events) / 2
    plain = step(shape, units, weights, starts)
    logliks, improved = scores(shape, *shorter, starts)
    assert logliks == pytest.approx(plain.logliks @ weights, rel=1e-12)
    assert improved == pytest.approx(plain.improved, abs=1e-10)
