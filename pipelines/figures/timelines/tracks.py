"""A track is a coloured labelling of events, such as their actions or their hidden states."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.figures.palette import NEUTRAL, action_colours
from learnmap.pipelines.logs.sequences import MISSING, Sequences

MOST_LABELS = 24
MISSING_COLOUR = "#c3c9d4"


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """This is one panel of a plot."""

    title: str
    codes: NDArray[np.integer]  # (events,) positions in `labels`, or MISSING
    labels: tuple[str, ...]
    colours: tuple[str, ...]  # one for each label
    certainty: NDArray[np.floating] | None = None  # (events,) from 0 to 1; an unsure event is drawn pale

    @cached_property
    def drawn(self) -> "Track":
        """With only labels that occur, the rarest of very many as one, and a label for missing."""
        counts = np.bincount(self.codes + 1, minlength=len(self.labels) + 1)
        occurring = np.argsort(-counts[1:], kind="stable")[: np.count_nonzero(counts[1:])]
        kept = np.sort(occurring[: MOST_LABELS - (len(occurring) > MOST_LABELS)])
        entries = [(self.labels[code], self.colours[code]) for code in kept]
        recoded = np.full(len(self.labels) + 1, len(kept), np.int8)
        recoded[kept] = np.arange(len(kept))
        if len(kept) < len(occurring):
            entries.append((f"{len(occurring) - len(kept):,} others", NEUTRAL))
        if counts[0]:
            recoded[MISSING] = len(entries)
            entries.append(("Missing", MISSING_COLOUR))
        labels, colours = (tuple(entry[part] for entry in entries) for part in (0, 1))
        return replace(self, codes=recoded[self.codes], labels=labels, colours=colours)

    def select(self, kept: NDArray[np.bool_]) -> "Track":
        """Return the track of the events for which `kept` is true."""
        certainty = None if self.certainty is None else self.certainty[kept]
        return replace(self, codes=self.codes[kept], certainty=certainty)


def action_track(sequences: Sequences) -> Track:
    log = sequences.log
    colours = log.labelling.colours if log.labelling else tuple(action_colours(sequences.actions).values())
    return Track(
        title=log.worded("Actions"), codes=sequences.codes, labels=sequences.actions, colours=colours
    )
