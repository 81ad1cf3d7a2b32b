"""A fitted model with the story of its search, and a choice among several."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.model import Scored
from learnmap.pipelines.models.results.plain_chain import plain_chain
from learnmap.pipelines.models.search.racing import SearchReport
from learnmap.pipelines.result import Result
from learnmap.pipelines.text.names import quoted
from learnmap.pipelines.text.summary import Summary

Criterion = Literal["bic", "aic", "held_out"]
CRITERIA = {"bic": "BIC", "aic": "AIC", "held_out": "the likelihood of held-out learners"}


@dataclass(frozen=True, kw_only=True)
class Request:
    """A request holds what was asked of a search and cannot be read from its model."""

    seed: int
    folds: int | str | None = None
    from_start: bool = False  # whether the user gave starting values
    grown: bool = False  # whether each number of states started from the one below


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Scored):
    """A fit is a model with its scores on the sequences that it was fitted to, and a record of its search."""

    search: SearchReport
    request: Request | None = None  # the dashboard stores a fit without it
    seconds: float  # of the whole search that it came from
    held_out: float | None = (
        None  # the log-likelihood of all learners, each scored by a model that never saw them
    )

    @property
    def best(self) -> "Fit":
        """Return this fit itself, so that `lm.fit(...).best` works for one model as for a range."""
        return self

    @property
    def converged(self) -> bool:
        """Tell whether the best start had stopped improving when the search ended."""
        return self.search.converged

    @property
    def starts(self) -> int:
        """Return the number of starting values that were tried."""
        return self.search.starts

    @property
    def starts_at_best(self) -> int:
        """Return the number of starts that came within 0.01 of the best log-likelihood."""
        return self.search.starts_at_best

    @property
    def applied(self) -> bool:
        """Return whether the model was fitted to another log, and only applied to this one."""
        return self.search.starts == 0

    @property
    def notes(self) -> tuple[str, ...]:
        """Return what a reader should know before trusting the numbers."""
        notes = list(super().notes)
        if redundant := self.model.design.redundant:
            notes.append(
                f"Left out of the formula, because its other terms determine them: {quoted(redundant)}."
            )
        notes += self._search_notes
        if not self.applied and (empty := list(self.sizes.index[self.sizes["count"] == 0])):
            notes.append(f"Nothing belongs to {quoted(empty)}. Fewer clusters would do.")
        return tuple(notes)

    @property
    def _search_notes(self) -> list[str]:
        notes = []
        if self.search.timed_out:
            notes.append("The time limit ended the search. More time may find a better fit.")
        elif not self.converged:
            notes.append(
                "The best start was still improving. The model may have more parts than the data support."
            )
        elif self.starts_at_best == 1 < self.starts:
            notes.append(
                "Only one start reached the best value, so a better one may exist. Try another seed."
            )
        if self.search.sampled:
            notes.append(
                "Starts were compared on a sample of this large log, and the best were fitted to all of it."
            )
        return notes

    def summary(self) -> Summary:
        """Return the fit's criteria, notes and tables, ready to print."""
        model, tables = self.model, []
        perturbed = f" ({self.search.perturbed:,} of them perturbations)" if self.search.perturbed else ""
        lines = [
            f"Log-likelihood {self.loglik:.3f}, df {self.df}, n {self.n:,}, "
            f"AIC {self.aic:.3f}, BIC {self.bic:.3f}",
            f"{'Converged' if self.converged else 'Not converged'}; "
            f"{self.starts_at_best:,} of {self.starts:,} starts{perturbed} reached the best value.",
            *self.notes,
        ]
        if self.held_out is not None:
            lines.insert(1, f"Log-likelihood of held-out learners {self.held_out:.3f}")
        if model.clusters[1:]:
            counts = self.sizes["count"].map("{:,.10g}".format)
            tables.append((f"Clusters of {model.per}s", self.sizes.assign(count=counts)))
            tables.append(("Classification: mean probability of each cluster", self.classification))
        if model.clusters[1:] and model.design.covariates:
            kind = "robust by learner" if self.robust else "from the full information matrix"
            try:
                tables.append(
                    (f"Log-odds against {model.clusters[0]}; standard errors {kind}", self.coefficients())
                )
            except LearnmapError as too_large:
                lines.append(str(too_large))
            tables.append(("Cluster probabilities by level", self.probabilities_by_level()))
        for cluster in model.clusters:
            prefix = f"{cluster}: " if model.clusters[1:] else ""
            transitions = self.transitions(cluster)
            transitions.loc[transitions.sum(axis="columns") == 0] = float("nan")
            moves = pd.concat([model.initial(cluster).to_frame("(start)").T, transitions])
            tables.append((f"{prefix}Transitions, from row to column", moves))
            for channel in model.channels if model.hidden else ():
                tables.append((f"{prefix}Emissions", model.emissions(cluster, channel=channel.name)))
        return Summary(model.title, tuple(lines), tuple(tables))

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Selection(Result):
    """A selection holds candidate models fitted to the same sequences, and says which is best."""

    fits: tuple[Fit, ...]
    criterion: Criterion
    seconds: float

    @property
    def best(self) -> Fit:
        """Return the candidate that is best by `criterion`."""
        sign = -1 if self.criterion == "held_out" else 1
        return min(self.fits, key=lambda fit: sign * getattr(fit, self.criterion))

    @cached_property
    def chain(self) -> Scored | None:
        """Return the plain Markov chain on the same events, which hidden states must beat.

        It is None unless the candidates have hidden states over one channel.
        """
        return plain_chain(self.fits[0].model, self.fits[0].data)

    @property
    def table(self) -> pd.DataFrame:
        """Return a row for each of `fits`.

        `smallest` is the share of the smallest cluster, and `crispness` the mean probability of a unit's most
        probable cluster. `chain_bic` is the BIC of `chain`.
        """
        rows = [
            {
                "clusters": len(fit.model.clusters),
                "states": int(fit.model.shape.states.max()) if fit.model.hidden else None,
                **{name: getattr(fit, name) for name in ("loglik", "df", "n", "aic", "bic", "held_out")},
                "chain_bic": self.chain.bic if self.chain else None,
                "smallest": fit.sizes["share"].min(),
                "crispness": fit.sizes["share"] @ fit.classification.to_numpy().diagonal(),
                **{name: getattr(fit, name) for name in ("converged", "starts", "starts_at_best")},
            }
            for fit in self.fits
        ]
        return pd.DataFrame(rows).dropna(axis="columns", how="all")

    def summary(self) -> Summary:
        """Return the table of candidates with the best one marked, ready to print."""
        table = self.table.set_axis(["*" if fit is self.best else "" for fit in self.fits])
        table["at best"] = table.pop("starts_at_best").astype(str) + "/" + table.pop("starts").astype(str)
        table = table.drop(columns=[] if self.criterion == "aic" else ["aic"])
        table = table.drop(columns="chain_bic", errors="ignore")
        if (table["clusters"] == 1).all():
            table = table.drop(columns=["clusters", "smallest", "crispness"])
        lines = [f"Best by {CRITERIA[self.criterion]}: {self.best.model.title}"]
        if chain := self.chain:
            known = [name for name in ("loglik", "df", "n", "aic", "bic") if name in table]
            row = pd.DataFrame([dict.fromkeys(table, "") | {name: getattr(chain, name) for name in known}])
            table = pd.concat([row.set_axis(["plain chain"]), table])
            if chain.bic <= min(fit.bic for fit in self.fits):
                lines.append("The plain chain has a lower BIC than any of them: hidden states add nothing.")
        if any(fit.search.timed_out for fit in self.fits):
            lines.append(
                "The time limit ended the search, so the comparison is not a fair one. Allow more time."
            )
        return Summary(f"{len(self.fits)} candidate models", tuple(lines), (("Candidates", table),))

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
