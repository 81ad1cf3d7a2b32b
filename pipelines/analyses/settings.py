"""The settings of each analysis, with their defaults. The dashboard's pages and the recipe share them."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from learnmap.pipelines.checking import Written
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.compared_maps import groups
from learnmap.pipelines.inference.comparison.defaults import (
    grade_attribute,
    halves,
    largest_levels,
    middle_day,
    usable_attributes,
)
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.splits import is_cut_by_default
from learnmap.pipelines.inference.tallies import Weight
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.mining import settings as mining
from learnmap.pipelines.mining.flowchart import Flowchart

if TYPE_CHECKING:
    from learnmap.pipelines.models.parameters import Parameters

MOST_CLUSTERS, MOST_STATES_IN_A_CLUSTER, FOLDS = 12, 6, 3
FEWEST_TO_HOLD_OUT = 15  # learners; with fewer, the best held-out score is noise
FEWEST_STATES, MOST_STATES, MOST_STARTS = 2, 9, 1_000
MOST_STEPS = 50
StateCount = Annotated[int, Field(ge=FEWEST_STATES, le=MOST_STATES)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


def attributes_of(sessions: Sequences) -> pd.DataFrame:
    """Those that can split the learners who have a session."""
    return usable_attributes(sessions.log.learners.iloc[np.unique(sessions.learner)])


class Compared(Written):
    by: str | None = None
    split: str | None = None  # as `lm.compare` takes it
    levels: tuple[str, ...] | None = None
    periods: Literal["day", "ranges"] | None = None  # instead of `by`
    day: date | None = None
    first_range: tuple[date, date] | None = None
    second_range: tuple[date, date] | None = None
    weight: Weight = "events"
    pair: tuple[str, str] | None = None  # the names of two among more groups

    def completed(self, sessions: Sequences, attributes: pd.DataFrame) -> Self:
        """With defaults that suit the log. What was chosen for another gradebook gives way to them.

        `by` and `periods` may both be None.
        """
        if self.periods and sessions.log.clock == "calendar":
            later, earlier = halves(sessions)
            return self.model_copy(
                update={
                    "by": None,
                    "day": self.day or middle_day(sessions),
                    "first_range": self.first_range or later,
                    "second_range": self.second_range or earlier,
                }
            )
        chosen = self
        if self.by not in sessions.log.learners:
            # The other choices were made for the default, unless they name an attribute that is gone.
            chosen = (type(self)(weight=self.weight) if self.by else self).model_copy(
                update={"by": grade_attribute(attributes)}
            )
        update: dict[str, object] = {"periods": None}
        if chosen.by in attributes:
            values = attributes[chosen.by]
            split = chosen.split or ("median" if is_cut_by_default(values) else "levels")
            levels = largest_levels(values) if chosen.levels is None else chosen.levels
            update |= {"split": split, "levels": levels if split == "levels" else None}
        return chosen.model_copy(update=update)

    def grouping(self, sessions: Sequences) -> Grouping:
        """Of completed settings."""
        if self.periods == "day":
            return groups(sessions, periods=self.day)
        if self.periods and self.first_range and self.second_range:
            return groups(sessions, periods=[self.first_range, self.second_range])
        return groups(sessions, self.by, split=self.split, levels=self.levels)


class ClusterSearch(Written):
    fewest: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] = 1
    most: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] = 6
    per: Literal["sequence", "learner"] = "sequence"
    states: Annotated[int, Field(ge=2, le=MOST_STATES_IN_A_CLUSTER)] | None = None
    one_start_state: bool = False
    covariates: tuple[str, ...] = ()
    seed: Seed = 0

    def fit_options(self, sessions: Sequences) -> dict[str, Any]:
        complete = sessions.log.learners.reindex(columns=list(self.covariates)).notna().all(axis="columns")
        learners = int(complete.iloc[np.unique(sessions.learner)].sum())
        return {
            "clusters": range(self.fewest, self.most + 1),
            "per": self.per,
            "states": self.states,
            "one_start_state": self.one_start_state,
            "covariates": " + ".join(f"`{name}`" for name in self.covariates) or None,
            "seed": self.seed,
            "folds": FOLDS if learners >= FEWEST_TO_HOLD_OUT and self.fewest < self.most else None,
            "criterion": "bic",
        }


class ClustersShown(Written):
    count: int | None = None  # None takes the proposal
    view: Literal["map", "difference"] = "map"
    reference: Annotated[int, Field(ge=0)] = 0
    grade: str | None = None


class HiddenSearch(Written):
    """Fixed zeros number the states from 1."""

    states: StateCount | None = None  # None tries them all
    channels: tuple[str, ...] = ("action",)
    combine: bool = False
    starts: Annotated[int, Field(ge=1, le=MOST_STARTS)] | None = None
    seed: Seed = 0
    left_to_right: bool = False
    one_start_state: bool = False
    never_moves: tuple[tuple[int, int], ...] = ()
    never_shows: tuple[tuple[int, str], ...] = ()

    def fit_options(self, sessions: Sequences) -> dict[str, Any]:
        passed_on = {"channels", "combine", "starts", "seed", "left_to_right", "one_start_state"}
        return self.model_dump(include=passed_on) | {
            "states": [self.states] if self.states else range(FEWEST_STATES, MOST_STATES + 1),
            "allowed": self._allowed(sessions),
        }

    def _allowed(self, sessions: Sequences) -> "Parameters | None":
        from learnmap.pipelines.models.parameters import Parameters

        if not self.never_moves and not self.never_shows:
            return None
        count = self.states or 0
        numbers = [*np.ravel(self.never_moves), *(state for state, _ in self.never_shows)]
        if not 1 <= min(numbers) <= max(numbers) <= count:
            raise LearnmapError(
                "Fixed zeros need one number of states to try, no lower than any state they name."
            )
        moves, shows = np.ones((count, count)), np.ones((count, len(sessions.actions)))
        for source, target in self.never_moves:
            moves[source - 1, target - 1] = 0
        for state, action in self.never_shows:
            if action not in sessions.actions or self.combine or "action" not in self.channels:
                raise LearnmapError(f"No state can show “{action}” by itself here. Remove that fixed zero.")
            shows[state - 1, sessions.actions.index(action)] = 0
        return Parameters(transitions=moves, emissions={"action": shows} if self.never_shows else None)


class StatesShown(Written):
    shown: StateCount | None = None  # None takes the proposal
    combine_below: Annotated[int, Field(ge=0, le=50)] = 5  # per cent
    view: Literal["clock", "step", "session"] = "clock"
    sort: str = "similarity"


class IntendedPath(Written):
    path: Annotated[tuple[str, ...], Field(max_length=MOST_STEPS)] = ()
    chart: Flowchart | None = None  # of a BPMN file, in place of the path
    allow: mining.Allow = "detours"
    per: mining.Per = "session"


class FlowchartSearch(Written):
    actions: Annotated[int, Field(ge=1, le=mining.MOST_ACTIONS)] = mining.ACTIONS
    coverage: Annotated[float, Field(gt=0, le=1)] = mining.COVERAGE
    noise: Annotated[float, Field(ge=0, lt=1)] = mining.NOISE
