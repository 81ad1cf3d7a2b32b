"""When each event appears in a replay of a log on its map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences

SECONDS = 45.0  # that a whole replay takes
STEP = 0.6  # seconds that a learner takes over an arrow
MOST_BEHIND = 4.8  # seconds by which a long session may trail the clock
MOST_EVENTS = 20_000
FEWEST_DAYS = 5  # with activity, for the clock to count days
QUIET_DAY = 0.25  # of a busy day's events; a quieter one passes faster
TICKS = 200


@dataclass(frozen=True, eq=False)
class Replay:
    at: NDArray[np.float64]  # (events,) seconds into the replay, rising
    source: NDArray[np.int32]  # (events,) the action before, or MISSING at a session's start
    target: NDArray[np.int32]  # (events,)
    moments: list[str]  # what the clock reads in turn
    until: NDArray[np.float64]  # (moments,) the second at which each ends
    sessions: int  # how many are played


def replay_of(sessions: Sequences) -> Replay:
    """Quiet days pass quickly, and a large log is played by a random part of its sessions."""
    if sessions.log.clock == "steps":
        raise LearnmapError("This log has no times, so it cannot be replayed.")
    if len(sessions.codes) > MOST_EVENTS:
        # A session's steps beyond these would trail the clock anyway.
        cost = np.minimum(sessions.lengths, SECONDS / STEP)
        order = np.random.default_rng(0).permutation(len(sessions))
        sessions = sessions[np.sort(order[cost[order].cumsum() <= MOST_EVENTS])]
    share, moments, ends = _clock(sessions)
    due = share * SECONDS
    owner = np.repeat(np.arange(len(sessions)), sessions.lengths)
    at = _one_after_another(due, owner)
    source = np.full(len(due), MISSING, np.int32)
    source[sessions.transitions + 1] = sessions.codes[sessions.transitions]
    shown = np.flatnonzero(~np.isnan(at) & (sessions.codes != MISSING))
    shown = shown[np.argsort(at[shown], kind="stable")]
    return Replay(at[shown], source[shown], sessions.codes[shown], moments, ends * SECONDS, len(sessions))


def _one_after_another(due: NDArray[np.float64], owner: NDArray[np.int64]) -> NDArray[np.float64]:
    """Give each step of a session its time over the arrow. One that would trail too far gets NaN."""
    kept = pd.DataFrame({"due": due, "owner": owner, "spell": due // MOST_BEHIND})
    kept = kept[kept.groupby(["owner", "spell"]).cumcount() < round(MOST_BEHIND / STEP)]
    walked = kept.groupby("owner").cumcount() * STEP
    at = (kept["due"] - walked).groupby(kept["owner"]).cummax() + walked
    return at.reindex(range(len(due))).to_numpy()


def _clock(sessions: Sequences) -> tuple[NDArray[np.float64], list[str], NDArray[np.float64]]:
    """Return each event's place in the replay, from 0 to 1, and the clock's readings with their ends."""
    times = pd.DatetimeIndex(sessions.times)
    numbers, days = pd.factorize(times.normalize(), sort=True)
    if sessions.log.clock == "calendar" and len(days) >= FEWEST_DAYS:
        within = (times - times.normalize()) / pd.Timedelta(days=1)
        events = np.bincount(numbers)
        spans = np.minimum(events / np.median(events[numbers]), QUIET_DAY)
        ends = spans.cumsum() / spans.sum()
        share = ends[numbers] - (1 - within.to_numpy()) * spans[numbers] / spans.sum()
        return np.maximum(share, 0), [f"{day.day} {day:%b %Y}" for day in days], ends
    # By rank, so that the night between two lessons takes no time.
    ordered = times.sort_values()
    ticks = ordered[np.linspace(0, len(times) - 1, TICKS).astype(int)]
    if sessions.log.clock == "calendar":
        moments = [f"{tick.day} {tick:%b %H:%M}" for tick in ticks]
    else:
        moments = [f"Minute {(tick - pd.Timestamp(0)) // pd.Timedelta(minutes=1) + 1}" for tick in ticks]
    return ordered.searchsorted(times) / len(times), moments, np.arange(1, TICKS + 1) / TICKS
