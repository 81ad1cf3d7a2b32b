"""A range of hidden states is climbed like a ladder: each model starts from the one below it.

Starts are compared on a sample, and the climb ends where another state has stopped gaining.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from learnmap.pipelines.models.data.packing import some_units
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.em import STEPS_PER_CYCLE, Climbs, step
from learnmap.pipelines.models.kernels.lanes import WIDTH, Floats
from learnmap.pipelines.models.search import starts as starting
from learnmap.pipelines.models.search.racing import (
    CONVERGED,
    MOST_CYCLES,
    ROUGH,
    SAME_OPTIMUM,
    SAMPLE_SIZE,
    Search,
    SearchReport,
    leaders,
    sampled,
    work_per_step,
)
from learnmap.pipelines.models.search.running import Runner, Steps
from learnmap.pipelines.models.vector import free_parameters, in_canonical_order, normalised

SMALLEST_GAIN = 0.05  # of what the best model gains over one state
EXPLORED_EVENTS = 12_000
SPLIT_STARTS, FRESH_STARTS = 3 * WIDTH, WIDTH
RACE = ((3, 1 / 2), (5, 1 / 2), (15, 1.0))
EXPLORING_WORK, MOST_ROUNDS = 1.5e8, 4  # for the rounds of perturbation at each rung
REFINING_WORK, FEWEST_CYCLES, WHOLE_LOG_CYCLES = 3e8, 12, 3
SETTLED = 1e-6  # a gain per cycle, relative to the log-likelihood, that changes no choice among the models


@dataclass(frozen=True, kw_only=True)
class Yardsticks:
    """These say when another state has stopped gaining."""

    one_state: float  # its log-likelihood
    chain_bic: float  # of the plain chain, or infinity if there is none
    n: float


def is_ladder(shapes: Sequence[Shape]) -> bool:
    """Return whether these are hidden Markov models without fixed zeros, with one more state each."""
    plain = all(len(one.states) == 1 and len(one.symbols) and one.allowed.all() for one in shapes)
    return plain and bool((np.diff([one.states[0] for one in shapes]) == 1).all())


def climb_ladder(
    shapes: Sequence[Shape], units: Units, weights: Floats, marks: Yardsticks, *, runner: Runner, seed: int
) -> list[tuple[Floats, SearchReport]]:
    """Return the parameters and the report of each of the first few of a ladder of shapes."""
    random = np.random.default_rng(seed)
    small, medium = (
        _sample(shapes[0], units, weights, size, random) for size in (EXPLORED_EVENTS, SAMPLE_SIZE)
    )
    rungs: list[tuple[Search, Climbs]] = []
    logliks: list[float] = []
    for place, shape in enumerate(shapes):
        search = Search(shape, *small, runner=runner, random=random)
        stage = runner.part(0.6 * place / len(shapes), 0.6 * (place + 1) / len(shapes))
        (found,) = stage.run([_explore(search, rungs[-1] if rungs else None)])
        rungs.append((search, found))
        if small[0] is units:
            logliks.append(found.loglik[0])
        else:
            whole = step(shape, units, weights, _revived(search, found.parameters[:WIDTH], 0.001))
            logliks.append((whole.logliks @ weights).max())
        if _has_stopped_gaining(shapes, logliks, marks) or runner.out_of_time:
            break
    stages = [medium, (units, weights)] if medium[0] is not units else [medium]
    # The largest first, so that no worker is left alone with it at the end.
    return runner.part(0.6, 1).run([_refine(*rung, stages) for rung in rungs[::-1]])[::-1]


def _sample(
    shape: Shape, units: Units, weights: Floats, size: int, random: np.random.Generator
) -> tuple[Units, Floats]:
    pieces, drawn, share = sampled(shape, units, weights, size, random)
    return (units, weights) if share == 1 else (some_units(pieces, np.flatnonzero(drawn)), drawn[drawn > 0])


def _explore(search: Search, below: tuple[Search, Climbs] | None) -> Steps[Climbs]:
    """Return the optima that were found in the sample, the best first."""
    shape, pooled, random = search.shape, search.pooled, search.random
    starts = starting.at_random(shape, pooled, FRESH_STARTS + SPLIT_STARTS, random)
    if below:
        parents = below[0].parents(below[1])[:SPLIT_STARTS]
        starts[FRESH_STARTS:] = starting.with_another_state(below[0].shape, parents, shape, pooled, random)
    found = yield from search.race(Climbs.begin(starts), RACE, until=0.5)
    for _ in range(MOST_ROUNDS):
        if search.iterations / WIDTH * search.step_work > EXPLORING_WORK:
            break
        children = starting.near(shape, search.parents(found), pooled, random)
        arrivals = yield from search.race(Climbs.begin(children), RACE, until=1.0)
        found = leaders(Climbs.join([found, arrivals]), 4 * WIDTH)
    return found


def _revived(search: Search, parameters: Floats, share: Floats | float) -> Floats:
    """What a sample never saw has sunk to zero, from where EM would take long to lift it."""
    return normalised(search.shape, parameters + share * (search.pooled - parameters))


def _refine(
    explored: Search, found: Climbs, stages: list[tuple[Units, Floats]]
) -> Steps[tuple[Floats, SearchReport]]:
    """Take the best optima of the sample to the whole log, by way of a larger sample if it is huge."""
    shape, runner, sample = explored.shape, explored.runner, explored.units is not stages[-1][0]
    apart = np.diff(found.loglik, prepend=np.inf) < -max(SAME_OPTIMUM, 10 * SETTLED * abs(found.loglik[0]))
    parameters = found.parameters[np.resize(np.flatnonzero(apart)[: WIDTH // 2], WIDTH)]
    # Lanes cost nothing, so each optimum is also tried from further back.
    shares = np.repeat([0.002, 0.05], WIDTH // 2)[:, None]
    climbs = Climbs.begin(_revived(explored, parameters, shares))
    if not sample:
        climbs = Climbs.join([leaders(found, WIDTH // 2), climbs.take(np.arange(WIDTH // 2, WIDTH))])
    iterations = explored.iterations
    for units, weights in stages:
        if units is not stages[0][0]:
            climbs = Climbs.begin(_revived(explored, climbs.parameters, 1e-4))
        search = Search(shape, units, weights, runner=replace(runner, workers=1), random=explored.random)
        affordable = int(REFINING_WORK / (STEPS_PER_CYCLE * work_per_step(shape, units)))
        fewest = FEWEST_CYCLES if units is stages[0][0] else WHOLE_LOG_CYCLES
        cycles = min(max(affordable, fewest), MOST_CYCLES)
        climbs = yield from search.advance(climbs, cycles, ROUGH if sample else CONVERGED, until=1.0)
        iterations += search.iterations
    best = leaders(climbs, 1)
    logliks = climbs.loglik if sample else np.append(climbs.loglik, found.loglik[WIDTH // 2 :])
    starts = explored.started
    vector, report = search.conclude(
        best, logliks, starts=starts, perturbed=max(starts - SPLIT_STARTS - FRESH_STARTS, 0), sampled=sample
    )
    report = replace(report, converged=bool(best.gain[0] < SETTLED), iterations=iterations)
    counts = step(shape, *stages[0], vector[None]).counts[0]
    return in_canonical_order(shape, vector, counts, np.ones(1)), report


def _has_stopped_gaining(shapes: Sequence[Shape], logliks: list[float], marks: Yardsticks) -> bool:
    """Return whether the last state gained little, and more like it would not overtake the plain chain."""
    last = len(logliks) - 1
    if last == 0:
        return False
    bics = [
        -2 * loglik + free_parameters(shape) * np.log(marks.n)
        for shape, loglik in zip(shapes, logliks, strict=False)
    ]
    gain, fall = logliks[last] - logliks[last - 1], bics[last - 1] - bics[last]
    if fall > 0 and gain >= SMALLEST_GAIN * (logliks[last] - marks.one_state):
        return False
    return min(bics) < marks.chain_bic or min(bics) - fall * (len(shapes) - 1 - last) > marks.chain_bic
