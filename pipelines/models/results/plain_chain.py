"""The plain Markov chain is the model that hidden states have to beat."""

from dataclasses import replace

import numpy as np

from learnmap.pipelines.models.data.dataset import Dataset
from learnmap.pipelines.models.kernels.em import Climbs, climb, step
from learnmap.pipelines.models.model import Model, Scored
from learnmap.pipelines.models.search.racing import CONVERGED
from learnmap.pipelines.models.search.shapes import MOST_PARAMETERS
from learnmap.pipelines.models.search.starts import flat
from learnmap.pipelines.models.vector import emissions, moves, normalised, shape_of

MOST_CYCLES = 30


def plain_chain(model: Model, data: Dataset) -> Scored | None:
    """Return the best chain for the events of a hidden model, or None if no chain sees the same events."""
    size = len(model.channels[0].symbols)
    if (
        not model.hidden
        or model.channels[1:]
        or model.design.covariates
        or size * (size + 1) > MOST_PARAMETERS
    ):
        return None
    shape, weights = shape_of([size], [], len(model.design.terms)), data.pooled_weights()
    units = data.units_for(shape)
    vector = step(shape, units, weights, flat(shape)[None]).improved
    if len(units.events):  # with missing events, counting is not enough
        vector = climb(shape, units, weights, Climbs.begin(vector), MOST_CYCLES, CONVERGED).parameters
    chain = Model(shape=shape, vector=vector[0], channels=model.channels, design=model.design, per=model.per)
    return Scored(model=chain, data=data)


def one_state_loglik(hidden: Scored) -> float:
    """Return the log-likelihood of a hidden Markov model's events if all were drawn from one state."""
    shape, counts = hidden.model.shape, hidden.expectations.counts[0]
    totals = [emissions(shape, counts, 0, channel).sum(axis=0) for channel in range(len(shape.symbols))]
    return float(sum(one[one > 0] @ np.log(one[one > 0] / one.sum()) for one in totals))


def memory_gain(hidden: Scored, chain: Scored) -> float:
    """Return what hidden states gain in log-likelihood by remembering more than the last action.

    The comparison is with the chain that the hidden model itself implies. Over many actions, hidden
    states can beat the plain chain by BIC just because they have fewer parameters, and this is then 0.
    """
    shape, vector = hidden.model.shape, np.zeros(chain.model.shape.size)
    counts, shows = (
        moves(shape, hidden.expectations.counts[0], 0),
        emissions(shape, hidden.model.vector, 0, 0),
    )
    moves(chain.model.shape, vector, 0)[:] = np.vstack([counts[0], shows.T @ counts[1:]]) @ shows
    implied = replace(chain.model, vector=normalised(chain.model.shape, vector))
    return hidden.loglik - Scored(model=implied, data=chain.data).loglik
