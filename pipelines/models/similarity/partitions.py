"""Ward's clustering, partitioning around medoids and silhouettes, for points that each stand for several.

Most sessions are copies of a few short ones. scipy and scikit-learn take no weights, so they would need
the distances between all copies.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from learnmap.pipelines.compiling import compiled
from learnmap.pipelines.models.similarity.distances import Floats
from learnmap.pipelines.models.similarity.sorting import Positions

LEAST_GAIN = 1e-9


def ward(distances: Floats, weights: Floats, counts: Sequence[int]) -> Iterator[Positions]:
    """Yield each point's cluster, for each number of clusters."""
    pairs, heights = _ward_merges(distances, weights.copy())
    pairs, size = pairs[np.argsort(heights, kind="stable")], len(weights)
    for count in counts:
        joined = sparse.coo_array((np.ones(size - count), pairs[: size - count].T), shape=(size, size))
        yield connected_components(joined, directed=False)[1]


def pam(distances: Floats, weights: Floats, counts: Sequence[int]) -> Iterator[Positions]:
    """Yield each point's cluster, around medoids that no single swap improves."""
    built = _build(distances, weights, max(counts))
    for count in counts:
        medoids = _swap(distances, weights, built[:count].copy())
        clusters = distances[medoids].argmin(axis=0)
        clusters[medoids] = np.arange(count)  # with costs of zero, two medoids can coincide
        yield clusters


def silhouettes(distances: Floats, weights: Floats, clusters: Positions) -> Floats:
    """Return each point's silhouette, as if every copy were a point of its own."""
    points, members = np.arange(len(weights)), np.eye(clusters.max() + 1)[clusters] * weights[:, None]
    sums, sizes = (members.T @ distances).T, members.sum(axis=0)
    own = sums[points, clusters] / np.maximum(sizes[clusters] - 1, 1)
    sums[points, clusters] = np.inf
    nearest = (sums / sizes).min(axis=1)
    return np.where(sizes[clusters] > 1, (nearest - own) / np.maximum(own, nearest).clip(1e-300), 0)


@compiled(nogil=True)
def _ward_merges(distances: Floats, sizes: Floats) -> tuple[Positions, Floats]:
    """Follow chains of nearest neighbours, and return the merged pairs with their squared heights."""
    count = len(sizes)
    costs = np.empty((count, count))
    for one in range(count):
        for other in range(count):
            both = sizes[one] * sizes[other] / (sizes[one] + sizes[other])
            costs[one, other] = 2 * both * distances[one, other] ** 2
    pairs, heights = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    active, chain, links = np.arange(count), np.zeros(count, np.int64), 0
    for merge in range(count - 1):
        left = count - merge
        if links == 0:
            chain[0], links = active[0], 1
        while True:
            one, nearest = chain[links - 1], chain[links - 2] if links > 1 else -1
            least = costs[one, nearest] if links > 1 else np.inf
            for other in active[:left]:
                if costs[one, other] < least and other != one:
                    nearest, least = other, costs[one, other]
            if links > 1 and nearest == chain[links - 2]:
                break
            chain[links], links = nearest, links + 1
        links -= 2
        pairs[merge, 0], pairs[merge, 1], heights[merge] = one, nearest, least
        kept = 0
        for other in active[:left]:
            if other != one:
                active[kept], kept = other, kept + 1
                if other != nearest:
                    costs[nearest, other] = costs[other, nearest] = (
                        (sizes[one] + sizes[other]) * costs[one, other]
                        + (sizes[nearest] + sizes[other]) * costs[nearest, other]
                        - sizes[other] * least
                    ) / (sizes[one] + sizes[nearest] + sizes[other])
        sizes[nearest] += sizes[one]
    return pairs, heights


@compiled(nogil=True, fastmath={"reassoc", "nnan", "nsz"})
def _build(distances: Floats, weights: Floats, count: int) -> Positions:
    """Add, one at a time, the medoid that lowers the total distance most."""
    medoids, nearest = np.full(count, -1, np.int64), np.full(len(weights), np.inf)
    for place in range(count):
        least = np.inf
        for one in range(len(weights)):
            total = 0.0
            for other in range(len(weights)):
                total += weights[other] * min(distances[one, other], nearest[other])
            if total < least - LEAST_GAIN and not (medoids == one).any():
                medoids[place], least = one, total
        nearest = np.minimum(nearest, distances[medoids[place]])
    return medoids


@compiled(nogil=True)
def _swap(distances: Floats, weights: Floats, medoids: Positions) -> Positions:
    """Make each swap that helps as soon as it is found, until a whole round finds none."""
    count, one, unchanged = len(weights), np.int64(0), np.int64(0)
    own, nearest, second = np.zeros(count, np.uint32), np.empty(count), np.empty(count)
    removal = np.zeros(len(medoids))
    while unchanged < count:
        if unchanged == 0:
            nearest, second, removal = np.full(count, np.inf), np.full(count, np.inf), np.zeros(len(medoids))
            for place, medoid in enumerate(medoids):
                for other in range(count):
                    second[other] = min(second[other], max(nearest[other], distances[medoid, other]))
                    if distances[medoid, other] < nearest[other]:
                        own[other], nearest[other] = place, distances[medoid, other]
            for other in range(count):
                removal[own[other]] += weights[other] * (second[other] - nearest[other])
        # What giving up each medoid for this point would change: partly the same for all, partly its own.
        shared, change = 0.0, removal.copy()
        for other in range(count):
            distance = distances[one, other]
            if distance < second[other]:
                shared += weights[other] * min(distance - nearest[other], 0)
                change[own[other]] += weights[other] * (max(distance, nearest[other]) - second[other])
        unchanged += 1
        if shared + change.min() < -LEAST_GAIN and not (medoids == one).any():
            medoids[change.argmin()] = one
            unchanged = np.int64(0)
        one = (one + 1) % count
    return medoids
