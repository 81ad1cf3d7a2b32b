import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import learnmap as lm
from learnmap.pipelines.analyses.covariates import CovariateSettings, formula_for

pytestmark = pytest.mark.usefixtures("compiled_engine")


def in_our_order(fit, emissions):
    """For each of our states, which of seqHMM's it is."""
    theirs = np.array(emissions["emissions"])
    return [
        np.abs(theirs - row).sum(axis=1).argmin() for row in fit.emissions()[emissions["actions"]].to_numpy()
    ]


def test_the_roles_match_seqhmm(roles, reference):
    known = reference("transition_covariates")
    by_gpa, expected = lm.fit(roles, states=3, initial_by="gpa", transitions_by="GPA"), known["by_gpa"]
    assert (by_gpa.loglik, by_gpa.df) == (pytest.approx(expected["loglik"], abs=1e-3), expected["df"])
    order = in_our_order(by_gpa, expected)
    for level, moves in expected["transitions"].items():
        assert by_gpa.transitions({"GPA": level}).to_numpy() == pytest.approx(
            np.array(moves)[np.ix_(order, order)], abs=1e-3
        )
        assert by_gpa.initial({"GPA": level}).tolist() == pytest.approx(
            np.array(expected["initial"][level])[order], abs=1e-3
        )
    assert "never happens" in " ".join(by_gpa.sentences)
    assert by_gpa.effects[["low", "high"]].notna().all(axis=None)

    by_step, expected = lm.fit(roles, states=3, transitions_by="step"), known["by_step"]
    assert (by_step.loglik, by_step.df) == (pytest.approx(expected["loglik"], abs=1e-3), expected["df"])
    for step, moves in expected["transitions"].items():
        ours = by_step.transitions({"step": int(step)}).to_numpy()
        assert np.sort(ours, axis=None) == pytest.approx(np.sort(moves, axis=None), abs=2e-3)


def two_actions(rng, learners, slope):
    """Learners differ in how soon they leave "a", by themselves and by their `Group`."""
    group, own, rows = np.arange(learners) % 2, rng.normal(0, 0.5, learners), []
    for leave in expit(-0.5 + slope * group + own):
        row, draws = ["a"], rng.random(30)
        for draw in draws:
            row.append("b" if draw < (leave if row[-1] == "a" else 0.4) else "a")
        rows.append(row)
    names = [f"L{one:03}" for one in range(learners)]
    table = pd.DataFrame({"Group": np.array(["x", "y"])[group], "Score": rng.normal(size=learners)}, names)
    return lm.sequences(rows, learners=names, attributes=table)


def test_a_chain_is_a_regression_with_errors_clustered_by_learner():
    """The numbers are from a logit with clustered errors in statsmodels 0.15, on the same seeded class."""
    fit = lm.fit(two_actions(np.random.default_rng(0), 60, 0.8), transitions_by="Group + Score")
    assert fit.transitions({"Group": "y", "Score": 0.7}).loc["a", "b"] == pytest.approx(0.573616, abs=1e-6)
    ours = fit.effects.set_index(["contrast", "from", "to"]).loc["Group y against Group x", "a", "b"]
    assert ours["difference"] == pytest.approx(0.234631, abs=0.002)  # it averages over moves from "a" alone
    assert (ours["high"] - ours["low"]) / 4.002 == pytest.approx(0.043551, rel=0.02)
    assert ours["significant"]


def test_a_level_that_never_makes_a_move_gets_zero_and_gaps_are_bridged():
    lists = [list("abcabca")] * 6 + [[*"abab", None, *"bab"]] * 6
    names = [f"L{one:02}" for one in range(12)]
    rooms = pd.DataFrame({"Room": ["x"] * 6 + ["y"] * 6}, names)
    fit = lm.fit(lm.sequences(lists, learners=names, attributes=rooms), transitions_by="Room")
    assert fit.converged and fit.loglik == pytest.approx(0, abs=1e-5)
    assert fit.transitions({"Room": "y"}).loc["b"].tolist() == pytest.approx([1, 0, 0], abs=1e-6)
    assert fit.transitions({"Room": "y"}).loc["c"].isna().all()
    assert set(fit.effects.query("significant")["to"]) == {"a", "c"}
    for picture in (fit.plot(), fit.plot(at={"Room": "y"})):
        assert "lm-canvas" in picture._repr_html_()


def test_a_column_of_the_log_belongs_to_the_move_into_its_event(tmp_path, cli_json):
    rng = np.random.default_rng(1)
    events = pd.DataFrame(
        {"learner": np.arange(400) // 20, "step": np.arange(400), "Hint": rng.integers(2, size=400)}
    )
    events.assign(action=np.where(events["Hint"], "right", "wrong")).to_csv(tmp_path / "log.csv", index=False)
    found = cli_json("fit", tmp_path / "log.csv", "--initial-by", "Hint", "--transitions-by", "hint")
    assert (found["loglik"], found["df"]) == (pytest.approx(0, abs=1e-4), 6)
    assert {round(abs(one["difference"]), 4) for one in found["effects"]} == {1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transitions_by": "step", "clusters": 2}, "Leave out clusters"),
        ({"transitions_by": "step", "states": [2, 3]}, "one number of hidden states"),
        ({"initial_by": "step"}, "same for all"),
        ({"transitions_by": "Shoe"}, "Shoe"),
        ({"transitions_by": "print(1)"}, "not a formula"),
    ],
)
def test_what_cannot_be_fitted_is_refused(options, message):
    with pytest.raises(lm.LearnmapError, match=message):
        lm.fit(lm.sequences(["abab", "bba"]), **options)


def test_a_formula_says_which_attributes_it_uses():
    settings = CovariateSettings(
        initial_by="Final grade", transitions_by=f"0 + {formula_for('Quiz (%)')}*step"
    )
    assert settings.used_attributes == ("Final grade", "Quiz (%)", "step")
