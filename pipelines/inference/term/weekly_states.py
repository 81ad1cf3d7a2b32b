"""A hidden Markov model of learners' weeks, whose states run from away to very active."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.term.visits import Visits, date_of, visits_in
from learnmap.pipelines.inference.term.weekly_measures import ABSENT, UNSEEN, WeeklyMeasures, weekly_measures
from learnmap.pipelines.logs.cohorts import Cohort, Integers
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.from_lists import sequences_from_codes
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.models.model import Model

AWAY = "Away"
ACTIVE_NAMES = {2: ("Light", "Active"), 3: ("Light", "Steady", "Very active")}
FEWEST_LEARNERS, FEWEST_PERIODS, MOST_PERIODS = 5, 4, 156
MOST_WEEKS_FITTED = 20_000  # learner-weeks; the model has at most 33 parameters
LEVELS = ["0", "1", "2"]
REGULARITY = ("absent", *LEVELS)
ENDED = -1  # in `codes`, after the last week of a shorter cohort


@dataclass(frozen=True, eq=False)
class Term:
    """The weeks of one cohort, with what its members did in them."""

    cohort: Cohort
    first: int  # the day on which its first week, or day, begins
    measures: WeeklyMeasures
    number: int  # of that week or day: 1, unless a filter hides earlier ones

    @property
    def length(self) -> int:
        return len(self.measures.breaks)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Terms:
    """Every cohort's weeks, counted from its own start. Rows are learners, cohort after cohort."""

    log: EventLog
    parts: tuple[Term, ...]
    step: int  # 7 days, or 1 for a short course

    @property
    def unit(self) -> str:
        return "week" if self.step == 7 else "day"

    @property
    def length(self) -> int:
        return len(self.numbers)

    @cached_property
    def numbers(self) -> range:
        """The number of each column's week, or day, in the course."""
        return range(
            min(one.number for one in self.parts), max(one.number + one.length for one in self.parts)
        )

    def columns(self, part: Term) -> slice:
        start = part.number - self.numbers.start
        return slice(start, start + part.length)

    def first_day(self, number: int) -> date:
        """Return the day on which a week begins in the latest cohort's calendar."""
        latest = self.parts[-1]
        return date_of(latest.first + self.step * (number - latest.number))

    @cached_property
    def learners(self) -> Integers:
        return np.concatenate([part.cohort.members for part in self.parts])

    @property
    def starts(self) -> list[date]:
        """The first day of each week, in the latest cohort's calendar."""
        return list(map(self.first_day, self.numbers))

    @property
    def calendars(self) -> list[dict[str, object]]:
        """Each cohort's name, first day, number of learners and breaks, as plain values."""
        return [
            {
                "name": part.cohort.name,
                "first_day": date_of(part.first - self.step * self.columns(part).start).isoformat(),
                "learners": len(part.cohort.members),
                "breaks": (np.flatnonzero(part.measures.breaks) + self.columns(part).start).tolist(),
            }
            for part in self.parts
        ]

    def grid(self, measure: str, fill: float = np.nan) -> NDArray:
        """Return one of the `WeeklyMeasures` for everyone, with `fill` outside a cohort's weeks."""
        grids = [
            np.broadcast_to(getattr(part.measures, measure), part.measures.days.shape) for part in self.parts
        ]
        padded = [np.full((len(one), self.length), fill) for one in grids]
        for whole, one, part in zip(padded, grids, self.parts, strict=True):
            whole[:, self.columns(part)] = one
        return np.vstack(padded)

    @cached_property
    def in_term(self) -> NDArray[np.bool_]:
        return self.grid("days", -1) >= 0

    @cached_property
    def at_work(self) -> NDArray[np.bool_]:
        """Which cells are neither a break nor past the end."""
        return ~self.grid("breaks", True)

    @cached_property
    def observations(self) -> Sequences:
        """A sequence of weeks for each learner, with a channel for each measure."""
        regularity, amount, work = (
            self.grid(measure, UNSEEN)[self.in_term] for measure in ("regularity", "amount", "work")
        )
        columns = {"amount": amount, "work": work}
        return sequences_from_codes(
            regularity,
            self.in_term.sum(axis=1),
            REGULARITY,
            columns=pd.DataFrame(
                {name: pd.Categorical.from_codes(codes, LEVELS) for name, codes in columns.items()}
            ),
        )


def terms_in(log: EventLog) -> Terms:
    """Return the weeks of a log, or its days if it is too short for four weeks."""
    visits = visits_in(log)
    if (learners := sum(len(cohort.members) for cohort in visits.cohorts)) < FEWEST_LEARNERS:
        raise LearnmapError(f"It takes {FEWEST_LEARNERS} learners to compare weeks; this log has {learners}.")
    if max(cohort.last - cohort.first for cohort in visits.cohorts) >= 7 * MOST_PERIODS:
        raise LearnmapError(
            f"The class is at work for over {MOST_PERIODS} weeks. Filter the log to one term."
        )
    for step in (7, 1):
        terms = Terms(log=log, parts=tuple(_term(visits, one, step) for one in visits.cohorts), step=step)
        if terms.at_work.any(axis=0).sum() >= FEWEST_PERIODS:
            return terms
    raise LearnmapError(f"The class was at work on fewer than {FEWEST_PERIODS} days, too few for a timeline.")


def _term(visits: Visits, cohort: Cohort, step: int) -> Term:
    first = cohort.first if step == 7 else int(visits.of(cohort).between(cohort.first).day.min())
    number = (first - (cohort.week_one if step == 7 else cohort.began)) // step + 1
    return Term(cohort, first, weekly_measures(visits, cohort, first, step), max(number, 1))


def fit_weeks(terms: Terms, *, seed: int = 0) -> "Model":
    """Fit two or three states of being there, whichever BIC prefers, and one of being away if anyone was.

    Left free, the states of a small class mix absent weeks with busy ones, and no name is true of them.
    """
    from learnmap.pipelines.models.fitting import fit
    from learnmap.pipelines.models.parameters import Parameters

    weeks = terms.observations
    channels = ["action", *(name for name in ("amount", "work") if weeks.log.events[name].notna().any())]
    away = int((weeks.codes == ABSENT).any())
    weeks = _sample(weeks, seed)
    fits = []
    for active in ACTIVE_NAMES:
        allowed = np.ones((away + active, len(weeks.actions)))
        allowed[:away, ABSENT + 1 :] = allowed[away:, ABSENT] = 0
        shown = Parameters(emissions={"action": allowed})
        fits.append(fit(weeks, states=len(allowed), channels=channels, allowed=shown, seed=seed))
    return min(fits, key=lambda one: one.bic).model


def _sample(weeks: Sequences, seed: int) -> Sequences:
    """Return enough learners to fit the model, with someone for every kind of week and change."""
    chosen = np.random.default_rng(seed).random(len(weeks)) < MOST_WEEKS_FITTED / len(weeks.codes)
    if chosen.all():
        return weeks
    # What the sample lacked would get no probability, and leave some learner without a possible path.
    kind = weeks.codes + 1
    for name in ("amount", "work"):
        kind = kind * 5 + weeks.log.events[name].cat.codes.to_numpy() + 1
    before = np.roll(kind, 1)
    before[weeks.offsets[:-1]] = 0
    chosen[weeks.event_learner[~pd.Index(kind * 125 + before).duplicated()]] = True
    return weeks.select(chosen)


def is_weekly(model: "Model") -> bool:
    """Tell whether a model is one that `fit_weeks` makes."""
    names = [channel.name for channel in model.channels]
    if (
        model.clusters[1:]
        or not model.hidden
        or names not in (["action", "amount"], ["action", "amount", "work"])
    ):
        return False
    if model.channels[0].symbols != REGULARITY or any(
        {*one.symbols} - {*LEVELS} for one in model.channels[1:]
    ):
        return False
    away = int((model.emissions()["absent"] > 0.5).sum())
    return away <= 1 and len(model.all_states) - away in ACTIVE_NAMES


def check_weekly(model: "Model") -> None:
    if not is_weekly(model):
        raise LearnmapError("This saved model holds no weekly states. Choose another file.")


def decode_weeks(terms: Terms, model: "Model") -> tuple[tuple[str, ...], Integers, NDArray[np.float64]]:
    """Return the states' names, each learner's state in each week, and the transition probabilities.

    All have the least engaged state first.
    """
    emitted = [model.emissions(channel=channel.name) for channel in model.channels]
    is_away = emitted[0]["absent"].to_numpy() > 0.5
    if not is_away.any() and (terms.observations.codes == ABSENT).any():
        raise LearnmapError(
            "The saved model comes from a class in which nobody was ever away. Fit a new one."
        )
    engagement = sum(
        table.to_numpy() @ pd.to_numeric(table.columns, errors="coerce").fillna(0) for table in emitted
    )
    order = np.lexsort((engagement, ~is_away))
    codes = np.full(terms.in_term.shape, ENDED)
    codes[terms.in_term] = np.argsort(order)[model.score(terms.observations).paths().codes]
    names = (*[AWAY][: is_away.sum()], *ACTIVE_NAMES[(~is_away).sum()])
    return names, codes, model.transitions().to_numpy()[np.ix_(order, order)]
