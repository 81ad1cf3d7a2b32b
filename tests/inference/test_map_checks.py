"""Lag sequential analysis, reliability, tests of centralities and times."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import PoissonRegressor

import learnmap as lm
from benchmarks.classes import random_map, simulated_class
from learnmap.pipelines.logs.from_lists import sequences_from_codes


def unordered_class(rng, learners=40):
    """Everyone has favourite actions, and takes them in a random order."""
    lists = [
        (one, rng.choice(4, rng.integers(2, 9), p=habits).tolist())
        for one, habits in enumerate(rng.dirichlet([3, 2, 1, 1], learners))
        for _ in range(8)
    ]
    return lm.sequences([steps for _, steps in lists], learners=[one for one, _ in lists])


@pytest.mark.parametrize("repeats", [True, False])
def test_residuals_are_those_of_a_log_linear_model(repeats):
    table = lm.lag_analysis(unordered_class(np.random.default_rng(0)), repeats=repeats).table
    assert len(table) == (16 if repeats else 12)
    design = pd.get_dummies(table[["from", "to"]], drop_first=True, dtype=float).assign(one=1.0).to_numpy()
    model = PoissonRegressor(alpha=0, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    expected = model.fit(design, table["count"]).predict(design)
    leverage = (np.linalg.qr(design * np.sqrt(expected)[:, None])[0] ** 2).sum(axis=1)
    residuals = (table["count"] - expected) / np.sqrt(expected * (1 - leverage))
    assert table["expected"].tolist() == pytest.approx(expected.tolist())
    assert table["z"].tolist() == pytest.approx(residuals.tolist(), abs=1e-4)
    assert (np.sign(table["yules_q"]) == np.sign(table["z"])).all()


def test_yules_q_and_longer_lags_by_hand():
    sessions = lm.sequences(["ab"] * 6 + ["aa"] * 2 + ["bb"] + ["ba"] * 3)
    assert lm.lag_analysis(sessions).matrix("yules_q").loc["a", "b"] == pytest.approx((18 - 2) / (18 + 2))
    counts = lm.lag_analysis(lm.sequences([["a", None, "b", "a"], ["b", "b"], [*"bba"]]), lag=2).matrix(
        "count"
    )
    assert counts.fillna(0).to_numpy().tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("repeats", [True, False])
def test_habits_fool_the_classical_test_but_not_the_one_by_learner(repeats):
    rng = np.random.default_rng(1)
    table = pd.concat(lm.lag_analysis(unordered_class(rng), repeats=repeats).table for _ in range(15))
    assert (table["p"] <= 0.05).mean() <= 0.06
    assert not repeats or (table["classical"] != "").mean() > 0.3
    cycles = lm.lag_analysis(lm.sequences(["aabcabbcabcabca"] * 12), repeats=repeats)
    assert set(cycles.above_chance["from"] + cycles.above_chance["to"]) == {"ab", "bc", "ca"}
    assert sum(edge.dash == "solid" for edge in cycles.plot()._scene.edges) == 3


def test_stability_agrees_with_tnapy(shared):
    """The values are tnapy 0.2.0's, from 2,000 draws for the edges and 150 for each share dropped."""
    wide = pd.read_csv(shared / "data/other/group_regulation.csv").filter(regex="^T").head(60)
    sessions = lm.sequences([row.dropna().tolist() for _, row in wide.iterrows()])
    edges = lm.reliability(sessions, draws=2000).edges.set_index(["from", "to"])
    known = {("consensus", "plan"): 0.003, ("discuss", "consensus"): 0.010, ("plan", "consensus"): 0.022}
    assert edges["p"][list(known)].tolist() == pytest.approx(list(known.values()), abs=0.01)
    assert edges["stable"].sum() == 7
    found = lm.centrality_stability(sessions)
    assert found.coefficients.iloc[:3].tolist() == pytest.approx([0.9, 0.7, 0.7], abs=0.11)
    assert (found.dropping["reached"] >= 0.7).equals(found.dropping["holds"] >= 0.95)
    half = found.dropping[found.dropping["dropped"] == 0.5]["mean"]
    assert half.iloc[:3].tolist() == pytest.approx([0.991, 0.973, 0.959], abs=0.015)


def test_split_half_reliability_is_that_of_halves_made_by_hand():
    rng = np.random.default_rng(2)
    sessions = unordered_class(rng, learners=12)

    def correlation():
        half = np.isin(sessions.learner, rng.permutation(12)[:6])
        maps = (
            lm.markov(sessions[side]).probabilities.fillna(0).to_numpy().ravel() for side in (half, ~half)
        )
        return np.corrcoef(*maps)[0, 1]

    found = lm.reliability(sessions).split_half.loc["correlation", "mean"]
    assert found == pytest.approx(np.mean([correlation() for _ in range(150)]), abs=0.03)


def test_centralities_differ_where_the_maps_do():
    rng = np.random.default_rng(3)
    one, other = random_map(4, rng), random_map(4, rng)
    sessions = simulated_class([one] * 20 + [other] * 20, [12] * 40, rng)
    sessions.log.learners["Map"], sessions.log.learners["Odd"] = np.repeat(["a", "b"], 20), ["x", "y"] * 20
    real, chance = (lm.compare_centralities(lm.groups(sessions, by)) for by in ("Map", "Odd"))
    assert real.of("in_strength")["significant"].any() and not chance.table["significant"].any()
    own = lm.centralities(lm.groups(sessions, "Map").groups[0].sequences)["value"]
    assert real.table["first"].tolist() == pytest.approx(own.tolist())
    pairs = lm.centrality_stability(sessions).differences.query("measure == 'in_strength'")
    values = lm.centralities(sessions).loc["in_strength", "value"]
    expected = values[pairs["first"]].to_numpy() - values[pairs["second"]].to_numpy()
    assert pairs["difference"].tolist() == pytest.approx(expected.tolist()) and pairs["significant"].any()


def test_times_and_their_comparison():
    rng = np.random.default_rng(4)
    slow = np.arange(24) < 12
    seconds = rng.integers(10, 20, (24, 21))
    seconds[slow, 1::2] += 30  # the pauses after "read"
    times = np.datetime64("2025-01-06", "us") + seconds.cumsum(axis=1).ravel() * np.timedelta64(1, "s")
    sessions = sequences_from_codes(
        np.tile(np.arange(21) % 2, 24),
        np.full(24, 21),
        ["read", "quiz"],
        attributes=pd.DataFrame({"Slow": slow}),
        times=times,
    )
    read = lm.times(sessions).actions.set_index("action").loc["read"]
    stays = seconds[:, 1::2]
    assert read[["count", "untimed", "median", "total"]].tolist() == [240, 24, np.median(stays), stays.sum()]
    found = lm.compare_times(lm.groups(sessions, "Slow", levels=[True, False])).table.set_index("action")
    assert found["significant"].to_dict() == {"read": True, "quiz": False}
    assert found.loc["read", "first_median"] == np.median(stays[slow])


@pytest.mark.parametrize(
    ("check", "lists", "cause"),
    [
        ("lag_analysis", [range(201)], "at most 200 actions"),
        ("lag_analysis", ["a", "b"], "in a row"),
        ("reliability", ["ab"] * 4, "at least 5 learners"),
        ("centrality_stability", [range(41)] * 5, "at most 40 actions"),
        ("times", ["ab"], "no times"),
    ],
)
def test_limits_are_refused_by_their_cause(check, lists, cause):
    with pytest.raises(lm.LearnmapError, match=cause):
        getattr(lm, check)(lm.sequences(lists))
