"""From sessions in memory to a finished map, on simulated logs, beside pm4py's directly-follows graph.

pm4py only counts and times the edges. Our figure also holds the layout, the routes and the markup.
"""

import time
from dataclasses import replace
from timeit import repeat

import pandas as pd
import pm4py

from benchmarks.simulated_log import simulated_log
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.widget import map_markup
from learnmap.pipelines.figures.output.map_files import map_file
from learnmap.pipelines.figures.output.printing import FORMATS
from learnmap.pipelines.models.markov import MarkovModel


def best(work, runs=3):
    return min(repeat(work, timer=time.process_time, number=1, repeat=runs))


def measure(events, actions):
    sessions = simulated_log(events, actions).sessions()
    # `replace` drops what the sessions have cached.
    ours = best(lambda: map_markup(markov_scene(MarkovModel(replace(sessions)))))
    log = sessions.log.events
    table = pd.DataFrame(
        {
            "case:concept:name": log["case"].astype(str),
            "concept:name": log["action"].astype(str),
            "time:timestamp": log["time"].dt.tz_localize("UTC"),
        }
    )
    peer = best(lambda: pm4py.discover_performance_dfg(table), runs=1)
    scene = markov_scene(MarkovModel(sessions))
    files = ", ".join(f"{kind} {best(lambda kind=kind: map_file(scene, kind), 2):.2f} s" for kind in FORMATS)
    print(
        f"{events:,} events, {actions} actions: map {ours:.3f} s, pm4py {peer:.3f} s "
        f"(ratio {peer / ours:.1f}); files: {files}"
    )


if __name__ == "__main__":
    print("CPU seconds.")
    for size in [(100_000, 12), (100_000, 30), (100_000, 200), (5_000_000, 12)]:
        measure(*size)
