"""Paths: runs of 2 to 5 consecutive actions within a session."""

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.differences import ShareComparison, compare_shares
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.tallies import Owned, Positions, Tally, Weight, numbered, stack
from learnmap.pipelines.logs.sequences import Sequences

LONGEST = 5


def frequent_paths(sequences: Sequences, *, top: int = 10) -> pd.DataFrame:
    """Return the `top` paths of each `length`: the `path` as a tuple, its `count`, the `learners` who took
    it, and its `share` of all paths of that length.

    Overlapping occurrences all count.
    """
    tally = _path_tally(Owned.by_learner(sequences), top, "events")
    return tally.labels.assign(
        count=tally.counts.sum(axis=1).astype(int), learners=tally.users, share=tally.shares()
    )


def compare_paths(
    groups: Grouping, *, top: int = 50, weight: Weight = "events", draws: int | None = None, seed: int = 0
) -> ShareComparison:
    """Test the shares of the `top` paths of each length, chosen without a look at who is in which group."""
    return compare_shares(_path_tally(groups.owned, top, weight), groups, draws=draws, seed=seed)


def _path_tally(owned: Owned, top: int, weight: Weight) -> Tally:
    if top < 1:
        raise LearnmapError("Ask for at least one path of each length.")
    sequences = owned.sequences
    codes, actions = sequences.codes, sequences.actions
    goes_on = np.zeros(len(codes), bool)
    goes_on[sequences.transitions] = True
    path: Positions = codes.astype(np.int64)  # by the event at which it starts
    unbroken, tallies = np.ones(len(codes), bool), []
    for length in range(2, LONGEST + 1):
        if path.max(initial=0) > 2**62 // len(actions):
            path = numbered(path * unbroken)[0]
        path = path[:-1] * len(actions) + codes[length - 1 :]
        unbroken = unbroken[:-1] & goes_on[length - 2 : -1]
        starts, taken = np.flatnonzero(unbroken), path[unbroken]
        distinct, counts = np.unique(taken, return_counts=True)
        chosen = distinct[np.argsort(-counts, kind="stable")[:top]]
        rank = pd.Index(chosen).get_indexer(taken)
        kept = rank >= 0
        example = np.zeros(len(chosen), int)
        example[rank[kept]] = starts[kept]
        names = [tuple(actions[code] for code in codes[start : start + length]) for start in example]
        tallies.append(
            Tally(
                counts=owned.count(rank[kept], starts[kept], len(chosen)),
                totals=owned.count(np.zeros_like(starts), starts, 1),
                whole=np.zeros(len(chosen), int),
                labels=pd.DataFrame({"path": pd.Series(names, dtype=object), "length": length}),
                weight=weight,
            )
        )
    return stack(tallies)
