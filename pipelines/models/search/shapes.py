"""From numbers of clusters and states to the shapes of models, within the limits."""

from collections.abc import Iterable, Sequence
from itertools import islice, product
from typing import Any

import numpy as np

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.data.channels import Channel
from learnmap.pipelines.models.kernels.arrays import Shape
from learnmap.pipelines.models.vector import shape_of

MOST_CANDIDATES = 100
MOST_CLUSTERS = 50
MOST_STATES = 50
MOST_PARAMETERS = 250_000

Counts = int | Iterable[int] | None


def shapes_for(
    clusters: Counts,
    states: Counts,
    states_per_cluster: Sequence[int] | None,
    channels: tuple[Channel, ...],
    terms: int,
) -> list[Shape]:
    """Return a shape for each combination of the numbers given."""
    return [shape_for(*counts, channels, terms) for counts in _counts(clusters, states, states_per_cluster)]


def shape_for(
    clusters: int, states: Sequence[int] | int | None, channels: tuple[Channel, ...], terms: int
) -> Shape:
    """`states` is None for chains, and otherwise the hidden states of each cluster or of all."""
    _check_count(clusters, "clusters", MOST_CLUSTERS)
    symbols = [len(channel.values) for channel in channels]
    if states is None:
        if len(channels) > 1:
            raise LearnmapError(
                "Only a model with hidden states takes separate channels. "
                "Give a number of states, or combine the channels into one alphabet."
            )
        sizes, symbols = symbols * clusters, []
    else:
        sizes = list(states) if isinstance(states, Sequence) else [states] * clusters
        for size in sizes:
            _check_count(size, "hidden states", MOST_STATES)
    if (count := sum(size * (size + 1 + sum(symbols)) for size in sizes)) > MOST_PARAMETERS:
        raise LearnmapError(
            f"This model has {count:,} parameters, and the limit is {MOST_PARAMETERS:,}. "
            "Group the actions into fewer kinds, or use fewer clusters."
        )
    return shape_of(sizes, symbols, terms)


def _check_count(count: object, name: str, most: int) -> None:
    if not isinstance(count, int | np.integer) or not 1 <= count <= most:
        raise LearnmapError(f"The number of {name} must be a whole number from 1 to {most}, not {count}.")


def _counts(
    clusters: Counts, states: Counts, states_per_cluster: Sequence[int] | None
) -> list[tuple[int, Any]]:
    if states_per_cluster is not None:
        if states is not None or clusters not in (None, len(states_per_cluster)):
            raise LearnmapError(
                "The states of each cluster say how many clusters and states there are. Give only them."
            )
        return [(len(states_per_cluster), list(states_per_cluster))]

    def options(value: Any) -> list[Any]:
        return list(islice(value, MOST_CANDIDATES + 1)) if isinstance(value, Iterable) else [value]

    counts = list(product(options(1 if clusters is None else clusters), options(states)))
    if not 1 <= len(counts) <= MOST_CANDIDATES:
        raise LearnmapError(f"Ask for 1 to {MOST_CANDIDATES} candidate models, such as 2 to 6 clusters.")
    return counts
