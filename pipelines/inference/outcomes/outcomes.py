"""Every measure of how learners studied, against one outcome."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.design import StudyDesign, Units, study_design
from learnmap.pipelines.inference.comparison.permutation import ALPHA, benjamini_hochberg
from learnmap.pipelines.inference.maps.flow import flow_of
from learnmap.pipelines.inference.outcomes import correlations, order_gain
from learnmap.pipelines.inference.outcomes.measures import (
    AMOUNT,
    REGULARITY,
    Measure,
    Steps,
    commonest_steps,
    measures_of,
)
from learnmap.pipelines.inference.outcomes.order_gain import OrderGain
from learnmap.pipelines.inference.outcomes.outcome import Outcome, outcome_in
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import InSentences, Result
from learnmap.pipelines.text.names import quoted, told_apart

STEPS_FOR_ORDER = 30
FEWEST_TO_TELL = 5  # learners, in a third whose outcome is stated
MOST_KINDS_TOLD = 3
CAVEAT = "This shows what goes together, not what causes what."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outcomes(Result, InSentences):
    """This says which measures of studying go with an outcome, the strongest first.

    `measures` has each one's `kind`, its rank correlation `rho` with a 95% interval from `low` to `high`,
    `p`, `q` (corrected for their number), whether it is `significant`, and the `learners` behind it.
    `table` has every learner's value of each measure.
    """

    outcome: Outcome
    design: StudyDesign
    measures: pd.DataFrame
    table: pd.DataFrame
    order: OrderGain | None  # None with too few learners, or no order of clicks

    @property
    def by(self) -> str:
        """This is the name of the outcome."""
        return self.outcome.name

    def pairs(self, measure: str) -> pd.DataFrame:
        """Return the `value` of one measure and the `outcome`, for the learners who have both."""
        if measure not in self.table:
            raise LearnmapError(f"There is no measure “{measure}”. Choose from {quoted(self.table.columns)}.")
        return pd.DataFrame({"value": self.table[measure], "outcome": self.outcome.values}).dropna()

    @property
    def strength(self) -> float:
        """This is the size of the strongest reliable correlation, or 0."""
        return float(
            np.max(self.measures.loc[self.measures["significant"], "rho"].abs().to_numpy(), initial=0)
        )

    @property
    def headline(self) -> str:
        """This sentence names what goes most with the outcome, or says that nothing does."""
        found = self.measures[self.measures["significant"]]
        if found.empty:
            tested, learners = counted(len(self.measures), "measure"), self.measures["learners"].max()
            return (
                f"None of {tested} of studying goes reliably with “{self.by}”. "
                f"With {learners:,} learners, a weak link could go unseen."
            )
        name = found.index[0]
        verb = "rises" if found["rho"].iloc[0] > 0 else "falls"
        return f"“{self.by}” {verb} most with {self._named(name)}. {self.about(name)}".strip()

    @property
    def sentences(self) -> list[str]:
        """Say what goes with the outcome, in plain words."""
        found = self.measures[self.measures["significant"]]
        others, said = found.drop_duplicates("kind")["rho"].iloc[1 : 1 + MOST_KINDS_TOLD], [self.headline]
        for verb, names in (("rises", others.index[others > 0]), ("falls", others.index[others < 0])):
            if len(names):
                said.append(f"It {verb} with {', and with '.join(map(self._named, names))}.")
        if silent := [
            kind for kind in self.measures["kind"].unique() if len(found) and kind not in set(found["kind"])
        ]:
            said.append(f"No reliable link was found for: {', '.join(silent)}.")
        said += [self.order.sentence if self.order else "", *self.about_design, CAVEAT if len(found) else ""]
        return [one for one in said if one]

    def about(self, measure: str) -> str:
        """Say how the outcome differs between the top and the bottom third of the class on a measure."""
        pairs = self.pairs(measure)
        place = (
            pairs["value"].groupby(pd.Series(self.design.strata, self.outcome.values.index)).rank(pct=True)
        )
        least, most = (
            pairs.loc[chosen, "outcome"]
            for chosen in (place <= place.quantile(1 / 3), place >= place.quantile(2 / 3))
        )
        if min(len(least), len(most)) < FEWEST_TO_TELL or len(least) + len(most) > len(pairs):
            return ""
        levels, top = self.outcome.levels, pairs["outcome"].max()
        if pairs["outcome"].nunique() == 2:
            best = f"“{levels[int(top)]}”" if levels else f"{top:g}"
            return (
                f"Of the top third on that measure, {(most == top).mean():.0%} have {best}; "
                f"of the bottom third, {(least == top).mean():.0%}."
            )
        high, low = (
            f"“{levels[int(one.quantile(0.5, interpolation='lower'))]}”" if levels else f"{one.median():.3g}"
            for one in (most, least)
        )
        if high == low:
            return ""
        return f"The top third on that measure has a median of {high}, the bottom third {low}."

    def _named(self, measure: str) -> str:
        rho = self.measures.loc[measure, "rho"]
        return f"{measure[0].lower()}{measure[1:]} (correlation {rho:.2f})"

    @property
    def about_design(self) -> list[str]:
        """These sentences say what was done for teams, cohorts and covariates."""
        design = self.design
        said = [
            f"Each “{design.unit}” counts once, with the mean of its learners." if design.unit else "",
            f"Learners are ranked within their “{design.within}”." if design.within else "",
            f"The correlations are those left beyond {quoted(design.adjust)}." if design.adjust else "",
        ]
        return [one for one in said if one]


def outcomes_of(
    sessions: Sequences,
    by: str | None,
    *,
    more: Iterable[Measure] = (),
    unit: str | None = None,
    within: str | None = None,
    adjust: Sequence[str] = (),
    seed: int = 0,
) -> Outcomes:
    """Correlate the log's own measures, and any `more`, with the learners' attribute `by`."""
    log = sessions.log
    outcome = outcome_in(log.learners, by)
    design = study_design(sessions, outcome.values, unit=unit, within=within, adjust=adjust)
    present = np.bincount(sessions.learner, minlength=len(log.learners)) > 0
    values = outcome.values.to_numpy()
    learners = np.flatnonzero(present & design.known & ~np.isnan(values))
    units = _testable(design, learners, outcome)
    steps = None
    if not log.holds_totals:
        steps = commonest_steps(flow_of(sessions, "auto").model.sequences, STEPS_FOR_ORDER)
    measures = [*measures_of(sessions, steps), *more]
    names = told_apart(one.name for one in measures)
    rows = {}
    for name, one in zip(names, measures, strict=True):
        known = learners[~np.isnan(one.values[learners])]
        if len(known):
            own = units if len(known) == len(learners) else correlations.ranked_units(design, known)
            if found := correlations.correlation(one.values[known], values[known], own):
                rows[name] = {"kind": one.kind, **found, "learners": len(known)}
    if not rows:
        raise LearnmapError(
            "These learners hardly differ in what they did, so nothing can go with an outcome."
        )
    tested = pd.DataFrame.from_dict(rows, "index").rename_axis("name")
    tested.insert(5, "q", benjamini_hochberg(tested["p"].to_numpy()))
    tested.insert(6, "significant", tested["q"] <= ALPHA)
    table = pd.DataFrame(np.column_stack([one.values for one in measures]), log.learners.index, names)
    return Outcomes(
        outcome=outcome,
        design=design,
        measures=tested.sort_values("rho", key=lambda rho: -rho.abs().round(9), kind="stable"),
        table=table[present].dropna(axis="columns", how="all").rename_axis("learner"),
        order=_order(measures, steps, learners, units, values, seed) if steps else None,
    )


def _testable(design: StudyDesign, learners: np.ndarray, outcome: Outcome) -> Units:
    """Return the units of the learners who have an outcome, or say why they cannot be tested."""
    name, values = outcome.name, outcome.values.to_numpy()[learners]
    units = correlations.ranked_units(design, learners) if len(learners) else None
    if units is None or correlations.spare_units(units) < correlations.FEWEST_SPARE:
        what = f"values of “{design.unit}”" if design.unit else "learners"
        needed = correlations.FEWEST_SPARE + 1 + (units.basis.shape[1] if units else 1)
        raise LearnmapError(f"It takes {needed} {what} with “{name}”, and there are {len(units or ())}.")
    if not correlations.varies(correlations.ranks_of(values, units), units):
        held = f" once {quoted(design.conditions)} is held constant" if design.conditions else ""
        raise LearnmapError(f"“{name}” hardly varies{held}, so nothing can go with it.")
    return units


def _order(
    measures: list[Measure], steps: Steps, learners: np.ndarray, units: Units, values: np.ndarray, seed: int
) -> OrderGain | None:
    if not steps.names:
        return None
    amounts = np.column_stack([one.values for one in measures if one.kind in (AMOUNT, REGULARITY)])
    # Which actions a learner prefers is still no order.
    amounts = np.hstack([amounts, amounts / np.maximum(amounts[:, :1], 1)])
    amount, order, outcome = (
        units.residuals(correlations.ranks_of(np.nan_to_num(one[learners]), units))
        for one in (amounts, order_gain.own_probabilities(steps), values)
    )
    return order_gain.order_gain(amount, order, outcome, np.random.default_rng(seed))
