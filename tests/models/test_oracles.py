"""Fixed parameters, and what seqHMM computes from them."""

import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.models import vector as flat

CASES = [
    "hmm_single",
    "hmm_missing_unequal",
    "hmm_structural_zeros",
    "hmm_two_channel",
    "hmm_two_channel_missing",
    "mhmm_unequal_states",
    "mmm_covariates",
]


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)


@pytest.fixture(params=CASES)
def oracle(request, reference):
    return reference(f"oracle_{request.param}")


@pytest.fixture
def score(oracle, coded):
    def run(values=oracle["params"], data=oracle["data"]):
        options, table, emissions = {}, None, values.get("emission")
        if "X" in oracle["params"]:
            names = oracle["params"]["coefficient_rows"][1:]
            table = pd.DataFrame(np.array(oracle["params"]["X"])[:, 1:], columns=names)
            options["covariates"] = "+".join(names)
            sizes = [len(initial) for initial in values["initial"]]
            options |= {"states_per_cluster": sizes} if emissions else {"clusters": len(sizes)}
        else:
            options["states"] = len(values["initial"])
        if data[1:]:
            options["channels"] = ["action", "other"]
            emissions = dict(zip(options["channels"], emissions, strict=True))
        parameters = lm.Parameters(
            initial=values["initial"],
            transitions=values["transition"],
            emissions=emissions,
            coefficients=values.get("coefficients"),
        )
        sequences = coded(data, oracle["n_symbols"], attributes=table)
        return lm.make_model(sequences, parameters, allowed=parameters, **options).score(sequences)

    return run


def test_likelihood_and_criteria(oracle, score):
    scored, expected = score(), oracle["expected"]
    close([scored.loglik, scored.bic], [expected["logLik"], expected["BIC"]])
    assert (scored.df, scored.n) == (expected["df"], expected["nobs"])
    close(scored.logliks, expected["logLik_per_sequence"])


def test_posteriors_and_paths(oracle, score):
    scored, expected = score(), oracle["expected"]
    close(scored.state_probabilities(), np.concatenate(expected["posterior_states"]))
    name = "viterbi_true_length" if "viterbi_true_length" in expected else "viterbi"
    close(scored.paths().log_probability, expected[f"{name}_log_prob"])
    assert scored.paths().codes.tolist() == np.concatenate(expected[name]).tolist()
    if "prior_cluster" in expected:
        close(scored.prior, expected["prior_cluster"])
        close(scored.posterior, expected["posterior_cluster"])
        assert scored.sequence_clusters.tolist() == expected["most_probable_cluster"]
        close(
            scored.coefficients(errors="conditional")["se"], np.ravel(expected["se_conditional"], order="F")
        )


def test_one_em_step(oracle, score):
    # seqHMM counts transitions through its padding, so pad as it does.
    longest = max(map(len, oracle["data"][0]))
    padded = [[one + [None] * (longest - len(one)) for one in channel] for channel in oracle["data"]]
    scored, expected = score(data=padded), oracle["expected"]["after_one_em_step"]
    theirs, shape = score(expected), scored.model.shape
    improved = scored.expectations.improved[0]
    close(improved[: len(shape.allowed)], theirs.model.vector[: len(shape.allowed)])
    close(flat.coefficients(shape, improved), flat.coefficients(shape, theirs.model.vector))
    close([theirs.loglik, theirs.aic], [expected["logLik"], expected["AIC"]])
