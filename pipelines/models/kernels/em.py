"""Every model is fitted by this one EM loop.

SQUAREM (Varadhan and Roland, 2008) accelerates it, and a hidden Markov model may climb over phrases.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.models.kernels.arrays import Scratch, Shape, Units, scratch_for
from learnmap.pipelines.models.kernels.expectation import expect
from learnmap.pipelines.models.kernels.lanes import (
    WIDTH,
    Floats,
    Integers,
    Lanes,
    View,
    allocate,
    kernel,
    lane,
    larger,
    part,
    smaller,
    spread,
    sqrt,
    view,
    where,
)
from learnmap.pipelines.models.kernels.maximisation import NEWTON_STEPS, normalise, regress
from learnmap.pipelines.models.kernels.situations import expect_by_situation, regress_moves

STEPS_PER_CYCLE = 3
REACH_GROWTH = 4.0


class Climbs(NamedTuple):
    """Starts on their way up. This is all their state, so pausing one changes nothing."""

    parameters: Floats  # (starts, size)
    previous: Floats  # (starts, size) one EM step before the parameters
    loglik: Floats  # (starts,) at `previous`
    gain: Floats  # (starts,) of the last cycle, relative to the log-likelihood
    reach: Floats  # (starts,) the longest leap now allowed, in EM steps
    cycles: Integers  # (starts,)

    @classmethod
    def begin(cls, parameters: Floats) -> "Climbs":
        count = len(parameters)
        unknown, parameters = np.full(count, np.inf), np.array(parameters, order="C")
        return cls(
            parameters, parameters.copy(), -unknown, unknown, np.ones(count), np.zeros(count, np.int64)
        )

    @classmethod
    def join(cls, parts: list["Climbs"]) -> "Climbs":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, chosen: NDArray) -> "Climbs":
        return Climbs(*(field[chosen] for field in self))


class Expectations(NamedTuple):
    """One E-step and one M-step from each of some parameter vectors."""

    logliks: Floats  # (vectors, units)
    counts: Floats  # (vectors, probabilities)
    members: Floats  # (vectors, profiles, clusters)
    improved: Floats  # (vectors, size)
    posterior: Floats  # (units, clusters) under the first vector


def climb(
    shape: Shape, units: Units, weights: Floats, climbs: Climbs, cycles: int, tolerance: float
) -> Climbs:
    """Give each start up to `cycles` more cycles. This is the unit of work that an executor gets."""
    climbs = climbs.take(np.arange(len(climbs.loglik)))
    points = allocate(5 * shape.size + 1)
    occupants = np.full((2, WIDTH), -1)
    _climb(shape, units, weights, climbs, cycles, tolerance, scratch_for(shape, units), points, occupants)
    return climbs


def scores(shape: Shape, units: Units, weights: Floats, parameters: Floats) -> tuple[Floats, Floats]:
    """Return the log-likelihood of each of at most WIDTH parameter vectors, and each after a step of EM."""
    start, improved, nothing = allocate(shape.size), allocate(shape.size + 1), allocate(0)
    start[:] = parameters[np.arange(WIDTH) % len(parameters)].T
    _step(shape, units, weights, start, improved, scratch_for(shape, units), nothing, nothing)
    return improved[-1, : len(parameters)].copy(), improved[:-1, : len(parameters)].T.copy()


def step(shape: Shape, units: Units, weights: Floats, parameters: Floats) -> Expectations:
    """A plain EM step from at most WIDTH parameter vectors, with all that it computes on the way."""
    count, clusters, work = len(parameters), len(shape.states), scratch_for(shape, units)
    start, improved, logliks = allocate(shape.size), allocate(shape.size + 1), allocate(len(weights))
    start[:] = parameters[np.arange(WIDTH) % count].T
    posterior = np.empty((len(weights), clusters))
    _step(shape, units, weights, start, improved, work, logliks, posterior)
    members = work.members.T[:count].reshape(count, -1, clusters)
    return Expectations(
        logliks.T[:count], work.counts.T[:count], members, improved[:-1].T[:count].copy(), posterior
    )


def uses_by_situation(
    shape: Shape, units: Units, weights: Floats, parameters: Floats
) -> tuple[Floats, Floats]:
    """Return the expected uses of each probability, and of each move by situation, as `step` would."""
    start, work, count = allocate(shape.size), scratch_for(shape, units), len(parameters)
    start[:] = parameters[np.arange(WIDTH) % count].T
    _expect_by_situation(shape, units, weights, start, work)
    return work.counts.T[:count], work.moved.T[:count].reshape(
        count, len(units.situations), -1, shape.states[0]
    )


@kernel
def _expect_by_situation(shape: Shape, units: Units, weights: Floats, start: Floats, work: Scratch) -> None:
    expect_by_situation(shape, units, weights, view(start), work)


def is_cached() -> bool:
    """Whether the EM loop is in memory or in numba's cache on disk. numba has no public way to ask."""
    return bool(_climb.signatures or _climb._cache._cache_file._load_index())


@part
def _improve(
    shape: Shape,
    units: Units,
    weights: Floats,
    start: View,
    improved: View,
    work: Scratch,
    logliks: Floats,
    posterior: Floats,
) -> Lanes:
    """One EM step. Returns the log-likelihood at `start`."""
    if shape.slopes:
        loglik = expect_by_situation(shape, units, weights, start, work)
    else:
        loglik = expect(shape, units, weights, start, work, logliks, posterior)
    normalise(shape, view(work.counts), improved)
    probabilities, clusters = len(shape.allowed), len(shape.states)
    for index in range(probabilities, probabilities + clusters * shape.terms):
        improved[index] = start[index]
    if clusters > 1:
        regress(
            clusters, units.design, view(work.members), clusters, improved + probabilities, NEWTON_STEPS, work
        )
    if shape.slopes:
        regress_moves(shape, units, start, improved, work)
    return loglik


@kernel
def _step(
    shape: Shape,
    units: Units,
    weights: Floats,
    start: Floats,
    improved: Floats,
    work: Scratch,
    logliks: Floats,
    posterior: Floats,
) -> None:
    """The last row of `improved` gets the log-likelihood at `start`."""
    loglik = _improve(shape, units, weights, view(start), view(improved), work, logliks, posterior)
    view(improved)[len(improved) - 1] = loglik


@part
def _leap(shape: Shape, size: int, start: View, first: View, second: View, reach: Lanes, leap: View) -> Lanes:
    """Extrapolate two EM steps into `leap`, and return by how many steps.

    Probabilities move as their square roots, so that no leap can make one negative.
    """
    probabilities = len(shape.allowed)
    speed = bend = spread(1e-300)
    for index in range(probabilities):
        root = sqrt(start[index])
        velocity = sqrt(first[index]) - root
        acceleration = sqrt(second[index]) - root - 2.0 * velocity
        speed += velocity * velocity
        bend += acceleration * acceleration
    length = smaller(larger(sqrt(speed / bend), spread(1.0)), reach)
    for index in range(size):
        here, after_one, after_two = start[index], first[index], second[index]
        if index < probabilities:
            here, after_one, after_two = sqrt(here), sqrt(after_one), sqrt(after_two)
        there = here + length * (2.0 * (after_one - here) + length * (after_two - 2.0 * after_one + here))
        leap[index] = there * there if index < probabilities else there
    normalise(shape, leap, leap)
    return length


@kernel
def _climb(
    shape: Shape,
    units: Units,
    weights: Floats,
    climbs: Climbs,
    cycles: int,
    tolerance: float,
    work: Scratch,
    points: Floats,
    occupants: Integers,
) -> None:
    """When a start is done, the next one waiting takes over its lane."""
    count, size = climbs.parameters.shape
    start = view(points)
    first, second, leap, settled = start + size, start + 2 * size, start + 3 * size, start + 4 * size
    reach = start + 5 * size
    occupant, cycles_left, nothing = occupants[0], occupants[1], points[:0]
    admitted = finished = 0
    while finished < count:
        for slot in range(WIDTH):
            if occupant[slot] < 0 and admitted < count:
                occupant[slot], cycles_left[slot] = admitted, cycles
                for index in range(size):
                    points[index, slot] = climbs.previous[admitted, index]
                    points[size + index, slot] = climbs.parameters[admitted, index]
                points[5 * size, slot] = climbs.reach[admitted]
                admitted += 1

        plain = _improve(shape, units, weights, first, second, work, nothing, nothing)
        length = _leap(shape, size, start, first, second, reach[0], leap)
        # A long leap overshoots where EM is quick, and one step mends that: so judge it after the step.
        _improve(shape, units, weights, leap, settled, work, nothing, nothing)
        leapt = _improve(shape, units, weights, settled, leap, work, nothing, nothing)
        landed = leapt > plain
        for index in range(size):
            start[index] = where(landed, settled[index], first[index])
            first[index] = where(landed, leap[index], second[index])
        longer = where(reach[0] > length, reach[0], reach[0] * REACH_GROWTH)
        reach[0] = where(landed, longer, larger(length / REACH_GROWTH, spread(1.0)))

        for slot in range(WIDTH):
            who = occupant[slot]
            if who < 0:
                continue
            loglik = lane(larger(leapt, plain), slot)
            climbs.gain[who] = (loglik - climbs.loglik[who]) / (abs(loglik) + 1)
            climbs.loglik[who] = loglik
            climbs.cycles[who] += 1
            cycles_left[slot] -= 1
            if cycles_left[slot] == 0 or climbs.gain[who] < tolerance:
                for index in range(size):
                    climbs.previous[who, index] = points[index, slot]
                    climbs.parameters[who, index] = points[size + index, slot]
                climbs.reach[who] = points[5 * size, slot]
                occupant[slot] = -1
                finished += 1
