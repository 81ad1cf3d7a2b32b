"""Group comparison: speed beside tnapy, and the coverage of intervals.

`python -m benchmarks.bench_compare speed` or `coverage` runs one part.
"""

import os
import sys
import timeit
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

import learnmap as lm
from benchmarks import calibration
from benchmarks.classes import first_against_rest, random_map, simulated_class

DATA = Path(os.environ.get("LEARNMAP_SHARED", Path(__file__).parents[2] / "shared")) / "data"
PEER_DRAWS = 1_000
CLASSES = 200
CALIBRATION_DRAWS = 2_000


def best(work, repeat=5):
    return min(timeit.repeat(work, number=1, repeat=repeat))


def book_course():
    return lm.read_log(DATA / "book" / "Events.xlsx", learners=DATA / "book" / "Results.xlsx").sessions()


def speed():
    import tna

    sessions = book_course()
    result = lm.compare(sessions, by="Final_grade")
    ours = best(lambda: lm.compare(sessions, by="Final_grade"))
    # tnapy takes a padded table, so its sessions are cut at 48 events, as in the Markov chapter.
    models = [
        tna.tna(pd.DataFrame([(one + [None] * 48)[:48] for one in group.sequences.to_lists()]))
        for group in result.groups
    ]
    theirs = best(lambda: tna.permutation_test(*models, iter=PEER_DRAWS, seed=0), 1)
    print(f"Final_grade, {result.draws:,} permutations and bootstrap draws: {ours:.3f} s")
    print(f"tnapy, {PEER_DRAWS:,} permutations: {theirs:.2f} s")
    print(f"Per draw: {theirs / PEER_DRAWS / (ours / result.draws):.0f} times faster")
    for name, work in {
        "quartiles": lambda: lm.compare(sessions, by="Final_grade", split="quartiles"),
        "robustness": lambda: lm.robustness(result),
        "compare_paths": lambda: lm.compare_paths(result.grouping),
    }.items():
        print(f"{name}: {best(work, 3):.3f} s")
    for work in (
        lm.intervals,
        lm.centralities,
        lm.communities,
        lm.long_run,
        lm.order_test,
        lm.frequent_paths,
    ):
        print(f"{work.__name__}: {best(lambda work=work: work(sessions), 3):.3f} s")

    rng = np.random.default_rng(0)
    for learners, actions in ((500, 50), (10_000, 50), (10_000, 200)):
        large = simulated_class([random_map(actions, rng)] * learners, [20] * learners, rng, length=10)
        tracemalloc.start()
        seconds = best(
            lambda large=large, half=learners // 2: lm.compare(large, first_against_rest(large, half)), 1
        )
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(
            f"Simulated, {learners:,} learners, {actions} actions, {len(large.codes):,} events: "
            f"{seconds:.1f} s, {peak:.0f} MB"
        )


def coverage():
    rng, draws = np.random.default_rng(0), CALIBRATION_DRAWS
    courses = {
        name: lm.read_log(DATA / "moodle" / f"{name}.csv").sessions() for name in ("edify_f19", "edify_sp18")
    }
    print("Coverage of 95% intervals with 30 learners")
    for name, sessions in (courses | {"Events.xlsx": book_course()}).items():
        show(f"{name}, edges", [calibration.edge_coverage(sessions, CLASSES, rng, draws=draws)])
        covered = calibration.centrality_coverage(sessions, CLASSES, rng)
        show(f"{name}, {', '.join(covered.index)}", covered)
    for sizes, paired in (((15, 15), False), ((8, 22), False), ((15, 15), True)):
        covered = calibration.difference_coverage(sizes, CLASSES, rng, paired=paired, draws=draws)
        show(f"Simulated differences, {'paired' if paired else f'{sizes[0]} against {sizes[1]}'}", [covered])


def show(name, shares):
    print(f"  {name}: {', '.join(f'{share:.1%}' for share in shares)}", flush=True)


if __name__ == "__main__":
    parts = {"speed": speed, "coverage": coverage}
    for part in sys.argv[1:] or parts:
        parts[part]()
