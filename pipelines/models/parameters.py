"""Parameters as people write them down: starting values, fixed zeros, or a whole model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.data.channels import Channel
from learnmap.pipelines.models.kernels.arrays import Shape
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.vector import coefficients, emissions, moves, row_totals
from learnmap.pipelines.text.names import find_column


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """These are any of a model's parameters. Each is one array for all clusters, or a list of one for each.

    Rows are "from", and columns of actions follow `sequences.actions` unless pandas labels them.
    With several channels, `emissions` maps each channel's name to its arrays. `coefficients` has
    a row for each term of the formula and a column for each cluster.
    """

    initial: Any = None
    transitions: Any = None
    emissions: Any = None
    coefficients: Any = None


def flatten(given: Parameters, shape: Shape, channels: tuple[Channel, ...]) -> Floats:
    """Return the given values as a parameter vector, with NaN where nothing is given."""
    vector, clusters = np.full(shape.size, np.nan), range(len(shape.states))
    hidden = len(shape.symbols) > 0
    labels = None if hidden else channels[0].symbols
    blocks = [moves(shape, vector, cluster) for cluster in clusters]
    _fill([block[0] for block in blocks], given.initial, "initial probabilities", labels)
    _fill([block[1:] for block in blocks], given.transitions, "transitions", labels, labels)
    if given.emissions is not None:
        if not hidden:
            raise LearnmapError("Only a model with hidden states has emissions. Give a number of states.")
        names = [channel.name for channel in channels]
        if len(names) > 1 and not isinstance(given.emissions, Mapping):
            raise LearnmapError("With several channels, give emissions as a dictionary by channel.")
        by_channel = given.emissions if isinstance(given.emissions, Mapping) else {names[0]: given.emissions}
        for name, values in by_channel.items():
            index = names.index(find_column(names, name, "the model's channels"))
            targets = [emissions(shape, vector, cluster, index) for cluster in clusters]
            _fill(targets, values, "emissions", channels[index].symbols)
    if given.coefficients is not None:
        logits = coefficients(shape, vector)
        logits[:] = _array(given.coefficients, logits.T.shape, "coefficients").T
        logits -= logits[0].copy()
    if (vector[: len(shape.allowed)] < 0).any() or (row_totals(shape, vector) == 0).any():
        raise LearnmapError("Probabilities cannot be negative, and each row needs one above zero.")
    return vector


def _fill(
    targets: list[Floats],
    values: Any,
    name: str,
    columns: Sequence[str] | None,
    rows: Sequence[str] | None = None,
) -> None:
    if values is None:
        return
    each = list(values) if _depth(values) > targets[0].ndim else [values] * len(targets)
    if len(each) != len(targets):
        raise LearnmapError(
            f"There are {len(targets)} clusters but {len(each)} sets of {name}. Give one for each."
        )
    for target, one in zip(targets, each, strict=True):
        if isinstance(one, pd.DataFrame):
            one = one.reindex(index=rows, columns=columns)
        elif isinstance(one, pd.Series):
            one = one.reindex(columns)
        target[:] = _array(one, target.shape, name)


def _depth(values: Any) -> int:
    return 1 + _depth(values[0]) if isinstance(values, list | tuple) and values else np.ndim(values)


def _array(values: Any, shape: tuple[int, ...], name: str) -> Floats:
    problem = LearnmapError(f"The {name} must be {' by '.join(map(str, shape))} numbers, with none missing.")
    try:
        array = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise problem from error
    if array.shape != shape or not np.isfinite(array).all():
        raise problem
    return array


def restricted(
    shape: Shape,
    channels: tuple[Channel, ...],
    *,
    allowed: Parameters | None,
    left_to_right: bool = False,
    one_start_state: bool = False,
) -> Shape:
    """With zeros fixed wherever `allowed` has a zero, and as the two common restrictions ask."""
    mask = (flatten(allowed or Parameters(), shape, channels)[: len(shape.allowed)] != 0).astype(float)
    if (left_to_right or one_start_state) and not len(shape.symbols):
        raise LearnmapError(
            "Left-to-right and one start state are about hidden states. Give a number of states."
        )
    for cluster in range(len(shape.states)):
        block = moves(shape, mask, cluster)
        if one_start_state:
            block[0, 1:] = 0
        if left_to_right:
            block[1:] = np.triu(block[1:])
    if (row_totals(shape, mask) == 0).any():
        raise LearnmapError(
            "The fixed zeros leave a row with nothing allowed. Allow at least one in each row."
        )
    return shape._replace(allowed=mask)
