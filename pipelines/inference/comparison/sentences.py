"""A comparison in plain words. Only what is `significant` is named, and no cause is claimed."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from learnmap.pipelines.inference.comparison.differences import Pair, Pairwise, fewest_to_test
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.logs.wording import counted

MOST_NAMED = 3
DOMINANT_SHARE, DOMINANT_MULTIPLE = 0.25, 3  # of a group's events, and of an even share of them


def headline(comparison: Pairwise) -> str:
    """The verdict on more than two groups, or on groups that could not be tested."""
    tested = [pair for pair in comparison.pairs if pair.tested]
    if not tested:
        return "There is too little data to test, so the groups are only described."
    if differing := sum(pair.differs for pair in tested):
        pairs = counted(len(tested), "pair")
        return f"The maps differ in {differing} of {pairs} of groups ({p_text(comparison.p)})."
    return f"There is no reliable difference between the maps of the groups ({p_text(comparison.p)})."


def about_pair(
    pair: Pair, edges: pd.DataFrame, initial: pd.DataFrame, frequencies: pd.DataFrame
) -> list[str]:
    both = f"“{pair.first.name}” and “{pair.second.name}”"
    if not pair.tested:
        return [f"There is too little data to test {both}, so they are only described."]
    found, tested = int(edges["significant"].sum()), counted(int(edges["tested"].sum()), "tested transition")
    if not pair.differs:
        sentences = [f"There is no reliable difference between the maps of {both} ({p_text(pair.p)})."]
        if frequencies["significant"].any():
            sentences.append("A separate test finds that they differ in how often some actions occur.")
    else:
        where = f"The difference is reliable for {found} of {tested}."
        if not found:
            where = "No single transition differs reliably."
        sentences = [f"The maps of {both} differ ({p_text(pair.p)}).", where]
    return [
        *sentences,
        *_largest(pair, edges, lambda row: f"After “{row['from']}”, the next action is “{row['to']}”"),
        *_largest(pair, initial, lambda row: f"Sessions start with “{row['action']}”"),
        *_largest(pair, frequencies, lambda row: f"Counting all events, the action is “{row['action']}”"),
    ]


def about_groups(comparison: Pairwise) -> list[str]:
    grouping, sentences = comparison.grouping, []
    if any(pair.differs for pair in comparison.pairs):
        sentences.append("This shows how they differ, not why.")
    elif any(pair.tested for pair in comparison.pairs):
        sentences.append("That does not show that the maps are the same: a small difference can go unseen.")
    sentences += [
        f"“{group.name}” has {counted(group.size, 'learner')}; a test needs {fewest_to_test(grouping)}."
        for group in grouping.groups
        if group.size < fewest_to_test(grouping)
    ]
    if grouping.values is not None and grouping.without_value:
        count = counted(len(grouping.without_value), "learner")
        sentences.append(f"Left out: {count} with no value for “{grouping.values.name}”.")
    if grouping.left_out:
        reason = "without a session in both periods" if grouping.paired else "in none of these groups"
        sentences.append(f"Left out: {counted(len(grouping.left_out), 'learner')} {reason}.")
    return sentences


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
        return f"Both periods hold the same {counted(pair.first.size, 'learner')}."
    first, second = pair.first, pair.second
    if first.name in after:
        if first.size == second.size:
            return f"Each has {counted(first.size, 'learner')}."
        return f"They have {first.size:,} and {second.size:,} learners."
    return f"“{first.name}” has {counted(first.size, 'learner')} and “{second.name}” has {second.size:,}."


def about_method(grouping: Grouping, draws: int) -> str:
    shuffled = (
        "Each learner's two periods were swapped"
        if grouping.paired
        else "Whole learners were dealt into the groups"
    )
    return (
        f"{shuffled} at random {draws:,} times, to see how large a difference chance alone makes. p is how "
        "often chance made one as large as the real one. It was checked by a second test, in which "
        "learners keep their amount of activity, and the more cautious answer is given. A single "
        "difference is called reliable when "
        "the whole map differs (p at most 0.05) and it stays unusual after allowing for the number of "
        "differences tested (Benjamini-Hochberg q at most 0.05)."
    )


def about_shares(pair: Pair, table: pd.DataFrame, noun: str, p: float) -> str:
    """The verdict on a table that has a test of its own, such as that of actions or of paths."""
    both = f"“{pair.first.name}” and “{pair.second.name}”"
    if np.isnan(p):
        return f"There is too little data to test the {noun}s of {both}, so they are only described."
    if p > ALPHA:
        return f"There is no reliable difference in how often each {noun} occurs for {both} ({p_text(p)})."
    found, tested = int(table["significant"].sum()), counted(int(table["tested"].sum()), f"tested {noun}")
    return (
        f"{both} differ in how often {noun}s occur ({p_text(p)}). "
        f"The difference is reliable for {found or 'none'} of {tested}."
    )


def about_edge(pair: Pair, row: pd.Series) -> str:
    """`row` is one of the pair's edges."""
    digits = _digits(row["difference"])
    first, second = (
        f"{'no data' if np.isnan(share) else format(share, f'.{digits}%')} for “{group.name}”"
        for share, group in ((row["first"], pair.first), (row["second"], pair.second))
    )
    shares = f"Of the steps that follow “{row['from']}”, this is {first} and {second}."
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
        sentences.append(
            f"{subject(row)} {row['first']:.{digits}%} of the time for “{pair.first.name}” "
            f"and {row['second']:.{digits}%} for “{pair.second.name}”."
        )
    return sentences


def _digits(difference: float) -> int:
    """Enough decimals for two percentages to show this difference."""
    return int(np.clip(np.ceil(-np.log10(abs(difference) * 100 / 3)), 0, 4)) if abs(difference) > 1e-12 else 0


def without_p(verdict: str) -> str:
    """For a reader who knows no statistics. The page keeps the whole verdict among its folded numbers."""
    return re.sub(r" \(p [<=] [\d.]+\)(?=\.)", "", verdict)


def p_text(p: float) -> str:
    # Rounded up, so that 0.0504 does not read as 0.050.
    return "p < 0.001" if p < 0.001 else f"p = {np.ceil(round(p * 1000, 6)) / 1000:.3f}"
