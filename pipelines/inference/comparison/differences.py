"""Any shares, compared between every two groups under the learner-level test."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Generic, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.groups import Group, Grouping, Kind
from learnmap.pipelines.inference.comparison.pair_tests import PairTest, draws_in, tested_pairs
from learnmap.pipelines.inference.comparison.permutation import ALPHA, holm
from learnmap.pipelines.inference.intervals import label_parts
from learnmap.pipelines.inference.tallies import Tally, Weight, stack, tally_of_one_whole
from learnmap.pipelines.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Pair(Result):
    """Two groups. Every difference is the `first` group's share minus the `second` group's."""

    first: Group
    second: Group
    p: float  # of all the shares at once, Holm-corrected for the other pairs; missing if not tested
    # From 0 to 1, like a correlation: Cramér's V of the events, less what chance adds to it.
    effect: float = field(default=np.nan, kw_only=True)
    kind: Kind = field(default="groups", kw_only=True)

    @property
    def tested(self) -> bool:
        """Tell whether both groups were large enough to test."""
        return not np.isnan(self.p)

    @property
    def differs(self) -> bool:
        return self.p <= ALPHA

    @property
    def names(self) -> tuple[str, str]:
        """Return the names of the first group and the second."""
        return self.first.name, self.second.name

    @property
    def name(self) -> str:
        """Name the difference, as in "High minus Low"."""
        return f"{self.first.name} minus {self.second.name}"

    def __repr__(self) -> str:
        return f"<{self.name}: {f'p = {self.p:.4f}' if self.tested else 'not tested'}>"


@dataclass(frozen=True, eq=False, repr=False)
class SharePair(Pair):
    table: pd.DataFrame


P = TypeVar("P", bound=Pair)


@dataclass(frozen=True, eq=False, repr=False)
class Pairwise(Result, Generic[P]):
    grouping: Grouping
    pairs: tuple[P, ...]

    @property
    def groups(self) -> tuple[Group, ...]:
        """Return the groups that were compared, in order."""
        return self.grouping.groups

    @property
    def p(self) -> float:
        """Return the p-value for any two groups differing at all; it is missing if none could be tested."""
        return min((pair.p for pair in self.pairs if pair.tested), default=np.nan)

    @property
    def effect(self) -> float:
        """Return the size of the `main` pair's difference as a whole, from 0 to 1 like a correlation."""
        return self.main.effect

    @property
    def main(self) -> P:
        """Return the first group against the last, among those that are large enough to test if any are."""
        tested = [pair for pair in self.pairs if pair.tested] or self.pairs
        return [pair for pair in tested if pair.first is tested[0].first][-1]

    def pair(self, one: str, other: str) -> P:
        """Return the pair of two groups, named in either order. Its `first` and `second` give the sign."""
        for pair in self.pairs:
            if set(pair.names) == {one, other}:
                return pair
        raise LearnmapError(f"Name two different groups among {', '.join(self.grouping.names)}.")


@dataclass(frozen=True, eq=False, repr=False)
class ShareComparison(Pairwise[SharePair]):
    """This comparison says whether groups differ in their shares of paths or of other counts."""

    @property
    def table(self) -> pd.DataFrame:
        """Return the differences in shares of the `main` pair."""
        return self.main.table

    def __repr__(self) -> str:
        return "\n".join(repr(pair) for pair in self.pairs)


def compare_counts(
    counts: pd.DataFrame | Sequence[pd.DataFrame],
    groups: Grouping,
    *,
    weight: Weight = "events",
    draws: int | None = None,
    seed: int = 0,
) -> ShareComparison:
    """Compare the share that each column has of the rows' totals, in a table with a row per learner.

    A learner without a row counts nothing. Periods and phases need a table each, in their order.
    """
    parts = groups.occasions or groups.names
    tables = [counts] * len(parts) if isinstance(counts, pd.DataFrame) else list(counts)
    if len(tables) != len(parts) or (
        (groups.paired or groups.is_change) and isinstance(counts, pd.DataFrame)
    ):
        raise LearnmapError(f"Give one table of counts for each of {', '.join(parts)}.")
    rows = []
    for group, table in (
        product(groups.groups, tables) if groups.is_change else zip(groups.groups, tables, strict=True)
    ):
        names = table.index.astype("str")
        if names.has_duplicates or not names.isin(group.learners).any():
            raise LearnmapError(f"The counts need one row per learner of {group.name}, indexed by name.")
        rows.append(table.set_axis(names).reindex(group.learners))
    joined = pd.concat(rows).fillna(0)
    values = joined.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    if not (np.isfinite(values) & (values >= 0) & (values == values.round())).all():
        raise LearnmapError("Counts are whole numbers, zero or more. Give counts, not shares or labels.")
    tally = tally_of_one_whole(sparse.csr_array(values.T), pd.DataFrame({"item": joined.columns}), weight)
    return compare_shares(tally, groups, draws=draws, seed=seed)


def compare_shares(tally: Tally, grouping: Grouping, *, draws: int | None, seed: int) -> ShareComparison:
    draws = draws_in(grouping, draws, len(tally.whole))
    compared = compare_tallies([tally], grouping, draws=draws, seed=seed)
    pairs = tuple(SharePair(**vars(pair), table=table) for pair, (table,) in compared)
    return ShareComparison(grouping, pairs)


def compare_tallies(
    tallies: list[Tally], grouping: Grouping, *, draws: int, seed: int
) -> list[tuple[Pair, list[pd.DataFrame]]]:
    """Each pair with a table for each tally. The tallies share one overall test and are corrected apart."""
    family = np.repeat(np.arange(len(tallies)), [len(one.labels) for one in tallies])
    tests = tested_pairs(stack(tallies), grouping, family=family, draws=draws, seed=seed)
    compared = []
    for test, p in zip(tests, holm(np.array([test.cells.overall for test in tests])).tolist(), strict=True):
        first, second = (grouping.groups[at] for at in (test.pairing.one, test.pairing.other))
        pair = Pair(first, second, p, effect=test.effect, kind=grouping.kind)
        compared.append((pair, label_parts(_table(test, p), tallies)))
    return compared


def _table(test: PairTest, overall: float) -> pd.DataFrame:
    columns = {
        "first": test.shares[0].value,
        "second": test.shares[1].value,
        "difference": test.difference.value,
        "low": test.difference.low,
        "high": test.difference.high,
        "p": test.cells.p,
        "q": test.cells.q,
        "significant": (test.cells.q <= ALPHA) & (overall <= ALPHA),
        "tested": np.isfinite(test.cells.p),
    }
    for name, shares, part in zip(("first", "second"), test.shares, test.parts, strict=True):
        columns |= {
            f"{name}_low": shares.low,
            f"{name}_high": shares.high,
            f"{name}_count": part.counts.sum(axis=1).astype(int),
            f"{name}_learners": part.users,
        }
    if test.pairing.grouping.trend is not None:
        columns["slope"] = test.difference.value / test.pairing.span
    return pd.DataFrame(columns)
