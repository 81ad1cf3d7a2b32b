"""Drawing paths through a model's states."""

from learnmap.pipelines.models.kernels.lanes import Floats, Integers, kernel


@kernel
def walk(cumulative: Floats, offsets: Integers, chosen: Integers, draws: Floats, path: Integers) -> None:
    """Fill in the states of the chosen sequences. `cumulative` is one cluster's moves, summed along rows."""
    for sequence in chosen:
        state = -1
        for event in range(offsets[sequence], offsets[sequence + 1]):
            row, state = cumulative[state + 1], 0
            while state < len(row) - 1 and draws[event] * row[-1] >= row[state]:
                state += 1
            path[event] = state
