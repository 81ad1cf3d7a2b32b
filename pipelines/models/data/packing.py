"""Integer codes as the kernels want them: distinct units only, as counts where counts are enough."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.models.kernels.arrays import ALPHABET_MASK, SITUATION_SHIFT, Units
from learnmap.pipelines.models.kernels.lanes import Floats, Integers
from learnmap.pipelines.models.vector import offsets

PIECE = 500  # events


def distinct_rows(table: NDArray) -> tuple[Integers, Integers]:
    """Return which distinct row each row is, and where each distinct row first occurs."""
    kind = pd.factorize(table[:, 0])[0]
    for column in table.T[1:]:
        codes, values = pd.factorize(column)
        kind = pd.factorize(kind * len(values) + codes)[0]
    return kind, _first_of_each(kind)


def _first_of_each(kind: Integers) -> Integers:
    """Kinds are numbered as they first appear."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(kind), prepend=-1))


def _spans(starts: Integers, lengths: Integers) -> Integers:
    """Return the ranges of these starts and lengths, end to end."""
    at = offsets(lengths)
    return np.repeat(starts - at[:-1], lengths) + np.arange(at[-1])


def as_segments(
    codes: NDArray[np.int32], events_at: Integers, segments_at: Integers, design: Floats
) -> Units:
    """Pack every sequence as a segment, in order.

    `codes` is (events, channels) and `design` (units, terms).
    """
    events, first_event = distinct_rows(codes)
    profile, first_unit = distinct_rows(design)
    return Units(
        cells_at=np.zeros(len(segments_at), np.int64),
        cells=np.empty(0, np.int32),
        counts=np.empty(0),
        segments_at=segments_at.astype(np.int64),
        entry=np.zeros(len(events_at) - 1, np.int64),
        events_at=events_at.astype(np.int64),
        events=events.astype(np.int32),
        alphabet=np.ascontiguousarray(codes[first_event], np.int64),
        profile=profile,
        design=np.ascontiguousarray(design[first_unit]),
        longest=int(np.diff(events_at[segments_at]).max()),
    )


def without_repeats(units: Units) -> tuple[Units, Integers]:
    """Return the distinct units of `as_segments`, and which of them each unit is."""
    marked = units.events * 2
    marked[units.events_at[:-1]] += 1
    bounds = units.events_at[units.segments_at]
    text = marked.tobytes()
    keys = np.array(
        [text[start:stop] for start, stop in pairwise((bounds * marked.itemsize).tolist())], object
    )
    kind, first = distinct_rows(np.column_stack([pd.factorize(keys)[0], units.profile]))
    # Neighbours of one length let the processor predict where each loop ends.
    order = np.argsort(np.diff(bounds)[first], kind="stable")
    return some_units(units, first[order]), np.argsort(order)[kind]


def some_units(units: Units, kept: Integers) -> Units:
    """Return the units at these positions. They must be all segments, with no counted moves."""
    segment_counts = np.diff(units.segments_at)[kept]
    segments = _spans(units.segments_at[kept], segment_counts)
    lengths = np.diff(units.events_at)[segments]
    return units._replace(
        cells_at=np.zeros(len(kept) + 1, np.int64),
        segments_at=offsets(segment_counts),
        entry=units.entry[segments],
        events_at=offsets(lengths),
        events=units.events[_spans(units.events_at[segments], lengths)],
        profile=units.profile[kept],
    )


def excerpts(units: Units, share: float, random: np.random.Generator) -> Units:
    """Return about this share of each unit's events, in pieces that are then segments of their own.

    For hidden models only. Every unit keeps its first piece.
    """
    lengths = np.diff(units.events_at)
    pieces = -(-lengths // PIECE)
    starts = np.repeat(units.events_at[:-1], pieces) + PIECE * _spans(np.zeros_like(pieces), pieces)
    lengths, first = np.diff(starts, append=len(units.events)), offsets(pieces)[units.segments_at]
    kept = random.random(len(starts)) < share
    kept[first[:-1]] = True
    segments_at, events_at = offsets(kept.astype(np.int64))[first], offsets(lengths[kept])
    return units._replace(
        segments_at=segments_at,
        entry=np.zeros(len(events_at) - 1, np.int64),
        events_at=events_at,
        events=units.events[_spans(starts[kept], lengths[kept])],
        longest=int(np.diff(events_at[segments_at]).max()),
    )


def as_counts(units: Units, size: int) -> Units:
    """Count the known moves of a chain of `size` symbols, and keep only the gaps as segments.

    A gap runs up to and including the next known symbol. One at the end of a sequence says nothing.
    """
    count, block = len(units.profile), (size + 1) * size * max(len(units.situations), 1)
    symbol = units.alphabet[units.events & ALPHABET_MASK, 0]
    situation = (units.events >> SITUATION_SHIFT).astype(np.int64)
    unit = np.repeat(np.arange(count), np.diff(units.events_at[units.segments_at]))
    opens = np.zeros(len(symbol), bool)
    opens[units.events_at[:-1]] = True
    row = np.where(opens, 0, np.roll(symbol, 1) + 1)
    anchored = opens | (row > 0)
    counted = anchored & (symbol >= 0)
    keys, counts = np.unique(
        (unit * block + (situation * (size + 1) + row) * size + symbol)[counted], return_counts=True
    )

    piece_starts = np.flatnonzero(anchored)
    piece_lengths = np.diff(piece_starts, append=len(symbol))
    is_gap = (piece_lengths > 1) & (symbol[piece_starts + piece_lengths - 1] >= 0)
    starts, lengths = piece_starts[is_gap], piece_lengths[is_gap]
    segments_at, events_at = offsets(np.bincount(unit[starts], minlength=count)), offsets(lengths)
    return units._replace(
        cells_at=offsets(np.bincount(keys // block, minlength=count)),
        cells=(keys % block).astype(np.int32),
        counts=counts.astype(float),
        segments_at=segments_at,
        entry=row[starts],
        events_at=events_at,
        events=units.events[_spans(starts, lengths)],
        alphabet=units.alphabet if len(starts) else units.alphabet[:0],
        longest=int(np.diff(events_at[segments_at]).max()),
    )
