"""Tactics are grown one at a time: each model starts from splits of the one before it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from learnmap.pipelines.models.data.packing import distinct_rows
from learnmap.pipelines.models.kernels.em import STEPS_PER_CYCLE, Climbs, climb
from learnmap.pipelines.models.kernels.lanes import WIDTH, Floats, Integers
from learnmap.pipelines.models.search.racing import SAME_OPTIMUM, SearchReport
from learnmap.pipelines.models.search.running import Batch, Steps
from learnmap.pipelines.models.tactics.traits import Tallies, Traits, as_units, weighed
from learnmap.pipelines.models.vector import normalised

STARTS = 2 * WIDTH
FIRST_CYCLES, LAST_CYCLES, TOLERANCE = 3, 25, 1e-6
LEAST_COUNT = 0.01


@dataclass(frozen=True, eq=False, kw_only=True)
class Grown:
    """This is a mixture fitted to some of a ground's sessions, with what it says about all of them."""

    manner: bool
    rows: Floats  # (tactics, cells) the probabilities of each tactic
    shares: Floats  # (tactics,)
    posterior: Floats  # (sessions, tactics)
    report: SearchReport


class TacticGround:
    """These are the sessions on which tactics are grown, weighed for purpose alone or with their manner."""

    def __init__(self, traits: Traits, tallies: Tallies, *, manner: bool) -> None:
        self.traits, self.manner = traits, manner
        counts = weighed(tallies, manner=manner)
        # Sessions with the same counts have the same product with any vector, and no others do.
        key = counts @ np.random.default_rng(0).random(counts.shape[1])
        self.kind, self.first = distinct_rows(key[:, None])
        self.counts: sparse.csr_array = counts[self.first]
        self.by_cell = self.counts.T.tocsr()
        self.units = as_units(self.counts)
        self.leader: Integers = tallies.actions[self.first].argmax(axis=1)
        self.doublings = np.log2(tallies.lengths[self.first])

    def whole(self, chosen: Floats) -> Grown:
        """Return the one tactic that holds all the chosen sessions."""
        weights = np.bincount(self.kind, chosen).astype(float).astype(float)
        report = SearchReport(
            converged=True,
            starts=1,
            perturbed=0,
            starts_at_best=1,
            iterations=1,
            timed_out=False,
            sampled=False,
        )
        return self._grown(self._estimates(np.ones((1, len(weights), 1)), weights)[0], 1, report)

    def grow(self, before: Grown, chosen: Floats, random: np.random.Generator) -> Steps[Grown]:
        """Fit one tactic more than `before` has to the sessions that are `chosen`, each with 1 or 0."""
        weights, count = np.bincount(self.kind, chosen).astype(float).astype(float), len(before.shares) + 1
        shape = self.traits.shape(count, manner=self.manner)
        climbs = Climbs.begin(self._estimates(self._splits(before, weights, random), weights))
        iterations = 0
        for cycles in (FIRST_CYCLES, LAST_CYCLES):
            (climbs,) = yield Batch(
                [partial(climb, shape, self.units, weights, climbs, cycles, TOLERANCE)], 0
            )
            iterations += STEPS_PER_CYCLE * int(climbs.cycles.sum())
            climbs = climbs.take(np.argsort(-climbs.loglik, kind="stable")[:WIDTH])
        report = SearchReport(
            converged=bool(climbs.gain[0] < TOLERANCE),
            starts=STARTS,
            perturbed=0,
            starts_at_best=int((climbs.loglik >= climbs.loglik[0] - SAME_OPTIMUM).sum()),
            iterations=iterations,
            timed_out=False,
            sampled=False,
        )
        smoothed = self._estimates(self._posterior(climbs.parameters[0], count)[None], weights)[0]
        return self._grown(smoothed, count, report)

    def _splits(self, before: Grown, weights: Floats, random: np.random.Generator) -> Floats:
        """Return (starts, sessions, tactics) guesses, in each of which a new tactic takes some sessions."""
        old = before.posterior[self.first]
        count = old.shape[1]
        guesses = np.zeros((STARTS, len(weights), count + 1))
        guesses[:, :, :count] = old
        # First the sessions led by an action that no tactic is about yet, the commonest first.
        led = (old * weights[:, None]).T @ (self.leader[:, None] == np.arange(self.traits.actions))
        homeless = led.sum(axis=0)
        homeless[led.argmax(axis=1)] = 0
        leaders = (
            [] if self.manner else [one for one in np.argsort(-homeless)[: STARTS // 2] if homeless[one]]
        )
        directions = self.counts @ random.normal(size=(self.counts.shape[1], STARTS))
        directions /= self.counts.sum(axis=1)[:, None]
        for start, guess in enumerate(guesses):
            if start < len(leaders):
                guess[self.leader == leaders[start]] = np.arange(count + 1) == count
                continue
            parent, by_length = start % count, self.manner and start < min(count, STARTS // 2)
            score = self.doublings if by_length else directions[:, start]
            leaving = score > np.average(score, weights=weights * old[:, parent] + 1e-12)
            guess[:, count], guess[:, parent] = old[:, parent] * leaving, old[:, parent] * ~leaving
        if not self.manner and count < self.traits.actions:
            # One start forgets the tactics so far, and gives each of the commonest leading actions its own.
            guesses[-1] = self.leader[:, None] == np.argsort(-led.sum(axis=0))[: count + 1]
        return guesses

    def _estimates(self, posteriors: Floats, weights: Floats) -> Floats:
        """Return a parameter vector for each posterior. Every tactic also gets one average session, so
        that a step which it never took does not rule a session out."""
        starts, sessions, count = posteriors.shape
        members = np.moveaxis(posteriors, 1, 0).reshape(sessions, -1) * weights[:, None]
        cells = (self.by_cell @ members).T + self.by_cell @ weights / weights.sum() + LEAST_COUNT
        cells[:, 0] = 0  # none is a look-in
        logits = np.log(members.sum(axis=0) + LEAST_COUNT).reshape(starts, count)
        vectors = np.hstack([cells.reshape(starts, -1), logits - logits[:, :1]])
        return normalised(self.traits.shape(count, manner=self.manner), vectors)

    def _posterior(self, vector: Floats, count: int) -> Floats:
        return softmax(self.counts @ np.log(vector[:-count].reshape(count, -1)).T + vector[-count:])

    def _grown(self, vector: Floats, count: int, report: SearchReport) -> Grown:
        return Grown(
            manner=self.manner,
            rows=vector[:-count].reshape(count, -1),
            shares=softmax(vector[None, -count:])[0],
            posterior=self._posterior(vector, count)[self.kind],
            report=report,
        )


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
