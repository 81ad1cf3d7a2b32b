"""A range of hidden states is climbed like a ladder: each model starts from the one below it.

Starts are compared on a sample, and the climb ends where another state has stopped gaining.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learnmap.pipelines.models.data.packing import some_units
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.em import STEPS_PER_CYCLE, Climbs, scores, step
from learnmap.pipelines.models.kernels.lanes import WIDTH, Floats
from learnmap.pipelines.models.search import starts as starting
from learnmap.pipelines.models.search.racing import (
    CONVERGED,
    MOST_CYCLES,
    ROUGH,
    SAME_OPTIMUM,
    SAMPLE_SIZE,
    Ground,
    Search,
    SearchReport,
    leaders,
    sampled,
)
from learnmap.pipelines.models.search.running import Batch, Runner, Steps
from learnmap.pipelines.models.vector import free_parameters, in_canonical_order, normalised

SMALLEST_GAIN = 0.05  # of what the best model gains over one state
EXPLORED_EVENTS = 16_000
SPLIT_STARTS, FRESH_STARTS = 3 * WIDTH, WIDTH
RACE = ((4, 1 / 2), (14, 1.0))
EXPLORING_WORK, MOST_ROUNDS = 1.5e8, 4  # for the rounds of perturbation at each rung
REFINING_WORK, FEWEST_CYCLES, WHOLE_LOG_CYCLES = 3e8, 12, 3
FAR_BEHIND = 3  # times what fitting to the whole log could gain
APART = 3e-5  # relative; closer log-likelihoods in a sample are taken for one optimum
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
    whole = Ground(units, weights)
    small, medium = (_sample(shapes[0], whole, size, random) for size in (EXPLORED_EVENTS, SAMPLE_SIZE))
    rungs: list[tuple[Search, Climbs]] = []
    logliks: list[float] = []
    for place, shape in enumerate(shapes):
        search = Search(shape, small, runner=runner, random=random)
        stage = runner.part(0.6 * place / len(shapes), 0.6 * (place + 1) / len(shapes))
        (found,) = stage.run([_explore(search, rungs[-1] if rungs else None)])
        found = _optima(found, 2 * WIDTH)
        if small is not whole:
            (found,) = runner.run([_ranked(search, found, medium)])
        rungs.append((search, found))
        best = (
            found.loglik
            if medium is whole
            else scores(shape, *whole.to_climb(shape), found.parameters[:1])[0]
        )
        logliks.append(best[0])
        if _has_stopped_gaining(shapes, logliks, marks) or runner.out_of_time:
            break
    stages = [[medium] if medium is whole else [medium, whole]] * len(rungs)
    if medium is not whole and _is_far_behind_the_chain(shapes, logliks, marks, EXPLORED_EVENTS / marks.n):
        # Only the model that would be proposed is then worth climbing through a huge log for.
        gains = np.diff(logliks, append=-np.inf) / (max(logliks) - marks.one_state)
        proposed = int(np.argmax(gains < SMALLEST_GAIN))
        stages = [one if place == proposed else [medium] for place, one in enumerate(stages)]
    climbs = [_refine(*rung, own, sample=small is not whole) for rung, own in zip(rungs, stages, strict=True)]
    # The largest first, so that no worker is left alone with it at the end.
    return runner.part(0.6, 1).run(climbs[::-1])[::-1]


def _sample(shape: Shape, whole: Ground, size: int, random: np.random.Generator) -> Ground:
    pieces, drawn, share = sampled(shape, whole.units, whole.weights, size, random)
    return whole if share == 1 else Ground(some_units(pieces, np.flatnonzero(drawn)), drawn[drawn > 0])


def _explore(search: Search, below: tuple[Search, Climbs] | None) -> Steps[Climbs]:
    """Race splits of the model below and random starts, and by turns perturbations of the best so far."""
    shape, pooled, random = search.shape, search.pooled, search.random
    found = Climbs.begin(np.empty((0, shape.size)))
    for turn in range(MOST_ROUNDS):
        starts = starting.at_random(shape, pooled, FRESH_STARTS + SPLIT_STARTS, random)
        if turn % 2:
            starts[FRESH_STARTS:] = starting.near(shape, search.parents(found)[:SPLIT_STARTS], pooled, random)
        elif below:
            parents = below[0].parents(below[1])[:SPLIT_STARTS]
            starts[FRESH_STARTS:] = starting.with_another_state(
                below[0].shape, parents, shape, pooled, random
            )
        found = Climbs.join([found, (yield from search.race(Climbs.begin(starts), RACE, until=1.0))])
        if search.iterations / WIDTH * search.step_work > EXPLORING_WORK:
            break
    return found


def _optima(found: Climbs, most: int) -> Climbs:
    """Return one start for each of the best optima, the best first."""
    found = leaders(found, len(found.loglik))
    apart = np.diff(found.loglik, prepend=np.inf) < -max(SAME_OPTIMUM, APART * abs(found.loglik[0]))
    return found.take(np.flatnonzero(apart)[:most])


def _ranked(search: Search, found: Climbs, ground: Ground) -> Steps[Climbs]:
    """Return a sample's optima after one EM step on more events, which may rank them otherwise."""
    groups = np.split(_revived(search, found.parameters, 0.002), range(WIDTH, len(found.loglik), WIDTH))
    problem = search.shape, *ground.to_climb(search.shape)
    steps = yield Batch([partial(scores, *problem, one) for one in groups], 0.0)
    logliks, improved = map(np.concatenate, zip(*steps, strict=True))
    return leaders(Climbs.begin(improved)._replace(loglik=logliks), len(logliks))


def _revived(search: Search, parameters: Floats, share: Floats | float) -> Floats:
    """What a sample never saw has sunk to zero, from where EM would take long to lift it."""
    return normalised(search.shape, parameters + share * (search.pooled - parameters))


def _refine(
    explored: Search, found: Climbs, stages: list[Ground], *, sample: bool
) -> Steps[tuple[Floats, SearchReport]]:
    """Take the best optima of the sample to the whole log, by way of a larger sample if it is huge."""
    shape, runner = explored.shape, explored.runner
    # Lanes cost nothing, so those that no optimum takes start from further back.
    shares = np.where(np.arange(WIDTH) < len(found.loglik), 0, 0.1)[:, None]
    climbs = Climbs.begin(_revived(explored, np.resize(found.parameters, (WIDTH, shape.size)), shares))
    iterations = explored.iterations
    for ground in stages:
        if ground is not stages[0]:
            climbs = Climbs.begin(_revived(explored, climbs.parameters, 1e-4))
        search = Search(shape, ground, runner=replace(runner, workers=1), random=explored.random)
        affordable = int(REFINING_WORK / (STEPS_PER_CYCLE * search.step_work))
        fewest = FEWEST_CYCLES if ground is stages[0] else WHOLE_LOG_CYCLES
        cycles = min(max(affordable, fewest), MOST_CYCLES)
        climbs = yield from search.advance(climbs, cycles, ROUGH if sample else CONVERGED, until=1.0)
        iterations += search.iterations
    best = leaders(climbs, 1)
    vector, report = search.conclude(
        best, climbs.loglik, starts=explored.started, perturbed=0, sampled=sample
    )
    report = replace(report, converged=bool(best.gain[0] < SETTLED), iterations=iterations)
    counts = step(shape, stages[0].units, stages[0].weights, vector[None]).counts[0]
    return in_canonical_order(shape, vector, counts, np.ones(1)), report


def _bics(shapes: Sequence[Shape], logliks: list[float], marks: Yardsticks) -> list[float]:
    pairs = zip(shapes, logliks, strict=False)
    return [-2 * loglik + free_parameters(shape) * np.log(marks.n) for shape, loglik in pairs]


def _is_far_behind_the_chain(
    shapes: Sequence[Shape], logliks: list[float], marks: Yardsticks, share: float
) -> bool:
    """A fit to this share of a log loses about (parameters / share) in BIC on the whole of it."""
    margin = FAR_BEHIND * free_parameters(shapes[len(logliks) - 1]) / share
    return bool(min(_bics(shapes, logliks, marks)) - margin > marks.chain_bic)


def _has_stopped_gaining(shapes: Sequence[Shape], logliks: list[float], marks: Yardsticks) -> bool:
    """Return whether the last state gained little, and more like it would not overtake the plain chain."""
    last = len(logliks) - 1
    if last == 0:
        return False
    bics = _bics(shapes, logliks, marks)
    gain, fall = logliks[last] - logliks[last - 1], bics[last - 1] - bics[last]
    if fall > 0 and gain >= SMALLEST_GAIN * (logliks[last] - marks.one_state):
        return False
    return min(bics) < marks.chain_bic or min(bics) - fall * (len(shapes) - 1 - last) > marks.chain_bic
