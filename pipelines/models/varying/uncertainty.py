"""How much each learner sways the slopes: the halves of a sandwich estimator, with learners as the units."""

from itertools import pairwise

import numpy as np

from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.em import uses_by_situation
from learnmap.pipelines.models.kernels.lanes import WIDTH, Floats
from learnmap.pipelines.models.varying.situations import Situations
from learnmap.pipelines.models.vector import moves, normalised, row_totals, slopes

NUDGE = 1e-4
LEAST_INFORMATION = 1e-4  # a direction with less is redundant, or leads to a probability of zero
MOST_GROUPS = 300  # more learners are pooled into this many independent groups


def probabilities(shape: Shape, vector: Floats, situations: Floats) -> Floats:
    """Return (situations, 1 + states, states): the initial and transition probabilities in each situation."""
    logits = np.log(moves(shape, vector, 0)) + np.tensordot(situations, slopes(shape, vector), (1, 2))
    odds = np.exp(logits - logits.max(axis=2, keepdims=True))
    return odds / odds.sum(axis=2, keepdims=True)


def influence(shape: Shape, vector: Floats, data: Situations) -> Floats:
    """Return (learners, 1 + states, states, slopes). Its outer products sum to the slopes' covariance."""
    firsts = np.flatnonzero(np.diff(data.sequences.learner, prepend=-1))
    firsts = firsts[:: -(-len(firsts) // MOST_GROUPS)]
    runs = pairwise([*firsts.tolist(), len(data.sequences)])
    scores = np.vstack([_scores(shape, *data.units(shape, *run), vector[None]) for run in runs])
    scores = (scores - scores.mean(axis=0)) * np.sqrt(len(scores) / max(len(scores) - 1, 1))
    sway = np.zeros_like(scores)
    for block, information in _information(shape, *data.units(shape), vector):
        sizes, axes = np.linalg.eigh((information + information.T) / 2)
        known = sizes > LEAST_INFORMATION
        sway[:, block] = scores[:, block] @ (axes[:, known] / sizes[known]) @ axes[:, known].T
    return slopes(shape, sway)


def _scores(shape: Shape, units: Units, weights: Floats, vectors: Floats) -> Floats:
    """Return the log-likelihood's gradients in the slopes, and in the logarithms of the emissions."""
    counts, moved = uses_by_situation(shape, units, weights, vectors)
    scores, shown = np.zeros_like(vectors), slice(shape.moves_at[-1], len(shape.allowed))
    scores[:, shown] = (counts - row_totals(shape, counts) * vectors[:, : len(shape.allowed)])[:, shown]
    for score, vector, uses in zip(scores, vectors, moved, strict=True):
        surprise = uses - uses.sum(axis=2, keepdims=True) * probabilities(shape, vector, units.situations)
        slopes(shape, score)[:] = np.tensordot(surprise, units.situations, (0, 0))
    return scores


def _information(
    shape: Shape, units: Units, weights: Floats, vector: Floats
) -> list[tuple[np.ndarray, Floats]]:
    """Return each independent block of parameters with its information matrix."""
    places = slopes(shape, np.arange(shape.size, dtype=float)).astype(int).reshape(shape.states[0] + 1, -1)
    if not len(shape.symbols):  # each row of a chain is a multinomial regression of its own
        exits = uses_by_situation(shape, units, weights, vector[None])[1][0].sum(axis=2)
        chances = probabilities(shape, vector, units.situations)
        return [
            (block, _of_regression(units.situations, exits[:, row], chances[:, row]))
            for row, block in enumerate(places)
        ]
    block = np.concatenate([np.arange(shape.moves_at[-1], len(shape.allowed)), places.ravel()])
    nudges = NUDGE * np.eye(shape.size)[block]
    nudges = np.vstack([nudges, -nudges])
    is_probability = np.arange(shape.size) < len(shape.allowed)
    nudged = normalised(shape, np.where(is_probability, vector * np.exp(nudges), vector + nudges))
    scores = np.vstack(
        [_scores(shape, units, weights, nudged[at : at + WIDTH]) for at in range(0, len(nudged), WIDTH)]
    )
    up, down = np.split(scores[:, block], 2)
    return [(block, (down - up) / (2 * NUDGE))]


def _of_regression(design: Floats, totals: Floats, chances: Floats) -> Floats:
    from scipy.linalg import block_diag

    design, chances, totals = design[totals > 0], chances[totals > 0], totals[totals > 0]
    crossed = (chances[:, :, None] * design[:, None]).reshape(len(design), chances.shape[1] * design.shape[1])
    own = [design.T @ (design * (totals * chance)[:, None]) for chance in chances.T]
    return block_diag(*own) - crossed.T @ (crossed * totals[:, None])
