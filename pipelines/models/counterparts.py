"""Which clusters or states of one model are those of another, judged by their mixes of actions."""

import numpy as np
import pandas as pd

FURTHEST = 0.35  # the share of a mix that would have to move to give the other
CLEAR_LEAD = 1.5  # how many times as far the second nearest must be


def counterparts(earlier: pd.DataFrame, later: pd.DataFrame) -> dict[int, int]:
    """Return, by the position of a row of `later`, the position of its counterpart in `earlier`.

    A row counts actions. Two rows are counterparts if they are alike, and each is clearly the other's
    nearest, so a cluster that has split in two has none.
    """
    actions = earlier.columns.union(later.columns)
    old, new = (one.reindex(columns=actions).fillna(0).to_numpy(float) for one in (earlier, later))
    old, new = (one / np.maximum(one.sum(axis=1, keepdims=True), 1e-300) for one in (old, new))
    distance = np.abs(new[:, None] - old[None]).sum(axis=2) / 2
    found = {}
    for row, column in enumerate(distance.argmin(axis=1)):
        own = distance[row, column]
        rivals = np.append(np.delete(distance[row], column), np.delete(distance[:, column], row))
        if own <= FURTHEST and (rivals > CLEAR_LEAD * own).all():
            found[row] = int(column)
    return found
