"""The flat parameter vector, seen as a model's matrices."""

from collections.abc import Sequence

import numpy as np

from learnmap.pipelines.models.kernels.arrays import Shape
from learnmap.pipelines.models.kernels.lanes import Floats, Integers
from learnmap.pipelines.models.kernels.maximisation import FLOOR


def offsets(sizes: Sequence[int] | Integers) -> Integers:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def shape_of(states: Sequence[int], symbols: Sequence[int], terms: int) -> Shape:
    """`symbols` counts the symbols of each channel of a hidden model, and is empty for a chain."""
    sizes, widths = np.array(states, np.int64), np.array(symbols, np.int64)
    moves_at = offsets((sizes + 1) * sizes)
    rows_at = offsets(np.concatenate([np.repeat(sizes, sizes + 1), np.repeat(widths, sizes.sum())]))
    return Shape(
        states=sizes,
        first_state=offsets(sizes),
        moves_at=moves_at,
        symbols=widths,
        emissions_at=moves_at[-1] + offsets(widths * sizes.sum()),
        rows_at=rows_at,
        allowed=np.ones(rows_at[-1]),
        terms=terms,
    )


# These four return views, of one vector or of a stack of them.


def moves(shape: Shape, vector: Floats, cluster: int) -> Floats:
    """Return the initial probabilities, and under them the transitions."""
    block = vector[..., shape.moves_at[cluster] : shape.moves_at[cluster + 1]]
    return block.reshape(*vector.shape[:-1], -1, shape.states[cluster])


def emissions(shape: Shape, vector: Floats, cluster: int, channel: int) -> Floats:
    width, first = shape.symbols[channel], shape.emissions_at[channel]
    start, stop = first + width * shape.first_state[cluster : cluster + 2]
    return vector[..., start:stop].reshape(*vector.shape[:-1], -1, width)


def coefficients(shape: Shape, vector: Floats) -> Floats:
    """Return the coefficients, with the shape (clusters, terms)."""
    block = vector[..., len(shape.allowed) : len(shape.allowed) + len(shape.states) * shape.terms]
    return block.reshape(*vector.shape[:-1], -1, shape.terms)


def slopes(shape: Shape, vector: Floats) -> Floats:
    """Return the slopes of a lone cluster's moves, with the shape (1 + states, states, slopes)."""
    block, size = vector[..., len(shape.allowed) + shape.terms :], shape.states[0]
    return block.reshape(*vector.shape[:-1], size + 1, size, shape.slopes)


def row_totals(shape: Shape, values: Floats) -> Floats:
    """Return, for each probability, the sum of its row."""
    totals = np.add.reduceat(values[..., : len(shape.allowed)], shape.rows_at[:-1], axis=-1)
    return np.repeat(totals, np.diff(shape.rows_at), axis=-1)


def normalised(shape: Shape, vector: Floats) -> Floats:
    """Return the vector with fixed zeros at zero, other probabilities above it, and rows that sum to 1."""
    result = vector.copy()
    probabilities = result[..., : len(shape.allowed)]
    probabilities[:] = np.maximum(probabilities, FLOOR) * shape.allowed
    probabilities /= row_totals(shape, probabilities)
    return result


def free_parameters(shape: Shape) -> int:
    rows = len(shape.rows_at) - 1
    return int(shape.allowed.sum()) - rows + (len(shape.states) - 1) * shape.terms


def _positions(shape: Shape, clusters: Integers, states: list[Integers]) -> Integers:
    """Find where each parameter comes from when clusters, and the states within each, are reordered."""
    old, new = np.arange(shape.size, dtype=float), np.empty(shape.size)
    for place, cluster in enumerate(clusters):
        order = states[cluster]
        moves(shape, new, place)[:] = moves(shape, old, cluster)[np.ix_([0, *order + 1], order)]
        for channel in range(len(shape.symbols)):
            emissions(shape, new, place, channel)[:] = emissions(shape, old, cluster, channel)[order]
    coefficients(shape, new)[:] = coefficients(shape, old)[clusters]
    return new.astype(np.int64)


def in_canonical_order(shape: Shape, vector: Floats, counts: Floats, members: Floats) -> Floats:
    """Reorder the vector so that the largest cluster and the most visited hidden state come first.

    Two clusters or states change places only if their fixed zeros are alike, so a left-to-right
    model stays one.
    """
    clusters, states = np.arange(len(shape.states)), [np.arange(size) for size in shape.states]
    restricted = not shape.allowed.all()

    def zeros_hold() -> bool:
        sources = _positions(shape, clusters, states)[: len(shape.allowed)]
        return np.array_equal(shape.allowed[sources], shape.allowed)

    def sort(order: Integers, sizes: Floats, kinds: Integers) -> None:
        for early in range(len(order)):
            for late in range(early + 1, len(order)):
                if sizes[order[late]] > sizes[order[early]] and kinds[late] == kinds[early]:
                    order[[early, late]] = order[[late, early]]
                    if restricted and not zeros_hold():
                        order[[early, late]] = order[[late, early]]

    if len(shape.symbols):
        for cluster, order in enumerate(states):
            sort(order, moves(shape, counts, cluster).sum(axis=0), np.zeros_like(order))
    sort(clusters, members, shape.states)
    ordered = vector[_positions(shape, clusters, states)]
    coefficients(shape, ordered)[:] -= coefficients(shape, ordered)[0].copy()
    return ordered
