"""Simulated studies, one for each design. With an `effect` of 0 there is nothing to find.

Learners have maps of their own and unequal activity. Each study also holds the trap that its design
is for: teams that resemble themselves, a confounder, cohorts that differ, or a change that all share.
"""

import numpy as np

from benchmarks.classes import random_map
from learnmap.pipelines.logs.from_lists import sequences_from_codes

LENGTH, LIKENESS, SESSIONS = 8, 30, 12
TRAP = 0.3  # the spread of the log odds by which a trap moves each transition
DAY = "2024-02-01"


class Class:
    """Learners and their sessions, whose maps are tilted before their events are drawn."""

    def __init__(self, learners, rng, *, sessions=SESSIONS, actions=6):
        self.rng, self.size = rng, learners
        counts = np.ceil(rng.lognormal(np.log(sessions), 0.7, learners)).astype(int) + 1
        self.learner = np.repeat(np.arange(learners), counts)
        self.own = rng.gamma(LIKENESS * random_map(actions, rng), size=(learners, actions, actions)) + 1e-12
        self.tilts = []

    def tilt(self, amounts):
        """Move each session's log odds in one random direction, by its amount."""
        self.tilts.append((amounts, self.rng.normal(size=self.own.shape[1:])))

    def later(self, share):
        """Choose about this share of each learner's sessions, never their first and always their last."""
        rank = np.arange(len(self.learner)) - np.searchsorted(self.learner, self.learner)
        return rank >= np.ceil((1 - share) * (np.bincount(self.learner) - 1))[self.learner]

    def sessions(self, later=None, **attributes):
        steps = [self.rng.integers(self.own.shape[1], size=len(self.learner))]
        for _ in range(LENGTH - 1):
            odds = sum(amounts[:, None] * direction[steps[-1]] for amounts, direction in self.tilts)
            bounds = np.cumsum(self.own[self.learner, steps[-1]] * np.exp(odds), axis=1)
            steps.append((self.rng.random((len(bounds), 1)) * bounds[:, -1:] > bounds).sum(axis=1))
        times = None if later is None else np.repeat(np.datetime64(DAY, "us") - ~later * 10**11, LENGTH)
        names = [f"a{action:03}" for action in range(self.own.shape[1])]
        lengths = np.full(len(self.learner), LENGTH)
        made = sequences_from_codes(
            np.transpose(steps).ravel(), lengths, names, learners=self.learner, times=times
        )
        for name, values in attributes.items():
            made.log.learners[name] = values
        return made


def two_groups(learners, effect, rng, first=0.5, sessions=(SESSIONS, SESSIONS)):
    group = np.arange(learners) < first * learners
    study = Class(learners, rng, sessions=np.where(group, *sessions))
    study.tilt(effect * group[study.learner])
    return study.sessions(group=group), {"by": "group"}


def busy_minority(learners, effect, rng):
    return two_groups(learners, effect, rng, 0.3, (16, 3))


def quiet_minority(learners, effect, rng):
    return two_groups(learners, effect, rng, 0.3, (3, 16))


def trend(learners, effect, rng, split="none"):
    """Those with higher grades are also the busier."""
    grade = rng.normal(size=learners)
    study = Class(learners, rng, sessions=SESSIONS * np.exp(0.4 * grade))
    study.tilt(effect / 2 * grade[study.learner])
    return study.sessions(grade=grade), {"by": "grade", "split": split}


def trend_cut_in_halves(learners, effect, rng):
    return trend(learners, effect, rng, "median")


def confounded(learners, effect, rng):
    gpa, study = rng.normal(size=learners), Class(learners, rng)
    merit = gpa + 1.5 * rng.normal(size=learners)
    group = merit > np.median(merit)
    study.tilt(TRAP * gpa[study.learner])
    study.tilt(effect * group[study.learner])
    return study.sessions(group=group, gpa=gpa), {"by": "group", "adjust": "gpa"}


def teams(learners, effect, rng):
    """The teams are of five, or of two in a small class. Nobody names them as the unit."""
    team = np.arange(learners) // (5 if learners >= 40 else 2)
    study, group = Class(learners, rng), team % 2 == 0
    study.own *= np.exp(TRAP * rng.normal(size=study.own.shape))[team]
    study.tilt(effect * group[study.learner])
    return study.sessions(group=group, team=team), {"by": "group"}


def cohorts(learners, effect, rng):
    """The first group is 70% of one cohort and 30% of another, which is busier and has another map."""
    place, cohort = np.divmod(np.arange(learners), 2)
    group = place % 10 < np.where(cohort, 3, 7)
    study = Class(learners, rng, sessions=np.where(cohort, 16, 8))
    study.tilt(2 * TRAP * cohort[study.learner])
    study.tilt(effect * group[study.learner])
    return study.sessions(group=group, cohort=cohort), {"by": "group", "within": "cohort"}


def experiment(learners, effect, rng):
    """Both groups change, and one of them also grows busier."""
    study, group = Class(learners, rng), np.arange(learners) % 2 == 0
    later = study.later(np.where(group, 0.6, 0.3))
    study.tilt(effect * group[study.learner] * later)
    study.tilt(TRAP * later)
    return study.sessions(later, group=group), {"by": "group", "periods": DAY}


def tasks(learners, effect, rng):
    """The second task is the shorter."""
    study = Class(learners, rng)
    later = study.later(0.25)
    study.tilt(effect * later)
    made = study.sessions()
    made.log.events["task"] = np.repeat(later * 1, LENGTH)
    return made, {"by": "task"}


STUDIES = {
    "Two equal groups": two_groups,
    "30% are five times as busy": busy_minority,
    "30% are a fifth as busy": quiet_minority,
    "A grade, cut in halves": trend_cut_in_halves,
    "The same, `--split none`": trend,
    "`--adjust`, with a confounder": confounded,
    "Teams, found by default": teams,
    "`--within` two unlike cohorts": cohorts,
    "`--by` with `--periods`": experiment,
    "`--by` an event's column": tasks,
}
