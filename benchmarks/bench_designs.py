"""False alarms and power under every design, on simulated studies and on real courses.

`python -m benchmarks.bench_designs 20`, `60`, `300`, `courses`, `wide` or `speed` runs one part.
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd

import learnmap as lm
from benchmarks import calibration
from benchmarks.bench_compare import DATA
from benchmarks.classes import planted, random_map
from benchmarks.studies import STUDIES
from learnmap.pipelines.inference.outcomes.outcomes import outcomes_of

EFFECTS = {20: 0.4, 60: 0.2, 300: 0.1}  # the spread of the change in log odds
RUNS = {20: 200, 60: 200, 300: 100}
POWER_RUNS, SHUFFLES, OUTCOME_SHUFFLES = 40, 200, 50


def simulated(learners):
    rng = np.random.default_rng(learners)
    print(f"{learners} learners: false alarms in {RUNS[learners]} runs, and power in {POWER_RUNS}")
    for name, study in STUDIES.items():
        alarms = calibration.share_found(study, learners, 0, RUNS[learners], rng)
        power = calibration.share_found(study, learners, EFFECTS[learners], POWER_RUNS, rng)
        print(f"  {name}: {alarms:.1%}, {power:.0%}", flush=True)


def courses():
    rng, folder = np.random.default_rng(0), DATA / "courses"
    dublin = lm.read_log(folder / "dublin_log.csv.gz", learners=folder / "dublin_grades.csv", year=2018)
    gradebooks = [folder / f"two_cohorts_grades_{number}.csv" for number in (1, 2)]
    cohorts = lm.read_log(folder / "two_cohorts_log.csv.gz", learners=gradebooks)
    designs = {"halves": {}, "trend": {"split": "none"}, "adjusted": {"adjust": "activity"}}
    print(f"Real courses: false alarms in {SHUFFLES} shuffles of the grades")
    for name, log, grade, more in (
        ("Dublin", dublin, "Overall", {"change": {"periods": "2018-03-15"}}),
        ("Two cohorts", cohorts, "Result", {"within": {"within": "Cohort"}}),
    ):
        sessions, outcome = log.sessions(), log.learners[grade].dropna()
        for design, options in (designs | more).items():
            alarms = calibration.shuffled_alarms(sessions, outcome, options, SHUFFLES, rng)
            print(f"  {name}, {design}: {alarms:.1%}")
        found = []
        for seed in range(OUTCOME_SHUFFLES):
            log.learners[grade] = pd.Series(rng.permutation(outcome), outcome.index)
            result = outcomes_of(sessions, grade, seed=seed)
            found.append((result.measures["significant"].any(), bool(result.order and result.order.low > 0)))
        measure, order = np.mean(found, axis=0)
        print(
            f"  {name}, outcomes in {OUTCOME_SHUFFLES}: any measure {measure:.1%}, order {order:.1%}",
            flush=True,
        )


def wide():
    def diffuse(actions, share, rng):
        usual = random_map(actions, rng)
        return (1 - share) * usual + share * random_map(actions, rng), usual

    def one_edge(rng):
        usual = np.full((8, 8), 1 / 8)
        return planted(usual, 0.08), usual

    rng = np.random.default_rng(0)
    print("Power with 60 learners: ours, and that of the G statistic")
    for name, maps, runs in (
        ("8 actions, diffuse", partial(diffuse, 8, 0.06), 250),
        ("40 actions, diffuse", partial(diffuse, 40, 0.125), 150),
        ("150 actions, diffuse", partial(diffuse, 150, 0.26), 80),
        ("8 actions, one edge", one_edge, 150),
    ):
        ours, plain = calibration.power_beside_g(maps, runs, rng)
        print(f"  {name}, {runs} runs: {ours:.0%}, {plain:.0%}", flush=True)


def speed():
    rng = np.random.default_rng(0)
    for name, study in STUDIES.items():
        sessions, options = study(1_000, 0.2, rng)
        start = time.process_time()
        lm.compare(sessions, **options)
        print(f"  {name}, {len(sessions.codes):,} events: {time.process_time() - start:.2f} s", flush=True)


if __name__ == "__main__":
    parts = {str(size): partial(simulated, size) for size in EFFECTS}
    parts |= {"courses": courses, "wide": wide, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()
    print(f"{time.process_time():.0f} s of CPU")
