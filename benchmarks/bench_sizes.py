"""Every feature on simulated logs of every size, through the library and the command line.

    python -m benchmarks.bench_sizes --features map compare --sizes 100000 1000000 --interfaces library

Each cell is a fresh process. A command is timed whole. A library call is timed from sessions in memory,
with the imports that it needs, except `read`, which starts from the files. Memory is the process's peak.
With no option, a cross-section runs; naming sizes, actions or shapes runs every combination of those named.
"""

import argparse
import itertools
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# This process imports nothing heavy, because a child starts with its parent's peak memory on record.
SIZES, ACTIONS, SHAPES = (3_000, 100_000, 1_000_000, 10_000_000), (5, 30, 200), ("short", "long")
INTERFACES = ("library", "command")
MOST_GROWTH = 12
ROBOT_CODES = ("BA", "CR", "BU", "SA", "BR", "D", "VS", "VE", "SR")
PATH = ["Action 001", "Action 002", "Action 003", "Action 004"]
NO_SEARCHES = "[clusters]\nskip = true\n[states]\nskip = true\n"


class Feature(NamedTuple):
    library: str | None
    command: str | None = None
    searches: bool = False  # for a model, which takes most of any run


FEATURES = {
    "read": Feature("read()", "inspect"),
    "filter": Feature("log.filter(start='2024-01-09', attributes=[GROUP]).sessions()"),
    "map": Feature("lm.markov(sessions).save('map.svg')", "map -o map.svg"),
    "compare": Feature("lm.compare(sessions, by='grade')", "compare --by grade"),
    "outcomes": Feature("lm.outcomes(sessions, 'grade').sentences", "outcomes --by grade", True),
    "attention": Feature("lm.attention(log).learners", "attention"),
    "weeks": Feature("lm.weeks(log).paths", "weeks"),
    "tactics": Feature("lm.tactics(sessions).sizes", "tactics"),
    "covariates": Feature("lm.fit(sessions, transitions_by='group').effects", "fit --transitions-by group"),
    "clusters": Feature("lm.fit(sessions, clusters=range(1, 7))", "fit", True),
    "states": Feature("lm.fit(sessions, states=range(2, 6))", "fit --states 2-5", True),
    "activity": Feature("lm.activity(log, mapping='mapping.toml').shares", "activity --mapping mapping.toml"),
    "patterns": Feature("lm.find_patterns(sessions)", "patterns", True),
    "variants": Feature("lm.variants(sessions)"),
    "flowchart": Feature("lm.discover(sessions).save('flowchart.svg')"),
    "conformance": Feature(f"lm.conformance(sessions, {PATH}).learners"),
    "report": Feature(
        "lm.analyse(log, by='grade').save_report('report.html')", "report --by grade", searches=True
    ),
    "report-no-models": Feature(
        "lm.analyse(log, by='grade', recipe='quick.toml').save_report('report.html')",
        "report --by grade --recipe quick.toml",
    ),
    "workbook": Feature("lm.analyse(log, recipe='quick.toml').save_tables('tables.xlsx')"),
    "csv": Feature(
        "lm.analyse(log, recipe='quick.toml').save_tables('tables')",
        "report --recipe quick.toml --tables tables",
    ),
    "events-csv": Feature(None, "activity --mapping mapping.toml -o labelled.csv"),
    "xes": Feature("lm.save_xes(sessions, 'log.xes.gz')"),
}
PROGRAM = """
import pathlib, sys, time
import learnmap as lm

GROUP = dict(column="group", values=["A"])
read = lambda: lm.read_log("events.csv", learners="grades.csv").sessions()
if sys.argv[1] != "read()":
    sessions = read()
    log = sessions.log
wall, cpu = time.perf_counter(), time.process_time()
try:
    exec(sys.argv[1])
except lm.LearnmapError as refusal:
    print(refusal, file=sys.stderr)
    sys.exit(2)
pathlib.Path("seconds").write_text(f"{time.perf_counter() - wall} {time.process_time() - cpu}")
"""


class Log(NamedTuple):
    shape: str
    actions: int
    events: int


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.2f} s ({self.cpu:.2f}), {self.megabytes:,.0f} MB"


def run_python(*arguments, folder=None, limit=0):
    """A fresh process's cost, its exit code, and the last line of its errors. 0 seconds is no limit."""
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.alarm(limit),
    ) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
    return cost, os.waitstatus_to_exitcode(status), errors.strip().rpartition("\n")[2]


def prepare(log, folder, seed):
    options = [f"--{name}={value}" for name, value in (log._asdict() | {"seed": seed}).items()]
    command = [sys.executable, "-m", "benchmarks.simulated_log", folder, *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    codes = zip(range(1, log.actions + 1), itertools.cycle(ROBOT_CODES))
    mapping = "".join(f'"Action {number:03}" = "{code}"\n' for number, code in codes)
    Path(folder, "mapping.toml").write_text("[actions]\n" + mapping)
    Path(folder, "quick.toml").write_text(NO_SEARCHES)


def measure(feature, interface, folder, limit):
    """A `Cost`, or words on why there is none."""
    if interface == "library":
        arguments = ["-c", PROGRAM, feature.library]
    else:
        arguments = ["-m", "learnmap", *feature.command.split(), "events.csv", "--learners", "grades.csv"]
    cost, code, error = run_python(*arguments, folder=folder, limit=limit)
    if code == -signal.SIGALRM:
        return f"over the limit of {limit} s"
    if code:
        return f"{'refused' if code == 2 else 'FAILED'} after {cost.wall:.0f} s: {error[:80]}"
    if interface == "library":
        return Cost(*map(float, Path(folder, "seconds").read_text().split()), cost.megabytes)
    return cost


def chosen_cells(given):
    """Logs in rising size, each with the features and interfaces to time on it."""
    rows = [
        (name, interface)
        for name in given.features
        for interface in given.interfaces
        if getattr(FEATURES[name], interface)
    ]
    if given.all or given.sizes or given.actions or given.shapes:
        shapes = given.shapes or (SHAPES if given.all else ["short"])
        actions = given.actions or (ACTIONS if given.all else [30])
        return {Log(*log): rows for log in itertools.product(shapes, actions, sorted(given.sizes or SIZES))}
    # Searches take most of the time. A command adds the same start-up to one at any size, and a full
    # report is the searches and a report without them.
    quick = [row for row in rows if not FEATURES[row[0]].searches]
    searches = [row for row in rows if row not in quick and row[1] == "library"]
    small, course, *large = (Log("short", 30, size) for size in SIZES)
    cells = {small: rows, course: [row for row in rows if row in quick + searches]}
    cells |= {log: [row for row in cells[course] if row[0] != "report"] for log in large}
    for shape, actions in (("short", 5), ("short", 200), ("long", 30)):
        cells[Log(shape, actions, 100_000)] = [row for row in searches if row[0] in ("clusters", "states")]
        cells[Log(shape, actions, 1_000_000)] = [row for row in quick if row[1] == "library"]
    return {log: rows for log, rows in cells.items() if rows}


def growth(smaller, larger, ratio):
    """Of time and of memory, scaled to a tenfold step."""
    if not (isinstance(smaller, Cost) and isinstance(larger, Cost)):
        return "-"
    steps = math.log10(ratio)
    factors = [(larger[field] / smaller[field]) ** (1 / steps) for field in (0, 2)]
    return " / ".join(f"**{one:.1f}**" if one > MOST_GROWTH else f"{one:.1f}" for one in factors)


def print_table(title, heads, lines):
    print(f"\n{title}\n")
    for cells in (["Feature", "Through", *heads], ["---"] * (len(heads) + 2), *lines):
        print("| " + " | ".join(map(str, cells)) + " |")


def print_tables(results):
    print("Seconds on the clock (and of CPU), and peak memory. Growth is of time / memory for each")
    print(f"tenfold step, in bold above {MOST_GROWTH}. A dash is a cell that was not chosen.")
    for (shape, actions), logs in itertools.groupby(sorted(results), key=lambda log: log[:2]):
        sizes = {log.events: results[log] for log in logs}
        lines = []
        for row in dict.fromkeys(row for cells in sizes.values() for row in cells):
            costs = {size: cells.get(row, "-") for size, cells in sizes.items()}
            steps = [growth(costs[a], costs[b], b / a) for a, b in itertools.pairwise(costs)]
            lines.append([*row, *costs.values(), ", ".join(steps)])
        heads = [*(f"{size:,} events" for size in sizes), "Growth"]
        print_table(f"{actions} actions, {shape} sessions", heads, lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--sizes", nargs="+", type=int)
    parser.add_argument("--actions", nargs="+", type=int)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES)
    parser.add_argument("--all", action="store_true", help="every size, number of actions and shape")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=int, default=50, help="seconds for one cell, reading included")
    given = parser.parse_args()

    results, stopped = {}, set()
    for log, rows in sorted(chosen_cells(given).items()):
        results[log] = cells = {}
        with tempfile.TemporaryDirectory() as folder:
            prepare(log, folder, given.seed)
            for row in rows:
                if (log[:2], row) in stopped:
                    cells[row] = "not run, as the size before was over"
                    continue
                cells[row] = measure(FEATURES[row[0]], row[1], folder, given.limit)
                print(*log, *row, cells[row], file=sys.stderr, flush=True)
                if str(cells[row]).startswith("over"):
                    stopped.add((log[:2], row))
    print_tables(results)


if __name__ == "__main__":
    main()
