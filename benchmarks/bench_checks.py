"""The checks beside a map: their time on the book's course, and the false alarms of lag analysis."""

import time
from timeit import repeat

import numpy as np

import learnmap as lm
from benchmarks.bench_compare import book_course

CLASSES = 120


def timings():
    sessions = book_course()
    groups, tactics = lm.groups(sessions, "Final_grade"), lm.tactics(sessions)
    works = {
        "The map of tactics, compared": lambda: lm.compare(tactics, by="Final_grade"),
        "Lag sequential analysis": lambda: lm.lag_analysis(sessions),
        "The same without repeats": lambda: lm.lag_analysis(sessions, repeats=False),
        "Stable edges and split halves": lambda: lm.reliability(sessions),
        "The stability of centralities": lambda: lm.centrality_stability(sessions),
        "Centralities, compared": lambda: lm.compare_centralities(groups),
        "Times": lambda: lm.times(sessions),
        "Transitions' times, compared": lambda: lm.compare_times(groups, of="transitions"),
        "Ward, 2 to 6 clusters": lambda: lm.cluster_sequences(sessions),
        "PAM, 2 to 6 clusters": lambda: lm.cluster_sequences(sessions, method="pam"),
    }
    for name, work in works.items():
        print(f"{name}: {min(repeat(work, timer=time.process_time, number=1, repeat=2)):.2f} CPU seconds")


def class_without_order(rng, learners=60, actions=7):
    """Learners differ in their habits and their number of sessions, and act in a random order."""
    habits = rng.dirichlet(4 / np.arange(1, actions + 1), learners)
    owners = np.repeat(np.arange(learners), 1 + rng.lognormal(2, 1, learners).astype(int) % 60)
    lists = [rng.choice(actions, 1 + rng.geometric(0.2), p=habits[one]).tolist() for one in owners]
    return lm.sequences(lists, learners=owners)


def false_alarms():
    rng = np.random.default_rng(0)
    classes = [class_without_order(rng) for _ in range(CLASSES)]
    for repeats in (True, False):
        tables = [lm.lag_analysis(one, repeats=repeats).table for one in classes]
        classical = np.mean([(one["classical"] != "").mean() for one in tables])
        small = np.mean([(one["p"].dropna() <= 0.05).mean() for one in tables])
        flagged = sum((one["by_learner"] != "").any() for one in tables)
        print(
            f"repeats={repeats}: the classical test flags {classical:.1%} of the transitions. "
            f"By learner, p is at most 0.05 for {small:.1%}, and it flags any in {flagged} of {CLASSES}."
        )


if __name__ == "__main__":
    timings()
    false_alarms()
