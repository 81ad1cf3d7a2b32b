"""Telling staff from learners by their stated role, or by what they do."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.report import StaffMember
from learnmap.pipelines.logs.values import distinct, holds

# One stray row among many proves nothing.
ENOUGH_SIGNS = 3
ENOUGH_SHARE = 0.05

CANNOT_TELL = (
    "Staff cannot be told from learners in this log, so everyone counts as a learner until you mark them."
)
MOST_SUGGESTED = 5
STAFF_NAMES = r"teacher|tutor|instructor|lecturer|admin|staff|trainer|^(prof|dr)\b"
FEW_PEOPLE = 0.1  # of everyone; an action that no more than these do is unusual
UNUSUAL_SHARE = 0.2  # of a person's events
TIMES_AS_ACTIVE = 5  # as the median person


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


def likeliest_staff(
    people: pd.Series, actions: pd.Series, kept: NDArray[np.bool_]
) -> tuple[StaffMember, ...]:
    """The people who stand out by their name, by doing what few others do, or by doing far more."""
    (person, names), (action, action_names) = distinct(people), distinct(actions)
    counts = pd.Series(person[kept].astype(np.int64) * len(action_names) + action[kept]).value_counts()
    who, what = np.divmod(counts.index.to_numpy(), len(action_names))
    events = np.bincount(who, counts, len(names))
    if (everyone := np.count_nonzero(events)) < 3:
        return ()
    rare = np.bincount(what)[what] <= max(1, FEW_PEOPLE * everyone)
    unusual = np.bincount(who[rare], counts[rare], len(names))
    reasons = {
        "has a name like a teacher's": holds(names, STAFF_NAMES),
        "does what few others do": (unusual >= ENOUGH_SIGNS) & (unusual >= UNUSUAL_SHARE * events),
        "is far more active than most": events >= TIMES_AS_ACTIVE * np.median(events[events > 0]),
    }
    score = np.dot([4, 2, 1], list(reasons.values())) * (events > 0)
    return tuple(
        StaffMember(
            names[at], ", ".join(why for why, holding in reasons.items() if holding[at]), int(events[at])
        )
        for at in np.lexsort((-events, -score))[:MOST_SUGGESTED]
        if score[at]
    )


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
