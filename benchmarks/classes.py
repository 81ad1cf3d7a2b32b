"""Classes with a known truth, for checking tests and intervals by simulation."""

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.from_lists import sequences_from_codes


def random_map(actions, rng):
    return rng.dirichlet(np.full(actions, 0.7), actions)


def simulated_class(maps, sessions, rng, *, length=8, likeness=30):
    """Learner `i` has `sessions[i]` sessions from a map of their own, drawn around `maps[i]`.

    The smaller `likeness`, the more learners differ.
    """
    size = len(maps[0])
    codes = []
    for mean, count in zip(maps, sessions, strict=True):
        own = np.cumsum(rng.gamma(likeness * mean), axis=1)
        own /= own[:, -1:]
        steps = [rng.integers(size, size=count)]
        for _ in range(length - 1):
            steps.append((rng.random((count, 1)) > own[steps[-1]]).sum(axis=1))
        codes.append(np.transpose(steps).ravel())
    actions = [f"a{action:03}" for action in range(size)]
    learners = np.repeat(np.arange(len(sessions)), sessions)
    lengths = np.full(len(learners), length)
    return sequences_from_codes(np.concatenate(codes), lengths, actions, learners=learners)


def hidden_class(states, events, rng, *, likeness=None, actions=12, length=20):
    """Sessions that move among lasting hidden states. With a `likeness`, learners' emissions differ."""
    sessions = events // length
    learners = np.sort(rng.integers(max(sessions // 40, 15), size=sessions))
    moves = np.cumsum(0.75 * np.eye(states) + 0.25 * rng.dirichlet(np.ones(states), states), axis=1)
    usual = np.tile(rng.dirichlet(np.full(actions, 0.3), states), (learners[-1] + 1, 1, 1))
    emissions = np.cumsum(rng.gamma(likeness * usual) if likeness else usual, axis=2)
    emissions /= emissions[..., -1:]
    state, steps = rng.integers(states, size=sessions), []
    for _ in range(length):
        steps.append((rng.random((sessions, 1)) > emissions[learners, state]).sum(axis=1))
        state = (rng.random((sessions, 1)) > moves[state, :-1]).sum(axis=1)
    names = [f"a{action:03}" for action in range(actions)]
    lengths = np.full(sessions, length)
    return sequences_from_codes(np.transpose(steps).ravel(), lengths, names, learners=learners)


def resampled_class(sequences, learners, rng):
    """A class drawn with replacement from a real one, whose own map is then the truth."""
    drawn = rng.choice(np.unique(sequences.learner), learners)
    codes = [sequences.codes[sequences.event_learner == one] for one in drawn]
    lengths = [sequences.lengths[sequences.learner == one] for one in drawn]
    names = np.repeat(np.arange(learners), [len(one) for one in lengths])
    return sequences_from_codes(
        np.concatenate(codes), np.concatenate(lengths), sequences.actions, learners=names
    )


def first_against_rest(sequences, first):
    names = sequences.log.learners.index
    return pd.Series(np.where(np.arange(len(names)) < first, "A", "B"), names)


def planted(usual, change):
    """The map with some probability moved from edge 0 → 2 to edge 0 → 1."""
    changed = usual.copy()
    changed[0, 1:3] += change, -change
    return changed


def two_periods(sequences):
    """The same sessions, with the first half of each learner's in January 2024 and the rest in February."""
    by_learner = pd.Series(sequences.learner).groupby(sequences.learner)
    later = by_learner.cumcount() >= by_learner.transform("size") / 2
    days = np.array(np.where(later, "2024-02-15", "2024-01-15"), "datetime64[us]")
    return sequences_from_codes(
        sequences.codes,
        sequences.lengths,
        sequences.actions,
        learners=sequences.learner,
        times=np.repeat(days, sequences.lengths),
    )
