import numpy as np
import pandas as pd
import pytest
from scipy.stats import kruskal

import learnmap as lm
from learnmap.pipelines.figures.charts.cluster_charts import learner_weeks_plot, mix_plot
from learnmap.pipelines.figures.maps.cluster_maps import cluster_difference_scene, cluster_scene
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.inference.tactics import sentences

TACTICS = {
    "read": {"home": 0.2, "slides": 0.75, "quiz": 0.03, "forum": 0.02},
    "test": {"home": 0.2, "slides": 0.03, "quiz": 0.75, "forum": 0.02},
    "talk": {"home": 0.2, "slides": 0.03, "quiz": 0.02, "forum": 0.75},
}


def simulated(mixes, seed=0, sessions=24, effect=0.0):
    """A learner for each mix, with three sessions a week. Grades rise by `effect` with the share of tests."""
    rng, rows = np.random.default_rng(seed), []
    for learner, mix in enumerate(mixes):
        for session, tactic in enumerate(rng.choice(list(TACTICS), sessions, p=mix)):
            start = pd.Timestamp("2024-01-01") + pd.Timedelta(days=session // 3 * 7 + session % 3)
            actions = rng.choice(list(TACTICS[tactic]), rng.integers(5, 12), p=list(TACTICS[tactic].values()))
            rows += [
                (f"L{learner:02}", one, start + pd.Timedelta(minutes=at)) for at, one in enumerate(actions)
            ]
    grades = {
        "user": [f"L{learner:02}" for learner in range(len(mixes))],
        "Final grade": [rng.normal(60 + effect * mix[1], 5) for mix in mixes],
    }
    log = pd.DataFrame(rows, columns=["user", "action", "time"])
    return lm.read_log(log, learners=pd.DataFrame(grades)).sessions()


@pytest.fixture(scope="module")
def found():
    sessions = simulated([(0.7, 0.1, 0.2)] * 24 + [(0.2, 0.6, 0.2)] * 16, effect=40)
    return lm.clusters(lm.propose_clusters(lm.fit(sessions, clusters=range(1, 6), starts=16)))


def test_planted_tactics_and_strategies_are_found_and_named(found):
    assert found.names == ("Mostly slides", "Mostly quiz", "Mostly forum")
    strategies = lm.strategies(found)
    assert strategies.names == ("More slides", "More quiz")
    assert strategies.of_learner.cat.codes.tolist() == [0] * 24 + [1] * 16
    grades, everyone = strategies.grades("Final grade"), found.sequences.log.learners["Final grade"]
    assert grades.p == pytest.approx(kruskal(everyone[:24], everyone[24:]).pvalue)
    assert f"{everyone[24:].median():.4g} for “More quiz”" in sentences.about_strategy_grades(grades)


def test_one_mix_makes_one_strategy_and_no_claim():
    found = lm.clusters(lm.fit(simulated([(0.4, 0.3, 0.3)] * 30), clusters=3, starts=8))
    strategies = lm.strategies(found)
    assert strategies.names == ("Everyone",)
    assert not strategies.grades("Final grade").differs


def test_grades_that_formed_the_clusters_are_not_tested(found):
    explained = lm.clusters(lm.fit(found.sequences, clusters=3, covariates="`Final grade`", starts=8))
    grades = lm.strategies(explained).grades("Final grade")
    assert np.isnan(grades.p)
    assert "not tested" in sentences.about_strategy_grades(grades)
    effects = explained.effects().set_index("cluster")
    assert effects["q"].count() == 2
    assert "higher odds of “Mostly quiz”" in sentences.about_effects(explained.effects(), explained.names[0])


def test_the_tables_count_every_session_once(found):
    members = found.memberships
    week = (members["start"] - pd.Timestamp("2024-01-01")).dt.days // 7 + 1
    expected = pd.crosstab([members["learner"], week], members["cluster"])
    assert (found.by_week.to_numpy() == expected.to_numpy()).all()
    assert found.by_week.index.tolist() == expected.index.tolist()
    assert found.mix.sum().tolist() == found.sizes["count"].tolist()
    bars = learner_weeks_plot(lm.strategies(found)).data
    assert [sum(bar.customdata) for bar in bars] == found.sizes["count"].tolist()


def test_typical_sequences_are_the_most_like_their_cluster_at_their_length(found):
    def steps(sequence):
        return pd.Series(list(zip([None, *sequence], sequence, strict=False))).value_counts()

    members = found.members("Mostly forum").to_lists()
    whole = pd.concat(map(steps, members)).groupby(level=0, sort=False).sum()

    def cosine(sequence):
        own = steps(sequence)
        return sum(count * whole[[step]].iloc[0] for step, count in own.items()) / np.linalg.norm(own)

    typical = found.typical("Mostly forum").to_lists()
    assert len(typical) == 4
    shortest = min(typical, key=len)
    assert cosine(shortest) == pytest.approx(max(cosine(one) for one in members if len(one) == len(shortest)))


def test_maps_hold_the_models_probabilities_and_claim_nothing(found):
    everyone = lm.markov(found.sequences)
    class_scene = markov_scene(everyone)
    own, difference = (
        cluster_scene(found, 1, class_scene),
        cluster_difference_scene(found, 1, everyone, class_scene),
    )
    assert own.layout is difference.layout is class_scene.layout
    assert own.edges
    assert all(edge.weight == found.fit.transitions(1).loc[edge.source, edge.target] for edge in own.edges)
    assert not any("eliable" in line for edge in difference.edges for line in edge.tooltip)


def test_a_tiny_cluster_is_not_proposed():
    choice = lm.fit(lm.sequences(["ababab"] * 100 + ["aabbaabb"] * 100 + ["a" * 300]), clusters=range(1, 4))
    assert (len(choice.best.sizes), len(lm.propose_clusters(choice).sizes)) == (3, 2)
    assert "That with 3 does better" in sentences.about_number(choice.table.set_index("clusters"), 2)


def test_names(found):
    alike = lm.clusters(lm.fit(lm.sequences(["abcabcabc"] * 9 + ["acbacbacb"] * 8), clusters=2))
    assert alike.names == ("a → b", "a → c")
    named = lm.clusters(found.fit, ["<b>a</b>", " b ", "c"])
    assert mix_plot(named.mix.head(1)).data[0].name == "&lt;b&gt;a&lt;/b&gt;"
    for wrong in (["a", "a", "b"], ["a", "", "b"], ["a"]):
        with pytest.raises(lm.LearnmapError, match="no two the same"):
            lm.clusters(found.fit, wrong)


def test_the_chapters_clusters_get_the_chapters_kind_of_name(shared):
    roles = lm.read_log(shared / "data/book/simulated_roles.csv").sessions()
    found = lm.clusters(lm.fit(roles, clusters=3, covariates="GPA"))
    assert found.fit.loglik == pytest.approx(-3614.627, abs=1e-3)
    assert ["Isolate" in found.names[0], "Mediator" in found.names[1], "Leader" in found.names[2]] == [
        True
    ] * 3
    assert not found.are_tactics
    assert lm.strategies(found).sizes.tolist() == found.sizes["count"].tolist()
