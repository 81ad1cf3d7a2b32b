"""How many hidden states to show first."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from learnmap.pipelines.errors import LearnmapError

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit, Selection

SMALLEST_GAIN = 0.05


def propose_states(selection: "Selection") -> "Fit":
    """Return the fewest states at which one more would add under 5% of what the best model gains over one
    state.

    It is never more than `selection.best` has. Learners differ a little, and in a large log BIC finds
    every such difference worth another state, nearly the same as one that it has already. Among
    mixtures it is the best.
    """
    fits = sorted(getattr(selection, "fits", ()), key=_states)
    if not fits or not fits[0].model.hidden:
        raise LearnmapError("This compares numbers of states. Pass lm.fit(sessions, states=range(2, 10)).")
    best = selection.best
    if any(fit.model.clusters[1:] for fit in fits):
        return best
    least = SMALLEST_GAIN * (best.loglik - _loglik_of_one_state(best))
    for fewer, more in pairwise(fits[: fits.index(best) + 1]):
        if more.loglik - fewer.loglik < least * (_states(more) - _states(fewer)):
            return fewer
    return best


def _states(fit: "Fit") -> int:
    return len(fit.model.all_states)


def _loglik_of_one_state(fit: "Fit") -> float:
    from learnmap.pipelines.models.vector import emissions

    loglik = 0.0
    for channel in range(len(fit.model.channels)):
        counts = emissions(fit.model.shape, fit.expectations.counts[0], 0, channel).sum(axis=0)
        seen = counts[counts > 0]
        loglik += seen @ np.log(seen / seen.sum())
    return loglik
