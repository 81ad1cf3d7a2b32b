"""The design of a study: what was assigned as one, what is compared apart, and what is allowed for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, sparse

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.teams import nesting_column
from learnmap.pipelines.inference.tallies import Floats, Positions
from learnmap.pipelines.logs.learners.attributes import is_grade_name
from learnmap.pipelines.logs.learners.letters import letter_ranks
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.text.names import find_column, first_column, quoted

LEARNER = "learner"  # as a unit, it turns off the search for teams
ACTIVITY = "activity"  # can be adjusted for without being a column
MOST_TERMS = 250
LEAST_LEFT = 0.01  # of the compared column's variance, once the rest of the design is taken out


@dataclass(frozen=True, eq=False)
class Units:
    """These are the independent units of a test: learners, or whole teams with their members' means."""

    of_learner: Positions  # (learners,) the unit of each learner that was asked for
    stratum: Positions  # (units,) from 0
    covariates: Floats  # (units, terms)

    def __len__(self) -> int:
        return len(self.stratum)

    @cached_property
    def members(self) -> sparse.csr_array:
        """This is (learners, units), with a 1 where each belongs."""
        count = len(self.of_learner)
        return sparse.csr_array((np.ones(count), self.of_learner, np.arange(count + 1)), (count, len(self)))

    def means(self, values: NDArray) -> Floats:
        """Average (learners, ...) over each unit's members, giving (units, ...)."""
        return ((self.members.T @ values).T / np.bincount(self.of_learner)).T

    @cached_property
    def basis(self) -> Floats:
        """These orthonormal columns span the strata's means and the covariates."""
        strata = np.eye(self.stratum.max() + 1)[self.stratum]
        return linalg.orth(np.hstack([strata, self.covariates]), rcond=1e-9)

    def residuals(self, values: Floats) -> Floats:
        """Return (units, ...) less what the strata and the covariates explain, by least squares."""
        return values - self.basis @ (self.basis.T @ values)

    def explains(self, values: Floats) -> bool:
        """Tell whether the strata and the covariates leave next to nothing of these values."""
        return bool(self.residuals(values).var() <= LEAST_LEFT * values.var())

    def shuffles(self, draws: int, rng: np.random.Generator) -> Positions:
        """Return (draws, units): in each row, the units in a random order within their strata."""
        orders = np.empty((draws, len(self)), np.intp)
        for stratum in range(self.stratum.max() + 1):
            members = np.flatnonzero(self.stratum == stratum)
            orders[:, members] = rng.permuted(np.tile(members, (draws, 1)), axis=1)
        return orders


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyDesign:
    """A design names a study's unit, strata and covariates. Its arrays follow `log.learners`."""

    unit: str | None = None
    unit_was_found: bool = False  # nobody named it
    within: str | None = None
    adjust: tuple[str, ...] = ()
    teams: Positions  # someone without a team is a team of one
    strata: Positions  # -1 where it is not known
    covariates: Floats  # (learners, terms), missing where they are not known

    @property
    def is_plain(self) -> bool:
        return not (self.unit or self.within or self.adjust)

    @property
    def conditions(self) -> tuple[str, ...]:
        """These are the columns that are held constant."""
        return (*filter(None, [self.within]), *self.adjust)

    @property
    def known(self) -> NDArray[np.bool_]:
        """This is true for the learners who have every value that the design needs."""
        return (self.strata >= 0) & np.isfinite(self.covariates).all(axis=1)

    @property
    def sentences(self) -> list[str]:
        """Say what the design does, in plain words."""
        sentences = []
        if self.unit_was_found:
            sentences.append(
                f"Those who share a “{self.unit}” also share what is compared, so each “{self.unit}” is "
                "tested as one unit."
            )
        elif self.unit:
            sentences.append(f"Each “{self.unit}” is tested as one unit.")
        if self.within:
            sentences.append(f"Learners are compared only within each “{self.within}”.")
        if self.adjust:
            names = ["the amount of activity" if name == ACTIVITY else f"“{name}”" for name in self.adjust]
            sentences.append(f"The numbers are adjusted for {' and '.join(names)}.")
        return sentences

    def renamed(self, shown: Mapping[str, str], hidden: str) -> "StudyDesign":
        """Return the same design with the names under which its columns are `shown`, if they are."""
        return replace(
            self,
            unit=self.unit and shown.get(self.unit, "team"),
            within=self.within and shown.get(self.within, hidden),
            adjust=tuple(name if name == ACTIVITY else shown.get(name, hidden) for name in self.adjust),
        )

    def units(self, learners: Positions) -> Units:
        """Return the units of these positions in `log.learners`, all of which must be `known`."""
        _, first, unit = np.unique(self.teams[learners], return_index=True, return_inverse=True)
        stratum = np.unique(self.strata[learners][first], return_inverse=True)[1]
        covariates = self.covariates[learners]
        covariates = covariates[:, np.ptp(covariates, axis=0) > 0]
        covariates = (covariates - covariates.mean(axis=0)) / covariates.std(axis=0)
        return Units(unit, stratum, Units(unit, stratum, covariates).means(covariates))


def plain_design(sequences: Sequences) -> StudyDesign:
    """Return the design in which learners are independent, and nothing is held constant."""
    return study_design(sequences, None)


def study_design(
    sequences: Sequences,
    compared: pd.Series | None,
    *,
    unit: str | None = None,
    within: str | None = None,
    adjust: str | Sequence[str] | None = None,
) -> StudyDesign:
    """Return the design for a study of `compared`, a column that is indexed by the learners' names.

    Without a `unit`, it is the teams within which `compared` is constant, if the learners have such a column.
    """
    learners = sequences.log.learners
    found = unit is None and compared is not None
    if unit is None:
        unit = None if compared is None else nesting_column(learners, compared)
    elif unit.casefold() in (LEARNER, "learners", "none") and not first_column(learners.columns, unit):
        unit = None
    else:
        unit = _column(learners, unit)
    within = None if within is None else _column(learners, within)
    terms = dict(_terms(sequences, name) for name in ([adjust] if isinstance(adjust, str) else adjust or ()))
    if compared is not None and compared.name in (within, *terms):
        raise LearnmapError(
            f"“{compared.name}” is what is compared, so it cannot also be held constant. Choose another."
        )
    strata = np.zeros(len(learners), int) if within is None else pd.factorize(learners[within])[0]
    covariates = np.hstack([np.empty((len(learners), 0)), *terms.values()])
    if within and strata.max() + covariates.shape[1] >= MOST_TERMS:
        raise _too_many(within, strata.max() + 1)
    return StudyDesign(
        unit=unit,
        unit_was_found=found and unit is not None,
        within=within,
        adjust=tuple(terms),
        teams=_teams(learners, unit, strata),
        strata=strata,
        covariates=covariates,
    )


def _column(learners: pd.DataFrame, name: str) -> str:
    return find_column(learners.columns, name, "the learners' attributes")


def _teams(learners: pd.DataFrame, unit: str | None, strata: Positions) -> Positions:
    """Teams are numbered anew in each stratum, as every cohort may have its own "Team 1"."""
    alone = np.arange(len(learners))
    if unit is None:
        return alone
    team = pd.factorize(learners[unit])[0]
    return np.where(team < 0, alone, len(learners) * (strata + 2) + team)


def _terms(sequences: Sequences, name: str) -> tuple[str, Floats]:
    """Return a covariate's proper name, and a column for it or for each of its levels but the first."""
    learners = sequences.log.learners
    if first_column(learners.columns, name) is None:
        if name.casefold() not in (ACTIVITY, "amount", "events"):
            choices = quoted([ACTIVITY, *learners.columns])
            raise LearnmapError(f"There is no column “{name}” to adjust for. Choose from {choices}.")
        clicks = sequences.log.clicks[sequences.rows]
        events = np.bincount(sequences.event_learner, clicks, minlength=len(learners))
        return ACTIVITY, np.log(np.maximum(events, 1))[:, None]
    name = _column(learners, name)
    values = learners[name]
    if is_grade_name(name) and (ranks := letter_ranks(values)) is not None:
        values = ranks
    if pd.api.types.is_any_real_numeric_dtype(values):
        return name, values.to_numpy(float, na_value=np.nan)[:, None]
    codes, levels = pd.factorize(values)
    if len(levels) > MOST_TERMS:
        raise _too_many(name, len(levels))
    return name, np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(1, max(len(levels), 2)))


def _too_many(column: str, levels: int) -> LearnmapError:
    return LearnmapError(
        f"“{column}” has {levels:,} values, and at most {MOST_TERMS} can be held constant. "
        "Choose a coarser column."
    )
