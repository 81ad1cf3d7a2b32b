"""Getting the kernels ready, and saying so when that means a wait."""

import sys
from collections.abc import Callable
from functools import cache

import numpy as np

from learnmap.pipelines.models.data.packing import as_segments
from learnmap.pipelines.models.kernels import decoding, em
from learnmap.pipelines.models.search.running import Progress
from learnmap.pipelines.models.vector import shape_of

COMPILING = "Compiling the model engine. This happens once, and takes some seconds."


def warm_up(progress: Callable[[Progress], None] | None = None) -> None:
    """Compile the kernels, or read them from numba's cache. Once that is done, this costs nothing."""
    if not em.is_cached():
        if progress:
            progress(Progress(0.0, COMPILING))
        else:
            print(COMPILING, file=sys.stderr)
    _run_on_one_event()


@cache
def _run_on_one_event() -> None:
    shape = shape_of([1], [1], 1)
    units = as_segments(np.zeros((1, 1), np.int32), np.arange(2), np.arange(2), np.ones((1, 1)))
    weights, parameters = np.ones(1), np.ones((1, shape.size))
    em.climb(shape, units, weights, em.Climbs.begin(parameters), 1, 0.0)
    em.step(shape, units, weights, parameters)
    decoding.state_probabilities(shape, units, parameters[0], filtered=False)
    decoding.viterbi(shape, units, parameters[0], np.zeros((1, 1)))
