"""Hidden states event by event, under one set of parameters. Every event must be in a segment."""

import math

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.models.kernels.arrays import Layout, Units, Workspace, workspace
from learnmap.pipelines.models.kernels.expectation import prepare, tally_unit, trellis_at, weigh_clusters
from learnmap.pipelines.models.kernels.lanes import IMPOSSIBLE, Floats, allocate, kernel, view


def _prepared(layout: Layout, units: Units, parameters: Floats) -> tuple[Floats, Workspace]:
    lanes, work = allocate(layout.size), workspace(layout, units)
    lanes[:] = parameters[:, None]
    _prepare(layout, units, lanes, work)
    return lanes, work


def state_probabilities(layout: Layout, units: Units, parameters: Floats, *, filtered: bool) -> Floats:
    """(events, states of all clusters), given a unit's events so far if `filtered`, or else all of them."""
    lanes, work = _prepared(layout, units, parameters)
    probabilities = np.empty((len(units.events), layout.first_state[-1]))
    evidence = np.zeros((len(units.events), len(layout.states)))
    _state_probabilities(layout, units, lanes, work, filtered, probabilities, evidence)
    if filtered:
        shares = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        probabilities *= np.repeat(shares / shares.sum(axis=1, keepdims=True), layout.states, axis=1)
    return probabilities


def viterbi(
    layout: Layout, units: Units, parameters: Floats, log_prior: Floats
) -> tuple[NDArray[np.int32], Floats]:
    """The most probable state of each event, and the log-probability of each unit's path."""
    states = layout.first_state[-1]
    emits = _prepared(layout, units, parameters)[1].emits[:, 0].reshape(-1, states)
    with np.errstate(divide="ignore"):
        moves, emits = np.log(parameters[: layout.moves_at[-1]]), np.log(emits)
    path, best = np.zeros(len(units.events), np.int32), np.full(len(log_prior), -np.inf)
    pointers = np.zeros((units.longest, layout.states.max()), np.int16)
    trial, scores = np.empty(units.longest, np.int32), np.empty((2, layout.states.max()))
    _viterbi(layout, units, moves, emits, log_prior, pointers, scores, trial, path, best)
    return path, best


@kernel
def _prepare(layout: Layout, units: Units, parameters: Floats, work: Workspace) -> None:
    prepare(layout, units, view(parameters), work)


@kernel
def _state_probabilities(
    layout: Layout,
    units: Units,
    parameters: Floats,
    work: Workspace,
    filtered: bool,
    probabilities: Floats,
    evidence: Floats,
) -> None:
    """If `filtered`, probabilities are within a cluster, and `evidence` is its log-probability so far."""
    clusters = len(layout.states)
    for unit in range(len(units.profile)):
        weigh_clusters(layout, units, unit, view(parameters), work)
        if not filtered:
            tally_unit(layout, units, unit, 1.0, view(parameters), work)
        for cluster in range(clusters):
            size, first = layout.states[cluster], layout.first_state[cluster]
            so_far = work.log_prior[units.profile[unit] * clusters + cluster, 0]
            for segment in range(units.segments_at[unit], units.segments_at[unit + 1]):
                row, carried = trellis_at(layout, units, unit, cluster, segment), 1.0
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
    layout: Layout,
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
        for cluster in range(len(layout.states)):
            size, first, moves = layout.states[cluster], layout.first_state[cluster], layout.moves_at[cluster]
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
