"""Sessions and learners with planted tactics and strategies, or with none."""

import numpy as np

from learnmap.pipelines.logs.from_lists import sequences_from_codes

ROUND, BACK = (0.88 * np.roll(np.eye(4), step, axis=1) + 0.03 for step in (1, -1))
EVEN = np.full((4, 4), 0.25)
FIRST_TWO, LAST_TWO = (np.tile(shares, (4, 1)) for shares in ([0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5]))
# Each tactic is a chain and a mean length.
TACTICS = {
    "no action in common": [(FIRST_TWO, 5), (LAST_TWO, 5)],
    "only their order differs": [(ROUND, 10), (BACK, 10)],
    "only their length differs": [(EVEN, 3), (EVEN, 40)],
}


def planted_sessions(tactics, rng, *, learners=40, each=20):
    """Return sessions that each follow one of the tactics, and which."""
    count = learners * each
    truth = rng.integers(len(tactics), size=count)
    chains = np.cumsum([chain for chain, _ in tactics], axis=2)
    lengths = 1 + rng.poisson(np.array([length - 1 for _, length in tactics])[truth])
    steps = [rng.integers(chains.shape[1], size=count)]
    for _ in range(lengths.max()):
        steps.append((rng.random((count, 1)) > chains[truth, steps[-1], :-1]).sum(axis=1))
    codes = np.transpose(steps[1:])[np.arange(lengths.max()) < lengths[:, None]]
    actions = [f"a{action:03}" for action in range(chains.shape[1])]
    owners = np.repeat(np.arange(learners), each)
    return sequences_from_codes(codes, lengths, actions, learners=owners), truth


def planted_mixes(groups, rng, *, likeness=15, spread=0.25):
    """Return each learner's sessions by tactic. A group is (learners, usual sessions, usual mix)."""
    return np.array(
        [
            rng.multinomial(
                1 + rng.poisson(sessions * rng.lognormal(0, spread)), rng.dirichlet(likeness * mix)
            )
            for learners, sessions, shares in groups
            for mix in np.tile(shares, (learners, 1))
        ]
    )
