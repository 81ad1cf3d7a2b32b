"""The rows that Moodle writes by itself under a learner's name."""

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.sources.moments import Mask, Moments
from learnmap.pipelines.logs.sources.moodle import meaning
from learnmap.pipelines.logs.sources.source import ECHO, cells
from learnmap.pipelines.logs.values import distinct

REASON = "automatic rows, such as a grade after a quiz or a completion that Moodle ticked"
SHARE_OF_ECHOES = 0.75


def automatic_rows(table: pd.DataFrame, moments: Moments, item: pd.Series) -> Mask:
    """Marks grades, badges and the like, and the completion of items that complete themselves.

    A tick by hand and an automatic one are the same event. But an item is set to one way or the other,
    and an automatic tick comes together with the view, submission or grade that caused it.
    """
    kind = cells(table, ECHO)
    is_tick, is_grade = (kind == meaning.TICK).to_numpy(), (kind == meaning.GRADE).to_numpy()
    ticks = is_tick & moments.kept
    has_seconds = (moments.time[ticks] != moments.time[ticks].astype("datetime64[m]")).any()
    seconds = 30 if has_seconds else 60
    caused = moments.near(ticks, ~is_tick, seconds, item) | moments.near(ticks, is_grade, seconds)
    codes, items = distinct(item)
    caused_ticks, all_ticks = (
        np.bincount(codes[rows] + 1, minlength=len(items) + 1) for rows in (caused, ticks)
    )
    completes_itself = caused_ticks >= SHARE_OF_ECHOES * all_ticks
    return np.where(is_tick, completes_itself[codes + 1], kind.notna())
