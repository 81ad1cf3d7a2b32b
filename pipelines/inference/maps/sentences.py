"""The evidence for a map, in plain words."""

import pandas as pd

from learnmap.pipelines.inference.comparison.periods import Week
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS, MapIntervals
from learnmap.pipelines.inference.maps.structure import Communities, LongRun
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import quoted

CLEAR_MODULARITY = 0.3  # the usual rule of thumb (Newman and Girvan, 2004)


def about_intervals(intervals: MapIntervals) -> str:
    edges = intervals.edges.dropna(subset="low")
    if edges.empty:
        return f"Intervals need transitions by at least {FEWEST_LEARNERS} learners."
    busiest = edges.loc[edges["count"].idxmax()]
    return (
        "Each label is the range that a probability could have among other learners like these. "
        f"The commonest step, “{busiest['from']}” to “{busiest['to']}”, is {busiest['probability']:.0%}, "
        f"and could be {busiest['low']:.0%} to {busiest['high']:.0%}."
    )


def about_centrality(table: pd.DataFrame, name: str) -> str:
    """`table` is one measure's, by action."""
    ranked = table.dropna(subset="value").sort_values("value", ascending=False, kind="stable")
    if ranked["value"].round(9).nunique() < 2:
        return f"No action stands out by {name}."
    if len(tied := ranked.index[ranked["value"].round(9) == round(ranked["value"].iloc[0], 9)]) > 1:
        return f"{counted(len(tied), 'action')} share the highest {name}."
    overlaps = ranked["high"].iloc[1:].max() >= ranked["low"].iloc[0]
    doubt = ", though its interval overlaps another action's" if overlaps else ""
    return f"“{ranked.index[0]}” has the highest {name}{doubt}."


def about_communities(communities: Communities) -> str:
    sizes = communities.membership.value_counts()
    found = int((sizes > 1).sum())
    if found < 2:
        return "The actions do not fall into separate communities."
    strength = (
        "They are clearly apart"
        if communities.modularity >= CLEAR_MODULARITY
        else "They are only loosely apart"
    )
    return (
        f"There are {found} communities: sets of actions that learners tend to move among. "
        f"{strength} (modularity {communities.modularity:.2f}, where 0 is no more than chance)."
    )


def about_long_run(long_run: LongRun) -> str:
    action = long_run.stationary.idxmax()
    sentence = (
        f"If a session followed this map without end, {long_run.stationary[action]:.0%} of its steps would "
        f"be “{action}”, which would come round every {long_run.steps.loc[action, action]:.1f} steps on "
        "average."
    )
    if len(long_run.stationary) == 1:
        sentence = f"If a session followed this map without end, it would stay at “{action}”."
    if left_out := long_run.left_out:
        named = quoted(left_out) if len(left_out) <= 3 else counted(len(left_out), "action")
        sentence += f" Left out, for lack of a way there and back: {named}."
    return sentence


def about_week(week: Week) -> str:
    start = f", from {week.start.day} {week.start:%b %Y}" if week.start else ""
    return (
        f"{week.name}{start}: {counted(week.size, 'learner')} in {counted(len(week.sequences), 'session')}."
    )
