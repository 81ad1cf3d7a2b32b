"""Sequences drawn from a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.from_lists import sequences_from_codes
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.models.data.channels import ACTION
from learnmap.pipelines.models.kernels.lanes import Floats, Integers
from learnmap.pipelines.models.kernels.sampling import walk
from learnmap.pipelines.models.matrices import Matrices
from learnmap.pipelines.models.vector import emissions, moves, offsets


def simulate(
    model: Matrices,
    lengths: NDArray,
    learners: Sequence[object] | None,
    attributes: pd.DataFrame | None,
    random: np.random.Generator,
) -> Sequences:
    if lengths.dtype.kind not in "iu" or lengths.ndim != 1:
        raise LearnmapError("Give the length of each sequence as a whole number, such as [20] * 100.")
    shape = model.shape
    # Empty sequences first, so that learners are checked and matched to their attributes in one place.
    blank = sequences_from_codes(
        np.full(len(lengths), MISSING), np.sign(lengths), (), learners=learners, attributes=attributes
    )
    table = model.design.table(blank.log.learners)
    if table.isna().any(axis=None):
        raise LearnmapError("Every simulated learner needs every covariate. Give them in attributes.")
    owner = blank.learner[np.argsort(blank.log.events["case"].to_numpy())]
    prior = model.prior(model.design.matrix(table))
    cluster = _draw(prior, random)[owner] if model.per == "learner" else _draw(prior[owner], random)

    at = offsets(lengths)
    state, draws = np.empty(at[-1], np.int64), random.random(at[-1])
    for one in range(len(shape.states)):
        walk(moves(shape, model.vector, one).cumsum(axis=1), at, np.flatnonzero(cluster == one), draws, state)
    event_cluster = np.repeat(cluster, lengths)
    overall_state = shape.first_state[event_cluster] + state
    columns = {
        "simulated cluster": pd.Categorical.from_codes(event_cluster, model.clusters),
        "simulated state": pd.Categorical.from_codes(overall_state, model.all_states),
    }
    for index, channel in enumerate(model.channels):
        symbol = _emit(model, index, overall_state, random) if model.hidden else state
        for column, values in zip(channel.columns, zip(*channel.values, strict=True), strict=True):
            columns[column] = pd.Categorical(values, dict.fromkeys(values).keys())[symbol]
    action = columns.pop(ACTION, pd.Categorical.from_codes(np.full(len(state), MISSING), []))
    drawn = sequences_from_codes(
        action.codes,
        lengths,
        action.categories,
        learners=learners,
        attributes=attributes,
        columns=pd.DataFrame(columns),
    )
    return replace(drawn, log=replace(drawn.log, report=replace(drawn.log.report, title="a simulation")))


def _draw(probabilities: Floats, random: np.random.Generator) -> Integers:
    return random.multinomial(1, probabilities).argmax(axis=1)


def _emit(model: Matrices, channel: int, state: Integers, random: np.random.Generator) -> Integers:
    clusters = range(len(model.clusters))
    symbol = np.empty(len(state), np.int64)
    for one, row in enumerate(
        np.vstack([emissions(model.shape, model.vector, k, channel) for k in clusters])
    ):
        chosen = np.flatnonzero(state == one)
        symbol[chosen] = random.choice(len(row), len(chosen), p=row / row.sum())
    return symbol
