"""Optimal matching: the cheapest way to edit one sequence into another, and an order by similarity."""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from learnmap.pipelines.compiling import compiled
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.models.data.packing import as_segments, without_repeats
from learnmap.pipelines.models.similarity.sorting import Positions
from learnmap.pipelines.models.vector import offsets as offsets_of

Floats = NDArray[np.float64]
Codes = NDArray[np.integer]
Costs: TypeAlias = Literal["transitions"] | float | ArrayLike
Indel: TypeAlias = Literal["auto"] | float
MOST_PRICES = 2_000_000
LANES = 32  # sequences of about one length that are matched side by side
MOST_SEQUENCES, MOST_COMPARISONS = 12_000, 2e10  # a comparison is of one event with another
SORTED_STEPS, SORTING_COMPARISONS = 64, 8e7
FEWEST_LANDMARKS, MOST_LANDMARKS = 8, 400


def distances(
    sequences: Sequences, *, costs: Costs = "transitions", indel: Indel = 1.0, normalise: bool = False
) -> pd.DataFrame:
    """Return the optimal-matching distance between every two sequences.

    costs: of replacing one action by another. "transitions" is 2 less the probabilities of the two
        transitions between them; or give one number, or a symmetric matrix over `sequences.actions`.
    indel: of inserting or deleting an event. "auto" is half the largest of the costs.
    normalise: divide by `indel` times the length of the longer sequence.

    A missing action is one more action, at the largest cost from the others.
    """
    if isinstance(sequences, Sequences):
        _check_size(len(sequences), 0)
    found, kind = distinct_distances(sequences, costs, indel, normalise)
    return pd.DataFrame(found[np.ix_(kind, kind)], copy=False).rename_axis("sequence")


def distinct_distances(
    sequences: Sequences, costs: Costs, indel: Indel, normalise: bool
) -> tuple[Floats, Positions]:
    """Return the distances between the distinct sequences, and which of them each sequence is."""
    if not isinstance(sequences, Sequences) or not len(sequences):
        raise LearnmapError("Distances are between sequences. Pass log.sessions(), or lm.sequences(lists).")
    table = _cost_table(sequences, costs)
    indel = float(table.max()) / 2 or 1.0 if indel == "auto" else indel
    if not (isinstance(indel, int | float) and 0 < indel < np.inf):
        raise LearnmapError(f"The cost of an insertion is a number above zero, or “auto”, not “{indel}”.")
    codes, offsets, kind = matchable(sequences)
    found = _match(codes, offsets, np.arange(len(offsets) - 1), _with_missing(table), float(indel))
    if normalise:
        lengths = np.diff(offsets)
        for row, length in zip(found, lengths, strict=True):
            row /= indel * np.maximum(lengths, length)
    return found, kind


def matchable(sequences: Sequences) -> tuple[Positions, Positions, Positions]:
    """Return what `_distinct` does, or refuse sequences that would take too long to match."""
    codes, offsets, kind = _distinct(sequences.codes, sequences.offsets)
    _check_size(len(offsets) - 1, len(codes))
    return codes, offsets, kind


def _check_size(sequences: int, events: int) -> None:
    if sequences > MOST_SEQUENCES or events**2 / 2 > MOST_COMPARISONS:
        raise LearnmapError(
            f"Distances are computed for up to {MOST_SEQUENCES:,} sequences, with up to "
            f"{(2 * MOST_COMPARISONS) ** 0.5:,.0f} events in the distinct ones. "
            "Filter the log, or take a sample."
        )


def transition_costs(codes: Codes, offsets: Positions, size: int) -> Floats:
    """Return the cost of exchanging each two codes.

    Codes that often follow each other are cheap to exchange.
    """
    follows = (codes[:-1] != MISSING) & (codes[1:] != MISSING)
    follows[offsets[1:-1] - 1] = False
    edges = codes[:-1][follows].astype(np.int64) * size + codes[1:][follows]
    counts = np.bincount(edges, minlength=size * size).reshape(size, size)
    rates = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return (2 - rates - rates.T) * (1 - np.eye(size))


def similarity_scores(codes: Codes, offsets: Positions) -> Floats:
    """Return each sequence's place on the first axis of a classical scaling of optimal-matching distances.

    To stay quick, a long sequence is represented by 64 evenly spaced events, and many sequences are
    placed by their distances to a fixed sample of landmarks (de Silva and Tenenbaum's landmark MDS).
    """
    costs = _with_missing(transition_costs(codes, offsets, max(int(codes.max()) + 1, 1)))
    codes, offsets, kind = _distinct(*_thinned(codes, offsets))
    count = len(offsets) - 1
    affordable = int(np.clip(SORTING_COMPARISONS * count / len(codes) ** 2, FEWEST_LANDMARKS, MOST_LANDMARKS))
    sample = kind if count <= affordable else _sample(kind, affordable)
    landmarks, times = np.unique(sample, return_counts=True)
    weights = times / times.sum()
    squares = _match(codes, offsets, landmarks, costs, 1.0) ** 2
    centring = np.sqrt(weights)[:, None] * (np.eye(len(weights)) - weights)
    values, vectors = np.linalg.eigh(-0.5 * centring @ squares[landmarks] @ centring.T)
    if values[-1] < 1e-9:
        return np.zeros(len(kind))
    axis = vectors[:, -1] * np.sqrt(weights / values[-1])
    scores = -0.5 * (squares - weights @ squares[landmarks]) @ axis
    return (scores * np.sign(scores[np.abs(scores).argmax()]))[kind]


def _sample(kind: Positions, most: int) -> Positions:
    """Draw rows at random until there would be more than `most` distinct ones."""
    shuffled = np.random.default_rng(0).permutation(kind)
    return shuffled[: np.sort(np.unique(shuffled, return_index=True)[1])[most]]


def _thinned(codes: Codes, offsets: Positions) -> tuple[Codes, Positions]:
    lengths = np.diff(offsets)
    kept = np.minimum(lengths, SORTED_STEPS)
    at = offsets_of(kept)
    steps = np.arange(at[-1]) - np.repeat(at[:-1], kept)
    places = ((steps + 0.5) * np.repeat(lengths / kept, kept)).astype(np.int64)
    return codes[np.repeat(offsets[:-1], kept) + places], at


def _distinct(codes: Codes, offsets: Positions) -> tuple[Positions, Positions, Positions]:
    """Return the codes and offsets of the distinct sequences, shortest first, and which each sequence is."""
    count = len(offsets) - 1
    units = as_segments(codes.astype(np.int32)[:, None], offsets, np.arange(count + 1), np.ones((count, 1)))
    distinct, kind = without_repeats(units)
    lengths = np.diff(distinct.events_at)
    order = np.argsort(lengths, kind="stable")
    at = offsets_of(lengths[order])
    events = np.repeat(distinct.events_at[order] - at[:-1], lengths[order]) + np.arange(at[-1])
    return distinct.alphabet[distinct.events[events], 0], at, np.argsort(order)[kind]


def _cost_table(sequences: Sequences, costs: object) -> Floats:
    size = len(sequences.actions)
    if isinstance(costs, str) and costs == "transitions":
        return transition_costs(sequences.codes, sequences.offsets, size)
    problem = LearnmapError(
        f"Costs are “transitions”, one number, or a symmetric {size} by {size} matrix of numbers "
        "with zeros on its diagonal. None may be negative."
    )
    if isinstance(costs, pd.DataFrame):
        costs = costs.reindex(index=sequences.actions, columns=sequences.actions)
    try:
        table = np.asarray(costs, float)
    except (TypeError, ValueError) as error:
        raise problem from error
    table = table * (1 - np.eye(size)) if table.ndim == 0 else table
    usable = table.shape == (size, size) and (np.isfinite(table) & (table >= 0)).all()
    if not usable or not np.allclose(table, table.T) or table.diagonal().any():
        raise problem
    return table


def _with_missing(table: Floats) -> Floats:
    """MISSING is -1, so it reads the added last row and column."""
    padded = np.pad(table, (0, 1), constant_values=table.max() or 2)
    padded[MISSING, MISSING] = 0
    return np.ascontiguousarray(padded)


@compiled(nogil=True, fastmath={"nnan", "nsz"})
def _match(codes: Positions, offsets: Positions, chosen: Positions, costs: Floats, indel: float) -> Floats:
    """Return the distance from each sequence (rows) to each chosen one (columns).

    Sequences are sorted by length and `chosen` ascends; when it holds them all, each pair is done once.
    One step waits for the one before it, so several of the chosen are matched side by side.
    """
    lengths, size = np.diff(offsets), len(costs)
    square = len(chosen) == len(lengths)
    found = np.zeros((len(lengths), len(chosen)))
    first = 0
    while first < len(chosen):
        last = first + 1
        while (
            last < min(first + LANES, len(chosen)) and lengths[chosen[last]] <= 1.3 * lengths[chosen[first]]
        ):
            last += 1
        steps, lanes = lengths[chosen[last - 1]], last - first
        others = np.zeros((steps, lanes), np.int64)
        for lane in range(lanes):
            other = chosen[first + lane]
            others[: lengths[other], lane] = codes[offsets[other] : offsets[other + 1]]
        # For an action, what matching it with each of `others` adds to deleting and inserting them.
        prices = np.empty((max(min(size, MOST_PRICES // others.size), 1), others.size))
        priced = np.full(len(prices), -1)
        before, after = np.zeros(others.size + lanes), np.zeros(others.size + lanes)
        for one in range(last if square else len(lengths)):
            before[:] = 0
            for at in range(offsets[one], offsets[one + 1]):
                code = codes[at] if codes[at] != MISSING else size - 1
                slot = code % len(prices)
                if priced[slot] != code:
                    for cell, other in enumerate(others.ravel()):
                        prices[slot, cell] = costs[code, other] - 2 * indel
                    priced[slot] = code
                _next_row(before, before[lanes:], prices[slot], after, after[lanes:])
                before, after = after, before
            for lane in range(lanes):
                other = chosen[first + lane]
                if one != other:
                    unmatched = (lengths[one] + lengths[other]) * indel
                    found[one, first + lane] = max(unmatched + before[lengths[other] * lanes + lane], 0)
                    if square:
                        found[other, one] = found[one, other]
        first = last
    return found


@compiled(nogil=True, fastmath={"nnan", "nsz"})
def _next_row(diagonal: Floats, above: Floats, prices: Floats, left: Floats, row: Floats) -> None:
    """`left` is `row`, a step earlier. Each holds the saving on deleting and inserting every event."""
    for cell in range(len(prices)):
        row[cell] = min(min(diagonal[cell] + prices[cell], above[cell]), left[cell])
