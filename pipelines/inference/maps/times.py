"""The time from each event to the next, by action and by transition, and its comparison between groups."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.differences import ShareComparison, SharePair, compare_shares
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.sentences import p_text
from learnmap.pipelines.inference.tallies import (
    Floats,
    Owned,
    Positions,
    Tally,
    Weight,
    check_edges,
    numbered,
    require_sequences,
)
from learnmap.pipelines.logs.pace import resolution
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import InSentences, Result

Timed = Literal["actions", "transitions"]


@dataclass(frozen=True, eq=False, repr=False)
class Times(Result, InSentences):
    """These tables hold the seconds from an event to the next, by its action and by its transition.

    The last event of a session has no next one, so it is counted as `untimed` and never guessed at.
    """

    sequences: Sequences
    actions: pd.DataFrame
    transitions: pd.DataFrame

    @property
    def sentences(self) -> list[str]:
        """Say where most time goes, and what the times cannot show."""
        top, events = self.actions.loc[self.actions["total"].idxmax()], len(self.sequences.codes)
        untimed = 1 - self.actions["count"].sum() / events
        sentences = [
            f"{top['share']:.0%} of the time that can be measured follows “{top['action']}”, with a mean of "
            f"{top['mean']:,.0f} seconds.",
            f"{untimed:.0%} of the events have no time, as nothing follows them.",
        ]
        if (finest := resolution(self.sequences)) > 1:
            sentences.append(
                f"The log counts in steps of {finest:,} seconds, so means say more than medians."
            )
        return sentences if top["total"] else sentences[1:]


@dataclass(frozen=True, eq=False, repr=False)
class TimeComparison(ShareComparison):
    """This comparison says which actions or transitions take longer in one group.

    Its shares are of the stays that last longer than the median of all groups.
    """


@dataclass(frozen=True, eq=False)
class _Stays:
    """The timed events of some sequences, each in the cell of its action or its transition."""

    events: Positions
    seconds: Floats
    cell: Positions
    labels: pd.DataFrame  # a row for each cell

    @classmethod
    def of(cls, sequences: Sequences, timed: Timed) -> "_Stays":
        if sequences.log.clock == "steps":
            raise LearnmapError("This log has the order of its events, but no times.")
        actions = pd.Index(sequences.actions)
        if timed == "transitions":
            events, (cell, edges) = sequences.transitions, numbered(sequences.edges)
            check_edges(len(edges))
            labels = {"from": actions[edges // len(actions)], "to": actions[edges % len(actions)]}
        elif timed == "actions":
            has_next = sequences.codes != MISSING
            has_next[sequences.offsets[1:] - 1] = False
            events = np.flatnonzero(has_next)
            cell, used = numbered(sequences.codes[events])
            labels = {"action": actions[used]}
        else:
            raise LearnmapError(f"Times are of “actions” or of “transitions”, not of “{timed}”.")
        if not len(events):
            raise LearnmapError("No session has two actions in a row. Lengthen the session gap.")
        seconds = (sequences.times[events + 1] - sequences.times[events]) / np.timedelta64(1, "s")
        return cls(events, seconds, cell, pd.DataFrame(labels))

    def medians(self, among: np.ndarray | slice = slice(None)) -> Floats:
        medians = pd.Series(self.seconds[among]).groupby(self.cell[among]).median()
        return medians.reindex(self.labels.index).to_numpy()


def times(sequences: Sequences) -> Times:
    """Tabulate the seconds that pass after each action, and between the two actions of each transition.

    >>> import learnmap as lm
    >>> list(lm.times(lm.demo_course().sessions()).transitions)
    ['from', 'to', 'count', 'learners', 'median', 'lower_quartile', 'upper_quartile', 'mean', 'total']
    """
    owned = Owned.by_learner(require_sequences(sequences))
    transitions, actions = (_table(_Stays.of(sequences, one), owned) for one in ("transitions", "actions"))
    last = sequences.codes[sequences.offsets[1:] - 1]
    untimed = pd.Series(np.bincount(last + 1, minlength=len(sequences.actions) + 1)[1:], sequences.actions)
    actions = actions.assign(
        share=actions["total"] / actions["total"].sum(), untimed=untimed[actions["action"]].to_numpy()
    )
    return Times(sequences, actions, transitions)


def _table(stays: _Stays, owned: Owned) -> pd.DataFrame:
    seconds = pd.Series(stays.seconds).groupby(stays.cell)
    quartiles = seconds.quantile(np.array([0.25, 0.5, 0.75])).to_numpy().reshape(-1, 3)
    return stays.labels.assign(
        count=seconds.size(),
        learners=np.diff(owned.count(stays.cell, stays.events, len(stays.labels)).indptr),
        median=quartiles[:, 1],
        lower_quartile=quartiles[:, 0],
        upper_quartile=quartiles[:, 2],
        mean=seconds.mean(),
        total=seconds.sum(),
    )


def compare_times(
    groups: Grouping,
    *,
    of: Timed = "actions",
    weight: Weight = "events",
    draws: int | None = None,
    seed: int = 0,
) -> TimeComparison:
    """Test which "actions" or "transitions" take longer in one group than in another.

    The shares that are compared are those of the stays that last longer than the median of all groups,
    so a few long pauses decide nothing. `first_median` and `second_median` are in seconds.
    """
    if not isinstance(groups, Grouping):
        raise LearnmapError("This compares groups. Pass lm.groups(sessions, by=...).")
    owned = groups.owned
    stays = _Stays.of(owned.sequences, of)
    size, is_long = len(stays.labels), stays.seconds > stays.medians()[stays.cell]
    tally = Tally(
        counts=owned.count(stays.cell[is_long], stays.events[is_long], size),
        totals=owned.count(stays.cell, stays.events, size),
        whole=np.arange(size),
        labels=stays.labels,
        weight=weight,
    )
    compared = compare_shares(tally, groups, draws=draws, seed=seed)
    group = np.repeat(groups.group[groups.group >= 0], owned.sequences.lengths)[stays.events]
    medians = {name: stays.medians(group == place) for place, name in enumerate(groups.names)}
    pairs = (
        replace(
            pair,
            table=pair.table.assign(
                first_median=medians[pair.first.name], second_median=medians[pair.second.name]
            ),
        )
        for pair in compared.pairs
    )
    return replace(TimeComparison(**vars(compared)), pairs=tuple(pairs))


def about_times(pair: SharePair, noun: str) -> str:
    """Give the verdict on the times of one kind of thing: an "action" or a "transition"."""
    both, found = f"“{pair.first.name}” and “{pair.second.name}”", pair.table[pair.table["significant"]]
    if not pair.tested:
        return f"There is too little data to test the times of {noun}s."
    if not pair.differs:
        return f"There is no reliable difference in how long {noun}s take for {both} ({p_text(pair.p)})."
    return (
        f"{both} differ in how long {noun}s take ({p_text(pair.p)}). The difference is reliable for "
        f"{len(found) or 'none'} of {counted(int(pair.table['tested'].sum()), f'tested {noun}')}."
    )
