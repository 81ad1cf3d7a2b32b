"""A simulated log of any size, with its grades.

    python -m benchmarks.simulated_log FOLDER --events 1000000 --actions 30 --shape short

Learners work in episodes, and each episode follows one of three tactics, which are Markov chains. Learners
differ in how much they do and in which tactics they favour, and those who favour the first get higher
grades. In the "short" shape each episode is a session. In the "long" shape twenty learners never pause.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from learnmap.pipelines.logs.from_lists import sequences_from_codes

SHAPES = ("short", "long")
TACTICS = 3
MEAN_EPISODE, LONGEST_EPISODE = 10, 60
LONG_SEQUENCES = 20
HOUR, TERM = 3_600, 120 * 86_400
START = np.datetime64("2024-01-08", "s")


class SimulatedLog(NamedTuple):
    actions: list[str]
    codes: np.ndarray  # (events,) by learner, then in order of time
    times: np.ndarray  # (events,)
    lengths: np.ndarray  # (sessions,)
    learner: np.ndarray  # (sessions,) positions in `grades`
    grades: pd.DataFrame  # `grade` and `group`, by the learner's name

    def sessions(self):
        """What reading the files would give."""
        return sequences_from_codes(
            self.codes,
            self.lengths,
            self.actions,
            learners=self.grades.index[self.learner],
            attributes=self.grades,
            times=self.times.astype("datetime64[us]"),
        )

    def table(self):
        """The columns `user`, `time` and `action`, newest first, as most platforms export them."""
        order = np.argsort(self.times, kind="stable")[::-1]
        return pa.table(
            {
                "user": pa.array(self.grades.index).take(self.learner.repeat(self.lengths)[order]),
                "time": self.times[order],
                "action": pa.array(self.actions).take(self.codes[order]),
            }
        )

    def moodle_table(self, clicks):
        """The same rows as Moodle's log report, with one of the demo's `clicks` for each action."""
        plain, rows = self.table(), len(self.codes)
        ids = pc.add(pc.index_in(plain["user"], pa.array(self.grades.index)), 10).cast(pa.string())
        kind = pc.index_in(plain["action"], pa.array(self.actions))

        def column(field):
            return pa.array([getattr(click, field).format(7) for click in clicks]).take(kind)

        said = pc.binary_join_element_wise("The user with id '", ids, "' ", column("description"), "")
        return pa.table(
            {
                "Time": pc.strftime(plain["time"], "%d/%m/%y, %H:%M:%S"),
                "User full name": pc.binary_join_element_wise("Learner", ids, " "),
                "Affected user": pa.repeat("-", rows),
                "Event context": column("context"),
                "Component": column("component"),
                "Event name": column("event"),
                "Description": said,
                "Origin": pa.repeat("web", rows),
                "IP address": pa.repeat("192.0.2.1", rows),
            }
        )

    def write(self, folder):
        """Returns the paths of the events and of the grades."""
        events, grades = Path(folder, "events.csv"), Path(folder, "grades.csv")
        events.parent.mkdir(parents=True, exist_ok=True)
        csv.write_csv(self.table(), events, csv.WriteOptions(quoting_style="none"))
        self.grades.to_csv(grades)
        return events, grades


def simulated_log(events, actions=30, shape="short", seed=0):
    """Short sessions come from 30 learners at 3,000 events, 200 at 100,000 and 2,400 at 10 million."""
    rng = np.random.default_rng(seed)
    learners = round(30 * (events / 3_000) ** 0.54) if shape == "short" else LONG_SEQUENCES
    lengths = _episode_lengths(events, rng)
    activity = rng.lognormal(0, 0.7, learners)
    learner = np.sort(rng.choice(learners, len(lengths), p=activity / activity.sum()))

    strong = np.arange(learners) % 2 == 0
    liking = rng.gamma(np.where(strong[:, None], [6, 3, 2], [2, 3, 6]))
    tactic = _draw(_stacked(liking), learner, TACTICS, rng)
    codes = _walk(tactic, lengths, actions, rng)
    grades = pd.DataFrame(
        {
            "grade": (50 + 50 * liking[:, 0] / liking.sum(axis=1) + rng.normal(0, 5, learners)).round(1),
            "group": np.where(strong, "A", "B"),
        },
        pd.Index([f"s{number:05}" for number in range(learners)], name="user"),
    )
    if shape == "long":
        lengths, learner = np.bincount(learner, lengths).astype(int), np.unique(learner)
        lengths = lengths[learner]
    names = [f"Action {code + 1:03}" for code in range(actions)]
    return SimulatedLog(names, codes, _times(lengths, learner, rng), lengths, learner, grades)


def _episode_lengths(events, rng):
    lengths = rng.geometric(1 / MEAN_EPISODE, events // 5 + 10).clip(max=LONGEST_EPISODE)
    ends = lengths.cumsum()
    return np.diff(ends[ends < events], prepend=0, append=events)


def _walk(tactic, lengths, actions, rng):
    """All episodes take each step together. A chain's last row is where it starts."""
    usual = rng.dirichlet(np.ones(actions), (TACTICS, 1))
    chains = rng.gamma(8 * usual, size=(TACTICS, actions + 1, actions)) + 0.4 * usual + 0.1 / actions
    table = _stacked(chains.reshape(-1, actions))
    codes, first = np.empty(lengths.sum(), np.int32), lengths.cumsum() - lengths
    for step in range(lengths.max()):
        going = np.flatnonzero(lengths > step)
        before = codes[first[going] + step - 1] if step else actions
        codes[first[going] + step] = _draw(table, tactic[going] * (actions + 1) + before, actions, rng)
    return codes


def _stacked(weights):
    """Row `r` as cumulative shares from `r` to `r + 1`, so that one search draws from any rows at once."""
    totals = weights.cumsum(axis=1)
    return (totals / totals[:, -1:] + np.arange(len(weights))[:, None]).ravel()


def _draw(stacked, rows, choices, rng):
    return np.searchsorted(stacked, rows + rng.random(len(rows))) % choices


def _times(lengths, learner, rng):
    """Up to ten minutes between a session's events, and at least an hour between sessions."""
    pauses = rng.lognormal(2.8, 1.1, lengths.sum()).clip(1, 600).astype(np.int64)
    first = lengths.cumsum() - lengths
    sessions = np.bincount(learner)
    pauses[first] = HOUR + rng.exponential(TERM / (sessions[learner] + 1))
    seconds = pauses.cumsum()
    opening = first[(sessions.cumsum() - sessions)[learner]]
    return START + (seconds - (seconds - pauses)[opening].repeat(lengths))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a simulated events.csv and grades.csv.")
    parser.add_argument("folder")
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--actions", type=int, default=30)
    parser.add_argument("--shape", choices=SHAPES, default="short")
    parser.add_argument("--seed", type=int, default=0)
    given = vars(parser.parse_args())
    folder = given.pop("folder")
    print(*simulated_log(**given).write(folder))
