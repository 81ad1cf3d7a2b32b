from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import learnmap as lm
from benchmarks.classes import first_against_rest, planted, random_map, simulated_class, two_periods
from learnmap.pipelines.inference import tallies
from learnmap.pipelines.inference.comparison.permutation import holm
from learnmap.pipelines.inference.resampling import Drawer, draws_for


@pytest.fixture(scope="module")
def planted_class():
    rng = np.random.default_rng(1)
    usual = np.full((5, 5), 0.2)
    return simulated_class([planted(usual, 0.15)] * 20 + [usual] * 20, np.full(40, 30), rng, likeness=100)


def found(table):
    return {(row["from"], row["to"]) for _, row in table[table["significant"]].iterrows()}


def assert_consistent(comparison):
    for pair in comparison.pairs:
        for table in (pair.edges, pair.initial, pair.frequencies):
            tested = table[table["tested"]]
            assert ((tested["low"] <= tested["difference"]) & (tested["difference"] <= tested["high"])).all()
            assert (((tested["low"] > 0) | (tested["high"] < 0)) == (tested["p"] <= 0.05)).all()
            assert (table.loc[table["significant"], "q"] <= 0.05).all()
            assert table.loc[~table["tested"], ["low", "high", "p", "q"]].isna().all(axis=None)
        assert pair.differs or not pair.edges["significant"].any()
    assert ("no reliable difference" in comparison.sentences[0]) == (comparison.p > 0.05)


@pytest.mark.parametrize("weight", ["events", "learners"])
def test_a_planted_difference_is_found_with_its_sign(planted_class, weight):
    result = lm.compare(planted_class, first_against_rest(planted_class, 20), weight=weight)
    assert found(result.edges) == {("a000", "a001"), ("a000", "a002")}
    edge = result.edges.set_index(["from", "to"]).loc["a000", "a001"]
    assert 0 < edge["low"] < 0.15 < edge["high"]
    assert result.edges["q"].to_numpy() == pytest.approx(stats.false_discovery_control(result.edges["p"]))
    assert "“Group A” and “Group B” differ (p < 0.001)" in result.sentences[0]
    assert_consistent(result)

    own = result.learner_values("a000", "a001")
    means = (own["probability"] * own["weight"]).groupby(own["group"]).sum()
    assert means.tolist() == pytest.approx([edge["first"], edge["second"]])


def test_the_seed_decides_the_answer(planted_class):
    by = first_against_rest(planted_class, 20)
    one, same, other = (lm.compare(planted_class, by, draws=500, seed=seed).edges for seed in (3, 3, 4))
    assert one.equals(same)
    assert not one["p"].equals(other["p"])


def test_p_is_that_of_all_relabellings(rng):
    # Where everyone has as many events, the statistic orders relabellings as the plain difference does.
    hits = rng.integers(10, 30, 12) + np.repeat([5, 0], 6)
    sessions = lm.sequences([["a"]] * 12)
    counts = pd.DataFrame({"hit": hits, "miss": 60 - hits})
    table = lm.compare_counts(
        counts, lm.groups(sessions, first_against_rest(sessions, 6)), draws=50_000
    ).table
    gaps = np.array([abs(2 * hits[list(half)].sum() - hits.sum()) for half in combinations(range(12), 6)])
    assert table["p"].tolist() == pytest.approx([np.mean(gaps >= gaps[0])] * 2, abs=0.007)


def test_paired_p_is_that_of_all_swaps(rng):
    before = rng.integers(200, 800, 9)
    change = rng.integers(-60, 120, 9)
    grouping = lm.groups(
        two_periods(simulated_class([random_map(2, rng)] * 9, [2] * 9, rng)), periods="2024-02-01"
    )
    tables = [pd.DataFrame({"hit": hits, "miss": 1000 - hits}) for hits in (before + change, before)]
    table = lm.compare_counts(tables, grouping, draws=50_000).table
    sums = np.abs(np.array(list(product([1, -1], repeat=9))) @ change)
    assert table["p"][0] == pytest.approx(np.mean(sums >= sums[0]), abs=0.007)
    assert table["difference"][0] == pytest.approx(change.mean() / 1000)


def test_large_classes_are_drawn_with_the_right_spread(rng):
    values = rng.normal(size=(1, 3_000))
    chosen, drawer = np.arange(3_000) < 1_000, Drawer(10_000, 1, rng)
    draws = drawer.shuffles(chosen)
    assert (draws.sums(np.ones((1, 3_000))) == 1_000).all()
    sums = draws.sums(values)[0]
    assert sums[0] == pytest.approx(values[0, chosen].sum())
    assert sums.std() == pytest.approx(values.std() * np.sqrt(1_000 * 2 / 3), rel=0.04)
    assert drawer.resamples(3_000).sums(values).std() == pytest.approx(values.std() * 3_000**0.5, rel=0.04)


@pytest.mark.parametrize("paired", [False, True])
def test_sparse_and_dense_sums_give_one_answer(paired, rng, monkeypatch):
    sessions = two_periods(simulated_class([random_map(4, rng)] * 220, rng.integers(2, 6, 220), rng))
    how = {"periods": "2024-02-01"} if paired else {"by": first_against_rest(sessions, 70)}
    tables = []
    for dense in (0, 1):
        monkeypatch.setattr(tallies, "DENSE", dense)
        tables.append(lm.compare(sessions, weight="learners", draws=400, **how).edges)
    pd.testing.assert_frame_equal(*tables)


def test_default_draws_fall_with_the_work():
    assert [draws_for(None, cells) for cells in (150, 900, 40_000)] == [10_000, 2_000, 1_000]
    assert draws_for(None, 900, pairs=15) == 3_000
    assert draws_for(5_000, 40_000) == 5_000


def test_one_difference_among_2500_is_not_lost_to_the_number_of_draws(rng):
    counts = rng.poisson(20, (40, 2_500))
    counts[:20, 7] += 25
    sessions = lm.sequences([["a"]] * 40)
    grouping = lm.groups(sessions, first_against_rest(sessions, 20))
    table = lm.compare_counts(pd.DataFrame(counts), grouping).table
    assert table.loc[table["significant"], "item"].tolist() == [7]


def test_a_row_that_one_group_never_leaves_is_no_data():
    sessions = lm.sequences([["a", "b", "c", "a"]] * 6 + [["a", "a", "b"]] * 6)
    result = lm.compare(sessions, first_against_rest(sessions, 6), draws=500)
    edge = result.edges.set_index(["from", "to"]).loc["b", "c"]
    assert (edge["first"], edge["tested"], edge["significant"]) == (1, False, False)
    assert np.isnan([edge["second"], edge["difference"]]).all()
    expected = result.groups[0].model.probabilities - result.groups[1].model.probabilities
    pd.testing.assert_frame_equal(result.main.matrix(), expected)


def test_small_groups_are_described_and_not_tested(planted_class):
    result = lm.compare(planted_class, first_against_rest(planted_class, 4), draws=200)
    assert np.isnan(result.p)
    assert result.edges["difference"].notna().all()
    assert not result.edges["tested"].any()
    assert "“Group A” has 4 learners; a test needs 5." in result.sentences


def test_three_groups_are_compared_in_pairs(planted_class):
    by = pd.Series(["x"] * 20 + ["y"] * 10 + ["z"] * 10, name="Class")
    result = lm.compare(planted_class, by, draws=2_000)
    assert [pair.differs for pair in result.pairs] == [True, True, False]
    assert result.main is result.pair("Class z", "Class x")
    assert result.sentences[0].startswith("The maps differ in 2 of 3 pairs")
    assert holm(np.array([0.03, np.nan, 0.01, 0.04])) == pytest.approx(
        [0.06, np.nan, 0.03, 0.06], nan_ok=True
    )


def test_one_very_active_learner_is_pointed_out_and_makes_no_finding(rng):
    usual = np.full((5, 5), 0.2)
    sessions = simulated_class([planted(usual, 0.19)] + [usual] * 29, [2_000] + [10] * 29, rng)
    result = lm.compare(sessions, first_against_rest(sessions, 8), draws=2_000)
    assert not result.edges["significant"].any()
    assert "One learner has 97% of the events of “Group A”" in result.sentences[-1]


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=8), min_size=11, max_size=16
    ),
    st.sampled_from(["events", "learners"]),
)
@pytest.mark.filterwarnings("error")
def test_results_never_contradict_each_other(lists, weight):
    sessions = lm.sequences([*lists, ["a"]])
    assert_consistent(lm.compare(sessions, first_against_rest(sessions, 5), weight=weight, draws=200))


def test_bad_counts_are_refused(planted_class):
    grouping = lm.groups(planted_class, first_against_rest(planted_class, 20))
    with pytest.raises(lm.LearnmapError, match="whole numbers"):
        lm.compare_counts(pd.DataFrame({"share": [0.5] * 40}), grouping)
    with pytest.raises(lm.LearnmapError, match="indexed by name"):
        lm.compare_counts(pd.DataFrame({"count": [1]}, ["nobody"]), grouping)


def test_planted_paths_differ(planted_class):
    result = lm.compare_paths(lm.groups(planted_class, first_against_rest(planted_class, 20)), draws=2_000)
    table = result.table.set_index("path")
    assert table.at[("a000", "a001"), "significant"]
    assert table.at[("a000", "a001"), "difference"] > 0 > table.at[("a000", "a002"), "difference"]


def test_the_chapters_groups_have_traminers_counts(chapter_course, reference):
    expected = reference("traminer_lms_seqtrate")
    result = lm.compare(chapter_course, by="Achievementlevel4", split=3, draws=200)
    for group, side, key in zip(
        result.groups, ("first", "second"), ("level_gt_2_chapter_low", "level_le_2_chapter_high"), strict=True
    ):
        assert len(group.sequences) == expected[key]["n_sequences"]
        assert group.model.counts.to_numpy().tolist() == expected[key]["counts"]
        assert result.main.matrix(side).to_numpy() == pytest.approx(np.array(expected[key]["transition"]))
        assert result.initial[side].tolist() == pytest.approx(expected[key]["initial"])


def test_final_grades_and_their_robustness(book_course):
    result = lm.compare(book_course, by="Final_grade", draws=2_000)
    assert result.grouping.names == ("Final_grade 7.97 or above", "Final_grade below 7.97")
    assert_consistent(result)

    varied = lm.robustness(result, gaps=["15min", "60min"], splits=["median", "25%"])
    assert varied.variants["variant"].tolist() == ["gap 60min", "split 25%"]
    directly = lm.compare(book_course.log.sessions(gap="60min"), by="Final_grade", draws=2_000)
    holding = varied.details.query("variant == 'gap 60min' and kind == 'edge' and outcome == 'holds'")
    assert set(zip(holding["from"], holding["to"], strict=True)) == found(result.edges) & found(
        directly.edges
    )
    assert 0 < varied.findings["robust"].sum() < len(varied.findings)


def test_robustness_with_nothing_to_vary(planted_class):
    varied = lm.robustness(lm.compare(planted_class, first_against_rest(planted_class, 20), draws=500))
    assert "nothing to vary" in varied.sentences[0]
    assert not varied.findings["robust"].any()


def test_a_map_past_the_limit_is_refused(rng):
    sessions = lm.sequences(rng.integers(1_000, size=(10, 6_000)).tolist())
    with pytest.raises(lm.LearnmapError, match="at most 50,000"):
        lm.compare(sessions, first_against_rest(sessions, 5))
