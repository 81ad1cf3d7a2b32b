"""How many hidden states to show first, and whether they say anything that the map does not."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

import numpy as np

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.navigation import navigation_actions

if TYPE_CHECKING:
    from learnmap.pipelines.models.model import Scored
    from learnmap.pipelines.models.results.fitted import Fit, Selection

SMALLEST_GAIN = 0.05  # as the search that grows the states has it
ONE_ACTION = 0.8  # a state that holds this much of one action is a copy of it
TOLD_BY_ACTION = 0.97  # of events


def propose_states(selection: "Selection", *, beat_chain: bool = False) -> "Fit":
    """Return the fewest states at which one more would add under 5% of what the best gains over one state.

    It is never more than `selection.best` has. Learners differ a little, and in a large log BIC finds
    every such difference worth another state, nearly the same as one that it has already. Among
    mixtures it is the best. With `beat_chain` it has a lower BIC than the plain chain, if any has.
    """
    from learnmap.pipelines.models.results.plain_chain import one_state_loglik

    fits = sorted(getattr(selection, "fits", ()), key=_states)
    if not fits or not fits[0].model.hidden:
        raise LearnmapError("This compares numbers of states. Pass lm.fit(sessions, states=range(2, 10)).")
    best = selection.best
    if len(fits) == 1 or any(fit.model.clusters[1:] for fit in fits):
        return best
    least = SMALLEST_GAIN * (best.loglik - one_state_loglik(best))
    chain = selection.chain if beat_chain else None
    to_beat = chain.bic if chain and best.bic < chain.bic else np.inf
    for fewer, more in pairwise(fits[: fits.index(best) + 1]):
        if more.loglik - fewer.loglik < least * (_states(more) - _states(fewer)) and fewer.bic < to_beat:
            return fewer
    return best


def _states(fit: "Fit") -> int:
    return len(fit.model.all_states)


@dataclass(frozen=True)
class StatesWorth:
    """This says whether hidden states tell more than the map of actions, and why."""

    verdict: Literal["adds", "chain", "copies"]
    reason: str

    @property
    def adds(self) -> bool:
        return self.verdict == "adds"


def states_worth(fit: "Scored", chain: "Scored | None") -> StatesWorth:
    """Judge a hidden Markov model against the plain chain on the same events, if there is one."""
    from learnmap.pipelines.models.results.plain_chain import memory_gain

    if chain is None or fit.model.clusters[1:]:
        return StatesWorth("adds", "")
    if chain.bic <= fit.bic or memory_gain(fit, chain) <= fit.df / 2:
        return StatesWorth(
            "chain",
            "Hidden states add nothing here: the plain map of actions predicts the next step as well, "
            "for its size.",
        )
    if copies := _copies(fit):
        return StatesWorth("copies", f"Hidden states only repeat the actions here: {copies}.")
    return StatesWorth(
        "adds", "These states predict the next step better than the plain map of actions does."
    )


def _copies(fit: "Scored") -> str | None:
    """Say how the states copy the actions, if they do."""
    from learnmap.pipelines.models.vector import emissions

    counts = emissions(fit.model.shape, fit.expectations.counts[0], 0, 0)
    if counts.max(axis=0).sum() >= TOLD_BY_ACTION * counts.sum() and not _are_groups(counts):
        return "the action alone tells which state a learner is in"
    # Two states of one action can be a real difference, such as one try or a run of them. But beside
    # navigation they only record whether learners passed through it, as a map that looks through it does.
    navigation = np.isin(fit.model.channels[0].symbols, navigation_actions(fit.sequences))
    work = counts[:, ~navigation]
    only_navigates = work.sum(axis=1) <= (1 - ONE_ACTION) * counts.sum(axis=1)
    copies = int((only_navigates | (work.max(axis=1, initial=0) >= ONE_ACTION * work.sum(axis=1))).sum())
    if counts[:, navigation].sum() >= 1 and 2 * copies >= len(counts):
        return f"{copies} of the {len(counts)} that were found hold little but one action and navigation"
    return None


def _are_groups(counts: np.ndarray) -> bool:
    """Return whether most states hold several actions."""
    return bool((counts.max(axis=1) < ONE_ACTION * counts.sum(axis=1)).mean() > 0.5)
