"""Where EM starts from: at random, or near a good fit."""

import numpy as np

from learnmap.pipelines.models.kernels.arrays import Layout
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.layout import coefficients, emissions, moves, normalised


def flat(layout: Layout) -> Floats:
    """All states and clusters alike. One EM step from here gives the pooled model."""
    return normalised(layout, np.concatenate([layout.allowed, np.zeros(layout.size - len(layout.allowed))]))


def at_random(layout: Layout, pooled: Floats, count: int, random: np.random.Generator) -> Floats:
    starts, probabilities = np.zeros((count, layout.size)), len(layout.allowed)
    draws = random.exponential(size=(count, probabilities))
    starts[:, :probabilities] = draws * np.sqrt(pooled[:probabilities] + 1e-4)
    starts = normalised(layout, starts)
    if len(layout.symbols):
        # Hidden states usually last, and EM takes long to find that out. Some starts assume nothing.
        staying = random.choice([0.0, 1.0, 3.0, 9.0], size=(count, 1, 1))
        for cluster, size in enumerate(layout.states):
            moves(layout, starts, cluster)[:, 1:] += staying * np.eye(size)
    return normalised(layout, starts)


def near(layout: Layout, parents: Floats, pooled: Floats, random: np.random.Generator) -> Floats:
    """A child of each parent: shrunk toward the pooled model, jittered, and sometimes rearranged.

    Shrinking revives the probabilities that had sunk to zero, which make most local optima.
    """
    children, probabilities = parents.copy(), len(layout.allowed)
    fresh = at_random(layout, pooled, len(parents), random)
    for child, donor in zip(children, fresh, strict=True):
        if random.random() < 0.4:
            _rearrange(layout, child, donor, random)
    shrink = np.exp(random.uniform(np.log(0.03), np.log(0.8), (len(parents), 1)))
    children += shrink * (pooled - children)
    noise = random.uniform(0.1, 0.7, (len(parents), 1)) * random.normal(size=(len(parents), probabilities))
    children[:, :probabilities] *= np.exp(noise)
    return normalised(layout, children)


def _rearrange(layout: Layout, child: Floats, donor: Floats, random: np.random.Generator) -> None:
    """Give up one cluster or hidden state, and use it to split another or to start afresh."""
    clusters, channels = len(layout.states), range(len(layout.symbols))
    cluster, splits = int(random.integers(clusters)), random.random() < 0.6
    size = layout.states[cluster]
    if channels and size > 1 and (clusters == 1 or random.random() < 0.5):
        lost, other = random.choice(size, 2, replace=False)
        source, origin = (child, other) if splits else (donor, lost)
        block = moves(layout, child, cluster)
        block[lost + 1] = moves(layout, source, cluster)[origin + 1]
        block[:, lost] = moves(layout, source, cluster)[:, origin]
        for channel in channels:
            mixed = 0.8 * emissions(layout, source, cluster, channel)[origin]
            emissions(layout, child, cluster, channel)[lost] = (
                mixed + 0.2 * emissions(layout, donor, cluster, channel)[lost]
            )
    else:
        twins = [one for one in range(clusters) if one != cluster and layout.states[one] == size]
        source, origin = (child, random.choice(twins)) if splits and twins else (donor, cluster)
        moves(layout, child, cluster)[:] = moves(layout, source, origin)
        for channel in channels:
            emissions(layout, child, cluster, channel)[:] = emissions(layout, source, origin, channel)
        coefficients(layout, child)[:] = 0
    child[:] = normalised(layout, child)
