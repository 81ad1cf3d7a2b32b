import numpy as np
import orjson
import pandas as pd
import pytest

import learnmap as lm
from benchmarks.classes import random_map
from benchmarks.planted import TACTICS, planted_mixes, planted_sessions
from learnmap.pipelines.inference.tactics.mixes import proposed_groups
from learnmap.pipelines.models.tactics.search import adjusted_rand

MIX = [0.5, 0.3, 0.2]


@pytest.mark.parametrize("name", TACTICS)
def test_planted_tactics_are_found(name):
    sessions, truth = planted_sessions(TACTICS[name], np.random.default_rng(1))
    found = lm.tactics(sessions)
    assert adjusted_rand(found.codes, truth) > 0.9
    assert found.stability > 0.9
    assert found.actions.sum(axis="columns").tolist() == pytest.approx([1, 1])


def test_one_chain_has_one_tactic():
    rng = np.random.default_rng(0)
    assert lm.tactics(planted_sessions([(random_map(6, rng), 8)], rng)[0]).names == ("Everything",)


def test_the_index_is_scikit_learns():
    metrics = pytest.importorskip("sklearn.metrics")
    one, noise = np.random.default_rng(0).integers(3, size=(2, 200))
    other = np.where(noise == 0, 3, one)
    assert adjusted_rand(one, other) == pytest.approx(metrics.adjusted_rand_score(one, other))


def test_a_real_course_has_tactics_that_a_teacher_knows(shared):
    found = lm.tactics(lm.read_log(shared / "data/moodle/edify_sp18.csv").sessions())
    assert (found.names[0], found.names[1], found.names[-1]) == (
        "Materials",
        "Assignment with Submission",
        "Look-ins",
    )
    assert found.stability >= 0.8
    drawn = found.map("Materials")._scene.layout.names
    assert set(drawn) == {"Materials", "Course page"}


def test_saved_tactics_keep_their_names_and_miss_new_actions(tmp_path):
    last_year = lm.sequences([["home", "quiz", "quiz"], ["quiz"], ["forum"] * 3, ["home"]] * 20)
    lm.clusters(lm.tactics(last_year).fit, ["Testing", "Talking", "Glancing"]).save(tmp_path / "model.json")
    this_year = lm.sequences([["forum", "wiki"], ["forum"], ["quiz"], ["wiki"]] * 5)
    found = lm.tactics(this_year, model=lm.load_model(tmp_path / "model.json"))
    assert found.memberships["cluster"][:3].tolist() == ["Talking", "Talking", "Testing"]
    assert found.fit.unknown == {"wiki": 10}
    assert found.sizes.loc["Glancing", "count"] == 0
    assert found.map("Glancing")._scene.edges == ()
    damaged = orjson.loads((tmp_path / "model.json").read_bytes()) | {"navigation": [99]}
    with pytest.raises(lm.LearnmapError, match="damaged"):
        lm.model_from_json(orjson.dumps(damaged))


@pytest.mark.parametrize("seed", range(3))
def test_strategies_are_groups_and_never_pieces_of_a_continuum(seed):
    rng = np.random.default_rng(seed)
    assert not proposed_groups(planted_mixes([(120, 40, MIX)], rng, likeness=4, spread=0.8), 0).any()
    found = proposed_groups(planted_mixes([(35, 90, MIX), (25, 15, MIX)], rng), 0)
    assert adjusted_rand(found, np.repeat([0, 1], [35, 25])) > 0.9


def test_quartiles_and_spreads_are_those_of_learners():
    grades = pd.DataFrame({"grade": np.arange(12.0)}, [f"L{one:02}" for one in range(12)])
    owners = np.repeat(grades.index, [4] * 11 + [60])
    lists = [["quiz"] * 2, ["forum"] * 2] * (len(owners) // 2)
    found = lm.tactics(
        lm.sequences(lists, learners=owners, attributes=grades), clusters=2, covariates="grade"
    )
    levels = found.fit.probabilities_by_level().index.get_level_values("level")
    assert list(map(float, levels)) == grades["grade"].quantile([0.25, 0.5, 0.75]).tolist()
    assert found.effects()["step"].iloc[-1] == pytest.approx(grades["grade"].std(ddof=0))
