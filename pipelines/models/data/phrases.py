"""Runs of events that a log repeats are replaced by phrases, so that EM has fewer steps to take."""

import numpy as np

from learnmap.pipelines.models.data.packing import some_units
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.lanes import LOCAL_ROWS, Floats

MOST_PHRASES, MOST_SYMBOLS = 400, 120  # more matrices would not stay in the processor's cache
FEWEST_USES = 14  # a phrase's own matrix costs about as much as this many steps
WORTH_IT = 0.75  # of the steps
ROUNDS = 8
# No probability is under 1e-14, so the product of this many stays within the range of a float.
MOST_FACTORS = 20


def can_abbreviate(shape: Shape, units: Units) -> bool:
    """Return whether this is a small hidden Markov model without fixed zeros."""
    plain = len(shape.states) == 1 and len(shape.symbols) and shape.allowed.all() and not shape.slopes
    return bool(plain and shape.states[0] <= LOCAL_ROWS and len(units.alphabet) <= MOST_SYMBOLS)


def abbreviated(units: Units, weights: Floats) -> tuple[Units, Floats]:
    """Return the units that have a weight, with their weights, in phrases if that saves enough steps.

    Each round joins the commonest pairs of neighbours, as byte-pair encoding does. Only `climb` and
    `scores` read them.
    """
    if not weights.all():
        units, weights = some_units(units, np.flatnonzero(weights)), weights[weights > 0]
    events, events_at = units.events, units.events_at
    lengths, phrases = np.ones(len(units.alphabet), np.int64), np.empty((0, 2), np.int64)
    longest = MOST_FACTORS // (1 + units.alphabet.shape[1])
    for turn in range(ROUNDS):
        size = len(lengths)
        pair = np.append(events[:-1] * size + events[1:], 0)
        # A segment's first event has no move before it, so it stays alone.
        pair[events_at[:-1]] = pair[events_at[1:] - 1] = size**2
        uses = np.bincount(pair, minlength=size**2 + 1)
        uses[:-1][np.add.outer(lengths, lengths).ravel() > longest] = uses[-1] = 0
        room = (MOST_PHRASES - len(phrases)) // (ROUNDS - turn)
        common = np.flatnonzero(uses >= max(FEWEST_USES, uses.max() / 8))
        common = common[np.argsort(-uses[common], kind="stable")][:room]
        rank = np.zeros(len(uses), np.int16)
        rank[common] = len(common) - np.arange(len(common))
        joined = _without_overlaps(rank[pair])
        worthy = np.bincount(pair[joined], minlength=len(uses)) >= FEWEST_USES
        joined, new = joined[worthy[pair[joined]]], np.flatnonzero(worthy)
        if not len(new):
            break
        kept = np.ones(len(events), bool)
        kept[joined + 1] = False
        events = events.copy()
        events[joined] = size + np.searchsorted(new, pair[joined])
        events, events_at = events[kept], events_at - np.searchsorted(joined + 1, events_at)
        halves = np.column_stack(np.divmod(new, size))
        phrases, lengths = np.vstack([phrases, halves]), np.append(lengths, lengths[halves].sum(axis=1))
    if len(events) + FEWEST_USES * len(lengths) > WORTH_IT * len(units.events):
        return units, weights
    units = units._replace(events=events, events_at=events_at, phrases=phrases)
    # Neighbours of one length let the processor predict where each loop ends.
    order = np.argsort(np.diff(events_at[units.segments_at]), kind="stable")
    return some_units(units, order), weights[order]


def _without_overlaps(ranks: np.ndarray) -> np.ndarray:
    """Return the pairs to join: those that outrank their neighbours, and every other one in a run."""
    starts = np.flatnonzero(np.diff(ranks, prepend=-1))
    in_run = np.arange(len(ranks)) - np.repeat(starts, np.diff(starts, append=len(ranks)))
    ranks = np.where(in_run % 2, 0, ranks)
    padded = np.pad(ranks, 1)
    return np.flatnonzero((ranks > padded[:-2]) & (ranks > padded[2:]))
