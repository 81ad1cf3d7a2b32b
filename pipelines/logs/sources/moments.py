"""Who acted in each row and when, for telling a person's actions from their automatic echoes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.values import distinct

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Moments:
    """Each array has one value for each row of the table."""

    learner: NDArray[np.integer]
    time: NDArray[np.datetime64]
    kept: Mask

    def near(self, these: Mask, those: Mask, seconds: int, same: pd.Series | None = None) -> Mask:
        """Which of `these` rows have one of `those` within some seconds, by the same learner.

        With `same`, the two rows must also agree in that column.
        """
        found = np.zeros(len(these), bool)
        if not (these & self.kept).any():
            return found
        group = self.learner.astype(np.int64)
        if same is not None:
            codes, values = distinct(same)
            group = group * (len(values) + 1) + codes

        def by_time(chosen: Mask) -> pd.DataFrame:
            rows = np.flatnonzero(chosen & self.kept)
            rows = rows[np.argsort(self.time[rows], kind="stable")]
            return pd.DataFrame({"row": rows, "time": self.time[rows], "group": group[rows]})

        pairs = pd.merge_asof(
            by_time(these),
            by_time(those),
            on="time",
            by="group",
            direction="nearest",
            tolerance=pd.Timedelta(seconds=seconds),
        )
        found[pairs["row_x"][pairs["row_y"].notna()]] = True
        return found
