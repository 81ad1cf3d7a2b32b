"""Fitting a model whose moves depend on covariates, by the same search as any other."""

from typing import Any

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.pace import DEFAULT_PACE
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.data.channels import ACTION, Channel, find_channels
from learnmap.pipelines.models.data.dataset import affordable
from learnmap.pipelines.models.kernels.arrays import Shape
from learnmap.pipelines.models.kernels.em import uses_by_situation
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.search.racing import THOROUGH, Ground, Search, SearchReport
from learnmap.pipelines.models.search.running import Runner
from learnmap.pipelines.models.search.shapes import shape_for
from learnmap.pipelines.models.search.starts import flat
from learnmap.pipelines.models.varying.result import CovariateFit
from learnmap.pipelines.models.varying.situations import situations_of
from learnmap.pipelines.models.vector import emissions, moves, slopes


def fit_with_covariates(
    sequences: Sequences,
    plain: Shape,
    channels: tuple[Channel, ...],
    *,
    initial_by: str | None,
    transitions_by: str | None,
    starts: int | None,
    seed: int,
    runner: Runner,
) -> CovariateFit:
    """`plain` is the shape of the chain or hidden Markov model without covariates."""
    if plain.states[0] < 2:
        raise LearnmapError("Covariates need two states or actions to choose between.")
    data = situations_of(sequences, channels, initial_by, transitions_by)
    data.check_size(int(plain.states[0]))
    shape = plain._replace(slopes=data.width)
    units, weights = data.units(shape)
    search = Search(
        shape, Ground(affordable(shape, units), weights), runner=runner, random=np.random.default_rng(seed)
    )
    if not len(shape.symbols):  # a chain's likelihood has one peak
        steps = search.every_start(1, flat(shape))
    elif starts:
        steps = search.every_start(starts, np.full(shape.size, np.nan))
    else:
        steps = search.best_optimum(THOROUGH, np.full(shape.size, np.nan))
    [(vector, report)] = runner.run([steps])
    if len(shape.symbols):
        visits = uses_by_situation(shape, units, weights, vector[None])[1].sum(axis=(0, 1, 2))
        vector = _reordered(shape, vector, np.argsort(-visits, kind="stable"))
    return CovariateFit(
        shape=shape, vector=vector, channels=channels, data=data, search=report, seconds=runner.seconds
    )


def rebuilt(
    sequences: Sequences,
    vector: Floats,
    *,
    formulas: list[str | None],
    states: int | None,
    search: dict[str, Any],
    effects: dict[str, list[Any]],
) -> CovariateFit:
    """Return a fit of the actions from its stored form, and the sequences that it was fitted to."""
    channels = find_channels(sequences, ACTION, combine=False, pace=DEFAULT_PACE)
    data = situations_of(sequences, channels, *formulas)
    shape = shape_for(1, states, channels, 1)._replace(slopes=data.width)
    if shape.size != len(vector):
        raise LearnmapError("The stored model has other covariates than these sessions. Fit it again.")
    table = pd.DataFrame(effects).astype(dict.fromkeys(("low", "high", "p", "q"), float))
    return CovariateFit(
        shape=shape,
        vector=vector,
        channels=channels,
        data=data,
        search=SearchReport(**search),
        seconds=0,
        known_effects=table,
    )


def _reordered(shape: Shape, vector: Floats, order: np.ndarray) -> Floats:
    ordered, cells = vector.copy(), np.ix_(np.append(0, order + 1), order)
    moves(shape, ordered, 0)[:] = moves(shape, vector, 0)[cells]
    slopes(shape, ordered)[:] = slopes(shape, vector)[cells]
    for channel in range(len(shape.symbols)):
        emissions(shape, ordered, 0, channel)[:] = emissions(shape, vector, 0, channel)[order]
    return ordered
