from collections import Counter, defaultdict

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

import learnmap as lm
from benchmarks.bench_patterns import recovery
from learnmap.pipelines.logs.from_lists import sequences_from_codes
from learnmap.pipelines.patterns import clustering, discovery, network, training
from learnmap.pipelines.patterns.against_markov import judge, split_learners
from learnmap.pipelines.patterns.clustering import Candidate
from learnmap.pipelines.patterns.settings import Settings
from learnmap.pipelines.patterns.trace import trace_of


@pytest.fixture(autouse=True)
def few_windows(monkeypatch):
    monkeypatch.setattr(discovery, "SHOWN", 300)


def test_the_essay_tasks_processes_are_recovered_better_than_by_counts(found):
    ours, *by_counts = recovery(found)
    assert ours > max(*by_counts, 0.75)
    assert len(found.table) == 7
    assert found.worth.wins


def test_noise_cannot_be_predicted_though_each_duration_betrays_its_action_and_runs_repeat():
    codes = np.random.default_rng(0).integers(4, size=3_000)
    pauses = 4**codes
    times = np.datetime64("2025-01-06", "us") + (pauses.cumsum() - pauses).astype("m8[s]")
    sessions = sequences_from_codes(codes, np.full(30, 100), list("abcd"), times=times)
    steps = []
    first = lm.find_patterns(sessions, clusters=3, progress=steps.append)
    assert first.worth.lstm > np.log(4) - 0.02
    assert not first.worth.wins
    assert "too small" in first.worth.sentence
    assert len(first.curve) < Settings.rounds
    assert [step.fraction for step in steps] == sorted(step.fraction for step in steps)

    # One seed gives one network, so clustering it again is the same as starting anew.
    other = lm.find_patterns(sessions, clusters=4)
    again = discovery.cluster_again(other, sessions, Settings(clusters=3), lambda *_: None)
    assert again.model.to_json() == first.model.to_json()
    assert again.candidates == first.candidates
    np.testing.assert_array_equal(again.stretches.cluster, first.stretches.cluster)
    np.testing.assert_array_equal(again.points, first.points)


def test_packed_losses_are_those_of_a_plain_lstm_on_each_sequence_alone():
    rng = np.random.default_rng(0)
    lists = [rng.choice(list("abc"), length).tolist() for length in (70, 2, 45, 33, 60)]
    trace = trace_of(lm.sequences(lists), idle=300, merge_repeats=False)
    codes, offsets = trace.sequences.codes, trace.sequences.offsets
    pace = rng.normal(size=len(codes)).astype(np.float32)
    lstm = network.from_weights(rng.normal(0, 0.3, 623).astype(np.float32), 3, 4)
    cell, expected = lstm.cell, np.full(len(codes), np.nan)
    points, directions, from_input, from_state, bias, head, offset = map(
        np.asarray,
        (
            lstm.points,
            lstm.directions,
            cell.weight_ih,
            cell.weight_hh,
            cell.bias,
            lstm.head.weight,
            lstm.head.bias,
        ),
    )
    for at in trace.sequences.transitions:
        if at in offsets:
            state = memory = np.zeros(4)
        gates = (
            from_input @ (points[codes[at]] + pace[at] * directions[codes[at]]) + from_state @ state + bias
        )
        enter, keep, _, leave = np.split(1 / (1 + np.exp(-gates)), 4)
        memory = keep * memory + enter * np.tanh(gates[8:12])
        state = leave * np.tanh(memory)
        logits = head @ state + offset
        expected[at] = np.log(np.exp(logits).sum()) - logits[codes[at + 1]]
    np.testing.assert_allclose(training.losses(lstm, trace, pace, np.arange(5)), expected, atol=1e-4)


def test_chains_are_scored_on_the_networks_actions_and_learn_from_nobody_held_out():
    sessions = lm.demo_course().sessions()
    split = split_learners(sessions, 0)
    learners = [set(sessions.learner[part]) for part in split]
    assert sum(map(len, learners)) == len(set.union(*learners)) == 120

    lists, seen = sessions.to_lists(), defaultdict(Counter)

    def histories(one, at):
        return [(order, *one[max(at - order, 0) : at]) for order in range(4)]

    for one in (lists[number] for number in (*split.learn, *split.stop)):
        for at in range(1, len(one)):
            for history in histories(one, at):
                seen[history][one[at]] += 1
    losses, lstm = [], np.full(len(sessions.codes), np.nan)
    for number in split.test:
        for at in range(1, len(one := lists[number])):
            lstm[sessions.offsets[number] + at - 1] = 2.5
            chances = [1 / len(sessions.actions)]
            for after in (seen[history] for history in histories(one, at)):
                prior = 3 * max(len(after), 1)
                chances.append((after[one[at]] + prior * chances[-1]) / (after.total() + prior))
            losses.append(-np.log(chances[2:]))
    worth = judge(sessions, lstm)
    assert worth.chains == pytest.approx(np.mean(losses, axis=0))
    assert (worth.lstm, worth.actions, worth.learners, worth.wins) == (2.5, len(losses), 24, False)


def test_the_chains_match_the_published_figures_on_the_real_course(shared):
    sessions = lm.read_log(shared / "data/book/Events.xlsx").sessions()
    worth = judge(sessions, np.where(sessions.event_learner % 5 == 0, 1.0, np.nan))
    assert worth.chains[::2] == pytest.approx((1.267, 1.155), abs=0.03)


def test_silhouettes_are_scikit_learns(found):
    expected = silhouette_samples(found.embeddings, found.pattern.codes, metric="cosine")
    np.testing.assert_allclose(found.windows["silhouette"], expected, atol=1e-4)


def test_an_unstable_number_of_clusters_is_not_proposed():
    assert clustering.proposed([Candidate(3, 0.4, 0.9), Candidate(4, 0.6, 0.5), Candidate(5, 0.5, 0.8)]) == 5
    assert clustering.proposed([Candidate(3, 0.4, 0.6), Candidate(4, 0.6, 0.5)]) == 3


def test_the_write_ups_preset_gives_way_to_what_is_asked():
    settings = Settings(preset="flora", clusters=9).with_preset()
    assert (settings.dimensions, settings.clusters) == (512, 9)
    assert Settings(preset="flora").with_preset().clusters == 36


@pytest.mark.parametrize(
    ("lists", "settings", "cause"),
    [
        (["abcabc" * 9] * 2, {}, "at least 3 learners"),
        (["a" * 30] * 5, {}, "only one kind of action"),
        (["ab"] * 20, {}, "0 windows of 3"),
        (["abc" * 9] * 5, {"window": 1}, "from 2 to 50"),
        (["abc" * 9] * 5, {"dimensions": 4_096}, "from 4 to 512"),
        (["abc" * 9] * 5, {"idle": 0}, "above zero"),
        (["abc" * 9] * 5, {"preset": "large"}, "no preset"),
    ],
)
def test_what_cannot_work_is_refused_before_training(lists, settings, cause):
    with pytest.raises(lm.LearnmapError, match=cause):
        lm.find_patterns(lm.sequences([list(one) for one in lists]), **settings)
