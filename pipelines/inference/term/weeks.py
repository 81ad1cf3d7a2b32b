"""Every learner's state in every week of the term, and what those paths say."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.inference.final_grades import final_grades
from learnmap.pipelines.inference.term.weekly_states import (
    AWAY,
    ENDED,
    Terms,
    check_weekly,
    decode_weeks,
    fit_weeks,
    terms_in,
)
from learnmap.pipelines.logs.cohorts import Integers
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import Result

if TYPE_CHECKING:
    from learnmap.pipelines.models.model import Model

KINDS = ("Mostly active", "Picking up", "On and off", "Fading", "Mostly away")
AWAY_BELOW, PRESENT_FROM, ACTIVE_FROM = 0.3, 0.5, 0.7  # means of `Weeks.levels`
QUIET_SPELL, TIME_TO_RETURN = 2, 2  # weeks
FEWEST_TO_TELL = 5  # spells, or learners with a grade


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Weeks(Result):
    """This holds the state of every learner in every week of the course, or on every day of a short one.

    Cohorts are lined up by the week of their own course. In a break, the state is the likeliest one
    between those before and after it.
    """

    terms: Terms
    model: "Model"
    states: tuple[str, ...]  # the least engaged first
    codes: Integers  # (learners, weeks) positions in `states`, or ENDED
    probabilities: NDArray[np.float64]  # (states, states) from one week to the next
    applied: bool = False  # whether the model was fitted to another log

    @classmethod
    def of(cls, terms: Terms, model: "Model", *, applied: bool = False) -> "Weeks":
        if applied:
            check_weekly(model)
        states, codes, probabilities = decode_weeks(terms, model)
        return cls(
            terms=terms, model=model, states=states, codes=codes, probabilities=probabilities, applied=applied
        )

    @property
    def unit(self) -> str:
        """This is either "week" or "day"."""
        return self.terms.unit

    @property
    def starts(self) -> list[date]:
        """Return the first day of each week. With several cohorts these are the latest one's."""
        return self.terms.starts

    @property
    def learners(self) -> pd.Index:
        return self.terms.log.learners.index[self.terms.learners].rename("learner")

    @property
    def paths(self) -> pd.DataFrame:
        """Return each learner's state (rows) in each week (columns, numbered from the course's start)."""
        columns = {
            week: pd.Categorical.from_codes(codes, self.states, ordered=True)
            for week, codes in zip(self.terms.numbers, self.codes.T, strict=True)
        }
        return pd.DataFrame(columns, self.learners).rename_axis(columns=self.unit)

    @property
    def transitions(self) -> pd.DataFrame:
        """Return the model's probability of each state in the next week, given this week's."""
        return pd.DataFrame(self.probabilities, pd.Index(self.states, name="from"), self.states, copy=True)

    @cached_property
    def working_codes(self) -> Integers:
        """The same as `codes`, with ENDED in the breaks too."""
        return np.where(self.terms.at_work, self.codes, ENDED)

    @property
    def mix(self) -> pd.DataFrame:
        """Return the share of the class in each state, by week. A break has none."""
        counts = pd.DataFrame(
            {name: (self.working_codes == code).sum(axis=0) for code, name in enumerate(self.states)},
            pd.Index(self.terms.numbers, name=self.unit),
        )
        return counts.div(counts.sum(axis="columns"), axis="index")

    @property
    def profiles(self) -> pd.DataFrame:
        """Each state's share of all weeks, and the means of what learners do in it."""
        cells = self.terms.at_work
        measures = {"active days": "days", "clicks": "clicks", "share of the week's work": "work_share"}
        weeks = pd.DataFrame({name: self.terms.grid(one)[cells] for name, one in measures.items()})
        by_state = weeks.groupby(pd.Categorical.from_codes(self.codes[cells], self.states), observed=False)
        table = by_state.mean().set_axis(pd.Index(self.states, name="state"))
        table.insert(0, "share", by_state.size().to_numpy() / len(weeks))
        return table

    @property
    def descriptions(self) -> dict[str, str]:
        """What learners do in each state, in a few words."""
        found = {}
        for name, (_, days, clicks, work) in self.profiles.iterrows():
            parts = [f"about {clicks:,.0f} clicks" + (f" on {days:.1f} days" if self.unit == "week" else "")]
            if not np.isnan(work):
                parts.append(f"{work:.0%} of what the class is working on")
            found[name] = "no visit" if name == AWAY else ", and ".join(parts)
        return found

    @property
    def key(self) -> str:
        """This explains every state in one line, for a caption."""
        return " ".join(f"{name}: {words}." for name, words in self.descriptions.items())

    @cached_property
    def levels(self) -> NDArray[np.float64]:
        """Each week as 0 for away, 0.5 for light and 1 for anything more, or NaN outside working weeks."""
        by_state = [{AWAY: 0, "Light": 0.5}.get(name, 1) for name in self.states]
        return np.array([*by_state, np.nan])[self.working_codes]

    @cached_property
    def kinds(self) -> pd.Series:
        """The kind of each learner's path, from how engaged they are in each half of the term."""
        worked = np.cumsum(self.terms.at_work, axis=1)
        is_early = worked <= (worked[:, -1:] + 1) // 2
        early, late = (pd.DataFrame(self.levels).where(half).mean(axis=1) for half in (is_early, ~is_early))
        picks_up = (early < AWAY_BELOW) & (late >= PRESENT_FROM)
        fades = (early >= PRESENT_FROM) & (late < AWAY_BELOW)
        whole = np.nanmean(self.levels, axis=1)
        codes = np.select([picks_up, fades, whole >= ACTIVE_FROM, whole < AWAY_BELOW], [1, 3, 0, 4], 2)
        return pd.Series(pd.Categorical.from_codes(codes, KINDS, ordered=True), self.learners, name="kind")

    @cached_property
    def grades(self) -> pd.Series | None:
        """These are the final grades as numbers, if the learners have any."""
        return final_grades(self.terms.log.learners)

    @property
    def grade(self) -> str | None:
        """This is the name of `grades`."""
        return None if self.grades is None else str(self.grades.name)

    def endings(self, by: str | None = None) -> pd.DataFrame:
        """Return how many learners have each kind of path, with the quartiles of their grade, or of `by`."""
        kinds = self.kinds
        table = kinds.value_counts(sort=False).to_frame("learners")
        if (grades := final_grades(self.terms.log.learners, by)) is not None:
            by_kind = grades.iloc[self.terms.learners].groupby(kinds.array, observed=False)
            table["with a grade"] = by_kind.count()
            for name, share in (("lower quartile", 0.25), ("median", 0.5), ("upper quartile", 0.75)):
                table[name] = by_kind.quantile(share)
        return table[table["learners"] > 0]

    @property
    def comebacks(self) -> pd.DataFrame:
        """Tell how often learners who had been there and were then away for 1 to 4 weeks ever came back.

        A spell counts only if the log has two more weeks in which to come back.
        """
        rows = dict.fromkeys(range(1, 5), np.zeros(2, np.int64))
        for part in self.terms.parts:
            there = part.measures.days[:, ~part.measures.breaks] > 0
            weeks = np.arange(there.shape[1])
            latest = np.maximum.accumulate(np.where(there, weeks, -1), axis=1)
            counts = (latest >= 0) & (weeks + TIME_TO_RETURN < len(weeks))
            returns = latest[:, -1:] > weeks
            for length, sums in rows.items():
                spells = counts & (weeks - latest == length)
                rows[length] = sums + np.array([spells.sum(), (spells & returns).sum()])
        table = pd.DataFrame.from_dict(rows, "index", columns=["spells", "came back"])
        return table.assign(share=table["came back"] / table["spells"]).rename_axis(f"{self.unit}s away")

    @property
    def sentences(self) -> list[str]:
        """Say what the timelines show, in plain words."""
        return [one for one in (self._about_kinds(), self.about_grades, self._about_comebacks()) if one]

    def _about_kinds(self) -> str:
        counts = self.kinds.value_counts(sort=False).tolist()
        verbs = ("are mostly active", "pick up", "are on and off", "fade", "are mostly away")
        of_one = ("is mostly active", "picks up", "is on and off", "fades", "is mostly away")
        parts = [
            f"{count:,} {one if count == 1 else many}"
            for count, one, many in zip(counts, of_one, verbs, strict=True)
            if count
        ]
        return f"Of {counted(sum(counts), 'learner')}, over {counted(self.terms.length, self.unit)}: " + (
            f"{', '.join(parts)}."
        )

    def _about_comebacks(self) -> str | None:
        spells, back, share = self.comebacks.loc[QUIET_SPELL]
        if spells < FEWEST_TO_TELL:
            return None
        return (
            f"After {QUIET_SPELL} {self.unit}s away, learners came back {back:,.0f} times "
            f"out of {spells:,.0f} ({share:.0%})."
        )

    @property
    def about_grades(self) -> str | None:
        """This sentence says how each kind of path ends, if there are enough grades."""
        if not self.grade:
            return None
        table = self.endings()
        medians = table.loc[table["with a grade"] >= FEWEST_TO_TELL, "median"]
        if medians.nunique() < 2:
            return None
        parts = [f"{median:.3g} for “{kind}”" for kind, median in medians.items()]
        return f"The median {self.grade} is {', '.join(parts)}."

    def __repr__(self) -> str:
        return "\n".join([f"States, least engaged first: {', '.join(self.states)}.", *self.sentences])


def weekly_states(log: EventLog, *, seed: int = 0, model: "Model | None" = None) -> Weeks:
    """Fit a hidden Markov model to the learners' weeks, or take a saved one, and return everyone's path."""
    terms = terms_in(log)
    return Weeks.of(terms, model, applied=True) if model else Weeks.of(terms, fit_weeks(terms, seed=seed))
