"""Where EM starts from: at random, or near a good fit."""

import numpy as np

from learnmap.pipelines.models.kernels.arrays import Shape
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.vector import coefficients, emissions, moves, normalised, slopes

STEEPEST = 2.0  # log-odds for a standard deviation of a covariate


def flat(shape: Shape) -> Floats:
    """Return parameters in which all states and clusters are alike.

    One EM step from here gives the pooled model.
    """
    return normalised(shape, np.concatenate([shape.allowed, np.zeros(shape.size - len(shape.allowed))]))


def at_random(shape: Shape, pooled: Floats, count: int, random: np.random.Generator) -> Floats:
    starts, probabilities = np.zeros((count, shape.size)), len(shape.allowed)
    draws = random.exponential(size=(count, probabilities))
    starts[:, :probabilities] = draws * np.sqrt(pooled[:probabilities] + 1e-4)
    starts = normalised(shape, starts)
    if len(shape.symbols):
        # Hidden states usually last, and EM takes long to find that out. Some starts assume nothing.
        staying = random.choice([0.0, 1.0, 3.0, 9.0], size=(count, 1, 1))
        for cluster, size in enumerate(shape.states):
            moves(shape, starts, cluster)[:, 1:] += staying * np.eye(size)
    return normalised(shape, starts)


def near(shape: Shape, parents: Floats, pooled: Floats, random: np.random.Generator) -> Floats:
    """Return a child of each parent: shrunk toward the pooled model, jittered, and sometimes rearranged.

    Shrinking revives the probabilities that had sunk to zero, which make most local optima.
    """
    children, probabilities = parents.copy(), len(shape.allowed)
    fresh = at_random(shape, pooled, len(parents), random)
    for child, donor in zip(children, fresh, strict=True):
        if random.random() < 0.4:
            _rearrange(shape, child, donor, random)
    shrink = np.exp(random.uniform(np.log(0.03), np.log(0.8), (len(parents), 1)))
    children += shrink * (pooled - children)
    if shape.slopes:  # a move that never happens at some level has a slope without bound
        slopes(shape, children)[:] = np.clip(slopes(shape, children), -STEEPEST, STEEPEST)
    noise = random.uniform(0.1, 0.7, (len(parents), 1)) * random.normal(size=(len(parents), probabilities))
    children[:, :probabilities] *= np.exp(noise)
    return normalised(shape, children)


def with_another_state(
    smaller: Shape, parents: Floats, shape: Shape, pooled: Floats, random: np.random.Generator
) -> Floats:
    """Return a child of each parent, a hidden Markov model with one state fewer, in which a state is split.

    The halves differ by chance, in what they emit and where they lead.
    """
    children, size = at_random(shape, pooled, len(parents), random), int(smaller.states[0])
    for number, (child, parent) in enumerate(zip(children, parents, strict=True)):
        halves = [number % size, size]
        origin = np.append(np.arange(size), halves[0])
        block, fresh = moves(shape, child, 0), random.choice([0.02, 0.1, 0.3])
        inherited = moves(smaller, parent, 0)[np.ix_(np.append(0, origin + 1), origin)]
        noise = np.exp(random.normal(size=(2, *block.shape)))
        inherited[:, halves] *= noise[0][:, halves] / 3
        inherited[np.add(halves, 1)] *= noise[1][np.add(halves, 1)]
        if random.random() < 0.5:  # the halves seldom lead to each other
            inherited[np.add(halves, 1), halves[::-1]] *= 0.1
        block += (1 - fresh) * (inherited / inherited.sum(axis=1, keepdims=True) - block)
        for channel in range(len(shape.symbols)):
            shows = emissions(shape, child, 0, channel)
            inherited = emissions(smaller, parent, 0, channel)[origin]
            inherited[halves] *= np.exp(random.normal(size=(2, shows.shape[1])))
            shows += (1 - fresh) * (inherited / inherited.sum(axis=1, keepdims=True) - shows)
    return normalised(shape, children)


def _rearrange(shape: Shape, child: Floats, donor: Floats, random: np.random.Generator) -> None:
    """Give up one cluster or hidden state, and use it to split another or to start afresh."""
    clusters, channels = len(shape.states), range(len(shape.symbols))
    cluster, splits = int(random.integers(clusters)), random.random() < 0.6
    size = shape.states[cluster]
    if channels and size > 1 and (clusters == 1 or random.random() < 0.5):
        lost, other = random.choice(size, 2, replace=False)
        source, origin = (child, other) if splits else (donor, lost)
        block = moves(shape, child, cluster)
        block[lost + 1] = moves(shape, source, cluster)[origin + 1]
        block[:, lost] = moves(shape, source, cluster)[:, origin]
        for channel in channels:
            mixed = 0.8 * emissions(shape, source, cluster, channel)[origin]
            emissions(shape, child, cluster, channel)[lost] = (
                mixed + 0.2 * emissions(shape, donor, cluster, channel)[lost]
            )
    else:
        twins = [one for one in range(clusters) if one != cluster and shape.states[one] == size]
        source, origin = (child, random.choice(twins)) if splits and twins else (donor, cluster)
        moves(shape, child, cluster)[:] = moves(shape, source, origin)
        for channel in channels:
            emissions(shape, child, cluster, channel)[:] = emissions(shape, source, origin, channel)
        coefficients(shape, child)[:] = 0
    child[:] = normalised(shape, child)
