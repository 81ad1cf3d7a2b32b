"""Any shares, compared between every two groups under the learner-level test."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Generic, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.groups import Group, Grouping
from learnmap.pipelines.inference.comparison.permutation import ALPHA, PermutationTest, holm, permutation_test
from learnmap.pipelines.inference.intervals import (
    FEWEST_LEARNERS,
    difference_intervals,
    label_parts,
    share_intervals,
)
from learnmap.pipelines.inference.resampling import Drawer, draws_for
from learnmap.pipelines.inference.tallies import Tally, Weight, stack, tally_of_one_whole
from learnmap.pipelines.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Pair(Result):
    """Two groups. Every difference is the `first` group's share minus the `second` group's."""

    first: Group
    second: Group
    p: float  # of all the shares at once, Holm-corrected for the other pairs; missing if not tested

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

    A learner without a row counts nothing. Two periods need a table each, in the groups' order.
    """
    tables = [counts] * len(groups.names) if isinstance(counts, pd.DataFrame) else list(counts)
    if len(tables) != len(groups.names) or (groups.paired and isinstance(counts, pd.DataFrame)):
        raise LearnmapError(f"Give one table of counts for each of {', '.join(groups.names)}.")
    rows = []
    for table, group in zip(tables, groups.groups, strict=True):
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
    draws = draws_for(draws, len(tally.whole), grouping.pairs)
    compared = compare_tallies([tally], grouping, draws=draws, seed=seed)
    pairs = tuple(SharePair(pair.first, pair.second, pair.p, table) for pair, (table,) in compared)
    return ShareComparison(grouping, pairs)


def compare_tallies(
    tallies: list[Tally], grouping: Grouping, *, draws: int, seed: int
) -> list[tuple[Pair, list[pd.DataFrame]]]:
    """Each pair with a table for each tally. The tallies share one overall test and are corrected apart."""
    rng = np.random.default_rng(seed)
    tally = stack(tallies)
    family = np.repeat(np.arange(len(tallies)), [len(one.labels) for one in tallies])
    parts = [tally.of(columns) for columns in grouping.columns]
    shares = [share_intervals(part, Drawer(draws, len(family), rng)) for part in parts]
    pairs = list(combinations(range(len(parts)), 2))

    def test(one: int, other: int) -> PermutationTest:
        if min(parts[one].learners, parts[other].learners) < fewest_to_test(grouping):
            return PermutationTest(np.nan, *np.full((3, len(family)), np.nan))
        both = tally.of(np.concatenate([grouping.columns[one], grouping.columns[other]]))
        return permutation_test(
            both,
            first=parts[one].learners,
            paired=grouping.paired,
            family=family,
            pairs=len(pairs),
            draws=draws,
            rng=rng,
        )

    tests = [test(*pair) for pair in pairs]
    overall = holm(np.array([result.overall for result in tests]))
    compared = []
    for (one, other), result, p in zip(pairs, tests, overall.tolist(), strict=True):
        difference = difference_intervals(shares[one], shares[other], result, paired=grouping.paired)
        columns = {
            "first": shares[one].value,
            "second": shares[other].value,
            "difference": difference.value,
            "low": difference.low,
            "high": difference.high,
            "p": result.p,
            "q": result.q,
            "significant": (result.q <= ALPHA) & (p <= ALPHA),
            "tested": np.isfinite(result.p),
        }
        for name, position in (("first", one), ("second", other)):
            columns |= {
                f"{name}_low": shares[position].low,
                f"{name}_high": shares[position].high,
                f"{name}_count": parts[position].counts.sum(axis=1).astype(int),
                f"{name}_learners": parts[position].users,
            }
        pair = Pair(grouping.groups[one], grouping.groups[other], p)
        compared.append((pair, label_parts(pd.DataFrame(columns), tallies)))
    return compared


def fewest_to_test(grouping: Grouping) -> int:
    # Five learners' periods can be swapped in too few ways to reach p = 0.05.
    return FEWEST_LEARNERS + grouping.paired
