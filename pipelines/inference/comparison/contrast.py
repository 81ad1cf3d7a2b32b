"""Any design as one regression of each unit's shares on what is compared.

A unit is a learner or a team. Where the same learners are seen twice, its shares are its changes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from learnmap.pipelines.inference.comparison.design import Units
from learnmap.pipelines.inference.comparison.statistic import HALF_WEIGHT_EVENTS
from learnmap.pipelines.inference.tallies import Floats, Positions, Tally, Weight

MOST_SHUFFLED = 400  # units; more are summed into this many bundles, whose signs are drawn
MOST_LEVERAGE = 0.9
CELLS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Whole:
    """These are some cells of one whole, such as the transitions from one action, for every unit."""

    cells: Positions  # (cells,) positions in the tally
    shares: Floats  # (cells, units), or their changes; 0 where `sizes` is
    sizes: Floats  # (units,) what each counts for
    events: Floats  # (units,) the independent events that would be as exact
    pooled: Floats  # (cells,) everyone's share
    total: float  # the events in the whole

    def only(self, chosen: NDArray[np.bool_]) -> "Whole":
        return replace(self, cells=self.cells[chosen], shares=self.shares[chosen], pooled=self.pooled[chosen])

    @cached_property
    def within(self) -> Floats:
        """This is the variance of one event, for each cell."""
        return np.maximum(self.pooled * (1 - self.pooled), 1e-12)

    @cached_property
    def between(self) -> Floats:
        """This is the variance of the units' true shares, by moments in which few events count little."""
        trust = self.events / (self.events + HALF_WEIGHT_EVENTS)
        trust /= trust.sum()
        chance = (trust / np.where(trust > 0, self.events, 1)).sum()
        spread = self.shares**2 @ trust - (self.shares @ trust) ** 2
        return np.maximum(spread - chance * self.within, 0)

    @cached_property
    def precisions(self) -> Floats:
        """These weights tell most: they grow with a unit's events until its own habits are known."""
        return self.events / (1 + self.events * self.between.sum() / self.within.sum())


@dataclass(frozen=True, eq=False)
class Fitted:
    """This is what is left of a whole's shares when the strata and covariates have had their say."""

    residuals: Floats  # (cells, units), times the weights
    weights: Floats  # (units,)
    basis: Floats  # (units, terms): orthonormal under the weights

    @classmethod
    def of(cls, whole: Whole, weights: Floats, terms: Floats) -> "Fitted":
        sizes, directions = np.linalg.eigh((terms.T * weights) @ terms)
        kept = sizes > 1e-10 * sizes.max(initial=0)
        basis = terms @ (directions[:, kept] / np.sqrt(sizes[kept]))
        weighted = whole.shares * weights
        return cls(weighted - (weighted @ basis) @ (basis.T * weights), weights, basis)

    def only(self, chosen: NDArray[np.bool_]) -> "Fitted":
        return replace(self, residuals=self.residuals[chosen])

    @cached_property
    def leverage(self) -> Floats:
        return np.minimum(self.weights * (self.basis**2).sum(axis=1), MOST_LEVERAGE)

    def left_of(self, values: Floats) -> Floats:
        """Return what the strata and covariates leave of (units,) values."""
        return values - self.basis @ (self.basis.T @ (self.weights * values))


@dataclass(frozen=True, eq=False, kw_only=True)
class Contrast:
    """A contrast says what is compared between the columns of a tally."""

    units: Units  # of the learners
    compared: Floats | None  # (units,) 1 for the first group and 0 for the second, or a trend; None if paired
    twice: bool = False  # the tally has a column for each learner, and then each again, to be subtracted
    activity: Floats  # (units,) their events, by which the draws are balanced

    @cached_property
    def terms(self) -> Floats:
        """These are allowed for. A paired test asks whether the changes are zero, so it has none."""
        return np.empty((len(self.units), 0)) if self.compared is None else self.units.basis

    @property
    def values(self) -> Floats:
        return np.ones(len(self.units)) if self.compared is None else self.compared

    def wholes(self, tally: Tally, cells: Positions, weight: Weight) -> Iterator[Whole]:
        """Yield these cells of the tally, a whole at a time."""
        if not len(cells):
            return
        members = self.units.members
        if self.twice:
            members = sparse.block_diag([members, members], format="csr")
        counts, totals = tally.counts[cells], tally.totals
        everything = totals.sum(axis=1)
        pooled = counts.sum(axis=1) / everything[tally.whole[cells]]
        if weight == "events":
            sizes = events = (totals @ members).toarray()
        else:
            inverse = totals.power(-1.0)
            counts = counts * inverse[tally.whole[cells]]
            sizes = ((totals > 0) @ members).toarray()
            events = sizes**2 * _inverse((inverse @ members).toarray())
        counts = counts @ members
        opens = np.diff(tally.whole[cells], prepend=-1) != 0
        starts = np.flatnonzero(opens).tolist()
        for first, last in zip(starts, [*starts[1:], len(cells)], strict=True):
            row = tally.whole[cells[first]]
            for start in range(first, last, CELLS_AT_ONCE):
                some = slice(start, min(start + CELLS_AT_ONCE, last))
                shares, size, exact = _dense(counts, some) * _inverse(sizes[row]), sizes[row], events[row]
                if self.twice:
                    size, exact = _harmonic(size), _harmonic(exact)
                    shares = np.subtract(*np.split(shares, 2, axis=1)) * (size > 0)
                if size.any():
                    yield Whole(cells[some], shares, size, exact, pooled[some], everything[row])

    def relabelling(self, rng: np.random.Generator) -> "Relabelling":
        count = len(self.units)
        if self.compared is not None and count <= MOST_SHUFFLED:
            return Relabelling(self, rng, None)
        bundle = rng.permutation(count) % MOST_SHUFFLED
        return Relabelling(self, rng, sparse.csr_array((np.ones(count), (bundle, np.arange(count)))))


@dataclass(frozen=True, eq=False)
class Relabelling:
    """This draws what chance alone would do to a contrast.

    What is compared is shuffled within the strata, after the covariates have been taken out of it. In
    a paired study or a large class, the signs of the units' contributions are drawn instead.
    """

    contrast: Contrast
    rng: np.random.Generator
    bundles: sparse.csr_array | None  # (bundles, units), if signs are drawn

    def multipliers(self, draws: int) -> Floats:
        """Return (units or bundles, draws + 1), with the data as observed first."""
        contrast = self.contrast
        if self.bundles is not None:
            signs = 2.0 * self.rng.integers(2, size=(self.bundles.shape[0], draws + 1)) - 1
            signs[:, 0] = 1
            return signs
        left = contrast.units.residuals(contrast.values)
        drawn = np.column_stack([left, left[contrast.units.shuffles(draws, self.rng).T]])
        weighted = contrast.terms.T * contrast.activity
        return drawn - contrast.terms @ np.linalg.solve(weighted @ contrast.terms, weighted @ drawn)

    def gathered(self, values: Floats, fitted: Fitted, power: int = 1) -> Floats:
        """Make (anything, units) ready for the multipliers, or with a `power` of 2 for their squares."""
        if self.bundles is None:
            return values
        return (self.bundles @ (values * fitted.left_of(self.contrast.values) ** power).T).T

    def scores(self, whole: Whole, fitted: Fitted, squares: Floats) -> tuple[Floats, Floats]:
        """Return what the multipliers sum into each cell's score, and from their `squares` its variance.

        The variance is the larger of what the residuals show and what the units' events lead one to expect.
        The first alone trusts a quiet group's zeros, and the second alone a single odd learner.
        """
        if self.bundles is not None:
            squares = squares[:, :1]
        weights = fitted.weights
        expected = self.gathered(np.stack([weights**2 * _inverse(whole.events), weights**2]), fitted, 2)
        shown = self.gathered(fitted.residuals**2 / (1 - fitted.leverage), fitted, 2)
        variance = np.column_stack([whole.within, whole.between]) @ (expected @ squares)
        np.maximum(variance, shown @ squares, out=variance)
        return self.gathered(fitted.residuals, fitted), variance + 1e-18


def _inverse(values: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros_like(values, float), where=values > 0)


def _harmonic(both: Floats) -> Floats:
    """Return what a change between two amounts counts for, as in a regression with a term per learner."""
    one, other = np.split(both, 2)
    return one * other * _inverse(one + other)


def _dense(counts: sparse.csr_array, rows: slice) -> Floats:
    """Return these rows, several times sooner than slicing does."""
    ends = counts.indptr[rows.start : rows.stop + 1]
    dense, entries = np.zeros((len(ends) - 1, counts.shape[1])), slice(ends[0], ends[-1])
    dense[np.repeat(np.arange(len(dense)), np.diff(ends)), counts.indices[entries]] = counts.data[entries]
    return dense
