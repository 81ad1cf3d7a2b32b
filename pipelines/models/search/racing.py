"""Looking for the best optimum: race many starts, then perturb the best.

Every decision rests on the seed and on counted work, never on the clock or on which worker was
first. So the answer is the same on any executor, unless a time limit cuts the search short.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from learnmap.pipelines.models.data.packing import excerpts
from learnmap.pipelines.models.data.phrases import abbreviated, can_abbreviate
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.em import STEPS_PER_CYCLE, Climbs, climb, scores
from learnmap.pipelines.models.kernels.lanes import WIDTH, Floats, Integers
from learnmap.pipelines.models.search import starts as starting
from learnmap.pipelines.models.search.running import Batch, Runner, Steps
from learnmap.pipelines.models.vector import normalised

SAME_OPTIMUM = 0.01  # log-likelihoods this close count as one optimum
SAME_VALLEY = 2e-6  # relative; starts that stop on one slow slope of a large log end this far apart
ROUGH, CONVERGED, POLISHED = 3e-8, 1e-10, 1e-13  # gains per cycle, relative to the log-likelihood
MOST_CYCLES = 3000
SAMPLE_SIZE = 200_000  # a log of more events, or counted moves, is explored on a sample of about this many
FEWEST_SAMPLED_UNITS = 40

# Work is counted in operations on lanes, which take about a nanosecond each.
WORK_PER_CALL = 1e8
CHEAP_STEP = 5e5
CACHED_PARAMETERS = 20_000  # more do not fit in the processor's cache
CALLS_PER_WORKER = 2
FEWEST_CYCLES = 5  # in a call that can afford them, since moving a large model into its lane costs about one

# A race is a list of heats: run this many cycles, then keep this share of the starts.
FRESH_RACE = ((5, 1 / 2), (8, 1 / 2), (60, 1.0))
PERTURBED_RACE = ((5, 1 / 2), (25, 1.0))
PERTURBED_PER_ROUND = 4 * WIDTH


@dataclass(frozen=True, kw_only=True)
class Effort:
    fresh: int  # random starts; twice as many where steps are cheap
    patience: int  # rounds of perturbation without a gain before giving up
    perturbing_work: float
    tolerance: float
    cycles: int  # at most, in the last climb


THOROUGH = Effort(fresh=64, patience=16, perturbing_work=3.5e9, tolerance=POLISHED, cycles=MOST_CYCLES)
# For the folds of a cross-validation, whose scores vary far more between learners than between optima.
QUICK = Effort(fresh=32, patience=1, perturbing_work=1, tolerance=ROUGH, cycles=60)


@dataclass(frozen=True, kw_only=True)
class SearchReport:
    converged: bool  # whether the best start had stopped gaining
    starts: int  # random and perturbed
    perturbed: int
    starts_at_best: int  # a start dropped early is not counted, though it might have got there
    iterations: int  # EM steps of all starts
    timed_out: bool
    sampled: bool  # whether the starts were compared on a sample of a large log


def work_per_step(shape: Shape, units: Units) -> float:
    clusters = len(shape.states)
    recursion = len(units.events) * float((14 + shape.states**2).sum())
    counting = (2 * len(units.cells) + 10 * len(units.profile)) * clusters
    regression = len(units.design) * ((clusters * shape.terms) ** 2 + 100 * clusters)
    regression += (
        len(units.situations) * int(shape.moves_at[-1]) * (40 + int(shape.states[0]) * shape.slopes**2)
    )
    return recursion + counting + regression + (15 if shape.size < CACHED_PARAMETERS else 50) * shape.size


def sampled(
    shape: Shape, units: Units, weights: Floats, size: int, random: np.random.Generator
) -> tuple[Units, Floats, float]:
    """Return an unbiased sample of about `size` events or counted moves, its weights, and its share of all.

    The units that were not drawn stay, with a weight of zero.
    """
    sizes = np.diff(units.cells_at) + np.diff(units.events_at[units.segments_at])
    if sizes.sum() <= size:
        return units, weights, 1.0
    rate = max(size / (sizes @ weights), FEWEST_SAMPLED_UNITS / weights.sum())
    chance = np.minimum(weights * rate, 1.0)
    drawn = random.random(len(chance)) < chance
    weights = np.divide(weights, chance, out=np.zeros(len(chance)), where=drawn)
    kept = sizes[drawn].sum()
    # A few long sequences are sampled within, unless fixed zeros tie a state to a sequence's start.
    if kept > 2 * size and len(shape.symbols) and shape.allowed.all() and not shape.slopes:
        units = excerpts(units, size / kept, random)
        kept = np.diff(units.events_at[units.segments_at])[drawn].sum()
    return units, weights, float(kept / sizes.sum())


@dataclass(frozen=True, eq=False)
class Ground:
    """These are some weighted units. Searches that share them abbreviate them only once."""

    units: Units
    weights: Floats

    @cached_property
    def _abbreviated(self) -> tuple[Units, Floats]:
        return abbreviated(self.units, self.weights)

    def to_climb(self, shape: Shape) -> tuple[Units, Floats]:
        """Return the units and the weights in the form that a model climbs fastest."""
        return self._abbreviated if can_abbreviate(shape, self.units) else (self.units, self.weights)


class Search:
    """A search fits one model to one weighting of the units."""

    def __init__(self, shape: Shape, ground: Ground, *, runner: Runner, random: np.random.Generator) -> None:
        self.shape, self.ground = shape, ground
        self.runner, self.random = runner, random
        self.step_work = work_per_step(shape, ground.units)
        self.started = 0
        self.iterations = 0
        self.fraction = 0.0
        self.timed_out = False

    @cached_property
    def pooled(self) -> Floats:
        """Return the model in which all states and clusters are alike."""
        flat = starting.flat(self.shape)[None]
        return scores(self.shape, *self.ground.to_climb(self.shape), flat)[1][0]

    def every_start(self, count: int, given: Floats) -> Steps[tuple[Floats, SearchReport]]:
        """Run `count` starts to convergence."""
        climbs = yield from self.advance(self._fresh(count, given), MOST_CYCLES, CONVERGED, until=0.95)
        best = yield from self.advance(leaders(climbs, 1), MOST_CYCLES, POLISHED, until=1.0)
        return self.conclude(best, climbs.loglik, starts=self.started, perturbed=0, sampled=False)

    def best_optimum(self, effort: Effort, given: Floats) -> Steps[tuple[Floats, SearchReport]]:
        everything, pooled, share = self.ground, self.pooled, self._sample()
        count = effort.fresh * (2 if self.step_work < CHEAP_STEP and effort is THOROUGH else 1)
        found = yield from self.race(self._fresh(count, given), FRESH_RACE, until=0.35)
        # Where many random starts agree there are few optima, and little to gain by perturbing.
        # A mixture's optima can lie that close together, and a small gain may lead on to a large one.
        near = max(SAME_OPTIMUM, SAME_VALLEY * abs(found.loglik.max()) * (len(self.shape.states) == 1))
        patience = 1 if _at_best(found.loglik, near) >= 4 else effort.patience
        fresh, idle, before = self.started, 0, self.iterations
        while idle < patience and not self._out_of_time():
            spent = (self.iterations - before) / WIDTH * self.step_work / effort.perturbing_work
            if spent >= 1:
                break
            best = found.loglik.max()
            children = starting.near(self.shape, self.parents(found), self.pooled, self.random)
            until = 0.35 + 0.5 * max(spent, (idle + 1) / patience)
            arrivals = yield from self.race(Climbs.begin(children), PERTURBED_RACE, until=until)
            found = leaders(Climbs.join([found, arrivals]), 8 * WIDTH)
            idle = 0 if found.loglik[0] > best + near else idle + 1
            if _at_best(found.loglik, near) >= 2 * WIDTH:
                break

        starts = self.started
        finalists = leaders(found, 2 * WIDTH if effort is THOROUGH else WIDTH)
        finalists = yield from self.advance(finalists, 60, max(CONVERGED, effort.tolerance), until=0.9)
        logliks = np.concatenate([finalists.loglik, np.sort(found.loglik)[: -len(finalists.loglik)]])
        if share < 1:
            self.ground, self.step_work = everything, self.step_work / share
            # What the sample never saw has sunk to zero, from where EM would take long to lift it.
            revived = 0.99 * leaders(finalists, WIDTH).parameters + 0.01 * pooled
            finalists = yield from self.advance(
                Climbs.begin(normalised(self.shape, revived)), 10, ROUGH, 0.95
            )
        tolerance = effort.tolerance if self.step_work < CHEAP_STEP else max(effort.tolerance, CONVERGED / 2)
        best_climb = yield from self.advance(leaders(finalists, 1), effort.cycles, tolerance, until=1.0)
        return self.conclude(best_climb, logliks, starts=starts, perturbed=starts - fresh, sampled=share < 1)

    def _fresh(self, count: int, given: Floats) -> Climbs:
        """The first start takes the user's values, which are NaN where there are none."""
        parameters = starting.at_random(self.shape, self.pooled, count, self.random)
        parameters[0] = normalised(self.shape, np.where(np.isnan(given), parameters[0], given))
        return Climbs.begin(parameters)

    def parents(self, found: Climbs) -> Floats:
        """Mostly the best optimum, and sometimes the next few, which may lie in other valleys."""
        ranked = leaders(found, len(found.loglik))
        distinct = np.flatnonzero(np.diff(ranked.loglik, prepend=np.inf) < -SAME_OPTIMUM)
        ranks = self.random.geometric(0.4, PERTURBED_PER_ROUND) - 1
        return ranked.parameters[distinct[ranks % len(distinct)]]

    def _sample(self) -> float:
        """Swap the data for an unbiased sample if the log is large. Returns the share kept."""
        units, weights, share = sampled(
            self.shape, self.ground.units, self.ground.weights, SAMPLE_SIZE, self.random
        )
        if share < 1:
            self.ground = Ground(units, weights)
        self.step_work *= share
        return share

    def race(self, climbs: Climbs, heats: tuple[tuple[int, float], ...], *, until: float) -> Steps[Climbs]:
        begun = self.fraction
        for heat, (cycles, kept) in enumerate(heats, start=1):
            climbs = yield from self.advance(
                climbs, cycles, ROUGH, begun + (until - begun) * heat / len(heats)
            )
            climbs = leaders(climbs, int(len(climbs.loglik) * kept))
        return climbs

    def advance(self, climbs: Climbs, cycles: int, tolerance: float, until: float) -> Steps[Climbs]:
        """Climb until converged or for `cycles`, in calls short enough to cancel between them."""
        if self._out_of_time():
            if climbs.cycles.any():
                return climbs
            # With no time left a few starts still take one cycle, so that there is a best one.
            climbs, cycles = leaders(climbs, WIDTH), 1
        affordable = max(1, int(WORK_PER_CALL / (STEPS_PER_CYCLE * self.step_work)))
        begun, done, workers = self.fraction, 0, self.runner.workers
        while done < cycles and len(active := np.flatnonzero(climbs.gain >= tolerance)):
            groups_per_call = math.ceil(len(active) / WIDTH / workers)
            allowance = min(cycles - done, affordable, max(affordable // groups_per_call, FEWEST_CYCLES))
            groups_per_call = min(groups_per_call, affordable // allowance)
            for wave in _cut(active, groups_per_call * WIDTH * CALLS_PER_WORKER * workers):
                yield from self._submit(climbs, _cut(wave, groups_per_call * WIDTH), allowance, tolerance)
                if self._out_of_time():
                    return climbs
            done += allowance
            finished = max(done / cycles, float(np.mean(climbs.gain < tolerance)))
            self.fraction = max(self.fraction, begun + (until - begun) * finished)
        return climbs

    def _submit(self, climbs: Climbs, pieces: list[Integers], cycles: int, tolerance: float) -> Steps[None]:
        problem, chosen = (self.shape, *self.ground.to_climb(self.shape)), np.concatenate(pieces)
        calls = [partial(climb, *problem, climbs.take(piece), cycles, tolerance) for piece in pieces]
        arrived = Climbs.join((yield Batch(calls, self.fraction)))
        self.started += int((climbs.cycles[chosen] == 0).sum())
        self.iterations += STEPS_PER_CYCLE * int((arrived.cycles - climbs.cycles[chosen]).sum())
        for field, new in zip(climbs, arrived, strict=True):
            field[chosen] = new

    def _out_of_time(self) -> bool:
        self.timed_out = self.runner.out_of_time
        return self.timed_out

    def conclude(
        self, best: Climbs, logliks: Floats, *, starts: int, perturbed: int, sampled: bool
    ) -> tuple[Floats, SearchReport]:
        return best.parameters[0], SearchReport(
            converged=bool(best.gain[0] < CONVERGED),
            starts=starts,
            perturbed=perturbed,
            starts_at_best=_at_best(logliks),
            iterations=self.iterations,
            timed_out=self.timed_out,
            sampled=sampled,
        )


def _cut(positions: Integers, size: int) -> list[Integers]:
    return np.split(positions, range(size, len(positions), size))


def leaders(climbs: Climbs, count: int) -> Climbs:
    return climbs.take(np.argsort(-climbs.loglik, kind="stable")[: max(count, 1)])


def _at_best(logliks: Floats, within: float = SAME_OPTIMUM) -> int:
    return int((logliks >= logliks.max() - within).sum())
