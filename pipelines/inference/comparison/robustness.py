"""Whether a comparison's findings hold under other session gaps and other cuts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair, compare_maps
from learnmap.pipelines.inference.comparison.forming import EmptyGroupError, cut_elsewhere, in_other_sessions
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.resampling import DRAWS_PER_PAIR
from learnmap.pipelines.logs.sequences import Duration
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import InSentences, Result

GAPS = ("5min", "15min", "30min", "60min")
SPLITS = ("median", "33%", "25%")
VARIANT_DRAWS = 2_000
KEYS = ["kind", "from", "to"]


@dataclass(frozen=True, eq=False, repr=False)
class Robustness(Result, InSentences):
    """This result says which findings of a comparison hold under other session gaps and cuts.

    A finding is an edge, an initial probability or a frequency; the last two have only a `to`.
    """

    variants: pd.DataFrame  # variant, first, second, first_learners, second_learners, p, differs, findings
    details: pd.DataFrame  # variant, kind, from, to, difference, low, high, q, outcome
    findings: pd.DataFrame  # kind, from, to, difference, holds, same_direction (counts of variants), robust

    @property
    def sentences(self) -> list[str]:
        """Say which findings hold under the other settings."""
        if self.variants.empty:
            return ["No other session gap or cut changes these data, so there is nothing to vary."]
        others = counted(len(self.variants), "other setting")
        differing = int(self.variants["differs"].sum())
        sentences = [
            f"The comparison was repeated with {others}. "
            f"The maps differ reliably under {differing or 'none'} of them."
            if len(self.variants) > 1
            else f"With {others}, the maps {'differ' if differing else 'do not differ'} reliably."
        ]
        if len(self.findings):
            steady = int((self.findings["same_direction"] == len(self.variants)).sum())
            sentences.append(
                f"Of {counted(len(self.findings), 'finding')}, {int(self.findings['robust'].sum())} stayed "
                f"reliable under every setting and {steady} kept the same direction."
            )
        return sentences


def robustness(
    comparison: Comparison,
    *,
    pair: MapPair | None = None,
    gaps: Sequence[Duration] = GAPS,
    splits: Sequence[str | float] = SPLITS,
) -> Robustness:
    """Repeat a comparison with one setting changed at a time, and follow the findings of one `pair`.

    Sessions are cut anew from the log, with the same limits on their lengths. Cuts are
    varied for the highest against the lowest group of a number. A setting that changes nothing is skipped.
    """
    return followed_robustness(comparison, pair or comparison.main, gaps, splits, lambda *_: None)


def followed_robustness(
    comparison: Comparison,
    pair: MapPair,
    gaps: Sequence[Duration],
    splits: Sequence[str | float],
    progress: Callable[[float, str], None],
) -> Robustness:
    """Return what `robustness` does, and tell `progress` the share done and the setting being tried."""
    grouping = comparison.grouping
    found = _stacked(pair).query("significant")[[*KEYS, "difference"]].reset_index(drop=True)
    positions = [grouping.names.index(group.name) for group in (pair.first, pair.second)]
    candidates = list(_other_gaps(grouping, gaps))
    # Another cut could part a team that this one leaves whole.
    is_cut = grouping.cuts and (grouping.design.unit_was_found or not grouping.design.unit)
    if is_cut and positions == [0, len(grouping.names) - 1]:
        for split in splits:
            with suppress(EmptyGroupError):
                candidates.append((f"split {split}", cut_elsewhere(grouping, split)))

    draws = min(comparison.draws, max(VARIANT_DRAWS, DRAWS_PER_PAIR * grouping.pairs))
    seen, variants, details = [grouping], [], []
    for done, (name, other) in enumerate(candidates):
        progress(done / len(candidates), f"Comparing again with {name}")
        if any(_same(other, earlier) for earlier in seen):
            continue
        seen.append(other)
        again = compare_maps(other, weight=comparison.weight, draws=draws, seed=comparison.seed)
        first, second = positions if other.names == grouping.names else (0, -1)
        twin = again.pair(other.names[first], other.names[second])
        table = _stacked(twin)
        sizes = (twin.first.size, twin.second.size)
        variants.append(
            (
                name,
                twin.first.name,
                twin.second.name,
                *sizes,
                twin.p,
                twin.differs,
                table["significant"].sum(),
            )
        )
        details.append(_outcomes(found, table).assign(variant=name))

    outcomes = np.array([one["outcome"] for one in details], object).reshape(len(details), len(found))
    holds = (outcomes == "holds").sum(axis=0)
    about = ["variant", "first", "second", "first_learners", "second_learners", "p", "differs", "findings"]
    columns = ["variant", *KEYS, "difference", "low", "high", "q", "outcome"]
    return Robustness(
        pd.DataFrame(variants, columns=about),
        pd.concat(details, ignore_index=True)[columns] if details else pd.DataFrame(columns=columns),
        found.assign(
            holds=holds,
            same_direction=holds + (outcomes == "same direction").sum(axis=0),
            robust=(holds == len(details)) & bool(details),
        ),
    )


def _other_gaps(grouping: Grouping, gaps: Sequence[Duration]) -> Iterator[tuple[str, Grouping]]:
    """The same groups, with sessions cut anew."""
    log, cut = grouping.sequences.log, grouping.sequences.cut
    for gap in gaps if log.clock != "steps" and not log.labelling else ():  # labels belong to their sessions
        sessions = log.sessions(gap=gap, min_length=cut.min_length, max_length=cut.max_length)
        yield f"gap {sessions.cut.gap}", in_other_sessions(grouping, sessions)


def _same(one: Grouping, other: Grouping) -> bool:
    first, second = one.owned, other.owned
    return (
        np.array_equal(first.sequences.offsets, second.sequences.offsets)
        and np.array_equal(first.sequences.rows, second.sequences.rows)
        and np.array_equal(one.group[one.group >= 0], other.group[other.group >= 0])
    )


def _stacked(pair: MapPair) -> pd.DataFrame:
    actions = {"initial": pair.initial, "frequency": pair.frequencies}
    tables = [table.rename(columns={"action": "to"}).assign(kind=kind) for kind, table in actions.items()]
    return pd.concat([pair.edges.assign(kind="edge"), *tables], ignore_index=True)


def _outcomes(found: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    again = found[KEYS].merge(table, how="left", on=KEYS)
    agrees = again["difference"] * found["difference"] > 0
    cases = [again["q"].isna(), ~agrees, again["significant"].eq(True)]
    return again.assign(outcome=np.select(cases, ["not tested", "reversed", "holds"], "same direction"))
