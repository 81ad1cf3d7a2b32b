"""Clusters are named after what marks them out. The names describe, and test nothing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.models.matrices import Matrices

MOSTLY = 0.6
LEAST_MARK = 0.02  # nats: below this an action hardly sets a cluster apart
SECOND_MARK = 0.3  # of the first, for a second action to join the name
LONGEST_NAME = 80
EVERYTHING = "Everything"
IMAGINED_LENGTH = 10

Counts = NDArray[np.number]


def marks(part: Counts, whole: Counts) -> NDArray[np.float64]:
    """Return each count's term in the divergence of a part from the whole: large if common and unusual."""
    shares, usual = part / (part.sum() or 1), whole / (whole.sum() or 1)
    return shares * np.log(np.divide(shares, usual, out=np.ones(shares.shape), where=shares > 0))


def marking_actions(frequencies: Counts, usual: Counts) -> list[int]:
    """Return the positions of up to two actions that stand out against the `usual` frequencies."""
    scores = marks(frequencies, usual)
    least = max(LEAST_MARK, SECOND_MARK * scores.max())
    return [int(code) for code in np.argsort(-scores, kind="stable")[:2] if scores[code] >= least]


def marking_step(steps: Counts, usual: Counts) -> tuple[int, int] | None:
    """Return the transition that is taken most in excess of the `usual` counts, given where it starts."""
    expected = usual * (steps.sum(axis=1) / np.maximum(usual.sum(axis=1), 1e-300))[:, None]
    scores = steps * np.log(np.divide(steps, expected, out=np.ones(steps.shape), where=steps * expected > 0))
    return divmod(int(scores.argmax()), len(steps)) if scores.max() > 1e-9 else None


def names_from_members(sequences: Sequences, clusters: NDArray[np.integer], count: int) -> tuple[str, ...]:
    """Name `count` clusters after their sequences. `clusters` holds the position of each sequence's."""
    size, cluster = len(sequences.actions), np.repeat(clusters, sequences.lengths)
    seen = (cluster * size + sequences.codes)[sequences.codes != MISSING]
    frequencies = np.bincount(seen, minlength=count * size).reshape(count, size)
    steps = np.bincount(cluster[sequences.transitions] * size**2 + sequences.edges, minlength=count * size**2)
    return _names(sequences.actions, frequencies, steps.reshape(count, size, size))


def names_from_probabilities(model: Matrices) -> tuple[str, ...]:
    """Name the clusters after the sequences that the model expects, so that no log changes the names."""
    symbols, frequencies, steps = model.channels[0].symbols, [], []
    for cluster in model.clusters:
        moves, now = model.transitions(cluster).to_numpy(), model.initial(cluster).to_numpy()
        shows = model.emissions(cluster).to_numpy() if model.hidden else np.eye(len(symbols))
        visits = np.zeros(len(now))
        for _ in range(IMAGINED_LENGTH):
            visits, now = visits + now, now @ moves
        frequencies.append(visits @ shows)
        steps.append(shows.T @ (visits[:, None] * moves) @ shows)
    return _names(symbols, np.array(frequencies), np.array(steps))


def _names(actions: Sequence[str], frequencies: Counts, steps: Counts) -> tuple[str, ...]:
    if len(frequencies) == 1:
        return (EVERYTHING,)
    shares = frequencies / np.maximum(frequencies.sum(axis=1, keepdims=True), 1)
    # Against the mean cluster, since the largest is too much of the class to stand out from it.
    marking = [marking_actions(own, shares.mean(axis=0)) if own.any() else [] for own in shares]
    names = []
    for own, marked in zip(shares, marking, strict=True):
        alike = shares[[theirs == marked for theirs in marking]]
        if not own.any():
            names.append("Empty")
        elif apart := [
            one for one in marking_actions(own, alike.mean(axis=0)) if marked and one != marked[0]
        ]:
            names.append(f"{actions[marked[0]]} + {actions[apart[0]]}")
        elif marked and own[marked[0]] >= MOSTLY:
            names.append(f"Mostly {actions[marked[0]]}")
        else:
            names.append(" + ".join(actions[one] for one in marked))
    uses = Counter(names)
    for at, name in enumerate(names):
        if (not name or uses[name] > 1) and (step := marking_step(steps[at], steps.sum(axis=0))):
            names[at] = " → ".join(actions[one] for one in step)
    return tidy_names([name or "Like the class" for name in names])


def tidy_names(names: Sequence[str]) -> tuple[str, ...]:
    """Return made-up names on one line each, short enough to show, and no two the same."""
    return numbered_if_alike([" ".join(name.split())[: LONGEST_NAME - 5] or "Unnamed" for name in names])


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
