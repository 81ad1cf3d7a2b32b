from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import learnmap as lm
from benchmarks.classes import random_map, simulated_class
from learnmap.pipelines.inference.maps.centralities import MEASURES, centrality_measures
from learnmap.pipelines.models.markov import MarkovModel

LISTS = st.lists(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=9), max_size=8).map(
    lambda lists: [*lists, ["a", "b"]]
)


def test_centralities_equal_tnas(chapter_course, reference):
    table = lm.centralities(chapter_course)
    expected = reference("tna_centralities")["centralities"]["default"]
    for measure in MEASURES:
        assert table.loc[measure, "value"].tolist() == pytest.approx(
            expected[measure.title().replace("_", "")]
        )
    assert ((table["low"] <= table["value"]) & (table["value"] <= table["high"])).all()


@given(arrays(float, (6, 6), elements=st.sampled_from([0, 0, 0.25, 0.5, 1]), fill=st.nothing()))
def test_betweenness_equals_networkxs_also_with_ties(weights):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(6))
    graph.add_weighted_edges_from((i, j, 1 / w) for (i, j), w in np.ndenumerate(weights) if w and i != j)
    expected = nx.betweenness_centrality(graph, normalized=False, weight="weight")
    measured = centrality_measures(weights[..., None])[MEASURES.index("betweenness"), :, 0]
    assert measured.tolist() == pytest.approx(list(expected.values()))


def test_intervals_count_learners_and_not_sessions():
    lists = [["a", "b"]] * 300 + [["a", "c"]] * 300
    many = lm.intervals(lm.sequences(lists), draws=1_000).edges.iloc[0]
    few = lm.intervals(lm.sequences(lists, learners=np.repeat(range(6), 100)), draws=1_000).edges.iloc[0]
    assert (many["low"], many["high"]) == pytest.approx((0.459, 0.541), abs=0.005)
    assert few["low"] < 0.2 < 0.8 < few["high"]
    assert lm.intervals(lm.sequences(lists, learners=[1] * 600)).edges["low"].isna().all()


def test_communities_are_the_planted_ones(rng):
    blocks = np.kron(np.eye(2), np.ones((3, 3))) + 0.05
    result = lm.communities(simulated_class([blocks] * 20, [20] * 20, rng))
    assert sorted(result.membership.tolist()[::3]) == [1, 2]
    assert result.membership.groupby([0, 0, 0, 1, 1, 1]).nunique().tolist() == [1, 1]
    assert result.modularity > 0.3


def test_the_long_run_solves_its_equations(rng):
    sessions = simulated_class([random_map(5, rng)] * 10, [30] * 10, rng)
    chain, result = MarkovModel(sessions).probabilities.to_numpy(), lm.long_run(sessions)
    assert result.stationary.to_numpy() == pytest.approx(np.linalg.matrix_power(chain, 500)[0])
    steps = result.steps.to_numpy()
    assert steps == pytest.approx(1 + chain @ (steps - np.diag(np.diag(steps))))


def test_the_long_run_leaves_out_what_has_no_way_back():
    result = lm.long_run(lm.sequences([["start", "a", "b", "a", "b", "end"]]))
    assert result.left_out == ("end", "start")
    assert result.stationary.dropna().to_dict() == pytest.approx({"a": 0.5, "b": 0.5})
    assert result.steps.loc["a", ["a", "b"]].tolist() == pytest.approx([2, 1])


@pytest.mark.parametrize("order", [0, 1, 2, 3])
def test_the_true_order_is_found(order, rng):
    codes = rng.integers(3, size=(60, 200))
    for step in range(order, 200) if order else ():
        codes[:, step] = np.where(rng.random(60) < 0.5, codes[:, step - order], codes[:, step])
    result = lm.order_test(lm.sequences(codes.tolist()))
    assert (result.by_bic, result.by_held_out) == (order, order)
    assert result.sentences[0].startswith("First order is enough") == (order <= 1)


@given(LISTS)
def test_order_likelihoods_and_paths_equal_a_plain_count(lists):
    sessions = lm.sequences(lists)
    runs = [run for one in lists for run in "".join(action or " " for action in one).split()]
    for order, loglik in lm.order_test(sessions).table["loglik"].items():
        cells = Counter((run[max(at - order, 0) : at], run[at]) for run in runs for at in range(1, len(run)))
        totals = Counter(history for history, _ in cells.elements())
        assert loglik == pytest.approx(
            sum(n * np.log(n / totals[history]) for (history, _), n in cells.items())
        )
    paths = Counter(
        tuple(run[at : at + n]) for run in runs for n in range(2, 6) for at in range(len(run) - n + 1)
    )
    table = lm.frequent_paths(sessions, top=500)
    assert dict(zip(table["path"], table["count"], strict=True)) == paths


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lists", [[["a"]], [["a"], ["b"]] * 4, [["a", "a"]] * 6, [["a", "b"]] * 6])
def test_the_barest_logs_give_tables(lists):
    sessions = lm.sequences(lists)
    size = len(sessions.actions)
    assert len(lm.centralities(sessions)) == len(MEASURES) * size
    assert len(lm.intervals(sessions, draws=100).initial) == size
    assert len(lm.communities(sessions).membership) == len(lm.long_run(sessions).stationary) == size
    assert len(lm.frequent_paths(sessions)) == len(lists[0]) - 1
