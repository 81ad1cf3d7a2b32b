"""The flat parameter vector, seen as a model's matrices."""

from collections.abc import Sequence

import numpy as np

from learnmap.pipelines.models.kernels.arrays import Layout
from learnmap.pipelines.models.kernels.lanes import Floats, Integers
from learnmap.pipelines.models.kernels.maximisation import FLOOR


def offsets(sizes: Sequence[int] | Integers) -> Integers:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def lay_out(states: Sequence[int], symbols: Sequence[int], terms: int) -> Layout:
    """`symbols` counts the symbols of each channel of a hidden model, and is empty for a chain."""
    sizes, widths = np.array(states, np.int64), np.array(symbols, np.int64)
    moves_at = offsets((sizes + 1) * sizes)
    rows_at = offsets(np.concatenate([np.repeat(sizes, sizes + 1), np.repeat(widths, sizes.sum())]))
    return Layout(
        states=sizes,
        first_state=offsets(sizes),
        moves_at=moves_at,
        symbols=widths,
        emissions_at=moves_at[-1] + offsets(widths * sizes.sum()),
        rows_at=rows_at,
        allowed=np.ones(rows_at[-1]),
        terms=terms,
    )


# These three return views, of one vector or of a stack of them.


def moves(layout: Layout, vector: Floats, cluster: int) -> Floats:
    """The initial probabilities, and under them the transitions."""
    block = vector[..., layout.moves_at[cluster] : layout.moves_at[cluster + 1]]
    return block.reshape(*vector.shape[:-1], -1, layout.states[cluster])


def emissions(layout: Layout, vector: Floats, cluster: int, channel: int) -> Floats:
    width, first = layout.symbols[channel], layout.emissions_at[channel]
    start, stop = first + width * layout.first_state[cluster : cluster + 2]
    return vector[..., start:stop].reshape(*vector.shape[:-1], -1, width)


def coefficients(layout: Layout, vector: Floats) -> Floats:
    """(clusters, terms)"""
    return vector[..., len(layout.allowed) :].reshape(*vector.shape[:-1], -1, layout.terms)


def row_totals(layout: Layout, values: Floats) -> Floats:
    """For each probability, the sum of its row."""
    totals = np.add.reduceat(values[..., : len(layout.allowed)], layout.rows_at[:-1], axis=-1)
    return np.repeat(totals, np.diff(layout.rows_at), axis=-1)


def normalised(layout: Layout, vector: Floats) -> Floats:
    """With fixed zeros at zero, every other probability above it, and rows that sum to 1."""
    result = vector.copy()
    probabilities = result[..., : len(layout.allowed)]
    probabilities[:] = np.maximum(probabilities, FLOOR) * layout.allowed
    probabilities /= row_totals(layout, probabilities)
    return result


def free_parameters(layout: Layout) -> int:
    rows = len(layout.rows_at) - 1
    return int(layout.allowed.sum()) - rows + (len(layout.states) - 1) * layout.terms


def _positions(layout: Layout, clusters: Integers, states: list[Integers]) -> Integers:
    """Where each parameter comes from when clusters, and the states within each, are reordered."""
    old, new = np.arange(layout.size, dtype=float), np.empty(layout.size)
    for place, cluster in enumerate(clusters):
        order = states[cluster]
        moves(layout, new, place)[:] = moves(layout, old, cluster)[np.ix_([0, *order + 1], order)]
        for channel in range(len(layout.symbols)):
            emissions(layout, new, place, channel)[:] = emissions(layout, old, cluster, channel)[order]
    coefficients(layout, new)[:] = coefficients(layout, old)[clusters]
    return new.astype(np.int64)


def in_canonical_order(layout: Layout, vector: Floats, counts: Floats, members: Floats) -> Floats:
    """The largest cluster and the most visited hidden state first.

    Two clusters or states change places only if their fixed zeros are alike, so a left-to-right
    model stays one.
    """
    clusters, states = np.arange(len(layout.states)), [np.arange(size) for size in layout.states]
    restricted = not layout.allowed.all()

    def zeros_hold() -> bool:
        sources = _positions(layout, clusters, states)[: len(layout.allowed)]
        return np.array_equal(layout.allowed[sources], layout.allowed)

    def sort(order: Integers, sizes: Floats, kinds: Integers) -> None:
        for early in range(len(order)):
            for late in range(early + 1, len(order)):
                if sizes[order[late]] > sizes[order[early]] and kinds[late] == kinds[early]:
                    order[[early, late]] = order[[late, early]]
                    if restricted and not zeros_hold():
                        order[[early, late]] = order[[late, early]]

    if len(layout.symbols):
        for cluster, order in enumerate(states):
            sort(order, moves(layout, counts, cluster).sum(axis=0), np.zeros_like(order))
    sort(clusters, members, layout.states)
    ordered = vector[_positions(layout, clusters, states)]
    coefficients(layout, ordered)[:] -= coefficients(layout, ordered)[0].copy()
    return ordered
