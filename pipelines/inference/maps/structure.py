"""The shape of a map: its communities, and where its chain goes in the long run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.tallies import require_sequences
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.result import MappedResult, Result

COMMUNITY_STARTS = 10
MOST_ACTIONS = 2_000


@dataclass(frozen=True, eq=False)
class Communities(MappedResult):
    """Communities are sets of actions that learners move among more than they leave."""

    membership: pd.Series  # by action; numbered from 1, the community with the most events first
    modularity: float  # near 0 when the communities are no tighter than chance
    sequences: Sequences

    def __repr__(self) -> str:
        parts = (", ".join(part.index) for _, part in self.membership.groupby(self.membership))
        return f"<Communities of modularity {self.modularity:.2f}: {'; '.join(parts)}>"


@dataclass(frozen=True, eq=False)
class LongRun(Result):
    """The long run is what the map implies if a session never ended.

    Actions `left_out` have missing values.
    """

    sequences: Sequences
    stationary: pd.Series  # the share of steps spent on each action
    steps: pd.DataFrame  # expected from the row's action to the column's; on the diagonal, to return
    left_out: tuple[str, ...]  # not both reachable from and leading back to the main part of the map

    def __repr__(self) -> str:
        shares = (f"{action} {share:.0%}" for action, share in self.stationary.dropna().nlargest(5).items())
        return f"<The long run, with its commonest actions: {', '.join(shares)}>"


def communities(sequences: Sequences, *, seed: int = 0) -> Communities:
    """Find sets of actions that learners move among, by Louvain's method on the counts without self-loops."""
    import networkx as nx

    model = _model(sequences)
    graph = nx.from_numpy_array(
        model.counts.to_numpy() * (1 - np.eye(len(model.actions))), create_using=nx.DiGraph
    )
    parts, modularity = [{action} for action in graph], np.nan
    if graph.number_of_edges():
        tries = [
            nx.community.louvain_communities(graph, seed=seed + start) for start in range(COMMUNITY_STARTS)
        ]
        scores = [nx.community.modularity(graph, one) for one in tries]
        parts, modularity = tries[int(np.argmax(scores))], max(scores)
    events = model.frequencies.to_numpy()
    membership = np.zeros(len(events), int)
    for number, part in enumerate(sorted(parts, key=lambda one: (-events[list(one)].sum(), min(one))), 1):
        membership[list(part)] = number
    return Communities(
        pd.Series(membership, model.frequencies.index, name="community"), modularity, sequences
    )


def long_run(sequences: Sequences) -> LongRun:
    """Return the stationary distribution, and the expected number of steps between actions.

    Both exist only among actions that all lead to each other, so they are of the set of such actions
    with the most transitions, given that the learner stays in it.
    """
    from scipy.sparse.csgraph import connected_components

    model = _model(sequences)
    counts = model.counts
    _, component = connected_components(counts.to_numpy(), connection="strong")
    inside = (counts.to_numpy() * (component[:, None] == component)).sum(axis=1)
    main = (component == np.bincount(component, inside).argmax()) & (inside > 0)
    kept = counts.loc[main, main]
    chain = kept.div(kept.sum(axis="columns"), axis="index").to_numpy(float)

    # Kemeny and Snell's fundamental matrix, which periodic chains have too.
    identity = np.eye(len(chain))
    stationary = np.linalg.solve((identity - chain + 1).T, np.ones(len(chain)))
    fundamental = np.linalg.inv(identity - chain + stationary)
    steps = (np.diag(fundamental) - fundamental + identity) / stationary
    return LongRun(
        sequences,
        pd.Series(stationary, kept.index, name="stationary").reindex(model.frequencies.index),
        pd.DataFrame(steps, kept.index, kept.columns).reindex_like(counts),
        tuple(counts.index[~main]),
    )


def _model(sequences: Sequences) -> MarkovModel:
    if (size := len(require_sequences(sequences).actions)) > MOST_ACTIONS:
        raise LearnmapError(
            f"This takes at most {MOST_ACTIONS:,} actions, not {size:,}. Choose a coarser level of actions."
        )
    return MarkovModel(sequences)
