"""k-means on embeddings, the choice of k, and the flat picture of them. Embeddings have length one."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from learnmap.pipelines.inference.tallies import Floats, Positions
from learnmap.pipelines.patterns.inputs import Singles

FEWEST_PROPOSED, MOST_PROPOSED = 3, 12
WINDOWS_PER_CLUSTER = 30  # fewer would be no pattern to propose
SEEDS = 4
STABLE = 0.8
WINDOWS_TO_CHOOSE_BY = 3_000
PROJECTED_DIMENSIONS = 50


class Candidate(NamedTuple):
    clusters: int
    silhouette: float
    stability: float  # the mean adjusted Rand index between the runs from different seeds


def unit(vectors: Singles) -> Singles:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def nearest(embeddings: Singles, centroids: Singles) -> Positions:
    return np.argmax(embeddings @ centroids.T - (centroids**2).sum(axis=1) / 2, axis=1)


def silhouettes(embeddings: Singles, label: Positions) -> Floats:
    """Each window's, by cosine distance, whose mean to a cluster follows from the cluster's sum."""
    _, label, sizes = np.unique(label, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return np.full(len(label), np.nan)
    own = np.eye(len(sizes), dtype=bool)[label]
    distance = (sizes - embeddings @ (embeddings.T @ own.astype(float))) / np.maximum(sizes - own, 1)
    within, between = distance[own], np.where(own, np.inf, distance).min(axis=1)
    value = (between - within) / np.maximum(np.maximum(within, between), 1e-12)
    return np.where(sizes[label] > 1, np.clip(value, -1, 1), 0)


def distinct_windows(embeddings: Singles) -> int:
    return len(np.unique(embeddings.round(4), axis=0))


def k_means(embeddings: Singles, clusters: int, seed: int, starts: int = 10) -> Singles:
    from sklearn.cluster import KMeans

    return KMeans(clusters, n_init=starts, random_state=seed).fit(embeddings).cluster_centers_


def candidates(
    embeddings: Singles, asked: int | None, seed: int, report: Callable[[float], None]
) -> tuple[Candidate, ...]:
    """The numbers of clusters worth proposing, and the one that was `asked` for."""
    from sklearn.metrics import adjusted_rand_score

    sample = embeddings[:WINDOWS_TO_CHOOSE_BY]
    most = min(MOST_PROPOSED, max(len(sample) // WINDOWS_PER_CLUSTER, 2), distinct_windows(sample))
    counts = sorted({*range(min(FEWEST_PROPOSED, most), most + 1), asked or most})
    found = []
    for done, count in enumerate(counts):
        report(done / len(counts))
        runs = [nearest(sample, k_means(sample, count, seed + run, starts=3)) for run in range(SEEDS)]
        silhouette = np.mean([silhouettes(sample, run).mean() for run in runs])
        stability = np.mean([adjusted_rand_score(*pair) for pair in combinations(runs, 2)])
        found.append(Candidate(count, float(silhouette), float(stability)))
    return tuple(found)


def proposed(found: Sequence[Candidate]) -> int:
    """The best silhouette among the stable, or the most stable where none is."""
    bar = min(STABLE, max(one.stability for one in found))
    return max((one for one in found if one.stability >= bar), key=lambda one: one.silhouette).clusters


def project(embeddings: Singles, seed: int) -> Singles:
    """(windows, 2) by t-SNE."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    if min(embeddings.shape) > PROJECTED_DIMENSIONS:
        embeddings = PCA(PROJECTED_DIMENSIONS, random_state=seed).fit_transform(embeddings)
    # Equal windows would lie on one spot, which hides how many there are.
    jitter = np.random.default_rng(seed).normal(0, 0.002, embeddings.shape).astype(np.float32)
    perplexity = min(40, (len(embeddings) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=500, angle=0.7, random_state=seed)
    return tsne.fit_transform(embeddings + jitter)
