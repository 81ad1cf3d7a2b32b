"""Ward's method and PAM on optimal matching."""

from itertools import product

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import learnmap as lm


@pytest.fixture(scope="module")
def sessions():
    rng = np.random.default_rng(0)
    distinct = [rng.choice(5, rng.integers(4, 12), p=mix).tolist() for mix in rng.dirichlet([0.4] * 5, 40)]
    return lm.sequences([distinct[at] for at in rng.integers(40, size=90)], learners=np.arange(90) // 6)


@pytest.fixture(scope="module")
def matching(sessions):
    """Uneven costs leave no ties, which any two programs may break differently."""
    costs = squareform(np.random.default_rng(1).uniform(1, 2, 10))
    return costs, lm.distances(sessions, costs=costs, normalise=True).to_numpy()


@pytest.mark.parametrize("count", [2, 5])
def test_ward_and_silhouettes_are_those_of_scipy_and_scikit_learn(sessions, matching, count):
    costs, distances = matching
    found = lm.cluster_sequences(sessions, clusters=count, costs=costs)
    theirs = fcluster(linkage(squareform(distances), "ward"), count, "maxclust")
    assert adjusted_rand_score(found.codes, theirs) == 1
    widths = silhouette_samples(distances, found.codes, metric="precomputed")
    assert found.memberships["silhouette"].tolist() == pytest.approx(widths.tolist())


def test_no_swap_improves_the_medoids(sessions, matching):
    costs, distances = matching
    codes = lm.cluster_sequences(sessions, method="pam", clusters=4, costs=costs).codes
    medoids = [distances[codes == one].sum(axis=0).argmin() for one in range(4)]
    total = distances[medoids].min(axis=0).sum()
    swaps = ([*medoids[:at], new, *medoids[at + 1 :]] for at, new in product(range(4), range(90)))
    assert min(distances[one].min(axis=0).sum() for one in swaps) == pytest.approx(total)


def test_they_are_ordinary_clusters(sessions):
    found = lm.cluster_sequences(sessions)
    assert isinstance(found, lm.Clusters) and found.sizes["count"].is_monotonic_decreasing
    assert len(found.names) == found.partition.candidates["silhouette"].idxmax()
    assert found.mix.to_numpy().sum() == 90 and len(found.typical(0)) and "lm-map" in found._repr_html_()
    assert found.map(1, difference=True) and lm.markov(found).counts.to_numpy().sum() == 75
    assert "Ward's method" in lm.methods(sessions, lm.strategies(found))
    with pytest.raises(lm.LearnmapError, match="no model"):
        found.effects()


def test_limits_are_refused(sessions):
    for options, cause in [({"clusters": 1}, "from 2 to 30"), ({"method": "kmeans"}, "ward or pam")]:
        with pytest.raises(lm.LearnmapError, match=cause):
            lm.cluster_sequences(sessions, **options)
    with pytest.raises(lm.LearnmapError, match="6,000 different sequences"):
        lm.cluster_sequences(lm.sequences([f"{number:04}" for number in range(6001)]))
