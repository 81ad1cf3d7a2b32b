"""What is observed at each event: the action, other columns of the log, and the pace."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.mentions import is_free_text
from learnmap.pipelines.logs.pace import DEFAULT_PACE, PACE, PACES, pace_codes
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.models.data.packing import distinct_rows
from learnmap.pipelines.privacy.private_words import PrivateWords
from learnmap.pipelines.text.names import find_column

ACTION = "action"
FIRST = "First"
# These say who and when, not what. The first would put learners' names into a saved model.
NOT_CHANNELS = ("learner", "time", "case", "row")
MOST_SYMBOLS = 2000


@dataclass(frozen=True)
class Channel:
    """A channel is one column, or several combined into one alphabet."""

    columns: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]  # of each symbol, one for each column
    pace: tuple[str, str] = DEFAULT_PACE

    @property
    def name(self) -> str:
        return " + ".join(self.columns)

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(" + ".join(parts) for parts in self.values)

    def codes(self, sequences: Sequences) -> NDArray[np.int32]:
        """Return each event as a position in `symbols`. One that has no symbol here is MISSING."""
        codes, values = _read(sequences, self.columns, self.pace)
        known = {value: code for code, value in enumerate(self.values)}
        return np.array([*(known.get(one, MISSING) for one in values), MISSING], np.int32)[codes]

    def unknown(self, sequences: Sequences) -> dict[str, int]:
        """Return the number of events of each value that occurs in the sequences and has no symbol here."""
        codes, values = _read(sequences, self.columns, self.pace)
        new = set(values) - set(self.values)
        counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:].tolist() if new else [0] * len(values)
        return {
            " + ".join(one): count for one, count in zip(values, counts, strict=True) if count and one in new
        }


def find_channels(
    sequences: Sequences, names: str | Sequence[str], *, combine: bool, pace: tuple[str, str]
) -> tuple[Channel, ...]:
    offered = dict.fromkeys([ACTION, PACE, *(one for one in sequences.log.events if one not in NOT_CHANNELS)])
    columns = tuple(find_column(offered, name) for name in ([names] if isinstance(names, str) else names))
    for column in columns:
        if column not in (ACTION, PACE) and _names_learners(sequences, column):
            raise LearnmapError(
                f"“{column}” tells learners apart, so it is no channel. Choose another column."
            )
    if not columns or len(set(columns)) < len(columns):
        raise LearnmapError("Name at least one channel, and each only once, such as action and pace.")
    groups = [columns] if combine else [(column,) for column in columns]
    channels = tuple(Channel(group, _read(sequences, group, pace)[1], pace) for group in groups)
    for channel in channels:
        if not 0 < len(channel.values) <= MOST_SYMBOLS:
            raise LearnmapError(
                f"The channel “{channel.name}” has {len(channel.values):,} different values, "
                f"and a model takes 1 to {MOST_SYMBOLS:,}. Choose another column, or group its values."
            )
    _check_impersonal(sequences, channels)
    return channels


def _check_impersonal(sequences: Sequences, channels: tuple[Channel, ...]) -> None:
    """A model keeps its channels' values, and models are saved and passed on."""
    values = {
        column: {parts[at] for parts in channel.values}
        for channel in channels
        for at, column in enumerate(channel.columns)
        if column != ACTION and column in sequences.log.events
    }
    words = PrivateWords(sequences.log) if values else None
    for column, texts in values.items():
        is_prose = is_free_text(column) and any(len(text.split()) > 2 for text in texts)
        if is_prose or (words and any(map(words.surely_in, texts))):
            raise LearnmapError(
                f"“{column}” holds free text or people's names, which a saved model would keep, "
                "so it is no channel. Choose another column."
            )


def _names_learners(sequences: Sequences, column: str) -> bool:
    """Tell whether each value is one learner's own, as names are. A saved model would keep them."""
    codes = pd.factorize(sequences.log.events[column].iloc[sequences.rows])[0]
    pairs = np.column_stack([codes, sequences.event_learner])[codes != MISSING]
    distinct = pairs[distinct_rows(pairs)[1]]
    return len(distinct) > 1 and all(len(np.unique(side)) == len(distinct) for side in distinct.T)


def _column(
    sequences: Sequences, name: str, pace: tuple[str, str], *, combined: bool
) -> tuple[NDArray[np.int32], tuple[str, ...]]:
    events = sequences.log.events
    if name == ACTION:
        return sequences.codes, sequences.actions
    if name == PACE and PACE not in events:
        codes = pace_codes(sequences, pace)
        if not combined:
            return codes, PACES
        # A missing part would make the whole symbol missing, and lose every first action.
        codes[sequences.offsets[:-1]] = len(PACES)
        return codes, (*PACES, FIRST)
    codes, values = pd.factorize(events[find_column(events, name)].iloc[sequences.rows], sort=True)
    return codes.astype(np.int32), tuple(map(str, values))


def _read(
    sequences: Sequences, columns: tuple[str, ...], pace: tuple[str, str]
) -> tuple[NDArray[np.int32], tuple[tuple[str, ...], ...]]:
    """Return codes and the values that they stand for. Only the combinations that occur are symbols."""
    codes, labels = zip(
        *(_column(sequences, one, pace, combined=len(columns) > 1) for one in columns), strict=True
    )
    if len(columns) == 1:
        return codes[0], tuple((label,) for label in labels[0])
    table = np.column_stack(codes)
    kind, first = distinct_rows(table)
    order = np.lexsort(table[first].T[::-1])
    complete = order[(table[first[order]] != MISSING).all(axis=1)]
    recoded = np.full(len(first), MISSING, np.int32)
    recoded[complete] = np.arange(len(complete))
    rows = table[first[complete]].tolist()
    return recoded[kind], tuple(
        tuple(names[code] for names, code in zip(labels, row, strict=True)) for row in rows
    )
