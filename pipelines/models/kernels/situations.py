"""The steps of EM for a chain or a hidden Markov model whose moves depend on covariates.

In a situation with the covariates x, a move is as likely as its overall probability times exp(x · slopes).
So a model without slopes is the plain one, and the search can start and perturb it as any other.
"""

from learnmap.pipelines.models.kernels.arrays import Scratch, Shape, Units
from learnmap.pipelines.models.kernels.expectation import count_emissions, membership_logits, prepare
from learnmap.pipelines.models.kernels.lanes import (
    Floats,
    Lanes,
    View,
    clear,
    log,
    part,
    softmax,
    spread,
    view,
)
from learnmap.pipelines.models.kernels.maximisation import regress
from learnmap.pipelines.models.kernels.recursions import situated_backward, situated_forward

# EM's expected counts move on, so more Newton steps would be wasted. A chain's counts do not.
STEPS_IF_HIDDEN, STEPS_IF_CHAIN = 1, 3


@part
def _tabulate(shape: Shape, units: Units, parameters: View, work: Scratch) -> None:
    size, logs, logits = shape.states[0], view(work.logs), view(work.joint)
    slopes = parameters + (len(shape.allowed) + shape.terms)
    for cell in range(shape.moves_at[-1]):
        logs[cell] = log(parameters[cell])
    for situation in range(len(units.situations)):
        opens = situation < units.openings
        for row in range(0 if opens else 1, 1 if opens else size + 1):
            membership_logits(slopes + row * size * shape.slopes, units.situations[situation], size, logits)
            for target in range(size):
                logits[target] += logs[row * size + target]
            softmax(logits, size, view(work.situated) + (situation * (size + 1) + row) * size)


@part
def expect_by_situation(
    shape: Shape, units: Units, weights: Floats, parameters: View, work: Scratch
) -> Lanes:
    """The log-likelihood. Expected moves are left in `work.moved`, and their sums in `work.counts`."""
    prepare(shape, units, parameters, work)
    _tabulate(shape, units, parameters, work)
    clear(work.moved)
    size, table, moved, total = shape.states[0], view(work.situated), view(work.moved), spread(0.0)
    held, emits, rows = view(work.held), view(work.emits), view(work.trellis)
    for unit in range(len(weights)):
        for segment in range(units.segments_at[unit], units.segments_at[unit + 1] if weights[unit] else 0):
            entry, weight = units.entry[segment], spread(weights[unit])
            events = units.events[units.events_at[segment] : units.events_at[segment + 1]]
            total += weight * situated_forward(size, held, table, entry, events, emits, size, rows)
            situated_backward(
                size, held, table, entry, events, emits, size, rows, weight, moved, view(work.emitted)
            )
    for cell in range(len(work.moved) if len(units.events) else 0):
        moved[cell] *= table[cell]
    for unit in range(len(weights)):
        for counted in range(units.cells_at[unit], units.cells_at[unit + 1] if weights[unit] else 0):
            cell, count = units.cells[counted], weights[unit] * units.counts[counted]
            total += log(table[cell]) * count
            moved[cell] += count
    for situation in range(len(units.situations)):
        for cell in range(shape.moves_at[-1]):
            view(work.counts)[cell] += moved[situation * shape.moves_at[-1] + cell]
    count_emissions(shape, units, work)
    return total


@part
def regress_moves(shape: Shape, units: Units, start: View, improved: View, work: Scratch) -> None:
    """Improve each row's slopes, and state them against the overall probabilities that are in `improved`."""
    size, terms, block = shape.states[0], shape.slopes, shape.moves_at[-1]
    steps = STEPS_IF_HIDDEN if len(shape.symbols) else STEPS_IF_CHAIN
    for row in range(size + 1):
        at = len(shape.allowed) + shape.terms + row * size * terms
        before, slopes, overall = start + at, improved + at, improved + row * size
        for target in range(size):
            for term in range(terms):
                slopes[target * terms + term] = before[target * terms + term] - before[term]
            slopes[target * terms] += view(work.logs)[row * size + target] - view(work.logs)[row * size]
        first, stop = (units.openings, len(units.situations)) if row else (0, units.openings)
        observed = view(work.moved) + (first * block + row * size)
        regress(size, units.situations[first:stop], observed, block, slopes, steps, work)
        for target in range(size):
            slopes[target * terms] -= log(overall[target])
        for term in range(terms):
            mean = spread(0.0)
            for target in range(size):
                mean += overall[target] * slopes[target * terms + term]
            for target in range(size):
                slopes[target * terms + term] -= mean
