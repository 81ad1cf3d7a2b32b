"""Whether tactics really differ, or only cut one population into pieces.

Likelihood cannot say so alone. One Markov chain describes tactics that share no action as well as two
chains do, and a mixture always finds some way to cut up the sessions of one chain.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.tactics.traits import Tallies

# Two mixes of actions differ by the share of events that would have to change to make them equal.
OTHER_PURPOSE, CLEAR_DIFFERENCE, OTHER_ORDER = 0.5, 0.3, 0.25
# Real courses reach 0.6 to 0.9. One chain that repeats every second action reaches 0.4 to 0.5.
LEAST_COHESION, LEAST_PAIR_COHESION = 0.52, 0.4
TIMES_AS_LONG = 4.0
TWO_HUMPS = 4.0  # standard deviations between the lengths of two tactics; one hump cut in two gives 3
CHANCE_SPREAD = np.pi**2 / 6 / np.log(2) ** 2  # the most that log2(length) varies if sessions end at random


@dataclass(frozen=True, eq=False)
class Distinctness:
    tallies: Tallies
    posterior: Floats  # (sessions, tactics)

    @cached_property
    def sizes(self) -> Floats:
        return self.posterior.sum(axis=0) + 1e-12

    @cached_property
    def mixes(self) -> Floats:
        """Return each tactic's mean share of each action in a session."""
        return (self.posterior / self.tallies.lengths[:, None]).T @ self.tallies.actions / self.sizes[:, None]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.sizes)), 2))

    @property
    def least_difference(self) -> float:
        """Return how far the two most alike tactics differ, from 0 to 1, in purpose or in order."""
        return min((max(self._purpose(*pair), self._order(*pair)) for pair in self.pairs), default=np.nan)

    def all_differ(self, *, manner: bool) -> bool:
        """Return whether every two tactics differ. By purpose alone, each must lead with its own action."""
        if not manner and len(set(self.mixes.argmax(axis=1))) < len(self.sizes):
            return False
        return all(self._differ(*pair, manner=manner) for pair in self.pairs)

    def _differ(self, one: int, other: int, *, manner: bool) -> bool:
        purpose = self._purpose(one, other)
        if (
            purpose >= OTHER_PURPOSE
            and self.cohesive
            and self.pair_cohesion(one, other) >= LEAST_PAIR_COHESION
        ):
            return True
        if manner and self._differ_in_length(one, other):
            return True
        clear = purpose >= CLEAR_DIFFERENCE or (manner and self._order(one, other) >= OTHER_ORDER)
        return clear and self._need_two_chains(one, other)

    def _purpose(self, one: int, other: int) -> float:
        return float(np.abs(self.mixes[one] - self.mixes[other]).sum() / 2)

    @cached_property
    def _steps(self) -> Floats:
        """(tactics, kinds + 1, kinds) expected steps, of which the last row are first actions."""
        return (self.posterior.T @ self.tallies.steps).reshape(len(self.sizes), -1, self.tallies.kinds)

    def _order(self, one: int, other: int) -> float:
        """Return how differently the two go on from an action, over the actions that both use."""
        steps = self._steps[[one, other], :-1]
        exits = steps.sum(axis=2) + 1e-12
        onward, shared = steps / exits[..., None], (exits / exits.sum(axis=1, keepdims=True)).min(axis=0)
        return float(shared @ np.abs(onward[0] - onward[1]).sum(axis=1) / 2)

    @cached_property
    def _belonging(self) -> Floats:
        """(actions, tactics) the share of each action's events that is in each tactic."""
        use = self.mixes * self.sizes[:, None]
        return (use / (use.sum(axis=0) + 1e-12)).T

    @cached_property
    def cohesion(self) -> float:
        """Return how much sessions keep to the actions of one tactic, over all of them."""
        everyone = np.ones(len(self.posterior))
        return float(
            np.average([self._keeping(one, everyone) for one in self._belonging.T], weights=self.sizes)
        )

    @property
    def cohesive(self) -> bool:
        return self.cohesion >= LEAST_COHESION

    def pair_cohesion(self, one: int, other: int) -> float:
        """Return how much the sessions of two tactics keep to the actions of either one or the other."""
        side = self._belonging[:, one] - self._belonging[:, other]
        return self._keeping(side, self.posterior[:, one] + self.posterior[:, other])

    def _keeping(self, scores: Floats, weights: Floats) -> float:
        """Return the correlation between the scores of any two actions in one of the weighted sessions.

        It is 0 if actions fall at random, and 1 if no session has two with different scores.
        """
        several = self.tallies.lengths > 1
        if weights[several].sum() < 1:
            return 0.0
        sums, squares = ((self.tallies.actions @ one)[several] for one in (scores, scores**2))
        lengths = self.tallies.lengths[several]
        moments = [sums / lengths, squares / lengths, (sums**2 - squares) / (lengths * (lengths - 1))]
        mean, alone, together = np.average(moments, axis=1, weights=weights[several])
        return float((together - mean**2) / (alone - mean**2 + 1e-12))

    def _differ_in_length(self, one: int, other: int) -> bool:
        doublings, tactic = np.log2(self.tallies.lengths), self.posterior.argmax(axis=1)
        first, second = doublings[tactic == one], doublings[tactic == other]
        if not (len(first) and len(second)) or (gap := abs(first.mean() - second.mean())) < np.log2(
            TIMES_AS_LONG
        ):
            return False
        humps = gap >= TWO_HUMPS * np.sqrt((first.var() + second.var()) / 2)
        return bool(humps or np.concatenate([first, second]).var() > 1.1 * CHANCE_SPREAD)

    def _need_two_chains(self, one: int, other: int) -> bool:
        """Return whether a mixture of Markov chains, one for each tactic, is worse with the two merged.

        Each session is predicted by chains that were counted without it, so size earns nothing.
        """
        merged = np.delete(self.posterior, other, axis=1)
        merged[:, one] += self.posterior[:, other]
        return self._chains_loglik - self._held_out(merged) > np.log(len(merged))

    @cached_property
    def _chains_loglik(self) -> float:
        return self._held_out(self.posterior)

    def _held_out(self, posterior: Floats) -> float:
        """Return the log-likelihood of each half of the sessions under the other's mixture of chains."""
        from scipy.special import logsumexp

        steps, kinds = self.tallies.steps, self.tallies.kinds
        odd, loglik = np.arange(len(posterior)) % 2 == 1, 0.0
        for half in (odd, ~odd):
            members = posterior * half[:, None]
            counts = (members.T @ steps).reshape(posterior.shape[1], -1, kinds)
            pooled = counts.sum(axis=0) + 0.1
            counts += 2 * pooled / pooled.sum(axis=1, keepdims=True)
            logs = np.log(counts / counts.sum(axis=2, keepdims=True)).reshape(len(counts), -1)
            shares = (members.sum(axis=0) + 1) / (members.sum() + len(counts))
            loglik += logsumexp((steps @ logs.T)[~half] + np.log(shares), axis=1).sum()
        return float(loglik)
