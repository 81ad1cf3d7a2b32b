"""The E-step of a hidden Markov model over phrases: runs of events that a log repeats.

An event moves the forward values by one matrix, and a phrase by the product of its two halves' matrices.
So the recursions take one step for each phrase, and what they gather is then passed down to its halves.
The result is that of the plain recursions, but for rounding.
"""

from typing import Any

from learnmap.pipelines.models.kernels.arrays import Scratch, Units
from learnmap.pipelines.models.kernels.lanes import (
    LOG_2,
    Floats,
    Lanes,
    View,
    clear,
    exponent,
    local,
    log,
    part,
    power_of_two,
    spread,
    view,
    where,
)
from learnmap.pipelines.models.kernels.recursions import by_size


@part
def tabulate(size: int, units: Units, moves: View, work: Scratch) -> None:
    """Fill in the matrix of each event and phrase."""
    table, area, events = view(work.matrices), size * size, len(units.alphabet)
    clear(work.slopes)
    for event in range(events):
        for origin in range(size):
            for state in range(size):
                cell = origin * size + state
                table[event * area + cell] = moves[size + cell] * view(work.emits)[event * size + state]
    for phrase in range(len(units.phrases)):
        left, right = table + units.phrases[phrase, 0] * area, table + units.phrases[phrase, 1] * area
        whole = table + (events + phrase) * area
        for origin in range(size):
            for state in range(size):
                total = left[origin * size] * right[state]
                for middle in range(1, size):
                    total += left[origin * size + middle] * right[middle * size + state]
                whole[origin * size + state] = total


@part
def pass_down(size: int, units: Units, work: Scratch) -> None:
    """Turn the likelihood's slopes in the phrases' matrices into those in the moves, and into emissions."""
    table, slopes, area, events = view(work.matrices), view(work.slopes), size * size, len(units.alphabet)
    for phrase in range(len(units.phrases) - 1, -1, -1):
        left, right = units.phrases[phrase, 0] * area, units.phrases[phrase, 1] * area
        whole = slopes + (events + phrase) * area
        for row in range(size):
            for column in range(size):
                of_left = of_right = spread(0.0)
                for other in range(size):
                    of_left += whole[row * size + other] * table[right + column * size + other]
                    of_right += table[left + other * size + row] * whole[other * size + column]
                slopes[left + row * size + column] += of_left
                slopes[right + row * size + column] += of_right
    for event in range(events):
        for origin in range(size):
            for state in range(size):
                cell, emission = origin * size + state, event * size + state
                slope = slopes[event * area + cell]
                view(work.gradient)[size + cell] += slope * view(work.emits)[emission]
                view(work.emitted)[emission] += slope * table[event * area + cell]


def _sweep(fixed: int) -> Any:
    @part
    def sweep(size: int, units: Units, weights: Floats, moves: View, work: Scratch) -> Lanes:
        """Go forward and back through every segment, and return the log-likelihood."""
        before, now = view(work.held), view(work.held) + size
        if fixed:
            size, before, now = fixed, local(), local()
        loglik, area = spread(0.0), size * size
        for unit in range(len(weights)):
            for segment in range(units.segments_at[unit], units.segments_at[unit + 1]):
                first, stop = units.events_at[segment], units.events_at[segment + 1]
                opening, row = units.events[first] * size, view(work.trellis)
                total = doublings = spread(0.0)
                for state in range(size):
                    now[state] = moves[state] * view(work.emits)[opening + state]
                    total += now[state]
                for step in range(first + 1, stop):
                    shift, matrix = exponent(total), view(work.matrices) + units.events[step] * area
                    row[size] = factor = power_of_two(0.0 - shift)
                    doublings, total = doublings + shift, spread(0.0)
                    for state in range(size):
                        row[state] = before[state] = now[state] * factor
                    for state in range(size):
                        value = before[0] * matrix[state]
                        for origin in range(1, size):
                            value += before[origin] * matrix[origin * size + state]
                        now[state] = value
                        total += value
                    row = row + (size + 1)
                loglik += (doublings * LOG_2 + log(total)) * weights[unit]

                last = where(total > 1e-295, weights[unit] / total, 0.0)
                for state in range(size):
                    before[state] = last
                for step in range(stop - 1, first, -1):
                    row, at = row + (-size - 1), units.events[step] * area
                    matrix, slopes = view(work.matrices) + at, view(work.slopes) + at
                    for state in range(size):
                        now[state] = before[state]
                    for origin in range(size):
                        leaving, reached = spread(0.0), row[origin]
                        for state in range(size):
                            leaving += matrix[origin * size + state] * now[state]
                            slopes[origin * size + state] += reached * now[state]
                        before[origin] = leaving * row[size]
                for state in range(size):
                    slope = before[state] * view(work.emits)[opening + state]
                    view(work.gradient)[state] += slope
                    view(work.emitted)[opening + state] += slope * moves[state]
        return loglik

    return sweep


sweep = by_size(_sweep)
