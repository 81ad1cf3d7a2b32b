"""Variants, conformance and XES export on a real course, beside pm4py."""

import os
import tempfile
import time
import warnings
from pathlib import Path
from timeit import repeat

import numpy as np
import pandas as pd

import learnmap as lm
from learnmap.pipelines.logs.files.pm4py_extra import load_pm4py

SHARED = Path(os.environ.get("LEARNMAP_SHARED", "../shared"))
PATH = ["Course_view", "Instructions", "Practicals", "Assignment"]


def report(what, ours, theirs):
    mine, peer = (
        min(repeat(work, timer=time.process_time, number=1, repeat=runs))
        for work, runs in ((ours, 3), (theirs, 1))
    )
    print(f"{what}: {mine:.3f} s, pm4py {peer:.3f} s (ratio {peer / mine:.1f})")


def measure(folder):
    pm4py, sessions = load_pm4py("This benchmark"), lm.read_log(SHARED / "data/book/Events.xlsx").sessions()
    table = pd.DataFrame(
        {
            "case:concept:name": np.repeat(np.arange(len(sessions)), sessions.lengths).astype(str),
            "concept:name": np.array(sessions.actions)[sessions.codes],
            "time:timestamp": pd.to_datetime(sessions.times, utc=True),
        }
    )
    net = pm4py.convert_to_petri_net(pm4py.parse_process_tree(f"->({', '.join(map(repr, PATH))})"))
    ours, theirs = [], []
    print(f"CPU seconds on {sessions}")
    report("Variants", lambda: lm.variants(sessions), lambda: pm4py.get_variants(table))
    report(
        "Alignments with a path of four steps",
        lambda: ours.append(lm.conformance(sessions, PATH, allow="nothing").sequences["departures"]),
        lambda: theirs.extend(pm4py.conformance_diagnostics_alignments(table, *net, show_progress_bar=False)),
    )
    print(f"  departures: {ours[0].sum():,}, pm4py {sum(one['cost'] // 10_000 for one in theirs):,}")
    report(
        "XES export",
        lambda: lm.save_xes(sessions, folder / "ours.xes"),
        lambda: pm4py.write_xes(table, str(folder / "theirs.xes"), show_progress_bar=False),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        measure(Path(scratch))
