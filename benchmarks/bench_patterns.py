"""Patterns: time and memory on a course's log, held-out loss, and recovery of planted processes.

Add `--flora` to run the 512-dimension preset too, which takes minutes.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score

from learnmap.pipelines.logs.demo.essay import PLANTED, demo_essay
from learnmap.pipelines.logs.from_lists import sequences_from_codes
from learnmap.pipelines.patterns.discovery import find_patterns

SHARED = Path(os.environ.get("LEARNMAP_SHARED", Path(__file__).parents[2] / "shared"))
# Three ways through the same four actions.
ROUTINES = np.array([[0, 1, 2, 3], [0, 3, 2, 1], [0, 2, 1, 3]])


def same_actions_in_other_orders(seed, learners=40, episodes=12):
    """Simulated processes that counts of actions cannot tell apart, with a tenth of the actions astray."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(12, 30, learners * episodes)
    process = np.repeat(rng.integers(len(ROUTINES), size=len(lengths)), lengths)
    codes = ROUTINES[process, np.arange(len(process)) % 4]
    return sequences_from_codes(
        np.where(rng.random(len(codes)) < 0.1, rng.integers(4, size=len(codes)), codes),
        lengths.reshape(learners, episodes).sum(axis=1),
        ["Read", "Note", "Write", "Check"],
        columns=pd.DataFrame({PLANTED: process}),
    )


def recovery(found):
    """Adjusted mutual information with each window's commonest planted process.

    Ours; that of k-means on counts of actions with the same k; and with the true number of processes.
    """
    sequences, (position, _) = found.trace.sequences, found.sample.grid()
    planted, processes = pd.factorize(sequences.log.events[PLANTED].iloc[sequences.rows])
    truth = np.eye(len(processes))[planted[position]].sum(axis=1).argmax(axis=1)
    counts = np.eye(len(sequences.actions))[sequences.codes[position]].sum(axis=1)
    by_counts = (
        KMeans(k, n_init=10, random_state=0).fit_predict(counts) for k in (len(found.table), len(processes))
    )
    return [adjusted_mutual_info_score(truth, labels) for labels in (found.pattern.codes, *by_counts)]


def on_the_course(*options):
    command = [
        sys.executable,
        "-m",
        "learnmap",
        "patterns",
        SHARED / "data/book/Events.xlsx",
        "--json",
        *options,
    ]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        result = json.loads(run.stdout.read())
        *_, usage = os.wait4(run.pid, 0)
    chains = ", ".join(f"{loss:.3f}" for loss in result["markov_losses"].values())
    print(
        f"Events.xlsx {' '.join(options) or 'by default'}: {time.perf_counter() - began:.0f} s "
        f"({usage.ru_utime + usage.ru_stime:.0f} s of CPU), {usage.ru_maxrss / 1e6:.2f} GB; "
        f"held-out loss {result['held_out_loss']:.3f}, chains of order 1 to 3 {chains}; "
        f"{result['clusters']} clusters, silhouette {result['silhouette']:.2f}",
        flush=True,
    )


if __name__ == "__main__":
    on_the_course()
    on_the_course("--merge-repeats")
    if "--flora" in sys.argv:
        on_the_course("--preset", "flora")
    simulations = {
        "Simulated essay task, 7 processes": lambda seed: demo_essay(seed).sessions(),
        "Simulated, 3 processes that differ only in order": same_actions_in_other_orders,
    }
    for name, simulate in simulations.items():
        for seed in (4, 5, 6):
            found = find_patterns(simulate(seed), seed=seed)
            ours, counts, told = recovery(found)
            print(
                f"{name}, seed {seed}: AMI {ours:.2f} with k = {len(found.table)}; counts "
                f"{counts:.2f}, or {told:.2f} when told the true k",
                flush=True,
            )
