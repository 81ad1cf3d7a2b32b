"""The searches that users wait for. Each row runs in a fresh process, with its kernels loaded.

`python -m benchmarks.bench_searches book roles` runs only the rows named in ROWS.
"""

import resource
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import psutil

import learnmap as lm
from benchmarks.bench_compare import book_course
from benchmarks.bench_models import BOOK
from benchmarks.classes import hidden_class
from benchmarks.simulated_log import simulated_log
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.models.search.compiling import warm_up

SEQHMM_101_STARTS = 34.6  # seconds, recorded on the same kind of machine
DASK_NODE = Path(__file__).parents[1] / "tests/models/dask_node.py"


def measured(work, repeats=1):
    """Return the best wall time, its CPU time, and the result."""
    runs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return *min(runs), result


def row(title, target, wall, cpu, remark):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"| {title} | {target} | {wall:.3g} | {cpu:.3g} | {peak:.2f} | {remark} |", flush=True)


def tactics_of(sessions):
    found = Analysis(sessions=sessions).require(CLUSTERS).clusters
    return f"{len(found.sizes)} clusters, stability {found.stability:.2f}"


def states_of(sessions):
    chosen = Analysis(sessions=sessions).require(STATES)
    return f"{len(chosen.names)} states, log-likelihood {chosen.fit.loglik:.1f}, {chosen.worth.verdict}"


def defaults(title, sessions, target, searches=(tactics_of, states_of), repeats=2):
    for search in searches:
        name = search.__name__.removesuffix("_of").capitalize()
        row(f"{name}, {title}", target, *measured(partial(search, sessions), repeats))


def roles():
    sessions = lm.read_log(BOOK / "simulated_roles.csv").sessions()
    wall, cpu, fit = measured(partial(lm.fit, sessions, states=4, starts=101), 5)
    remark = f"{SEQHMM_101_STARTS / wall:.0f} times seqHMM, log-likelihood {fit.loglik:.3f}"
    row("The roles, 4 states, 101 starts", "200 times", wall, cpu, remark)


def dask(title, **settings):
    """Workers have one thread each, and run on this machine."""
    sessions = hidden_class(5, 25_000, np.random.default_rng(0))
    search = partial(lm.fit, sessions, states=range(4, 8), **settings)
    nodes = []
    with ExitStack() as stack:

        def start(*arguments):
            node = subprocess.Popen(
                [sys.executable, "-P", DASK_NODE, *arguments],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
            nodes.append(psutil.Process(node.pid))
            stack.enter_context(node)
            stack.callback(node.kill)
            return node.stdout.readline().strip()

        def worked():
            return np.array([node.cpu_times().user for node in nodes[1:]])

        address, runs, work = start(), [], []
        for _ in range(2):
            start(address)
            lm.fit(sessions, states=2, starts=16, cluster=address)  # every worker loads its kernels
            before = worked()
            runs.append(measured(partial(search, cluster=address)))
            work.append((worked() - before).round(1).tolist())
    (alone, _, first), (wall, cpu, second) = runs
    same = first.table["loglik"].equals(second.table["loglik"])
    remark = f"{alone / wall:.2f} times one worker; the same answer: {same}; workers' CPU: {work}"
    row(f"4 to 7 states on two Dask workers, {title}", "1.7 times", wall, cpu, remark)


ROWS = {
    "book": lambda: defaults("the course", book_course(), "1 s"),
    "100k": lambda: defaults("100,000 events, 30 actions", simulated_log(100_000).sessions(), "3 s"),
    "wide": lambda: defaults(
        "200 actions", simulated_log(100_000, 200).sessions(), "5 s, 0.6 GB", [tactics_of]
    ),
    "5m": lambda: defaults("5 million events", simulated_log(5_000_000).sessions(), "15 s", repeats=1),
    "roles": roles,
    "dask": lambda: dask("32 starts", starts=32),
    "dask-folds": lambda: dask("32 starts and 5 folds", starts=32, folds=5),
}

if __name__ == "__main__":
    if len(sys.argv) == 2:
        warm_up()
        ROWS[sys.argv[1]]()
    else:
        print(
            "| Search | Target | Seconds | CPU seconds | GB | Result |\n|---|---|---|---|---|---|", flush=True
        )
        for name in sys.argv[1:] or ROWS:
            subprocess.run([sys.executable, "-m", __spec__.name, name], check=True)
