"""Fixed parameters, and what seqHMM computes from them."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.models import vector as flat

CASES = tomllib.loads(Path(__file__).with_name("seqhmm_values.toml").read_text(encoding="utf-8"))


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)


def codes(digits):
    return [None if digit == "-" else int(digit) for digit in digits]


@pytest.fixture(params=CASES)
def oracle(request):
    return CASES[request.param]


@pytest.fixture
def score(oracle, coded):
    def run(values=oracle["parameters"], data=oracle["data"]):
        options, table, emissions = {}, None, values.get("emissions")
        if "covariates" in oracle:
            table = pd.DataFrame(oracle["covariates"]).T.add_prefix("x")
            options["covariates"] = "+".join(table)
            sizes = [len(initial) for initial in values["initial"]]
            options |= {"states_per_cluster": sizes} if emissions else {"clusters": len(sizes)}
        else:
            options["states"] = len(values["initial"])
        if data[1:]:
            options["channels"] = ["action", "other"]
            emissions = dict(zip(options["channels"], emissions, strict=True))
        parameters = lm.Parameters(
            initial=values["initial"],
            transitions=values["transitions"],
            emissions=emissions,
            coefficients=values.get("coefficients"),
        )
        sequences = coded([list(map(codes, one)) for one in data], oracle["symbols"], attributes=table)
        return lm.make_model(sequences, parameters, allowed=parameters, **options).score(sequences)

    return run


def test_likelihood_and_criteria(oracle, score):
    scored, expected = score(), oracle["expected"]
    close([scored.loglik, scored.bic], [expected["loglik"], expected["bic"]])
    assert (scored.df, scored.n) == (expected["df"], expected["n"])
    close(scored.logliks, expected["logliks"])


def test_posteriors_and_paths(oracle, score):
    scored, expected = score(), oracle["expected"]
    first, lengths = scored.sequences.offsets[:-1], scored.sequences.lengths
    events = np.transpose([first, first + lengths // 2, first + lengths - 1])
    close(scored.state_probabilities().to_numpy()[events], expected["state_probabilities"])
    close(scored.paths().log_probability, expected["path_logliks"])
    assert scored.paths().codes.tolist() == codes("".join(expected["paths"]))
    if "prior" in expected:
        close(scored.prior, expected["prior"])
        close(scored.posterior, expected["posterior"])
        assert scored.sequence_clusters.tolist() == expected["clusters"]
        close(scored.coefficients(errors="conditional")["se"], expected["conditional_errors"])


def test_one_em_step(oracle, score):
    # seqHMM counts transitions through its padding, so pad as it does.
    longest = max(map(len, oracle["data"][0]))
    padded = [[one.ljust(longest, "-") for one in channel] for channel in oracle["data"]]
    scored, expected = score(data=padded), oracle["after_one_step"]
    theirs, shape = score(expected), scored.model.shape
    improved = scored.expectations.improved[0]
    close(improved[: len(shape.allowed)], theirs.model.vector[: len(shape.allowed)])
    close(flat.coefficients(shape, improved), flat.coefficients(shape, theirs.model.vector))
    close([theirs.loglik, theirs.aic], [expected["loglik"], expected["aic"]])
