"""From events to actions with durations, and from those to windows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.tallies import Floats, Positions, require_sequences
from learnmap.pipelines.logs.sequences import MISSING, Sequences

# Where this share of events repeat the one before, they are keys and scrolls rather than actions.
RAW_REPEATS = 0.75
SHORTEST_WINDOW, LONGEST_WINDOW = 3, 6
PIECE = 1_000  # actions


@dataclass(frozen=True, eq=False)
class Windows:
    """Runs of neighbouring actions, each within one sequence of a trace."""

    start: Positions
    length: Positions

    def __len__(self) -> int:
        return len(self.start)

    def take(self, chosen: Positions | NDArray[np.bool_] | slice) -> "Windows":
        return Windows(self.start[chosen], self.length[chosen])

    def grid(self, width: int | None = None) -> tuple[Positions, NDArray[np.bool_]]:
        """(windows, width): the positions in the trace, and which of them lie inside their window."""
        steps = np.arange(width or self.length.max())
        inside = steps < self.length[:, None]
        return self.start[:, None] + steps * inside, inside


@dataclass(frozen=True, eq=False, kw_only=True)
class Trace:
    """`sequences` holds no missing action: one in the log ends a sequence here."""

    sequences: Sequences
    seconds: Floats  # (actions,) missing for the last of a sequence, and where the log has no clock
    events: Positions  # (actions,) where each begins among the events of the sessions that it was made from
    merged: bool

    @cached_property
    def to_the_minute(self) -> bool:
        """Whether the log has no seconds, so that a duration of zero is anything below a minute."""
        times = self.sequences.times
        return bool((times.astype("datetime64[m]") == times).all())

    def sliding(self, window: int, most: int, rng: np.random.Generator) -> Windows:
        """At most `most` of the windows that begin at every action, in random order."""
        sequences = self.sequences
        ends = np.repeat(sequences.offsets[1:], sequences.lengths)
        starts = np.flatnonzero(np.arange(len(ends)) + window <= ends)
        chosen = rng.choice(starts, min(most, len(starts)), replace=False)
        return Windows(chosen, np.full(len(chosen), window))

    def stretches(self, window: int) -> Windows:
        """Windows that hold each action once. A remainder below half a window joins the one before."""
        lengths, offsets = self.sequences.lengths, self.sequences.offsets
        pieces = np.maximum((lengths + window // 2) // window, 1)
        place = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces)
        start = np.repeat(offsets[:-1], pieces) + place * window
        return Windows(start, np.diff(start, append=offsets[-1]))

    def in_pieces(self) -> "Trace":
        """With very long sequences cut up, so that a round of training fills its lanes from many learners."""
        sequences, starts = self.sequences, self.stretches(PIECE).start
        learner = sequences.learner[np.searchsorted(sequences.offsets, starts, side="right") - 1]
        offsets = np.append(starts, len(sequences.codes))
        return replace(self, sequences=replace(sequences, offsets=offsets, learner=learner))

    def usual_window(self) -> int:
        """Short enough for the session of a typical action to hold four, so that patterns make a map."""
        lengths = self.sequences.lengths
        return int(np.clip(np.median(np.repeat(lengths, lengths)) // 4, SHORTEST_WINDOW, LONGEST_WINDOW))


def trace_of(sessions: Sequences, *, idle: float, merge_repeats: bool | None) -> Trace:
    """An action lasts until the next begins, with each pause on the way counted up to `idle` seconds."""
    codes = require_sequences(sessions).codes
    opens = np.ones(len(codes), bool)
    opens[sessions.transitions + 1] = False
    repeats = ~opens & (codes == np.roll(codes, 1))
    if sessions.log.recipe.coding.collapse_repeats:
        if merge_repeats is False:
            raise LearnmapError(
                "The action coding has merged repeats already. Turn that off there, or let repeats merge."
            )
        merge_repeats = True
    merged = bool(repeats.mean() >= RAW_REPEATS) if merge_repeats is None else merge_repeats
    kept = np.flatnonzero((codes != MISSING) & ~(repeats & merged))
    first = np.flatnonzero(opens[kept])
    sequences = Sequences(
        log=sessions.log,
        codes=codes[kept],
        offsets=np.append(first, len(kept)),
        learner=sessions.event_learner[kept[first]],
        rows=sessions.rows[kept],
        report=sessions.report,
        cut=sessions.cut,
    )
    # Over the log's own rows, which still hold the repeats that the sessions may have lost.
    pauses = np.diff(sessions.log.events["time"].to_numpy()) / np.timedelta64(1, "s")
    active = np.append(0, np.cumsum(np.clip(np.nan_to_num(pauses), 0, idle)))
    seconds = np.diff(active[sequences.rows], append=np.nan).round(6)
    seconds[sequences.offsets[1:] - 1] = np.nan
    seconds[np.isnat(sequences.times)] = np.nan
    return Trace(sequences=sequences, seconds=seconds, events=kept, merged=merged)
