"""How well each week's list of whom to talk to matched the grades that the course ended with."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.final_grades import final_grades
from learnmap.pipelines.inference.term.standing import Standing
from learnmap.pipelines.inference.term.visits import visits_in
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.result import Result

LOW_SHARE = 1 / 3
FEWEST_ON_EACH_SIDE = 5
LAST_WEEK = 16  # later lists come too late to matter
TYPICAL_WEEK = 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Hindsight(Result):
    """This checks the ranking of each week against who ended with a low grade.

    `auc` is how often someone with a low grade was ranked as more in need than someone without, where
    0.5 is chance. `low` and `high` are its 95% interval.
    """

    grade: str
    below: float  # grades under this are low
    weeks: pd.DataFrame

    @property
    def sentences(self) -> list[str]:
        """Return the verdict on week 4, or on the nearest week that can be judged."""
        week = self.weeks.index[np.abs(self.weeks.index - TYPICAL_WEEK).argmin()]
        row, low = self.weeks.loc[week], f"{self.grade} under {self.below:g}"
        verdict = (
            "better than chance" if row["low"] > 0.5 else "no better than chance, as far as one can tell"
        )
        sentences = [
            f"In week {week}, the ranking put a learner who ended with {low} ahead of one who did not "
            f"{row['auc']:.0%} of the time (95% interval {row['low']:.0%} to {row['high']:.0%}): {verdict}."
        ]
        if listed := int(row["listed"]):
            sentences.append(
                f"Of the {listed:,} on that week's list, {row['listed and low']:,.0f} ended so, "
                f"against {row['low grades'] - row['listed and low']:,.0f} of the other "
                f"{row['learners'] - listed:,.0f}."
            )
        return sentences

    def __repr__(self) -> str:
        return "\n".join([*self.sentences, self.weeks.round(2).to_string()])


def hindsight(log: EventLog, by: str | None = None, *, below: float | None = None) -> Hindsight:
    """Check the list at the end of each week against the grade `by`. By default the lowest third is low."""
    found = final_grades(log.learners, by)
    if found is None or found.nunique() < 2:
        raise LearnmapError("Add the final grades to see how well the list matched them.")
    column, grades, visits = str(found.name), found.to_numpy(), visits_in(log)
    below = _cut_for_low(found.dropna().to_numpy()) if below is None else below
    rows = {}
    for week in range(2, LAST_WEEK + 1):
        cohorts = []
        for cohort in visits.cohorts:
            if cohort.first + 7 <= (day := cohort.week_one + 7 * week - 1) < cohort.last + 7:
                standing = Standing.of(visits, cohort, min(day, cohort.last))
                own = grades[cohort.members[standing.learners]][standing.order]
                is_listed = np.arange(len(own)) < len(standing.listed)
                cohorts.append((own[~np.isnan(own)] < below, is_listed[~np.isnan(own)]))
        if cohorts and (row := _match(cohorts)):
            rows[week] = row
    if not rows:
        raise LearnmapError(
            f"It takes two weeks, {FEWEST_ON_EACH_SIDE} learners with a low {column} and "
            f"{FEWEST_ON_EACH_SIDE} without to see how well the list matched it."
        )
    return Hindsight(
        grade=column, below=below, weeks=pd.DataFrame.from_dict(rows, "index").rename_axis("week")
    )


def _cut_for_low(grades: NDArray[np.float64]) -> float:
    """Return the grade that has the nearest to a third of the class below it."""
    values, counts = np.unique(grades, return_counts=True)
    return float(values[1:][np.abs(np.cumsum(counts)[:-1] / len(grades) - LOW_SHARE).argmin()])


def _match(cohorts: list[tuple[NDArray[np.bool_], NDArray[np.bool_]]]) -> dict[str, float] | None:
    """Take, for each cohort in the order of need, who ended low and who was listed. Pairs stay within one."""
    is_low, is_listed = (np.concatenate(parts) for parts in zip(*cohorts, strict=True))
    mixed = [low for low, _ in cohorts if 0 < low.sum() < len(low)]
    if not mixed:
        return None
    # DeLong's placements: the share of the other side that each learner is rightly ordered against.
    of_low = np.concatenate([1 - np.cumsum(~low)[low] / (~low).sum() for low in mixed])
    of_others = np.concatenate([np.cumsum(low)[~low] / low.sum() for low in mixed])
    if min(len(of_low), len(of_others)) < FEWEST_ON_EACH_SIDE:
        return None
    auc = of_low.mean()
    error = np.sqrt(of_low.var(ddof=1) / len(of_low) + of_others.var(ddof=1) / len(of_others))
    # On the logit scale the interval keeps its level near 0 and 1, and stays between them.
    spread = np.exp(1.96 * error / (auc * (1 - auc))) if error > 0 else 1.0
    return {
        "learners": len(is_low),
        "low grades": is_low.sum(),
        "listed": is_listed.sum(),
        "listed and low": (is_low & is_listed).sum(),
        "auc": auc,
        "low": auc / (auc + (1 - auc) * spread),
        "high": auc * spread / (auc * spread + 1 - auc),
    }
