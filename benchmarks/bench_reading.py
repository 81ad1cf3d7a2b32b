"""From a simulated CSV on disk to its map, each tool in a fresh process, imports included."""

import sys
import tempfile
from pathlib import Path

from benchmarks.bench_sizes import run_python

SIZES = (100_000, 500_000, 5_000_000)
PEER = """
import sys, pandas as pd, pm4py
path, learner, action, time, spelling = sys.argv[1:]
log = pd.read_csv(path)
log[time] = pd.to_datetime(log[time], format=spelling)
log = log.sort_values([learner, time], kind="stable")
starts = (log[learner] != log[learner].shift()) | (log[time].diff() > pd.Timedelta("15min"))
log["session"] = starts.cumsum().astype(str)
pm4py.discover_dfg(pm4py.format_dataframe(log, case_id="session", activity_key=action, timestamp_key=time))
"""
LAYOUTS = {
    "plain table": ("user", "action", "time", "%Y-%m-%d %H:%M:%S"),
    "Moodle export": ("User full name", "Event name", "Time", "%d/%m/%y, %H:%M:%S"),
}


def write_log(path: Path, layout: str, events: int) -> None:
    from pyarrow import csv

    from benchmarks.simulated_log import simulated_log
    from learnmap.pipelines.logs.demo.tactics import CLICKS

    clicks = list(CLICKS.values())[:-2]  # not the teacher's
    log = simulated_log(events, len(clicks))
    csv.write_csv(log.table() if layout == "plain table" else log.moodle_table(clicks), path)


def measure(*arguments: object) -> tuple[float, float]:
    """Wall seconds and peak gigabytes of a Python process."""
    cost, code, error = run_python(*arguments)
    if code:
        raise RuntimeError(f"{arguments[:2]} failed: {error}")
    return cost.wall, cost.megabytes / 1000


def main() -> None:
    print("| Log | Events | File | learnmap | pandas with pm4py | Ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        for layout, columns in LAYOUTS.items():
            for events in SIZES:
                # In a process of its own: a child starts with its parent's peak memory on record.
                measure("-m", __spec__.name, path, layout, events)
                ours = measure("-m", "learnmap", "map", path, "-o", Path(folder, "map.svg"))
                peer = measure("-c", PEER, path, *columns)
                figures = " | ".join(f"{seconds:.1f} s, {memory:.2f} GB" for seconds, memory in (ours, peer))
                size = path.stat().st_size / 1e6
                print(
                    f"| {layout} | {events:,} | {size:,.0f} MB | {figures} | {peer[0] / ours[0]:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        write_log(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
    else:
        main()
