import json

import numpy as np
import pandas as pd
import pytest

import learnmap as lm


@pytest.fixture(scope="module")
def fit():
    random = np.random.default_rng(0)
    names = [f"Secret {index}" for index in range(12)]
    table = pd.DataFrame({"track": ["<i>x", "y"] * 6, "email": names}, names)
    lists = random.choice(["<b>a", "b\x1b[2J", "c"], (24, 8)).tolist()
    sequences = lm.sequences(lists, learners=np.repeat(names, 2), attributes=table)
    return lm.fit(sequences, states_per_cluster=[2, 3], covariates="track", per="learner", left_to_right=True)


def test_a_saved_model_is_the_same_and_names_nobody(fit, tmp_path):
    fit.model.save(tmp_path / "model.json")
    loaded = lm.load_model(tmp_path / "model.json")
    assert (loaded.score(fit.sequences).loglik, loaded.df) == (fit.loglik, fit.df)
    assert loaded.score(fit.sequences).model.to_json() == fit.model.to_json()
    assert json.loads(loaded.to_json())["version"] == 1
    assert "Secret" not in loaded.to_json()


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.update(version=2),
        lambda saved: saved.pop("channels"),
        lambda saved: saved.update(channels=[]),
        lambda saved: saved["design"].update(covariates=[]),
        lambda saved: saved["channels"][0]["values"].pop(),
        lambda saved: saved["probabilities"]["transitions"][0].pop(),
        lambda saved: saved["probabilities"].update(initial=[[2, 0], [1, 0, 0]]),
        lambda saved: saved["probabilities"].update(transitions=[]),
    ],
)
def test_a_damaged_model_is_refused(fit, damage):
    saved = json.loads(fit.model.to_json())
    damage(saved)
    with pytest.raises(lm.LearnmapError):
        lm.model_from_json(json.dumps(saved))


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000])
def test_other_text_is_refused(text):
    with pytest.raises(lm.LearnmapError, match="not a saved"):
        lm.model_from_json(text)


def test_new_sequences_are_matched_by_name():
    model = lm.fit(lm.sequences(["abc", "acb", "bcb"])).model
    assert model.score(lm.sequences(["bcb"])).loglik == pytest.approx(np.log(1 / 3))
    scored = model.score(lm.sequences(["azb"]))
    assert scored.loglik == model.score(lm.sequences([["a", None, "b"]])).loglik
    assert scored.unknown == {"z": 1}
    assert scored.notes == ("The model never saw “z”, so 1 of the 3 events count as missing.",)
    with pytest.raises(lm.LearnmapError, match="Every event is missing"):
        model.score(lm.sequences(["yz"]))


def test_labels_stay_text_in_a_summary(fit):
    html = fit._repr_html_()
    assert "&lt;b&gt;a" in html
    assert "<b>a" not in html
    assert "<i>" not in html
    assert "\x1b" not in str(fit.summary())
    assert f"Log-likelihood {fit.loglik:.3f}, df {fit.df}, n 192" in str(fit.summary())


def test_simulation_follows_its_seed(fit):
    table = pd.DataFrame({"track": ["y"] * 3})
    draws = [fit.model.simulate([9, 4, 7], attributes=table, seed=seed).to_lists() for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]
    assert list(map(len, draws[0])) == [9, 4, 7]
