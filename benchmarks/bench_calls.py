"""How often the class board calls the teacher on real logs, and whether it calls the right learners.

The board is asked every 15 seconds. A call begins when a learner turns stuck; going quiet and coming back
in the same trouble is no new call. The comparison is made at each failed run, between those that the board
calls at once and those that it does not, so both sides have just failed. It needs the public data in
`../shared`, or in LEARNMAP_SHARED.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import learnmap as lm
from learnmap.pipelines.activity.board import Board, clock_of
from learnmap.pipelines.logs.runs import EXERCISE, FAILED, PASSED, verdicts

DATA = Path(os.environ.get("LEARNMAP_SHARED", Path(__file__).parents[2] / "shared")) / "data"
LOGS = {
    "RoboMind": "robot/robomind.csv",
    "ITAP": "other/progsnap2_itap.csv",
    "JUSThink": "robot/justhink_logs.zip",
}
LOOK_SECONDS = 15
LONG_SECONDS = 600
CLASS_SIZE = 25
RESAMPLES = 2_000


def calls(board: Board):
    """Returns the calls in an hour of work by a class, the long ones, and how many are open at a time."""
    sessions, clock = board.labels.sessions, clock_of(board.labels.sessions)
    troubles, stuck, at_work = {}, 0, 0
    for first, end in zip(sessions.offsets[:-1], sessions.offsets[1:], strict=True):
        for moment in np.arange(clock[first], clock[end - 1] + 600, LOOK_SECONDS):
            event = first + np.searchsorted(clock[first:end], moment, "right") - 1
            (now,) = board.standings(np.array([event]), moment)
            at_work += now.kind in ("stuck", "working")
            stuck += now.kind == "stuck"
            if now.kind == "stuck":
                troubles[first, round(moment - now.stuck_for)] = now.stuck_for
    class_hours = at_work * LOOK_SECONDS / 3_600 / CLASS_SIZE
    long = sum(seconds >= LONG_SECONDS for seconds in troubles.values())
    return len(troubles) / class_hours, long / class_hours, stuck / at_work * CLASS_SIZE


def failed_runs(board: Board):
    """Returns each failed run, whether it is called, and how the learner's runs on that exercise go on."""
    sessions, clock = board.labels.sessions, clock_of(board.labels.sessions)
    runs = board.labels.events[["learner", "session"]].assign(
        verdict=verdicts(sessions.log.events)[sessions.rows],
        exercise=pd.factorize(sessions.log.events[EXERCISE])[0][sessions.rows],
    )
    runs = runs[runs["verdict"] > 0]
    later = runs.groupby(["session", "exercise"])["verdict"]
    ahead = pd.concat([later.shift(-step) for step in (1, 2, 3)], axis="columns")
    passes_later = (runs["verdict"] == PASSED)[::-1].groupby([runs["session"], runs["exercise"]]).cummax()
    # Whoever stops within three runs, without a pass, shows neither.
    is_known = ahead.notna().all(axis="columns") | (ahead == PASSED).any(axis="columns")
    three_fail = (ahead == FAILED).all(axis="columns").astype(float).where(is_known)
    runs = runs.assign(next_three_fail=three_fail, never_passes=~passes_later)
    runs = runs[runs["verdict"] == FAILED]
    kinds = [board.standings(np.array([event]), clock[event])[0].kind for event in runs.index]
    return runs.assign(called=np.equal(kinds, "stuck"))


def contrast(runs, measure):
    """Both shares, with a 95% interval of their difference from resampling learners."""
    sums = (
        runs.groupby(["learner", "called"], observed=True)[measure]
        .agg(["sum", "count"])
        .unstack(fill_value=0)
    )
    weights = np.random.default_rng(0).multinomial(len(sums), np.full(len(sums), 1 / len(sums)), RESAMPLES)
    with np.errstate(invalid="ignore"):  # a resample may have nobody who is called
        shares = (weights @ sums["sum"].to_numpy()) / (weights @ sums["count"].to_numpy())
    low, high = np.nanpercentile(shares[:, 1] - shares[:, 0], [2.5, 97.5])
    others, called = runs.groupby("called")[measure].mean()
    return f"{called:.0%} against {others:.0%} (difference {100 * low:+.0f} to {100 * high:+.0f} points)"


if __name__ == "__main__":
    for name, file in LOGS.items():
        if not (DATA / file).exists():
            print(f"{name}: {DATA / file} is absent.")
            continue
        board = lm.class_board(lm.activity(lm.read_log(DATA / file)))
        (an_hour, long, at_a_time), runs = calls(board), failed_runs(board)
        print(f"{name}, for a class of {CLASS_SIZE}: {an_hour:.0f} calls an hour, {at_a_time:.1f} at a time")
        print(f"  {long:.0f} calls an hour are to someone who stays stuck for {LONG_SECONDS // 60} minutes")
        print(f"  {runs['called'].sum():,} of {len(runs):,} failed runs are called")
        print(f"  the next three runs fail too: {contrast(runs, 'next_three_fail')}")
        print(f"  no pass follows in that session: {contrast(runs, 'never_passes')}")
