"""`learnmap report`, the whole command as a user waits for it, on a course and on two large logs."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench_models import BOOK
from benchmarks.bench_sizes import run_python
from benchmarks.simulated_log import simulated_log


def one_session(folder, events):
    log, path = simulated_log(events, 12, "long"), Path(folder, "session.csv")
    times = pd.Timestamp("2024-01-08") + pd.to_timedelta(5 * np.arange(events), "s")
    pd.DataFrame({"user": "a", "time": times, "action": np.array(log.actions)[log.codes]}).to_csv(
        path, index=False
    )
    return path


with tempfile.TemporaryDirectory() as folder:
    events, grades = simulated_log(217_000, 12).write(folder)
    logs = {
        "The course, with grades": [BOOK / "Events.xlsx", "--learners", BOOK / "Results.xlsx"],
        "217,000 simulated events, with grades": [events, "--learners", grades],
        "One simulated session of a million events": [one_session(folder, 1_000_000)],
    }
    report = Path(folder, "report.html")
    for name, files in logs.items():
        cost, code, error = run_python("-m", "learnmap", "report", *files, "-o", report)
        size = f"FAILED: {error}" if code else f"{report.stat().st_size / 1e6:.1f} MB"
        print(f"| {name} | {cost.wall:.1f} s | {size} |")
