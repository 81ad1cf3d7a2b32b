"""Variants: the distinct ways in which whole sessions go."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted


def variants(sessions: Sequences, *, collapse_repeats: bool = False) -> pd.DataFrame:
    """Return each `variant` as a tuple of actions, with its `sessions`, their `share` and its `learners`.

    The commonest come first, and of those equally common the shortest. A missing action is `None`.

    >>> import learnmap as lm
    >>> lm.variants(lm.sequences(["ab", "aab", "b"]), collapse_repeats=True)["sessions"].tolist()
    [2, 1]
    """
    if not len(sessions):
        raise LearnmapError("There are no sessions. Choose at least one.")
    kept = np.ones(len(sessions.codes), bool)
    if collapse_repeats:
        kept[1:] = np.diff(sessions.codes) != 0
        kept[sessions.offsets[:-1]] = True
    labels = np.array([*sessions.actions, None], object)[sessions.codes[kept]].tolist()
    bounds = np.append(0, np.cumsum(kept))[sessions.offsets].tolist()
    numbers: dict[tuple[str | None, ...], int] = {}
    kind = np.array([numbers.setdefault(tuple(labels[a:b]), len(numbers)) for a, b in pairwise(bounds)])
    counts, people = np.bincount(kind), len(sessions.log.learners)
    table = pd.DataFrame(
        {
            "variant": pd.Series(list(numbers), dtype=object),
            "length": [len(variant) for variant in numbers],
            "sessions": counts,
            "share": counts / len(sessions),
            "learners": np.bincount(pd.unique(kind * people + sessions.learner) // people),
        }
    )
    return table.sort_values(["sessions", "length"], ascending=[False, True], ignore_index=True)


def commonest(counts: Sequence[int], share: float) -> int:
    """How many variants, with these falling counts, it takes to hold this share of the sessions."""
    return int(np.searchsorted(np.cumsum(counts) / sum(counts), share)) + 1


def about_variants(table: pd.DataFrame) -> str:
    total, once = int(table["sessions"].sum()), int((table["sessions"] == 1).sum())
    if len(table) == 1:
        return f"There is one variant, or way through a session, in {counted(total, 'session')}."
    rare = f"; {counted(once, 'variant')} occurred only once" if once else ""
    return (
        f"The {total:,} sessions go {len(table):,} different ways, called variants. Half of the sessions "
        f"fall in {counted(commonest(table['sessions'].tolist(), 0.5), 'variant')}{rare}."
    )
