"""Models from known parameters: written down, or saved earlier."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from learnmap.pipelines.disk import opening
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.pace import DEFAULT_PACE
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.data.channels import ACTION, Channel, find_channels
from learnmap.pipelines.models.data.covariates import Design, design_for
from learnmap.pipelines.models.data.dataset import Per, learners_of
from learnmap.pipelines.models.kernels.arrays import Shape
from learnmap.pipelines.models.model import Model
from learnmap.pipelines.models.parameters import Parameters, flatten, restricted
from learnmap.pipelines.models.saving import DAMAGED, SavedModel, SavedTactics, labels_of, parse
from learnmap.pipelines.models.search.shapes import MOST_CLUSTERS, shape_for, shapes_for
from learnmap.pipelines.models.vector import row_totals

LARGEST_FILE = 32 * 2**20
LONGEST_SAVED_NAME = 500


def make_model(
    like: Sequences,
    parameters: Parameters,
    *,
    clusters: int | None = None,
    states: int | None = None,
    states_per_cluster: Sequence[int] | None = None,
    channels: str | Sequence[str] = ACTION,
    combine: bool = False,
    pace: tuple[str, str] = DEFAULT_PACE,
    covariates: str | None = None,
    per: Per = "sequence",
    allowed: Parameters | None = None,
) -> Model:
    """Return a model with known parameters, over the actions, channels and covariates of `like`.

    The other arguments are as in `lm.fit`. Without coefficients, clusters are equally likely.
    """
    design = design_for(covariates, learners_of(like))
    found = find_channels(like, channels, combine=combine, pace=pace)
    shape, *others = shapes_for(clusters, states, states_per_cluster, found, len(design.terms))
    if others:
        raise LearnmapError("A model has one number of clusters and of states. Give numbers, not a range.")
    model = _model(restricted(shape, found, allowed=allowed), parameters, found, design, per)
    return replace(model, log=like.log)


def model_from_json(text: str | bytes) -> Model:
    """Read a model from the text that `model.to_json()` gave."""
    saved = parse(text)
    model = _tactics(saved) if isinstance(saved, SavedTactics) else _chains(saved)
    for names, count in (
        (saved.cluster_names, len(model.clusters)),
        (saved.state_names, len(model.all_states)),
    ):
        if names is not None and not (len(set(names) - {""}) == len(names) == count):
            raise LearnmapError(DAMAGED)
        if max(map(len, names or [""])) > LONGEST_SAVED_NAME:
            raise LearnmapError(DAMAGED)
    return replace(model, **labels_of(saved))


def _tactics(saved: SavedTactics) -> Model:
    from learnmap.pipelines.models.tactics.model import TacticModel
    from learnmap.pipelines.models.tactics.traits import MOST_ORDERED, Traits

    traits = Traits(len(saved.channels[0].values), saved.navigation, saved.ordered)
    count, width, terms = len(saved.tactics), len(saved.tactics[0]), len(saved.design.terms)
    manner = width > sum(traits.rows(manner=False))
    if not (
        saved.per == "sequence"
        and [one.columns for one in saved.channels] == [(ACTION,)]
        and all(0 <= code < traits.actions for code in (*saved.navigation, *saved.ordered))
        and len(saved.ordered) <= MOST_ORDERED
        and count <= MOST_CLUSTERS
        and {len(row) for row in saved.tactics} == {sum(traits.rows(manner=manner))}
        and [len(row) for row in saved.coefficients] == [count] * terms
    ):
        raise LearnmapError(DAMAGED)
    shape = traits.shape(count, manner=manner, terms=terms)
    vector = np.concatenate([np.ravel(saved.tactics), np.transpose(saved.coefficients).ravel()])
    if np.min(saved.tactics) <= 0 or not (np.abs(row_totals(shape, vector) - 1) < 1e-6).all():
        raise LearnmapError(DAMAGED)
    return TacticModel(shape=shape, vector=vector, traits=traits, **labels_of(saved))


def _chains(saved: SavedModel) -> Model:
    sizes = [len(initial) for initial in saved.probabilities.initial]
    states = sizes if saved.probabilities.emissions else None
    shape = shape_for(len(sizes), states, saved.channels, len(saved.design.terms))
    shape = restricted(
        shape, saved.channels, allowed=saved.allowed.as_parameters() if saved.allowed else None
    )
    parameters = saved.probabilities.as_parameters(saved.coefficients)
    return _model(shape, parameters, saved.channels, saved.design, saved.per)


def load_model(path: str | Path) -> Model:
    """Read what `model.save(path)` wrote."""
    with opening(), Path(path).open("rb") as file:
        text = file.read(LARGEST_FILE + 1)
    if len(text) > LARGEST_FILE:
        raise LearnmapError(
            f"“{path}” is over {LARGEST_FILE >> 20} MB, which no saved model is. Check the name."
        )
    return model_from_json(text)


def _model(
    shape: Shape, parameters: Parameters, channels: tuple[Channel, ...], design: Design, per: Per
) -> Model:
    vector = flatten(parameters, shape, channels)
    probabilities, logits = np.split(vector, [len(shape.allowed)])
    np.nan_to_num(logits, copy=False)
    if (
        not (np.abs(row_totals(shape, probabilities) - 1) < 1e-6).all()
        or probabilities[shape.allowed == 0].any()
    ):
        raise LearnmapError(
            "A model needs initial probabilities, transitions and, with hidden states, emissions. "
            "Give them all, with rows that sum to 1 and zeros where zeros are fixed."
        )
    return Model(shape=shape, vector=vector, channels=channels, design=design, per=per)
