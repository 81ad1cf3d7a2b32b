"""A fitted chain or hidden Markov model whose probabilities depend on covariates."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.data.channels import Channel
from learnmap.pipelines.models.data.covariates import Covariate
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.em import scores, uses_by_situation
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.results.criteria import Criteria, criteria_text
from learnmap.pipelines.models.search.racing import SearchReport
from learnmap.pipelines.models.varying.effects import LEAST_EXITS, Contrast, contrasts, effect
from learnmap.pipelines.models.varying.situations import Regressors, Situations
from learnmap.pipelines.models.varying.uncertainty import influence, probabilities
from learnmap.pipelines.models.vector import emissions, free_parameters
from learnmap.pipelines.result import Result
from learnmap.pipelines.text.names import find_column, quoted
from learnmap.pipelines.text.summary import Summary

START = "(start)"
ALPHA = 0.05
NEVER = 1e-6
Values = Mapping[str, str | float]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CovariateFit(Result, Criteria):
    """This is a chain or a hidden Markov model whose starts and transitions depend on covariates.

    Methods take values of the covariates as `at={"GPA": "High"}`, and average over those that are not given.
    """

    shape: Shape
    vector: Floats
    channels: tuple[Channel, ...]
    data: Situations
    search: SearchReport
    seconds: float
    known_effects: pd.DataFrame | None = None  # of a stored fit

    @property
    def sequences(self) -> Sequences:
        """Return the sequences that have every covariate."""
        return self.data.sequences

    @property
    def hidden(self) -> bool:
        """Tell whether the states are hidden, and not the actions themselves."""
        return bool(len(self.shape.symbols))

    @property
    def states(self) -> tuple[str, ...]:
        """Return the actions of a chain, or the hidden states with the most visited first."""
        count = self.shape.states[0]
        return tuple(f"State {at + 1}" for at in range(count)) if self.hidden else self.channels[0].symbols

    @property
    def covariates(self) -> dict[str, Covariate]:
        """Return the covariates by name. Each has its `levels`, or none if it is a number."""
        return {one.name: one for part, _ in self._parts[::-1] for one in part.design.covariates}

    @cached_property
    def loglik(self) -> float:
        """Return the log-likelihood."""
        return float(scores(self.shape, *self._units, self.vector[None])[0][0])

    @property
    def df(self) -> int:
        """Return the number of free parameters, also those that lead to a probability of zero."""
        size = len(self.states)
        terms = self.data.initial.width - 1 + size * (self.data.transitions.width - 1)
        return free_parameters(self.shape) + (size - 1) * terms

    @property
    def n(self) -> float:
        """Return the number of observed events."""
        count = (self.data.codes != MISSING).sum() / len(self.channels)
        return int(count) if count.is_integer() else float(count)

    @property
    def converged(self) -> bool:
        """Tell whether the best start had stopped improving when the search ended."""
        return self.search.converged

    @property
    def best(self) -> "CovariateFit":
        """Return this fit itself, as `Fit.best` does."""
        return self

    def initial(self, at: Values | None = None) -> pd.Series:
        """Return the probability of starting in each state."""
        return pd.Series(self._at(0, at or {})[0], self.states)

    def transitions(self, at: Values | None = None) -> pd.DataFrame:
        """Return the probability of each move, from row to column. A row without data is NaN."""
        return pd.DataFrame(self._at(1, at or {}), pd.Index(self.states, name="from"), self.states)

    def emissions(self, channel: str | None = None) -> pd.DataFrame:
        """Return the probability of each action in each hidden state. They do not depend on covariates."""
        if not self.hidden:
            raise LearnmapError("A chain has no hidden states, so it has no emissions.")
        names = [one.name for one in self.channels]
        place = names.index(find_column(names, channel, "the channels")) if channel else 0
        shown = emissions(self.shape, self.vector, 0, place).copy()
        return pd.DataFrame(shown, self.states, pd.Index(self.channels[place].symbols, name=names[place]))

    @property
    def contrasts(self) -> dict[str, Contrast]:
        """Return, by name, the two values of a covariate that each effect compares."""
        found: dict[str, list[Contrast]] = {}
        for part, _ in self._parts[::-1]:
            for covariate in part.design.covariates:
                found.setdefault(covariate.name, list(contrasts(covariate, part)))
        return {one.name: one for some in found.values() for one in some}

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Return each move's probability at the `first` and `second` value of each `contrast`.

        Their `difference` has a 95% interval by learner, `p`, and `q` for the number of moves. A sequence's
        first event comes `from` "(start)".
        """
        if self.known_effects is not None:
            return self.known_effects
        from scipy.stats import false_discovery_control

        sway, tables = influence(self.shape, self.vector, self.data), []
        for name, contrast in self.contrasts.items():
            for (part, rows), exits in zip(self._parts, self._exits, strict=True):
                if contrast.covariate in part.profiles:
                    found = effect(contrast, part, self.shape, self.vector, rows, exits, sway)
                    cells = pd.MultiIndex.from_product([[name], [START, *self.states][rows], self.states])
                    tables.append(pd.DataFrame({key: one.ravel() for key, one in found.items()}, cells))
        table = pd.concat(tables).rename_axis(["contrast", "from", "to"]).reset_index()
        table = table[np.maximum(table["first"], table["second"]) > NEVER].reset_index(drop=True)
        tested = table["p"].dropna()
        table["q"] = pd.Series(false_discovery_control(tested) if len(tested) else [], tested.index, float)
        return table.assign(significant=table["q"] <= ALPHA)

    @property
    def sentences(self) -> list[str]:
        """Say what the covariates do, in plain words."""
        effects = self.effects
        found, tested = effects[effects["significant"]], counted(int(effects["q"].count()), "difference")
        said = [f"None of {tested} in probability is reliable."]
        if len(found):
            top = found.loc[found["difference"].abs().idxmax()]
            sides = self.contrasts[top["contrast"]].sides
            move = (
                f"Starting in “{top['to']}”" if top["from"] == START else f"“{top['from']}” to “{top['to']}”"
            )
            said = [
                f"Reliable: {len(found):,} of {tested} in probability. The largest: {move} has "
                f"{top['first']:.2f} at {sides[0]}, against {top['second']:.2f} at {sides[1]}."
            ]
        if never := int((np.minimum(effects["first"], effects["second"]) <= NEVER).sum()):
            said.append(
                f"In {counted(never, 'comparison')} a move never happens on one side, so its probability "
                "there is 0 and its interval is approximate."
            )
        if self.data.left_out:
            said.append(f"Left out for lack of a covariate: {counted(self.data.left_out, 'sequence')}.")
        return said

    @property
    def title(self) -> str:
        """Name the model and its formulas."""
        kind = f"Hidden Markov model with {len(self.states)} states" if self.hidden else "Markov chain"
        formulas = {
            "starts": self.data.initial.design.formula,
            "transitions": self.data.transitions.design.formula,
        }
        return ", ".join([kind, *(f"{what} by {formula}" for what, formula in formulas.items() if formula)])

    def summary(self) -> Summary:
        """Return the fit's criteria, its surest effects and its average probabilities, ready to print."""
        search = f"{self.search.starts_at_best:,} of {self.search.starts:,} starts reached the best value."
        lines = (
            criteria_text(self),
            f"{'Converged' if self.converged else 'Not converged'}; {search}",
            *self.sentences,
        )
        surest = self.effects.sort_values("p", kind="stable").drop(columns=["p", "significant"]).head(20)
        tables = [
            ("The surest differences in probability", surest.set_index(["contrast", "from", "to"])),
            (
                "Mean transitions, from row to column",
                pd.concat([self.initial().to_frame(START).T, self.transitions()]),
            ),
            *(("Emissions", self.emissions(one.name)) for one in self.channels if self.hidden),
        ]
        return Summary(self.title, lines, tuple(tables))

    def __repr__(self) -> str:
        return f"<{self.title}: {criteria_text(self)}>"

    @property
    def _parts(self) -> list[tuple[Regressors, slice]]:
        return [(self.data.initial, slice(0, 1)), (self.data.transitions, slice(1, None))]

    @cached_property
    def _units(self) -> tuple[Units, Floats]:
        return self.data.units(self.shape)

    @cached_property
    def _exits(self) -> tuple[Floats, Floats]:
        """The expected number of starts, and of moves out of each state, for each profile."""
        exits = uses_by_situation(self.shape, *self._units, self.vector[None])[1][0].sum(axis=2)
        openings = len(self.data.initial.profiles)
        return exits[:openings, :1], exits[openings:, 1:]

    def _at(self, which: int, at: Values) -> Floats:
        (part, rows), known = self._parts[which], self.covariates
        given = {find_column(known, name, "the covariates"): value for name, value in at.items()}
        alike = np.ones(len(part.profiles), bool)
        for name, value in given.items():
            levels = known[name].levels
            if (value not in levels) if levels else (isinstance(value, str) or not np.isfinite(value)):
                raise LearnmapError(
                    f"“{name}” takes {quoted(levels) if levels else 'a number'}, not “{value}”."
                )
            if levels and name in part.profiles:
                alike &= (part.profiles[name] == value).to_numpy(bool)
        design = part.rows(part.profiles.assign(**given), self.shape.slopes)
        means = np.average(
            probabilities(self.shape, self.vector, design)[:, rows], axis=0, weights=part.sizes
        )
        return np.where(self._exits[which][alike].sum(axis=0)[:, None] >= LEAST_EXITS, means, np.nan)
