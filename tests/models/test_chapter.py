"""The Markov chapter's models, found with default settings."""

import numpy as np
import pandas as pd
import pytest

import learnmap as lm

MODELS = {
    "hmm2": {"states": 2},
    "hmm3": {"states": 3},
    "hmm4": {"states": 4},
    "mmm3": {"clusters": 3},
    "mmm3_gpa": {"clusters": 3, "covariates": "0 + GPA"},
    "mhmm_restricted": {"clusters": 3, "states": 2, "covariates": "0 + GPA", "one_start_state": True},
}


@pytest.mark.parametrize("name", MODELS)
def test_every_seed_finds_the_chapters_optimum(roles, reference, name):
    expected = reference("chapter")[name]
    fits = [lm.fit(roles, seed=seed, **MODELS[name]) for seed in range(10)]
    # The chapter's df leaves out two parameters that happened to start at zero.
    df = expected["df"] + 2 * (name == "mmm3_gpa")
    for fit in fits:
        assert fit.loglik == pytest.approx(expected["logLik"], abs=2e-4)
        assert fit.bic == pytest.approx(-2 * expected["logLik"] + df * np.log(4000), abs=4e-4)
        assert fit.converged
        assert fit.starts_at_best > 1
        probabilities = len(fit.model.shape.allowed)
        canonical = fits[0].model.vector[:probabilities]
        np.testing.assert_allclose(fit.model.vector[:probabilities], canonical, atol=5e-3)


@pytest.mark.parametrize("name", ["mmm3", "mmm3_gpa", "mhmm_restricted"])
def test_clusters_and_coefficients(roles, reference, name):
    expected, fit = reference("chapter")[name], lm.fit(roles, **MODELS[name])
    order = [
        fit.model.clusters[np.abs(fit.sizes["mean prior"] - one).argmin()] for one in expected["mean_prior"]
    ]
    terms = [
        row.strip("()").replace("GPA", "GPA[") + "]" * ("GPA" in row) for row in expected["coefficient_rows"]
    ]

    def table(column, errors="full"):
        return (
            fit.coefficients(reference=order[0], errors=errors)[column]
            .unstack("cluster")
            .loc[terms, order[1:]]
        )

    np.testing.assert_allclose(fit.posterior[order], expected["posterior_cluster"], atol=2e-3)
    np.testing.assert_allclose(table("estimate"), np.array(expected["coefficients"])[:, 1:], atol=5e-3)
    np.testing.assert_allclose(table("se", "conditional"), expected["se_conditional"], atol=2e-3)
    if "GPA" in terms[0]:
        np.testing.assert_allclose(table("se"), expected["se_full_hessian"], rtol=5e-3)
        by_level = fit.probabilities_by_level().loc["GPA"].loc[["Low", "Middle", "High"], order]
        np.testing.assert_allclose(by_level, expected["prior_by_covariate_row"], atol=1e-3)

    # With GPA one student's likeliest clusters differ by 0.0002, less than the chapter's EM had left to go.
    theirs = np.array(expected["posterior_cluster"])
    tied = np.diff(np.sort(theirs)[:, -2:]).ravel() < 1e-3
    assert (fit.assignments == np.array(order)[theirs.argmax(axis=1)])[~tied].all()
    if not tied.any():
        assert fit.sizes.loc[order, "count"].tolist() == expected["most_probable_counts"]
        np.testing.assert_allclose(
            fit.classification.loc[order, order], expected["classification_table"], atol=1e-3
        )


def test_the_chapters_own_estimates_give_its_classification_table(roles, reference):
    chapter = reference("chapter")
    expected, alphabet = chapter["mmm3_gpa"], chapter["roles_alphabet"]
    parameters = lm.Parameters(
        initial=[pd.Series(one, alphabet) for one in expected["initial"]],
        transitions=[pd.DataFrame(one, alphabet, alphabet) for one in expected["transition"]],
        coefficients=np.array(expected["coefficients"])[[2, 0, 1]],
    )
    scored = lm.make_model(roles, parameters, allowed=parameters, **MODELS["mmm3_gpa"]).score(roles)
    np.testing.assert_allclose(scored.classification, expected["classification_table"], atol=1e-9)
    assert scored.bic == pytest.approx(expected["BIC"], abs=1e-8)
    assert lm.fit(roles, **MODELS["mmm3_gpa"]).loglik > scored.loglik


def test_bic_chooses_three_states(roles):
    assert lm.fit(roles, states=range(2, 5)).best.model.states() == ("State 1", "State 2", "State 3")


def test_one_chain_is_the_plain_markov_model(roles, reference):
    assert lm.fit(roles).bic == pytest.approx(reference("chapter")["mm"]["BIC"], abs=1e-8)


def test_the_course(shared):
    course = lm.read_log(shared / "data/book/LMS_data_wide.xlsx", max_length=48).sessions()
    for seed in range(2):
        clusters = lm.fit(course, clusters=4, seed=seed)
        assert clusters.loglik >= -114430
        assert clusters.n == 90913
        assert lm.fit(course, states=5, seed=seed).loglik >= -123821.1
