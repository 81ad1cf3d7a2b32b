"""What a set of windows has in common, and a name for it."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.inference.tallies import Positions
from learnmap.pipelines.patterns.inputs import Singles
from learnmap.pipelines.patterns.trace import Trace, Windows

NAMED_SHARE = 0.15  # of a cluster's actions, for an action to be in its name
MOST_NAMED = 3
MARKED_PACE = 0.3
LONGEST_PATH = 3
LONGEST_NAME = 120


def propose_names(trace: Trace, pace: Singles, windows: Windows, cluster: Positions, count: int) -> list[str]:
    """A cluster's commonest actions; where two would share a name, also their pace, and then a number."""
    position, _ = windows.grid()
    actions = trace.sequences.actions
    plain, paced = [], []
    for members in (position[cluster == one].ravel() for one in range(count)):
        shares = np.bincount(trace.sequences.codes[members], minlength=len(actions)) / max(len(members), 1)
        first, *others = np.argsort(-shares, kind="stable")[:MOST_NAMED]
        named = [first, *(code for code in others if shares[code] >= NAMED_SHARE)]
        name = " + ".join(" ".join(actions[code].split()) for code in named)[: LONGEST_NAME - 20].strip()
        slowness = pace[members].sum() / max(len(members), 1)
        plain.append(name)
        paced.append(name + ("" if abs(slowness) < MARKED_PACE else ", slow" if slowness > 0 else ", quick"))
    seen: Counter[str] = Counter()
    names = []
    for name, with_pace in zip(plain, paced, strict=True):
        name = name if plain.count(name) == 1 else with_pace
        seen[name.casefold()] += 1
        names.append(name if seen[name.casefold()] == 1 else f"{name} ({seen[name.casefold()]})")
    return names


def shared_paths(trace: Trace, windows: Windows, chosen: NDArray[np.bool_]) -> pd.DataFrame:
    """Actions and short paths in the `chosen` windows, those that most set them apart first.

    `share` and `share_elsewhere` are of the windows that hold the path. `seconds` and `seconds_elsewhere`
    are its median length.
    """
    position, _ = windows.grid()
    actions = trace.sequences.actions
    tables = []
    for length in range(1, min(LONGEST_PATH, position.shape[1]) + 1):
        runs = np.lib.stride_tricks.sliding_window_view(position, length, axis=1)
        shape = (len(actions),) * length
        path = np.ravel_multi_index(tuple(np.moveaxis(trace.sequences.codes[runs], 2, 0)), shape)
        found = pd.DataFrame(
            {
                "path": path.ravel(),
                "window": np.repeat(np.arange(len(path)), path.shape[1]),
                "seconds": trace.seconds[runs].sum(axis=2).ravel(),
            }
        )
        inside = chosen[found["window"]]
        table = _held(found[inside], chosen.sum()).join(
            _held(found[~inside], (~chosen).sum()).add_suffix("_elsewhere")
        )
        codes = np.column_stack(np.unravel_index(table.index.to_numpy(), shape))
        tables.append(table.set_axis([" → ".join(actions[code] for code in row) for row in codes]))
    table = pd.concat(tables).fillna({"share_elsewhere": 0}).rename_axis("path").reset_index()
    order = np.argsort((table["share_elsewhere"] - table["share"]).to_numpy(), kind="stable")
    return table.iloc[order][["path", "share", "share_elsewhere", "seconds", "seconds_elsewhere"]]


def _held(found: pd.DataFrame, windows: int) -> pd.DataFrame:
    paths = found.groupby("path")
    return pd.DataFrame({"share": paths["window"].nunique() / windows, "seconds": paths["seconds"].median()})
