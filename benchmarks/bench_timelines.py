"""From sessions in memory to a figure's JSON, on the chapter's sessions and on simulated ones.

The peer is Plotly's own heat map of the same sorted sessions, with a cell for every step.
"""

import os
import time
from pathlib import Path
from timeit import repeat

import numpy as np
import plotly.graph_objects as go

import learnmap as lm
from benchmarks.simulated_log import simulated_log
from learnmap.pipelines.figures.timelines.decoded import decode
from learnmap.pipelines.figures.timelines.learner_rows import timeline_plot
from learnmap.pipelines.figures.timelines.raster import Window
from learnmap.pipelines.figures.timelines.sequence_plots import index_plot
from learnmap.pipelines.figures.timelines.tracks import action_track
from learnmap.pipelines.inference.timelines.row_order import sorted_rows
from learnmap.pipelines.inference.timelines.rows import steps_of

SHARED = Path(os.environ.get("LEARNMAP_SHARED", Path(__file__).parents[2] / "shared"))


def timed(work, runs):
    results = []
    seconds = min(repeat(lambda: results.append(work()), timer=time.process_time, number=1, repeat=runs))
    return seconds, results[-1]


def simulated(actions, events):
    return simulated_log(events, len(actions))._replace(actions=list(actions)).sessions()


def every_cell(sessions, rows):
    cells = np.full((len(sessions), sessions.lengths.max()), np.nan, np.float32)
    cells[np.repeat(np.arange(len(sessions)), sessions.lengths), steps_of(sessions.offsets)] = sessions.codes
    return go.Figure(go.Heatmap(z=cells[rows.order])).to_json()


def measure(title, sessions, model, runs):
    print(f"{title}: {len(sessions):,} sessions, {len(sessions.codes):,} events")

    def line(name, work):
        seconds, result = timed(work, runs)
        size = f", {len(result) / 1e6:.2f} MB" if isinstance(result, str) else ""
        print(f"  {name}: {seconds:.3f} s{size}")
        return result

    actions = action_track(sessions)
    rows = line("sort by start", lambda: sorted_rows(sessions, actions.codes, per="session", sort="start"))
    ours = line("index plot", lambda: index_plot([action_track(sessions)], rows, height=480).to_json())
    peer = line("Plotly, every cell", lambda: every_cell(sessions, rows))
    print(f"  Plotly's figure is {len(peer) / len(ours):.0f} times as large")
    decoded = line("decode 5 states", lambda: decode(model.score(sessions)))
    by_session = line(
        "sort sessions by similarity", lambda: sorted_rows(sessions, decoded.states.codes, per="session")
    )
    by_learner = line(
        "sort learners by similarity", lambda: sorted_rows(sessions, decoded.states.codes, per="learner")
    )
    line("states and actions, by session", lambda: index_plot(decoded.tracks, by_session).to_json())
    for by in ("step", "clock")[: 1 + (sessions.log.clock != "steps")]:
        line(
            f"timelines by {by}",
            lambda by=by: timeline_plot(sessions, decoded.tracks, by_learner, by=by).to_json(),
        )
    close = Window(rows=(10, 30))
    line(
        "zoom to 20 learners",
        lambda: timeline_plot(sessions, decoded.tracks, by_learner, window=close).to_json(),
    )


if __name__ == "__main__":
    print("CPU seconds.")
    chapter = lm.read_log(SHARED / "data/book/LMS_data_wide.xlsx").sessions()
    five = lm.fit(chapter, states=5, starts=1).model
    measure("The chapter's", chapter, five, 3)
    measure("Simulated", simulated(chapter.actions, 100_000), five, 3)
    measure("Simulated", simulated(chapter.actions, 5_000_000), five, 1)
