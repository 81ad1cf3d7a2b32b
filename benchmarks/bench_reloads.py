"""How long a visitor waits for the demo's map while another reloads Robustness 18 times on a 47 MB log."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.simulated_log import simulated_log
from benchmarks.visiting import Visitor, browser_session, hosted_server, jobs_on_board, until

EVENTS, RELOADS = 1_250_000, 18
PAGE = "/compare/robustness"


def main():
    with tempfile.TemporaryDirectory() as folder:
        data, (log, grades) = Path(folder, "data"), simulated_log(EVENTS).write(folder)
        with hosted_server(data, None, web_processes=1, host_mb=4_000, read_seconds=120) as (_, url):
            impatient, other = browser_session(), Visitor(browser_session(), url)
            tabs = [Visitor(impatient, url) for _ in range(RELOADS)]
            project = tabs[0].upload(log, grades)
            other.open("/map", "demo")
            began, waits = time.perf_counter(), []
            with ThreadPoolExecutor(RELOADS) as pool:
                reloads = [pool.submit(tab.open, PAGE, project) for tab in tabs]
                most_jobs = 0
                while (jobs := jobs_on_board(data, "owner != 'demos' AND status != 'failed'")) or not all(
                    one.done() for one in reloads
                ):
                    most_jobs = max(most_jobs, len(jobs))
                    waits.append(other.open("/map", "demo").elapsed.total_seconds())
                    time.sleep(0.3)
            until(lambda: "comparison was repeated" in tabs[0].open(PAGE, project).text)
            print(f"A log of {log.stat().st_size / 1e6:.0f} MB: {most_jobs} job for {RELOADS} reloads.")
            print(f"The result was there after {time.perf_counter() - began:.1f} s.")
            print(f"The other visitor waited {np.median(waits):.2f} s (median), {max(waits):.2f} s at most.")


if __name__ == "__main__":
    main()
