from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import learnmap as lm
from learnmap.pipelines.models.similarity import distances as module
from learnmap.pipelines.models.similarity.distances import similarity_scores, transition_costs
from learnmap.pipelines.models.similarity.sorting import by_start

LISTS = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=7), min_size=1, max_size=6
)
TRAMINER = {
    "om_trate_indel1": {},
    "om_constant2_indel1": {"costs": 2},
    "om_constant2_indel1.5": {"costs": 2, "indel": 1.5},
    "om_trate_indel1_norm_maxlength": {"normalise": True},
    "lcs": {"costs": 2, "indel": "auto"},
}


@pytest.mark.parametrize("name", ["roles_first_12", "unequal_lengths"])
def test_distances_equal_traminers(reference, name):
    case = reference("traminer_om")[name]
    sequences = lm.sequences(case["data"])
    costs = transition_costs(sequences.codes, sequences.offsets, case["n_symbols"])
    np.testing.assert_allclose(costs, case["trate_costs"], atol=1e-12)
    for key, options in TRAMINER.items():
        np.testing.assert_allclose(lm.distances(sequences, **options), case[key], atol=1e-12, err_msg=key)
    automatic = lm.distances(sequences, indel="auto")
    np.testing.assert_allclose(automatic, lm.distances(sequences, indel=case["trate_auto_indel"]))


@given(LISTS, st.sampled_from([0.4, 1, 3]))
def test_distances_are_the_cheapest_edits(lists, indel):
    costs = np.array([[0, 1, 1.7], [1, 0, 0.3], [1.7, 0.3, 0]])

    def price(one, other):
        if None in (one, other):
            return 0 if one == other else 1.7
        return costs["abc".index(one), "abc".index(other)]

    @cache
    def cheapest(one, other):
        if not one or not other:
            return indel * len(one + other)
        edits = (cheapest(one[1:], other), cheapest(one, other[1:]))
        return min(indel + min(edits), price(one[0], other[0]) + cheapest(one[1:], other[1:]))

    found = lm.distances(lm.sequences(lists, actions=["a", "b", "c"]), costs=costs, indel=indel)
    np.testing.assert_allclose(found, [[cheapest(tuple(a), tuple(b)) for b in lists] for a in lists])


@pytest.mark.parametrize(
    "options",
    [
        {"costs": "nearby"},
        {"costs": -1},
        {"costs": [[0, 1], [2, 0]]},
        {"costs": [[0]]},
        {"indel": 0},
        {"indel": "1"},
    ],
)
def test_wrong_costs_are_refused(options):
    with pytest.raises(lm.LearnmapError):
        lm.distances(lm.sequences(["ab", "ba"]), **options)


def test_too_many_sequences_are_refused():
    with pytest.raises(lm.LearnmapError, match="12,000"):
        lm.distances(lm.sequences(["ab"] * 12_001))


def leaning_sequences(count):
    random = np.random.default_rng(1)
    return lm.sequences([(random.random(9) < lean).tolist() for lean in random.random(count)])


def test_similarity_is_classical_scaling_with_repeats_counted():
    sequences = leaning_sequences(150)
    centring = np.eye(150) - 1 / 150
    values, vectors = np.linalg.eigh(-0.5 * centring @ lm.distances(sequences).to_numpy() ** 2 @ centring)
    expected = vectors[:, -1] * np.sqrt(values[-1])
    scores = similarity_scores(sequences.codes, sequences.offsets)
    np.testing.assert_allclose(scores, expected * np.sign(scores @ expected), atol=1e-8)


def test_few_landmarks_keep_the_order(monkeypatch):
    sequences = leaning_sequences(600)
    exact = similarity_scores(sequences.codes, sequences.offsets)
    monkeypatch.setattr(module, "MOST_LANDMARKS", 30)
    rough = similarity_scores(sequences.codes, sequences.offsets)
    assert not np.allclose(rough, exact)
    assert abs(spearmanr(rough, exact).statistic) > 0.97


def test_equal_and_very_long_sequences_have_an_order():
    same = lm.sequences(["aa"] * 3)
    assert similarity_scores(same.codes, same.offsets).tolist() == [0, 0, 0]
    long = lm.sequences(["a" * 50_000, "b" * 70_000, "a" * 30_000 + "b" * 30_000])
    assert similarity_scores(long.codes, long.offsets).argsort()[1] == 2


@given(st.lists(st.lists(st.sampled_from([-1, 0, 1, 900]), min_size=1, max_size=20), min_size=1, max_size=12))
def test_sorting_by_start_is_a_dictionarys(lists):
    order = by_start(np.concatenate(lists), np.cumsum([0, *map(len, lists)]))
    assert [lists[row] for row in order] == sorted(lists)
