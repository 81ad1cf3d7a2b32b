"""How learners move along a course across their sessions: going on, skipping and going back."""

import numpy as np
import pandas as pd

from learnmap.pipelines.inference.term.reach import Reach

GOING_ON, SKIPPING, GOING_BACK = "going on", "skipping", "going back"
LEAST_DAYS_BACK = 7  # items that the class reached together are one piece of work


def moves_along(reach: Reach) -> pd.DataFrame:
    """Return the number of learners who made each move, with items as positions, the commonest first."""
    moves = pd.concat([_onward(reach), _back(reach)]).drop_duplicates()
    counted = moves.groupby(["kind", "from", "to"]).size().rename("learners").reset_index()
    return counted.sort_values("learners", ascending=False, kind="stable", ignore_index=True)


def reopened_with(reach: Reach, item: int) -> pd.Series:
    """Return how many learners reopened each earlier item on a day on which they worked on this one."""
    opened, again = reach.visits.opened, reach.reopened
    days = pd.MultiIndex.from_arrays([opened.learner, opened.day])[opened.item == item]
    again = again.where(_is_well_before(reach, again.item, np.full(len(again.item), item)))
    again = again.where(pd.MultiIndex.from_arrays([again.learner, again.day]).isin(days))
    return pd.Series(again.first.item).value_counts()


def _onward(reach: Reach) -> pd.DataFrame:
    """Return each step from a learner's furthest item to a further one.

    It is a skip if it passes an item that much of the class opened, and this learner never did.
    """
    firsts = reach.firsts.sort_values("learner", kind="stable")
    learner, item, width = firsts["learner"].to_numpy(), firsts["item"].to_numpy(), len(reach.names)
    place = learner * width + item
    furthest = np.flatnonzero(place == np.maximum.accumulate(place))
    same = np.diff(learner[furthest]) == 0
    before, after = furthest[:-1][same], furthest[1:][same]
    main_line = reach.offered & reach.on_main_line[:, None]
    passed, cohort = np.cumsum(main_line, axis=0), reach.cohort[learner[before]]
    between = passed[item[after] - 1, cohort] - passed[item[before], cohort]
    own = np.sort(place[main_line[item, reach.cohort[learner]]])
    opened_between = own.searchsorted(place[after]) - own.searchsorted(place[before], "right")
    kind = np.where(opened_between < between, SKIPPING, GOING_ON)
    return pd.DataFrame({"learner": learner[before], "kind": kind, "from": item[before], "to": item[after]})


def _back(reach: Reach) -> pd.DataFrame:
    """Return each reopening of an item, from the furthest one that the learner used on that day."""
    opened, again = reach.visits.opened, reach.reopened
    by_day = pd.Series(opened.item).groupby([opened.learner, opened.day]).max()
    source = by_day.reindex(pd.MultiIndex.from_arrays([again.learner, again.day])).to_numpy()
    moves = pd.DataFrame({"learner": again.learner, "kind": GOING_BACK, "from": source, "to": again.item})
    return moves[_is_well_before(reach, again.item, source)]


def _is_well_before(reach: Reach, item: np.ndarray, later: np.ndarray) -> np.ndarray:
    return reach.quartiles[item, 1] + LEAST_DAYS_BACK <= reach.quartiles[later, 1]
