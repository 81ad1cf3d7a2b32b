"""Names for clusters, from what marks them out. They describe, and test nothing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.markov import MarkovModel

MOSTLY = 0.6
LEAST_MARK = 0.02  # nats: below this an action hardly sets a cluster apart
SECOND_MARK = 0.3  # of the first, for a second action to join the name
LONGEST_NAME = 80


def marks(part: NDArray[np.number], whole: NDArray[np.number]) -> NDArray[np.float64]:
    """Each count's term in the divergence of a part from the whole: large where it is common and unusual."""
    shares, usual = part / (part.sum() or 1), whole / (whole.sum() or 1)
    return shares * np.log(np.divide(shares, usual, out=np.ones(shares.shape), where=shares > 0))


def marking_actions(cluster: MarkovModel, usual: NDArray[np.number]) -> list[str]:
    """Up to two, against the `usual` frequencies."""
    scores = marks(cluster.frequencies.to_numpy(), usual)
    least = max(LEAST_MARK, SECOND_MARK * scores.max())
    return [cluster.actions[code] for code in np.argsort(-scores, kind="stable")[:2] if scores[code] >= least]


def marking_step(cluster: MarkovModel, everyone: MarkovModel) -> tuple[str, str] | None:
    """The transition that the cluster takes most in excess of the class, given where it is."""
    counts = cluster.counts.to_numpy()
    odds = (cluster.probabilities / everyone.probabilities).to_numpy()
    scores = counts * np.log(np.where(counts > 0, odds, 1))
    source, target = divmod(int(scores.argmax()), len(counts))
    return (cluster.actions[source], cluster.actions[target]) if scores.max() > 1e-9 else None


def descriptive_names(clusters: Sequence[MarkovModel], everyone: MarkovModel) -> tuple[str, ...]:
    if len(clusters) == 1:
        return ("Everything",)
    # Against the mean cluster, since the largest is too much of the class to stand out from it.
    actions = [marking_actions(cluster, _mean_shares(clusters)) for cluster in clusters]
    names = [_by_actions(*pair) for pair in zip(clusters, actions, strict=True)]
    for at, (cluster, own) in enumerate(zip(clusters, actions, strict=True)):
        alike = [other for other, theirs in zip(clusters, actions, strict=True) if theirs == own]
        if own and alike[1:]:
            apart = [action for action in marking_actions(cluster, _mean_shares(alike)) if action != own[0]]
            names[at] = f"{own[0]} + {apart[0]}" if apart else names[at]
    uses = Counter(names)
    for at, cluster in enumerate(clusters):
        if (not names[at] or uses[names[at]] > 1) and (step := marking_step(cluster, everyone)):
            names[at] = " → ".join(step)
    return numbered_if_alike(
        [" ".join(name.split())[: LONGEST_NAME - 5] or "Like the class" for name in names]
    )


def _mean_shares(clusters: Sequence[MarkovModel]) -> NDArray[np.float64]:
    return np.mean([cluster.frequencies.to_numpy() / max(cluster.n, 1) for cluster in clusters], axis=0)


def _by_actions(cluster: MarkovModel, actions: list[str]) -> str:
    if not cluster.n:
        return "Empty"
    if actions and cluster.frequencies[actions[0]] >= MOSTLY * cluster.n:
        return f"Mostly {actions[0]}"
    return " + ".join(actions)


def numbered_if_alike(names: Sequence[str]) -> tuple[str, ...]:
    if len(set(names)) == len(names):
        return tuple(names)
    return tuple(f"{number}. {name}" for number, name in enumerate(names, start=1))


def checked_cluster_names(names: Sequence[str], count: int) -> tuple[str, ...]:
    tidy = tuple(" ".join(str(name).split()) for name in names)
    if len(tidy) != count or len(set(tidy) - {""}) != count or max(map(len, tidy)) > LONGEST_NAME:
        raise LearnmapError(
            f"Give each of the {count} clusters a name of up to {LONGEST_NAME} letters, and no two the same."
        )
    return tidy
