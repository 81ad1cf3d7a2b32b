"""Telling staff from learners by what they do, since logs have no column of roles."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.report import StaffMember
from learnmap.pipelines.logs.values import distinct

# One stray row among many proves nothing.
ENOUGH_SIGNS = 3
ENOUGH_SHARE = 0.05


def find_staff(
    people: pd.Series,
    signs: pd.Series | None,
    kept: NDArray[np.bool_],
    recipe: Recipe,
    other_names: Sequence[pd.Series],
) -> tuple[StaffMember, ...]:
    """`signs` names, for each row, what it did that only staff can do."""
    codes, names = distinct(people)
    events = pd.Series(np.bincount(codes[kept], minlength=len(names)), names)
    evidence: dict[str, str] = {}
    if signs is not None:
        shown = kept & signs.notna().to_numpy()
        seen = pd.DataFrame({"person": people[shown], "sign": signs[shown]}).astype("str").value_counts()
        for person, counts in seen.groupby("person"):
            if counts.sum() >= min(ENOUGH_SIGNS, ENOUGH_SHARE * events[person]):
                evidence[person] = ", ".join(
                    f"{sign} ({_times(count)})" for (_, sign), count in counts.items()
                )
    for name in recipe.staff:
        evidence.setdefault(_person(name, people, other_names), "marked as staff by you")
    for name in recipe.not_staff:
        evidence.pop(_person(name, people, other_names), None)
    found = [StaffMember(person, why, int(events[person])) for person, why in evidence.items()]
    return tuple(sorted(found, key=lambda member: -member.events))


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _person(name: str, people: pd.Series, other_names: Sequence[pd.Series]) -> str:
    for column in (people, *other_names):
        found = people[column == name].dropna().unique()
        if len(found) == 1:
            return found[0]
    raise LearnmapError(
        f"The log has no one person called “{name}”. Check the staff settings against the import report."
    )
