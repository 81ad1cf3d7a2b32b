"""Measures of how each learner studied. None of them looks at a grade or any other attribute."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.inference.term.visits import Uses, Visits, visits_in
from learnmap.pipelines.inference.term.weeks import Weeks
from learnmap.pipelines.logs.navigation import navigation_actions
from learnmap.pipelines.logs.pace import resolution
from learnmap.pipelines.logs.sequences import MISSING, Sequences

AMOUNT, REGULARITY, TIMELINESS, COVERAGE = "amount", "regularity", "timeliness", "coverage"
TIME_OF_DAY, TACTICS, WEEKLY_STATES, ORDER = "time of day and week", "tactics", "weekly states", "order"
MOST_ACTIONS, MOST_STEPS = 8, 8  # that get a measure of their own
FEWEST_EXITS = 3  # for a learner to have a probability of their own
FEWEST_OPENERS = 5  # for anyone to be early or late
PARTS_OF_THE_DAY = {"in the morning": (6, 12), "in the evening": (18, 23), "at night": (23, 6)}
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    kind: str
    values: Floats  # for each of the log's learners; NaN where it does not apply


@dataclass(frozen=True, eq=False)
class Steps:
    """The commonest transitions, with how often each learner took each and left its first action."""

    names: list[tuple[str, str]]
    taken: Floats  # (learners, transitions)
    exits: Floats  # (learners, transitions)


def measures_of(sessions: Sequences, steps: Steps | None) -> Iterator[Measure]:
    log = sessions.log
    yield from _amounts(sessions)
    if log.clock == "calendar":
        visits = visits_in(log)
        yield from _regularity(visits)
        yield from _items(visits)
        yield from _times(sessions)
    if steps:
        yield from _order(steps)


def _order(steps: Steps) -> Iterator[Measure]:
    for place, (source, target) in enumerate(steps.names[:MOST_STEPS]):
        name = f"“{source}” twice running" if source == target else f"Going from “{source}” to “{target}”"
        yield Measure(name, ORDER, _share(steps.taken[:, place], steps.exits[:, place], FEWEST_EXITS))


def tactic_measures(tactics: Clusters) -> Iterator[Measure]:
    mix = tactics.mix.reindex(tactics.sequences.log.learners.index)
    for name in tactics.names:
        yield Measure(f"Share of “{name}” sessions", TACTICS, (mix[name] / mix.sum(axis=1)).to_numpy(float))


def week_measures(weeks: Weeks) -> Iterator[Measure]:
    for code, name in enumerate(weeks.states):
        values = np.full(len(weeks.terms.log.learners), np.nan)
        values[weeks.terms.learners] = _share(
            (weeks.working_codes == code).sum(1), weeks.terms.at_work.sum(1)
        )
        yield Measure(f"Share of “{name}” {weeks.unit}s", WEEKLY_STATES, values)


def commonest_steps(sessions: Sequences, most: int) -> Steps:
    size, learners = len(sessions.actions), len(sessions.log.learners)
    who = sessions.event_learner[sessions.transitions]
    counts = pd.Series(sessions.edges).value_counts()
    edges = counts.sort_index().sort_values(ascending=False, kind="stable").index[:most].to_numpy()
    sources, source_of = np.unique(edges // size, return_inverse=True)
    return Steps(
        [(sessions.actions[edge // size], sessions.actions[edge % size]) for edge in edges],
        _tally(who, pd.Index(edges).get_indexer(sessions.edges), learners, len(edges)),
        _tally(who, pd.Index(sources).get_indexer(sessions.edges // size), learners, len(sources))[
            :, source_of
        ],
    )


def _tally(who: NDArray, what: NDArray, learners: int, kinds: int, weights: Floats | None = None) -> Floats:
    """Return (learners, kinds) sums, without the rows whose `what` is negative."""
    kept = what >= 0
    cells = who[kept].astype(np.int64) * kinds + what[kept]
    sums = np.bincount(cells, None if weights is None else weights[kept], learners * kinds)
    return sums.reshape(learners, kinds).astype(np.float64)


def _share(part: NDArray, whole: NDArray, least: int = 1) -> Floats:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole >= least)


def _amounts(sessions: Sequences) -> Iterator[Measure]:
    log, count = sessions.log, len(sessions.log.learners)
    clicks = log.clicks[sessions.rows]
    yield Measure(
        "Clicks" if log.clock == "calendar" else "Events",
        AMOUNT,
        np.bincount(sessions.event_learner, clicks, count).astype(float),
    )
    if not log.holds_totals:
        yield Measure("Sessions", AMOUNT, np.bincount(sessions.learner, minlength=count).astype(float))
    if not log.holds_totals and log.clock != "steps":
        spans = sessions.times[sessions.offsets[1:] - 1] - sessions.times[sessions.offsets[:-1]]
        minutes = np.nan_to_num(spans / np.timedelta64(1, "m"))
        yield Measure(
            "Minutes in sessions", AMOUNT, np.bincount(sessions.learner, minutes, count).astype(float)
        )
    events = np.bincount(sessions.codes[sessions.codes != MISSING], minlength=len(sessions.actions))
    events[list(map(sessions.actions.index, navigation_actions(sessions)))] = 0
    main = np.argsort(-events, kind="stable")[: min(MOST_ACTIONS, np.count_nonzero(events))]
    uses = _tally(
        sessions.event_learner, pd.Index(main).get_indexer(sessions.codes), count, len(main), clicks
    )
    for code, values in zip(main, uses.T, strict=True):
        yield Measure(f"Use of “{sessions.actions[code]}”", AMOUNT, values)


def _regularity(visits: Visits) -> Iterator[Measure]:
    count = len(visits.names)
    yield Measure("Active days", REGULARITY, np.bincount(visits.learner, minlength=count).astype(float))
    first, last = np.zeros((2, count), np.int64)
    for cohort in visits.cohorts:
        first[cohort.members], last[cohort.members] = cohort.first, cohort.last
    in_term = (visits.day >= first[visits.learner]) & (visits.day <= last[visits.learner])
    days = pd.DataFrame({"learner": visits.learner, "day": visits.day - first[visits.learner]})[in_term]
    weeks = (days["day"] // 7).groupby(days["learner"]).nunique().reindex(range(count), fill_value=0)
    yield Measure("Active weeks", REGULARITY, weeks.to_numpy(float))
    by_learner = days.groupby("learner")["day"]
    before = (days["day"] - by_learner.shift(fill_value=-1) - 1).groupby(days["learner"]).max()
    after = last - first - by_learner.max().reindex(range(count), fill_value=-1)
    yield Measure(
        "Longest silence in days", REGULARITY, np.fmax(before.reindex(range(count)), after).to_numpy(float)
    )


def _items(visits: Visits) -> Iterator[Measure]:
    if not visits.items:
        return
    count, cohort = len(visits.names), np.zeros(len(visits.names), np.int64)
    for number, one in enumerate(visits.cohorts):
        cohort[one.members] = number

    def how_early(uses: Uses) -> Floats:
        """Return the mean share of classmates who came to the same item on a later day."""
        same = pd.Series(uses.day).groupby([uses.item, cohort[uses.learner]])
        rivals = same.transform("size")
        ahead = ((rivals - same.rank()) / (rivals - 1)).where(rivals >= FEWEST_OPENERS)
        return ahead.groupby(uses.learner).mean().reindex(range(count)).to_numpy(float)

    opened, handed_in = visits.opened.first, visits.handed_in.first
    yield Measure("Items opened", COVERAGE, np.bincount(opened.learner, minlength=count).astype(float))
    yield Measure("Work handed in", COVERAGE, np.bincount(handed_in.learner, minlength=count).astype(float))
    again = np.bincount(visits.opened.learner, minlength=count) - np.bincount(opened.learner, minlength=count)
    yield Measure("Returns to earlier items", COVERAGE, again.astype(float))
    yield Measure("Opening items early", TIMELINESS, how_early(opened))
    yield Measure("Handing in early", TIMELINESS, how_early(handed_in))


def _times(sessions: Sequences) -> Iterator[Measure]:
    count, starts = len(sessions.log.learners), pd.DatetimeIndex(sessions.times[sessions.offsets[:-1]])
    # A clock that was turned into UTC does not say when it was morning for the learners.
    in_utc = ", in UTC" in sessions.log.report.time_format
    parts = {"on Saturday or Sunday, UTC" if in_utc else "at the weekend": starts.day_of_week >= 5}
    if not sessions.log.holds_totals and resolution(sessions) < 86_400:
        for name, (first, end) in PARTS_OF_THE_DAY.items():
            when = f"from {first}:00 to {end}:00, UTC" if in_utc else name
            parts[when] = (starts.hour - first) % 24 < (end - first) % 24
    for when, chosen in parts.items():
        values = _share(
            np.bincount(sessions.learner, chosen, count), np.bincount(sessions.learner, minlength=count)
        )
        yield Measure(f"Share of visits {when}", TIME_OF_DAY, values)
