import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.logs.from_lists import sequences_from_codes


@pytest.fixture(scope="session")
def roles(shared):
    return lm.read_log(shared / "data/book/simulated_roles.csv").sessions()


@pytest.fixture(scope="session")
def coded():
    """Sequences from `data[channel][sequence][step]` of codes. The second channel is called "other"."""

    def build(data, symbols, **more):
        flat = [
            np.array([-1 if code is None else code for one in channel for code in one]) for channel in data
        ]
        names = [[f"s{code}" for code in range(size)] for size in symbols]
        other = pd.DataFrame({"other": pd.Categorical.from_codes(flat[1], names[1])}) if data[1:] else None
        lengths = np.array([len(one) for one in data[0]])
        return sequences_from_codes(flat[0], lengths, names[0], columns=other, **more)

    return build


@pytest.fixture(scope="session")
def two_habits():
    """Simulates a class in which the covariate x raises the log-odds of the switching habit by 1."""
    parameters = lm.Parameters(
        initial=[0.4, 0.3, 0.3],
        transitions=[0.45 * np.eye(3) + 0.55 / 3, 0.9 / 3 + 0.1 * np.roll(np.eye(3), 1, axis=1)],
        coefficients=[[0, -0.7], [0, 1]],
    )

    def simulate(learners, *, each=1, length=12, per="sequence", seed=0):
        table = pd.DataFrame({"x": np.random.default_rng([seed, 1]).normal(size=learners)})
        like = lm.sequences(["abc"] * learners, attributes=table)
        model = lm.make_model(like, parameters, clusters=2, covariates="x", per=per)
        owners = np.repeat(np.arange(learners), each)
        return model, model.simulate([length] * len(owners), learners=owners, attributes=table, seed=seed)

    return simulate
