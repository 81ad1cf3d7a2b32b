"""The model engine beside hmmlearn and dynamax, and beside other peers' recorded times.

`python -m benchmarks.bench_models peers searches` runs only the parts named at the end of this file.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import learnmap as lm
from benchmarks.bench_compare import book_course
from benchmarks.classes import hidden_class
from benchmarks.simulated_log import simulated_log
from learnmap.pipelines.logs.from_lists import sequences_from_codes
from learnmap.pipelines.models.kernels.em import STEPS_PER_CYCLE, Climbs, climb
from learnmap.pipelines.models.search.racing import Ground
from learnmap.pipelines.models.search.starts import at_random

BOOK = Path(os.environ.get("LEARNMAP_SHARED", Path(__file__).parents[2] / "shared")) / "data" / "book"
WITH_GPA = {"clusters": 3, "covariates": "0 + GPA"}
MIXTURE_HMM = {**WITH_GPA, "states": 2, "one_start_state": True}
# Name, settings, starts, and the seconds of the fastest peer, seqHMM 2.1.1, as recorded on 2 cores.
SEARCHES = [
    ("3 states", {"states": 3}, 51, 9.4),
    ("4 states", {"states": 4}, 101, 42.9),
    ("3 clusters with GPA", WITH_GPA, 51, 4.4),
    ("mixture HMM", MIXTURE_HMM, 101, 29.3),
]
COVARIATES = [
    ("3 states by GPA", {"initial_by": "GPA", "transitions_by": "GPA"}, 182.0),
    ("3 states by step", {"transitions_by": "step"}, 124.0),
]
# Other recorded seconds: seqHMM's on the course, tnapy 0.2.0's and pm4py 2.7.23's.
FOUR_CLUSTERS, ONE_ITERATION, THOUSAND_DRAWS, FIVE_MILLION_EVENTS = 870.0, 0.082, 5.3, 3.6
OPTIMA = [
    ("2 states", {"states": 2}, -3685.985),
    ("3 states", {"states": 3}, -3546.155),
    ("4 states", {"states": 4}, -3534.304),
    ("3 clusters", {"clusters": 3}, -3623.375),
    ("3 clusters with GPA", WITH_GPA, -3614.627),
    ("mixture HMM", MIXTURE_HMM, -3519.243),
]


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The best wall time, and the result."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def show(title: str, rows: list[dict[str, Any]]) -> None:
    print(
        f"## {title}\n\n{pd.DataFrame(rows).to_string(index=False, float_format='{:.3f}'.format)}\n",
        flush=True,
    )


def compilation() -> None:
    program = "from learnmap.pipelines.models.search.compiling import warm_up; warm_up()"
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        run = partial(
            subprocess.run, [sys.executable, "-c", program], env=environment, check=True, capture_output=True
        )
        rows = [{"cache": state, "seconds": timed(run)[0]} for state in ("empty", "filled")]
    show("A new process gets every kernel ready (target with an empty cache: 20 s)", rows)


def against(work: str, seconds: float, peer: str, theirs: float, loglik: float = np.nan) -> dict[str, Any]:
    times = {"learnmap ms": seconds * 1e3, "fastest peer": peer, "its ms": theirs * 1e3}
    return {"work": work, "loglik": loglik, **times, "ratio": round(theirs / seconds)}


def beside_the_fastest(roles: lm.Sequences, course: lm.Sequences) -> None:
    rows, recorded = [], "seqHMM, recorded"
    for name, settings, count, theirs in SEARCHES:
        seconds, fit = timed(partial(lm.fit, roles, starts=count, **settings), repeats=5)
        rows.append(against(f"Roles, {name}, {count} starts", seconds, recorded, theirs, fit.loglik))
    for name, formulas, theirs in COVARIATES:
        seconds, fit = timed(partial(lm.fit, roles, states=3, **formulas), repeats=3)
        rows.append(
            against(f"Roles, {name}: our search against 20 restarts", seconds, recorded, theirs, fit.loglik)
        )
    for name, starts in (("one start", 1), ("our whole search against its one start", None)):
        seconds, fit = timed(partial(lm.fit, course, clusters=4, starts=starts), repeats=3)
        rows.append(against(f"Course, 4 clusters, {name}", seconds, recorded, FOUR_CLUSTERS, fit.loglik))
    rows += one_iteration("Course", course, 5, {recorded: ONE_ITERATION})
    rows += one_iteration("Roles", roles, 3, {})

    sessions = book_course()
    for name, work in (("permutations", partial(lm.compare, by="Final_grade")), ("bootstraps", lm.intervals)):
        seconds = timed(partial(work, sessions, draws=1_000), repeats=5)[0]
        rows.append(against(f"Course, 1,000 {name}", seconds, "tnapy, recorded", THOUSAND_DRAWS))
    log = simulated_log(5_000_000, 12).sessions().log
    seconds = timed(lambda: lm.markov(log.sessions(gap="15min")).counts, repeats=3)[0]
    rows.append(against("Transitions of 5 million events", seconds, "pm4py, recorded", FIVE_MILLION_EVENTS))
    show("Beside the fastest peer: the whole call, best of 3 or 5; every start runs to convergence", rows)


def default_search(title: str, sequences: lm.Sequences, models: list[Any], seeds: int) -> None:
    rows = []
    for name, settings, target in models:
        runs = [timed(partial(lm.fit, sequences, seed=seed, **settings)) for seed in range(seeds)]
        seconds, logliks = [run[0] for run in runs], np.array([run[1].loglik for run in runs])
        rows.append(
            {"model": name, "target": target, "reached": f"{(logliks > target - 1e-3).sum()}/{seeds}"}
            | {
                "worst": logliks.min(),
                "best": logliks.max(),
                "median s": np.median(seconds),
                "slowest s": max(seconds),
            }
        )
    show(title, rows)


def hmmlearn_model(states: int, **settings: Any) -> Any:
    from hmmlearn.hmm import CategoricalHMM

    return CategoricalHMM(states, implementation="scaling", **settings)


def dynamax_iteration(sequences: lm.Sequences, states: int) -> float:
    """dynamax takes no unequal lengths, so such a log is given to it as one long sequence."""
    import jax

    jax.config.update("jax_enable_x64", True)
    from dynamax.hidden_markov_model import CategoricalHMM

    rows = len(sequences) if np.ptp(sequences.lengths) == 0 else 1
    batch = jax.numpy.asarray(sequences.codes.reshape(rows, -1, 1))
    model = CategoricalHMM(states, 1, len(sequences.actions))
    parameters, properties = model.initialize(jax.random.PRNGKey(0))
    state = model.initialize_m_step_state(parameters, properties)

    @jax.jit
    def iterate(current: Any) -> Any:
        statistics, _ = jax.vmap(lambda one: model.e_step(current, one))(batch)
        return model.m_step(current, properties, statistics, state)[0]

    return timed(lambda: jax.block_until_ready(iterate(parameters)), repeats=6)[0]


def iteration_seconds(fit: lm.Fit, *, starts: int, cycles: int) -> float:
    shape = fit.model.shape
    climbs = Climbs.begin(at_random(shape, fit.model.vector, starts, np.random.default_rng(0)))
    ground = Ground(fit.data.units_for(shape), fit.data.pooled_weights())
    work = partial(climb, shape, *ground.to_climb(shape), climbs, cycles, -1.0)
    return timed(work, repeats=3)[0] / (starts * cycles * STEPS_PER_CYCLE)


def one_iteration(
    name: str, sequences: lm.Sequences, states: int, recorded: dict[str, float]
) -> list[dict[str, Any]]:
    """On one core. Starts climb eight at a time, so one alone takes as long as eight."""
    peer = partial(hmmlearn_model, states, n_iter=5, tol=-np.inf, random_state=0)
    peers = recorded | {
        "hmmlearn": timed(lambda: peer().fit(sequences.codes[:, None], sequences.lengths), repeats=3)[0] / 5,
        "dynamax": dynamax_iteration(sequences, states),
    }
    fit, fastest = lm.fit(sequences, states=states), min(peers.items(), key=lambda one: one[1])
    return [
        against(
            f"{name}, {states} states, one EM iteration {how}",
            iteration_seconds(fit, starts=starts, cycles=5),
            *fastest,
        )
        for how, starts in (("for each start of a search", 16), ("of a lone start", 1))
    ]


def beside_hmmlearn(roles: lm.Sequences) -> None:
    count, arguments = 3, (roles.codes[:, None], roles.lengths)
    peers = [hmmlearn_model(3, n_iter=1000, tol=3.5e-7, random_state=seed) for seed in range(count)]
    theirs = timed(lambda: [peer.fit(*arguments) for peer in peers])[0] / count * 51
    ours = timed(partial(lm.fit, roles, states=3, starts=51), repeats=5)[0]
    row = {
        "learnmap s": ours,
        f"hmmlearn s (scaled from {count} starts)": theirs,
        "ratio": round(theirs / ours),
    }
    show("Roles, 3 states, 51 starts to the same tolerance", [row])


def growth() -> None:
    rows, random, course = [], np.random.default_rng(1), book_logs()[1]
    for name, settings in (("5 states", {"states": 5}), ("4 clusters", {"clusters": 4})):
        model = lm.fit(course, **settings).model
        for events in (50_000, 500_000, 5_000_000):
            log = model.simulate(random.choice(course.lengths, int(events / course.lengths.mean())))
            seconds, fit = timed(partial(lm.fit, log, **settings))
            row = {
                "model": name,
                "events": events,
                "default s": seconds,
                "over truth": fit.loglik - model.score(log).loglik,
            }
            row["ns/event/iteration"] = iteration_seconds(fit, starts=8, cycles=1) / events * 1e9
            for count in (16, 1000):
                tracemalloc.start()
                lm.fit(log, starts=count, time_limit=1, **settings)
                row[f"MB, {count} starts"] = tracemalloc.get_traced_memory()[1] >> 20
                tracemalloc.stop()
            rows.append(row)
    show("Logs simulated from the course's models", rows)


def leave_one_out(course: lm.Sequences) -> None:
    random = np.random.default_rng(1)
    drawn = lm.fit(course, states=5).model.simulate([54] * 56)
    pauses = random.choice([10, 120, 400], len(drawn.codes), p=[0.93, 0.05, 0.02]).astype("timedelta64[s]")
    times = np.datetime64("2024-01-01", "us") + pauses.cumsum()
    log = sequences_from_codes(
        drawn.codes, drawn.lengths, drawn.actions, learners=np.arange(56) // 4, times=times
    )
    search = partial(lm.fit, log, states=range(2, 10), channels=["action", "pace"], folds="leave-one-out")
    seconds, selection = timed(search)
    row = {"seconds": seconds, "true states": 5, "chosen": len(selection.best.model.states())}
    show("2 to 9 states, leaving out each of 14 learners: 3,024 simulated events, action and pace", [row])


def proposals() -> None:
    rows, classes = [], 8
    for events, likeness in product((3_000, 40_000), (None, 15)):
        random, found = np.random.default_rng(7), []
        for states in np.resize([2, 3, 4, 5], classes):
            sessions = hidden_class(states, events, random, likeness=likeness)
            selection = lm.fit(sessions, states=range(2, 7))
            found.append(
                [len(fit.model.states()) - states for fit in (selection.best, lm.propose_states(selection))]
            )
        row = {"events": events, "learners differ": bool(likeness)}
        for name, errors in zip(("BIC", "proposed"), np.transpose(found), strict=True):
            row[name] = f"{(errors < 0).sum()} / {(errors == 0).sum()} / {(errors > 0).sum()}"
        rows.append(row)
    show(f"Too few / right / too many of 2 to 6 states, in {classes} classes simulated with 2 to 5", rows)


def agreement() -> None:
    print("## seqHMM's oracles to 1e-9, enumeration, hmmlearn, and a million steps\n", flush=True)
    tests = [Path(__file__).parents[1] / f"tests/models/test_{name}.py" for name in ("oracles", "inference")]
    subprocess.run([sys.executable, "-m", "pytest", "-q", *tests], check=True)
    print()


def coverage() -> None:
    """A learner keeps one habit, so a model of their several sequences needs robust errors."""
    truth, classes, learners, rows = np.array([-0.7, 1.0]), 400, 300, []
    table = pd.DataFrame({"x": np.random.default_rng(classes).normal(size=learners)})
    parameters = lm.Parameters(
        initial=[0.4, 0.3, 0.3],
        transitions=[0.4 * np.eye(3) + 0.2, np.full((3, 3), 1 / 3)],
        coefficients=np.column_stack([np.zeros(2), truth]),
    )
    like = lm.sequences(["abc"] * learners, attributes=table)
    model = lm.make_model(like, parameters, clusters=2, covariates="x", per="learner")
    for each in (1, 5):
        owners, covered = np.repeat(np.arange(learners), each), {"full": [], "conditional": []}
        for seed in range(classes):
            log = model.simulate([15] * len(owners), learners=owners, attributes=table, seed=seed)
            fit = lm.fit(log, clusters=2, covariates="x", starts=4)
            staying = max(fit.model.clusters, key=lambda cluster: np.trace(fit.transitions(cluster)))
            for errors, hits in covered.items():
                found = fit.coefficients(errors=errors, reference=staying)
                hits.append((found["low"] < truth) & (truth < found["high"]))
        rows.append({"sequences per learner": each} | {name: np.mean(hits) for name, hits in covered.items()})
    show(f"Coverage of 95% intervals, in {classes} simulated classes of {learners} learners", rows)


def peers() -> None:
    roles, course = book_logs()
    beside_hmmlearn(roles)
    beside_the_fastest(roles, course)


def searches() -> None:
    roles, course = book_logs()
    default_search("Roles: the default search", roles, OPTIMA, seeds=10)
    targets = [("4 clusters", {"clusters": 4}, -114430.0), ("5 states", {"states": 5}, -123821.1)]
    default_search("The course: the default search (targets: 3 s and 4 s)", course, targets, seeds=5)
    seconds, selection = timed(partial(lm.fit, book_course(), states=range(2, 10)))
    counts = [len(fit.model.states()) for fit in (selection.best, lm.propose_states(selection))]
    show("2 to 9 states on Events.xlsx", [{"seconds": seconds, "by BIC": counts[0], "proposed": counts[1]}])
    leave_one_out(course)


def book_logs() -> tuple[lm.Sequences, lm.Sequences]:
    return (
        lm.read_log(BOOK / "simulated_roles.csv").sessions(),
        lm.read_log(BOOK / "LMS_data_wide.xlsx", max_length=48).sessions(),
    )


if __name__ == "__main__":
    parts = (compilation, agreement, coverage, searches, proposals, growth, peers)
    for part in parts:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
