"""The maps of groups of learners, compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.differences import Pair, Pairwise, compare_tallies
from learnmap.pipelines.inference.comparison.forming import groups
from learnmap.pipelines.inference.comparison.groups import Grouping, Periods
from learnmap.pipelines.inference.comparison.pair_tests import draws_in
from learnmap.pipelines.inference.comparison.sentences import (
    about_groups,
    about_pair,
    about_weights,
    headline,
)
from learnmap.pipelines.inference.tallies import (
    Owned,
    Weight,
    edge_tally,
    frequency_tally,
    initial_tally,
)
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.result import InSentences, MappedResult


@dataclass(frozen=True, eq=False, repr=False)
class MapPair(Pair, MappedResult):
    """A pair holds the differences between the maps of two groups.

    `p` tests the whole map: its edges and initial probabilities. docs/api.md lists the columns.
    """

    edges: pd.DataFrame
    initial: pd.DataFrame
    frequencies: pd.DataFrame
    frequencies_p: float
    grouping: Grouping  # of which these are two groups

    @property
    def sentences(self) -> list[str]:
        """Say whether and where the two maps differ, the verdict first."""
        said = about_pair(self, self.edges, self.initial, self.frequencies)
        return [self.grouping.sequences.log.worded(one) for one in said]

    def matrix(self, column: str = "difference") -> pd.DataFrame:
        """Return `first`, `second` or `difference` as a square table, with rows "from" and columns "to".

        NaN is no data.
        """
        if column not in ("first", "second", "difference"):
            raise LearnmapError(f"There is no matrix “{column}”. Choose first, second or difference.")
        first, second = self.first.model.probabilities, self.second.model.probabilities
        zeros = 0 * {"first": first, "second": second, "difference": first + second}[column].abs()
        return self.edges.pivot(index="from", columns="to", values=column).reindex_like(zeros).fillna(zeros)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Pairwise[MapPair], InSentences):
    """`edges`, `initial` and `frequencies` are those of the `main` pair: first group minus last."""

    weight: Weight
    draws: int
    seed: int

    @property
    def edges(self) -> pd.DataFrame:
        """Return the differences between the transitions of the `main` pair."""
        return self.main.edges

    @property
    def initial(self) -> pd.DataFrame:
        """Return the differences between the first actions of the `main` pair."""
        return self.main.initial

    @property
    def frequencies(self) -> pd.DataFrame:
        """Return the differences between the `main` pair's shares of each action."""
        return self.main.frequencies

    @property
    def sentences(self) -> list[str]:
        """Say what was found, the verdict first. Names are the user's text: escape them for a page."""
        return self.sentences_on(self.main)

    def sentences_on(self, pair: MapPair) -> list[str]:
        """The same, with the details of another pair."""
        findings = pair.sentences if any(one.tested for one in self.pairs) else []
        if len(self.pairs) > 1 or not findings:
            others = [other.sentences[0] for other in self.pairs if other.differs and other is not pair]
            findings = [headline(self), *findings, *others]
        dominant = about_weights(self.grouping) if self.weight == "events" else []
        return findings + about_groups(self) + [self.grouping.sequences.log.worded(one) for one in dominant]

    def learner_values(self, source: str, target: str) -> pd.DataFrame:
        """Return each learner's own `probability` of one transition, and their `weight` in their group's.

        A learner who never leaves `source` has no probability. Where changes are compared, each has a row
        for each `period`.
        """
        owned: Owned = self.grouping.owned
        sequences, actions = owned.sequences, owned.sequences.actions
        if unknown := [action for action in (source, target) if action not in actions]:
            raise LearnmapError(f"There is no action “{unknown[0]}”. Check its spelling.")
        leaving = sequences.transitions[sequences.codes[sequences.transitions] == actions.index(source)]
        arriving = leaving[sequences.codes[leaving + 1] == actions.index(target)]
        sizes = [len(columns) for columns in self.grouping.columns]
        table = pd.DataFrame(
            {
                "learner": sequences.log.learners.index[self.grouping.owners],
                "group": np.repeat(self.grouping.names, sizes),
                "count": np.bincount(owned.event_owner[arriving], minlength=owned.owners),
                "exits": np.bincount(owned.event_owner[leaving], minlength=owned.owners),
            }
        )
        if self.grouping.is_change:
            periods = [np.repeat(self.grouping.occasions, size // 2) for size in sizes]
            table.insert(2, "period", np.concatenate(periods))
        weight = table["exits"] if self.weight == "events" else np.sign(table["exits"])
        return table.assign(
            probability=table["count"] / table["exits"],
            weight=weight / weight.groupby(table["group"]).transform("sum"),
        )


def compare(
    sequences: Sequences,
    by: str | pd.Series | None = None,
    *,
    split: str | float | None = None,
    levels: Sequence[object] | None = None,
    periods: Periods | None = None,
    unit: str | None = None,
    within: str | None = None,
    adjust: str | Sequence[str] | None = None,
    weight: Weight = "events",
    draws: int | None = None,
    seed: int = 0,
) -> Comparison:
    """Test whether and where the groups' maps differ. A difference is the first group minus the second.

    See `groups` for the choice of groups and the design. With `weight="learners"` a group's probability is
    the mean of its learners' own, so that everyone counts equally. `draws` is 10,000, or fewer for a large
    map or a design.

    >>> import learnmap as lm, pandas as pd
    >>> grades = pd.DataFrame({"Grade": range(16)})
    >>> sessions = lm.sequences(["aaabaaab"] * 8 + ["abababab"] * 8, attributes=grades)
    >>> result = lm.compare(sessions, by="Grade")
    >>> result.edges.query("significant")[["from", "to", "difference"]].round(2).values.tolist()
    [['a', 'a', -0.67], ['a', 'b', 0.67]]
    """
    grouping = groups(
        sequences, by, split=split, levels=levels, periods=periods, unit=unit, within=within, adjust=adjust
    )
    return compare_maps(grouping, weight=weight, draws=draws, seed=seed)


def compare_maps(grouping: Grouping, *, weight: Weight, seed: int, draws: int | None = None) -> Comparison:
    owned = grouping.owned
    parameters = [edge_tally(owned, weight), initial_tally(owned, weight)]
    draws = draws_in(grouping, draws, sum(len(one.whole) for one in parameters))
    maps = compare_tallies(parameters, grouping, draws=draws, seed=seed)
    # Tested apart: with one map, longer sessions alone change how often each action occurs.
    amounts = compare_tallies([frequency_tally(owned, weight)], grouping, draws=draws, seed=seed)
    pairs = tuple(
        MapPair(
            **vars(pair),
            edges=edges,
            initial=initial,
            frequencies=frequencies,
            frequencies_p=amount.p,
            grouping=grouping,
        )
        for (pair, (edges, initial)), (amount, (frequencies,)) in zip(maps, amounts, strict=True)
    )
    return Comparison(grouping, pairs, weight, draws, seed)
