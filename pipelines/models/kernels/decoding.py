"""Hidden states are decoded here event by event, under one set of parameters.

Every event must be in a segment.
"""

import math

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.models.kernels.arrays import Scratch, Shape, Units, scratch_for
from learnmap.pipelines.models.kernels.expectation import prepare, tally_unit, trellis_at, weigh_clusters
from learnmap.pipelines.models.kernels.lanes import IMPOSSIBLE, Floats, allocate, kernel, view


def _prepared(shape: Shape, units: Units, parameters: Floats) -> tuple[Floats, Scratch]:
    lanes, work = allocate(shape.size), scratch_for(shape, units)
    lanes[:] = parameters[:, None]
    _prepare(shape, units, lanes, work)
    return lanes, work


def state_probabilities(shape: Shape, units: Units, parameters: Floats, *, filtered: bool) -> Floats:
    """Return each state's probability at each event, given the whole unit or, if `filtered`, its past."""
    lanes, work = _prepared(shape, units, parameters)
    probabilities = np.empty((len(units.events), shape.first_state[-1]))
    evidence = np.zeros((len(units.events), len(shape.states)))
    _state_probabilities(shape, units, lanes, work, filtered, probabilities, evidence)
    if filtered:
        shares = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        probabilities *= np.repeat(shares / shares.sum(axis=1, keepdims=True), shape.states, axis=1)
    return probabilities


def viterbi(
    shape: Shape, units: Units, parameters: Floats, log_prior: Floats
) -> tuple[NDArray[np.int32], Floats]:
    """The most probable state of each event, and the log-probability of each unit's path."""
    states = shape.first_state[-1]
    emits = _prepared(shape, units, parameters)[1].emits[:, 0].reshape(-1, states)
    with np.errstate(divide="ignore"):
        moves, emits = np.log(parameters[: shape.moves_at[-1]]), np.log(emits)
    path, best = np.zeros(len(units.events), np.int32), np.full(len(log_prior), -np.inf)
    pointers = np.zeros((units.longest, shape.states.max()), np.int16)
    trial, scores = np.empty(units.longest, np.int32), np.empty((2, shape.states.max()))
    _viterbi(shape, units, moves, emits, log_prior, pointers, scores, trial, path, best)
    return path, best


@kernel
def _prepare(shape: Shape, units: Units, parameters: Floats, work: Scratch) -> None:
    prepare(shape, units, view(parameters), work)


@kernel
def _state_probabilities(
    shape: Shape,
    units: Units,
    parameters: Floats,
    work: Scratch,
    filtered: bool,
    probabilities: Floats,
    evidence: Floats,
) -> None:
    """If `filtered`, probabilities are within a cluster, and `evidence` is its log-probability so far."""
    clusters = len(shape.states)
    for unit in range(len(units.profile)):
        weigh_clusters(shape, units, unit, view(parameters), work)
        if not filtered:
            tally_unit(shape, units, unit, 1.0, view(parameters), work)
        for cluster in range(clusters):
            size, first = shape.states[cluster], shape.first_state[cluster]
            so_far = work.log_prior[units.profile[unit] * clusters + cluster, 0]
            for segment in range(units.segments_at[unit], units.segments_at[unit + 1]):
                row, carried = trellis_at(shape, units, unit, cluster, segment), 1.0
                for event in range(units.events_at[segment], units.events_at[segment + 1]):
                    scale = 1.0
                    if filtered:
                        total = 0.0
                        for state in range(size):
                            total += work.trellis[row + state, 0]
                        possible = total > 1e-300
                        so_far += math.log(total / carried) if possible else IMPOSSIBLE
                        evidence[event, cluster] = so_far
                        scale, carried = 1 / total if possible else 0.0, total * work.trellis[row + size, 0]
                    for state in range(size):
                        probabilities[event, first + state] = work.trellis[row + state, 0] * scale
                    row += size + 1


@kernel
def _viterbi(
    shape: Shape,
    units: Units,
    log_moves: Floats,
    log_emits: Floats,
    log_prior: Floats,
    pointers: NDArray[np.int16],
    scores: Floats,
    trial: NDArray[np.int32],
    path: NDArray[np.int32],
    best: Floats,
) -> None:
    for unit in range(len(log_prior)):
        segments = range(units.segments_at[unit], units.segments_at[unit + 1])
        unit_start, unit_stop = units.events_at[segments.start], units.events_at[segments.stop]
        for cluster in range(len(shape.states)):
            size, first, moves = shape.states[cluster], shape.first_state[cluster], shape.moves_at[cluster]
            total = log_prior[unit, cluster]
            if total == -np.inf:
                continue
            for segment in segments:
                start, stop = units.events_at[segment], units.events_at[segment + 1]
                for event in range(start, stop):
                    before, now = scores[event & 1], scores[~event & 1]
                    for state in range(size):
                        top, pointer = log_moves[moves + state] if event == start else -np.inf, 0
                        for origin in range(0 if event == start else size):
                            score = before[origin] + log_moves[moves + (origin + 1) * size + state]
                            if score > top:
                                top, pointer = score, origin
                        now[state] = top + log_emits[units.events[event], first + state]
                        pointers[event - start, state] = pointer
                final, last = scores[stop & 1], 0
                for state in range(size):
                    if final[state] > final[last]:
                        last = state
                total += final[last]
                for event in range(stop - 1, start - 1, -1):
                    trial[event - unit_start] = first + last
                    last = pointers[event - start, last]
            if total > best[unit]:
                best[unit] = total
                for event in range(unit_start, unit_stop):
                    path[event] = trial[event - unit_start]
