"""A comparison in plain words. Only what is `significant` is named, and no cause is claimed."""

import re
from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd

from learnmap.pipelines.inference.comparison.differences import Pair, Pairwise
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.pairing import Pairing, fewest_to_test
from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.logs.wording import counted

MOST_NAMED = 3
NOT_TWICE = "without a session in both periods"
DOMINANT_SHARE, DOMINANT_MULTIPLE = 0.25, 3  # of a group's events, and of an even share of them
SIZES = {0.5: "large", 0.3: "moderate", 0.1: "small", 0.0: "very small"}  # after Cohen, 1988
# By the kind of comparison: when the maps differ, and when they do not.
VERDICTS = {
    "groups": (
        "The maps of “{0}” and “{1}” differ",
        "There is no reliable difference between the maps of “{0}” and “{1}”",
    ),
    "trend": (
        "There is a trend in the map from “{1}” to “{0}”",
        "There is no reliable trend in the map from “{1}” to “{0}”",
    ),
    "change": (
        "The maps of “{0}” and “{1}” changed in different ways",
        "There is no reliable difference in how the maps of “{0}” and “{1}” changed",
    ),
}


def headline(comparison: Pairwise) -> str:
    """The verdict on more than two groups, or on groups that could not be tested."""
    tested = [pair for pair in comparison.pairs if pair.tested]
    if not tested:
        return "There is too little data to test, so the groups are only described."
    differ = "changed in different ways" if comparison.grouping.is_change else "differ"
    if differing := sum(pair.differs for pair in tested):
        pairs = counted(len(tested), "pair")
        return f"The maps {differ} in {differing} of {pairs} of groups ({p_text(comparison.p)})."
    what = "in how the groups' maps changed" if differ != "differ" else "between the maps of the groups"
    return f"There is no reliable difference {what} ({p_text(comparison.p)})."


def about_pair(
    pair: Pair, edges: pd.DataFrame, initial: pd.DataFrame, frequencies: pd.DataFrame
) -> list[str]:
    both = f"“{pair.first.name}” and “{pair.second.name}”"
    if not pair.tested:
        return [f"There is too little data to test {both}, so they are only described."]
    found, tested = int(edges["significant"].sum()), counted(int(edges["tested"].sum()), "tested transition")
    verdict = f"{VERDICTS[pair.kind][not pair.differs].format(*pair.names)} ({p_text(pair.p)})."
    if not pair.differs:
        sentences = [verdict]
        if frequencies["significant"].any():
            sentences.append("A separate test finds that they differ in how often some actions occur.")
    else:
        where = f"The difference is reliable for {found} of {tested}."
        if not found:
            where = "No single transition differs reliably."
        sentences = [verdict, where]
    return [
        *sentences,
        *about_transitions(pair, edges),
        *_largest(pair, initial, lambda row: f"Sessions start with “{row['action']}”"),
        *_largest(pair, frequencies, lambda row: f"Counting all events, the action is “{row['action']}”"),
        *([about_effect(pair.effect)] if pair.differs and np.isfinite(pair.effect) else []),
    ]


def about_transitions(pair: Pair, edges: pd.DataFrame) -> list[str]:
    return _largest(pair, edges, lambda row: f"After “{row['from']}”, the next action is “{row['to']}”")


def about_effect(effect: float) -> str:
    size = next(word for least, word in SIZES.items() if round(effect, 2) >= least)
    return f"Over the whole map the difference is {size}: {effect:.2f} on a scale from 0 to 1."


def about_design(grouping: Grouping) -> list[str]:
    sentences = grouping.design.sentences
    if grouping.trend is not None:
        whose = (
            f"the mean of each “{grouping.design.unit}”" if grouping.design.unit else "everyone's own value"
        )
        sentences.append(
            f"The test uses {whose}, with no cut. The numbers are read off that trend, for the average "
            "learner of the upper and of the lower half."
        )
    if grouping.is_change:
        sentences.append("Each number is a change: “{}” minus “{}”.".format(*grouping.occasions))
    return sentences


def about_groups(comparison: Pairwise) -> list[str]:
    grouping, sentences = comparison.grouping, []
    if any(pair.differs for pair in comparison.pairs):
        sentences.append("This shows how they differ, not why.")
    elif any(pair.tested for pair in comparison.pairs):
        sentences.append("That does not show that the maps are the same: a small difference can go unseen.")
    sentences += about_design(grouping)
    sentences += [
        f"“{group.name}” has {counted(group.size, 'learner')}; a test needs {fewest_to_test(grouping)}."
        for group in grouping.groups
        if group.size < fewest_to_test(grouping) and not all(pair.tested for pair in comparison.pairs)
    ]
    for positions, pair in zip(combinations(range(len(grouping.names)), 2), comparison.pairs, strict=True):
        if not pair.tested and (obstacle := Pairing(grouping, *positions).obstacle):
            sentences.append(obstacle)
    if grouping.values is not None and grouping.without_value:
        count = counted(len(grouping.without_value), "learner")
        sentences.append(f"Left out: {count} with no value for “{grouping.values.name}”.")
    if grouping.left_out:
        sentences.append(f"Left out: {counted(len(grouping.left_out), 'learner')} {_why_left_out(grouping)}.")
    return sentences


def _why_left_out(grouping: Grouping) -> str:
    if grouping.paired:
        return "with events in fewer than two of these groups" if grouping.event_column else NOT_TWICE
    sequences, design = grouping.sequences, grouping.design
    out = sequences.log.learners.index.get_indexer(grouping.left_out)
    known = design.known[out]
    twice = known if grouping.occasion is None else np.isin(out, sequences.learner[grouping.occasion >= 0])
    reasons = {
        "in none of these groups": known & twice,
        NOT_TWICE: known & ~twice,
        "with no value for " + " or ".join(f"“{name}”" for name in design.conditions): ~known,
    }
    return " or ".join(reason for reason, applies in reasons.items() if applies.any())


def about_weights(grouping: Grouping) -> list[str]:
    sentences = []
    for group in grouping.groups:
        share = np.bincount(group.sequences.event_learner).max() / len(group.sequences.codes)
        if share > max(DOMINANT_SHARE, DOMINANT_MULTIPLE / group.size):
            sentences.append(
                f"One learner has {share:.0%} of the events of “{group.name}”. "
                "Weight learners equally to see the typical learner."
            )
    return sentences


def about_sizes(pair: Pair, after: str) -> str:
    """`after` is the sentence before, which may have named the groups already."""
    if pair.first.learners.equals(pair.second.learners):
        return f"Both hold the same {counted(pair.first.size, 'learner')}."
    first, second = pair.first, pair.second
    if first.name in after:
        if first.size == second.size:
            return f"Each has {counted(first.size, 'learner')}."
        return f"They have {first.size:,} and {second.size:,} learners."
    return f"“{first.name}” has {counted(first.size, 'learner')} and “{second.name}” has {second.size:,}."


def about_method(grouping: Grouping, draws: int) -> str:
    design = grouping.design
    whose = f"each “{design.unit}”" if design.unit else "each learner"
    if grouping.paired:
        shuffled = f"The two {'phases' if grouping.event_column else 'periods'} of {whose} were swapped"
    elif grouping.trend is not None:
        shuffled = f"The value of {whose} was given to another"
    else:
        shuffled = f"{whose[0].upper()}{whose[1:]}, as a whole, was dealt into a group"
    if design.within:
        shuffled += f" within the same “{design.within}”"
    return (
        f"{shuffled} at random {draws:,} times, to see how large a difference chance alone makes. p is how "
        "often chance made one as large as the real one. The whole map's test looks both for many small "
        "differences and for one large one, and allows for unequal amounts of activity. A single "
        "difference is called reliable when "
        "the whole map differs (p at most 0.05) and it stays unusual after allowing for the number of "
        "differences tested (Benjamini-Hochberg q at most 0.05)."
    )


def about_shares(pair: Pair, table: pd.DataFrame, noun: str, p: float) -> str:
    """The verdict on a table that has a test of its own, such as that of actions or of paths."""
    both = f"“{pair.first.name}” and “{pair.second.name}”"
    if np.isnan(p):
        return f"There is too little data to test the {noun}s of {both}, so they are only described."
    what = {"change": "the change in "}.get(pair.kind, "")
    if p > ALPHA:
        return (
            f"There is no reliable difference in {what}how often each {noun} occurs for {both} ({p_text(p)})."
        )
    found, tested = int(table["significant"].sum()), counted(int(table["tested"].sum()), f"tested {noun}")
    return (
        f"{both} differ in {what}how often {noun}s occur ({p_text(p)}). "
        f"The difference is reliable for {found or 'none'} of {tested}."
    )


def about_edge(pair: Pair, row: pd.Series) -> str:
    """`row` is one of the pair's edges."""
    digits = _digits(row["difference"])
    first, second = (
        f"{'no data' if np.isnan(share) else _amount(pair, share, digits)} for “{group.name}”"
        for share, group in ((row["first"], pair.first), (row["second"], pair.second))
    )
    verb = "changed by" if pair.kind == "change" else "is"
    shares = f"Of the steps that follow “{row['from']}”, this {verb} {first} and {second}."
    if not row["tested"]:
        return f"{shares} There is too little data to test it."
    low, high = (f"{100 * row[end]:+.{max(digits, 1)}f}".replace("-", "−") for end in ("low", "high"))
    return (
        f"{shares} The difference is {'reliable' if row['significant'] else 'not reliable'} "
        f"(95% interval {low} to {high} percentage points)."
    )


def largest_first(table: pd.DataFrame) -> pd.DataFrame:
    """Reliable differences, then other tested ones, then the rest; each by size."""
    ranked = table.assign(size=table["difference"].abs())
    return table.loc[ranked.sort_values(["significant", "tested", "size"], ascending=False).index]


def _largest(pair: Pair, table: pd.DataFrame, subject: Callable[[pd.Series], str]) -> list[str]:
    """The findings whose intervals lie furthest from zero."""
    found = table[table["significant"]]
    sentences = []
    for _, row in found.loc[np.maximum(found["low"], -found["high"]).nlargest(MOST_NAMED).index].iterrows():
        digits = _digits(row["difference"])
        first, second = (_amount(pair, row[side], digits) for side in ("first", "second"))
        first = f"at a rate that changed by {first}" if pair.kind == "change" else f"{first} of the time"
        sentences.append(
            f"{subject(row)} {first} for “{pair.first.name}” and {second} for “{pair.second.name}”."
        )
    return sentences


def _amount(pair: Pair, share: float, digits: int) -> str:
    if pair.kind == "change":
        return f"{100 * share:+.{digits}f} points".replace("-", "−")
    return f"{share:.{digits}%}"


def _digits(difference: float) -> int:
    """Enough decimals for two percentages to show this difference."""
    return int(np.clip(np.ceil(-np.log10(abs(difference) * 100 / 3)), 0, 4)) if abs(difference) > 1e-12 else 0


def without_p(verdict: str) -> str:
    """For a reader who knows no statistics. The page keeps the whole verdict among its folded numbers."""
    return re.sub(r" \(p [<=] [\d.]+\)(?=\.)", "", verdict)


def p_text(p: float) -> str:
    # Rounded up, so that 0.0504 does not read as 0.050.
    return "p < 0.001" if p < 0.001 else f"p = {np.ceil(round(p * 1000, 6)) / 1000:.3f}"
