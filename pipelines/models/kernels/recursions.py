"""The forward and backward recursions over one segment.

Each is compiled once for any number of states, and once for each `fixed` number from 2 to 9. The compiler
then writes the loops out and keeps an event's values in registers, which saves a third to a half of the time.
Inlining one copy with a constant size does not do that: numba has reshaped its loops by then.
"""

from typing import Any

from numpy.typing import NDArray

from learnmap.pipelines.models.kernels.arrays import ALPHABET_MASK, SITUATION_SHIFT
from learnmap.pipelines.models.kernels.lanes import (
    LOG_2,
    Lanes,
    View,
    exponent,
    inlined,
    local,
    log,
    part,
    power_of_two,
    smaller,
    spread,
    where,
)

# The backward value of a state that cannot be reached has no bound, and 0 * infinity is NaN.
LARGEST_BACKWARD = 1e250


@inlined
def _places(event: int, situated: bool, stride: int, size: int) -> tuple[int, int]:
    """Where an event's emissions begin, and the moves that lead into it."""
    if situated:
        return (event & ALPHABET_MASK) * stride, (event >> SITUATION_SHIFT) * (size + 1) * size
    return event * stride, 0


def _forward(fixed: int, situated: bool = False) -> Any:
    @part
    def forward(
        size: int, held: View, moves: View, entry: int, events: NDArray, emits: View, stride: int, rows: View
    ) -> Lanes:
        """The log-likelihood of one segment under one cluster.

        Each event leaves a row of `size` forward values and then the factor that scales the next row.
        Factors are powers of two, which round nothing and need neither a division nor a logarithm.
        """
        before, now = held, held + size
        if fixed:
            size, before, now = fixed, local(), local()
        shown, table = _places(events[0], situated, stride, size)
        row, emit, total = rows, emits + shown, spread(0.0)
        for state in range(size):
            row[state] = now[state] = moves[table + entry * size + state] * emit[state]
            total += now[state]
        doublings = spread(0.0)
        for step in range(1, len(events)):
            shift = exponent(total)
            doublings += shift
            factor = power_of_two(0.0 - shift)
            row[size] = factor
            shown, table = _places(events[step], situated, stride, size)
            row, emit, total = row + (size + 1), emits + shown, spread(0.0)
            for state in range(size):
                before[state] = now[state]
            for state in range(size):
                arriving = before[0] * moves[table + size + state]
                for origin in range(1, size):
                    arriving += before[origin] * moves[table + (origin + 1) * size + state]
                row[state] = now[state] = value = arriving * (emit[state] * factor)
                total += value
        row[size] = total
        return doublings * LOG_2 + log(total)

    return forward


def _backward(fixed: int, situated: bool = False) -> Any:
    @part
    def backward(
        size: int,
        later: View,
        moves: View,
        entry: int,
        events: NDArray,
        emits: View,
        stride: int,
        rows: View,
        weight: Lanes,
        gradient: View,
        emitted: View,
    ) -> None:
        """Add a segment's expectations, and turn its forward rows into weighted state probabilities."""
        onward = later + size
        if fixed:
            size, later, onward = fixed, local(), local()
        row = rows + (len(events) - 1) * (size + 1)
        last = where(row[size] > 1e-290, weight / row[size], 0.0)
        for state in range(size):
            later[state] = last
        for step in range(len(events) - 1, -1, -1):
            row, before = rows + step * (size + 1), rows + (step - 1) * (size + 1)
            factor = before[size] if step else spread(1.0)
            shown, table = _places(events[step], situated, stride, size)
            emit, tally = emits + shown, emitted + shown
            for state in range(size):
                value = later[state]
                probability = row[state] * value
                row[state] = probability
                tally[state] += probability
                onward[state] = smaller(value * (emit[state] * factor), spread(LARGEST_BACKWARD))
            if step == 0:
                break
            for origin in range(size):
                leaving, reached = spread(0.0), before[origin]
                for state in range(size):
                    cell, value = table + (origin + 1) * size + state, onward[state]
                    leaving += moves[cell] * value
                    gradient[cell] += reached * value
                later[origin] = leaving
        table = _places(events[0], situated, stride, size)[1]
        for state in range(size):
            gradient[table + entry * size + state] += onward[state]

    return backward


def by_size(recursion: Any) -> Any:
    """Return one function that calls the copy of a recursion for its number of states."""
    two, three, four, five, six, seven, eight, nine = map(recursion, range(2, 10))
    any_size = recursion(0)

    @inlined
    def dispatch(size: int, *arguments: Any) -> Any:
        if size == 2:
            return two(size, *arguments)
        if size == 3:
            return three(size, *arguments)
        if size == 4:
            return four(size, *arguments)
        if size == 5:
            return five(size, *arguments)
        if size == 6:
            return six(size, *arguments)
        if size == 7:
            return seven(size, *arguments)
        if size == 8:
            return eight(size, *arguments)
        if size == 9:
            return nine(size, *arguments)
        return any_size(size, *arguments)

    return dispatch


forward, backward = by_size(_forward), by_size(_backward)
# Here `moves` and `gradient` hold a block for each situation.
situated_forward, situated_backward = _forward(0, situated=True), _backward(0, situated=True)
