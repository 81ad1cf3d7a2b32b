"""The kernels against enumeration and hmmlearn."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.models.kernels.em import Climbs, climb


def random_case(coded, seed):
    """Any of the models, with gaps, unequal lengths, a covariate and learners of two sequences."""
    random = np.random.default_rng(seed)
    hidden, per = seed % 2, ("sequence", "learner")[seed // 2 % 2]
    symbols = [3, 2][: 1 + (seed % 3 == 0 and hidden)]
    sizes = random.integers(1, 4, random.integers(1, 4)).tolist()
    sizes = sizes if hidden else [3] * len(sizes)
    lengths = random.integers(1, 5, 6)
    data = [
        [[None if random.random() < 0.3 else random.integers(size) for _ in range(n)] for n in lengths]
        + [list(range(size)) + [0] * (3 - size)]
        for size in symbols
    ]
    table = pd.DataFrame({"x": random.normal(size=4)})
    sequences = coded(data, symbols, learners=[0, 0, 1, 1, 2, 2, 3], attributes=table)
    names = ["action", "other"][: len(symbols)]
    emissions = {
        name: [random.dirichlet(np.ones(width), size) for size in sizes]
        for name, width in zip(names, symbols, strict=True)
    }
    parameters = lm.Parameters(
        initial=[random.dirichlet(np.ones(size)) for size in sizes],
        transitions=[random.dirichlet(np.ones(size), size) for size in sizes],
        emissions=emissions if hidden else None,
        coefficients=random.normal(size=(2, len(sizes))),
    )
    shape = {"states_per_cluster": sizes} if hidden else {"clusters": len(sizes)}
    model = lm.make_model(sequences, parameters, channels=names, covariates="x", per=per, **shape)
    prior = np.exp(np.column_stack([np.ones(4), table["x"]]) @ parameters.coefficients)
    units = [[0, 1], [2, 3], [4, 5], [6]] if per == "learner" else [[index] for index in range(7)]
    priors = [prior[unit[0] // 2] / prior[unit[0] // 2].sum() for unit in units]
    events = [list(zip(*(channel[index] for channel in data), strict=True)) for index in range(7)]
    return model.score(sequences), parameters, [[events[index] for index in unit] for unit in units], priors


def every_path(parameters, unit, prior):
    """The joint probability of each (cluster, path) and the unit's events."""
    joint = {}
    opens = [step == 0 for sequence in unit for step in range(len(sequence))]
    events = [event for sequence in unit for event in sequence]
    for cluster, (initial, moves) in enumerate(zip(parameters.initial, parameters.transitions, strict=True)):
        emits = (
            [each[cluster] for each in parameters.emissions.values()] if parameters.emissions else [np.eye(3)]
        )
        for path in product(range(len(initial)), repeat=len(events)):
            chance = prior[cluster]
            for step, state in enumerate(path):
                chance *= initial[state] if opens[step] else moves[path[step - 1], state]
                for matrix, symbol in zip(emits, events[step], strict=True):
                    chance *= 1 if symbol is None else matrix[state, symbol]
            joint[cluster, path] = chance
    return joint


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_enumeration(coded, seed):
    scored, parameters, units, priors = random_case(coded, seed)
    first = scored.model.shape.first_state
    smoothed, filtered, logliks, best = [], [], [], []

    def marginal(joint, step):
        states = [first[cluster] + path[step] for cluster, path in joint]
        return np.bincount(states, list(joint.values()), first[-1]) / sum(joint.values())

    for unit, prior in zip(units, priors, strict=True):
        joint = every_path(parameters, unit, prior)
        logliks.append(np.log(sum(joint.values())))
        best.append(np.log(max(joint.values())))
        smoothed += [marginal(joint, step) for step in range(sum(map(len, unit)))]
        for index, sequence in enumerate(unit):
            for step in range(len(sequence)):
                filtered.append(
                    marginal(every_path(parameters, [*unit[:index], sequence[: step + 1]], prior), -1)
                )

    np.testing.assert_allclose(scored.logliks, logliks, atol=1e-11)
    np.testing.assert_allclose(scored.paths().log_probability, best, atol=1e-11)
    np.testing.assert_allclose(scored.state_probabilities(), smoothed, atol=1e-11)
    np.testing.assert_allclose(scored.state_probabilities(filtered=True), filtered, atol=1e-11)
    inside = np.searchsorted(first, scored.paths(within_cluster=True).codes, side="right") - 1
    assert inside.tolist() == np.repeat(scored.sequence_clusters, scored.sequences.lengths).tolist()


@pytest.mark.parametrize("seed", range(12))
def test_the_likelihood_never_falls(coded, seed):
    scored = random_case(coded, seed)[0]
    shape, trace = scored.model.shape, [scored.loglik]
    climbs = Climbs.begin(scored.model.vector[None])
    for _ in range(30):
        climbs = climb(shape, scored.data.units_for(shape), scored.data.pooled_weights(), climbs, 1, 0.0)
        trace.append(climbs.loglik[0])
    assert np.diff(trace).min() > -1e-9
    assert trace[-1] > trace[0]


def random_hmm(random, states, actions="abcde"):
    parameters = lm.Parameters(
        initial=random.dirichlet(np.ones(states)),
        transitions=random.dirichlet(np.ones(states), states),
        emissions=random.dirichlet(np.ones(len(actions)), states),
    )
    return lm.make_model(lm.sequences([actions]), parameters, states=states)


@pytest.mark.parametrize("states", range(1, 11))
def test_agrees_with_hmmlearn(states):
    random = np.random.default_rng(states)
    model = random_hmm(random, states)
    sequences = model.simulate(random.integers(1, 60, 30), seed=states)
    scored, peer = model.score(sequences), model.to_hmmlearn()
    arguments = sequences.codes[:, None], sequences.lengths
    assert scored.loglik == pytest.approx(peer.score(*arguments), abs=1e-9)
    assert scored.paths().log_probability.sum() == pytest.approx(peer.decode(*arguments)[0], abs=1e-9)
    np.testing.assert_allclose(scored.state_probabilities(), peer.predict_proba(*arguments), atol=1e-10)
    peer.set_params(n_iter=1).fit(*arguments)
    stepped = np.concatenate([peer.startprob_, peer.transmat_.ravel(), peer.emissionprob_.ravel(), [0]])
    np.testing.assert_allclose(scored.expectations.improved[0], stepped, atol=1e-10)


def test_a_mixture_converts_to_one_hmm():
    sequences = lm.sequences(["abab", "baba", "aaab", "bbbb", "aabb"])
    fit = lm.fit(sequences, clusters=2)
    assert fit.model.to_hmmlearn().score(sequences.codes[:, None], sequences.lengths) == pytest.approx(
        fit.loglik
    )


def test_a_million_steps_do_not_underflow():
    model = random_hmm(np.random.default_rng(0), 2)
    sequence = model.simulate(1_000_000)
    scored = model.score(sequence)
    assert scored.loglik == pytest.approx(model.to_hmmlearn().score(sequence.codes[:, None]), rel=1e-10)
    for filtered in (False, True):
        np.testing.assert_allclose(scored.state_probabilities(filtered=filtered).to_numpy().sum(axis=1), 1)
    assert -np.inf < scored.paths().log_probability[0] < scored.loglik


def test_an_impossible_sequence_scores_minus_infinity():
    parameters = lm.Parameters(initial=[1, 0], transitions=np.eye(2), emissions=np.eye(2))
    sequences = lm.sequences(["aa", "aba"])
    scored = lm.make_model(sequences, parameters, states=2).score(sequences)
    assert scored.logliks.tolist() == [0, -np.inf]
    assert np.isfinite(scored.state_probabilities().to_numpy()).all()


def test_a_state_that_cannot_be_reached_does_not_overflow():
    parameters = lm.Parameters(initial=[1, 0], transitions=np.eye(2), emissions=[[0.01, 0.99], [1, 0]])
    sequences = lm.sequences(["a" * 2000], actions=["a", "b"])
    scored = lm.make_model(sequences, parameters, states=2).score(sequences)
    np.testing.assert_allclose(scored.state_probabilities(), [[1, 0]] * 2000)
    assert np.isfinite(scored.expectations.improved).all()
