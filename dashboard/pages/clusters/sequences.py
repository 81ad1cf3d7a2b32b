"""The sequences of each cluster: their mix at each step, each one as a row, and some typical ones."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from dash import html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, hint, lead, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.clusters.current import ClusterChoices, Found
from learnmap.dashboard.pages.clusters.frame import count_switch, swatch, switch
from learnmap.pipelines.figures.palette import NEUTRAL, action_colours
from learnmap.pipelines.figures.timelines.sequence_plots import distribution_plot, index_plot
from learnmap.pipelines.figures.timelines.tracks import Track, action_track
from learnmap.pipelines.inference.timelines.rows import Rows
from learnmap.pipelines.models.similarity.sorting import by_start

PLOTS = {"distribution": "Mix at each step", "index": "One row each"}
ABOUT = {
    "distribution": "Each bar shows what is done at that step, in the sessions that last so long.",
    "index": "Each row is one session, from its first action to its last, sorted by how it starts.",
}
MOST_RUNS = 14


def render(found: Found) -> list[Any]:
    clusters, plot = found.clusters, found.scope.chosen(ClusterChoices).plot
    typical = found.cached(
        "typical", lambda: [sorted(clusters.typical(one).to_lists(), key=len) for one in range(found.count)]
    )
    rows = [
        (name, len(steps), " → ".join(step or "?" for step in steps))
        for name, examples in zip(clusters.names, typical, strict=True)
        for steps in examples
    ]
    return [
        lead(ABOUT[plot]),
        row(count_switch(found), switch("plot", plot, PLOTS, "What the plots show")),
        html.Div([_card(found, one, typical[one]) for one in range(found.count)], className="cluster-grid"),
        card(
            folded(
                "The typical sequences as a table",
                table(pd.DataFrame(rows, columns=["Cluster", "Events", "Sequence"]), "typical-sequences"),
            )
        ),
    ]


def _tracks(found: Found) -> list[Track]:
    fit = found.clusters.fit
    if not fit.model.hidden:
        return [action_track(fit.sequences)]
    from learnmap.pipelines.figures.timelines.decoded import decode
    from learnmap.pipelines.inference.timelines.state_names import state_names

    decoded = decode(fit)
    names = [name for cluster in fit.model.clusters for name in state_names(fit.model, cluster)]
    return [replace(decoded.states, labels=tuple(names)), *decoded.observed]


def _card(found: Found, cluster: int, typical: list[list[str | None]]) -> html.Section:
    clusters, plot, dark = found.clusters, found.scope.chosen(ClusterChoices).plot, found.scope.dark
    head = html.Div([swatch(found, cluster), html.H2(clusters.names[cluster])], className="card-head")
    if not typical:
        return html.Section([head, hint("Nothing is most likely to belong here.")], className="card cluster")

    def draw() -> Any:
        kept = np.repeat(clusters.codes == cluster, clusters.sequences.lengths)
        tracks = [track.select(kept) for track in found.cached("tracks", lambda: _tracks(found))]
        offsets = clusters.members(cluster).offsets
        if plot == "distribution":
            return distribution_plot(tracks, offsets, height=170, dark=dark)
        return index_plot(
            tracks, Rows(offsets=offsets, order=by_start(tracks[0].codes, offsets)), height=240, dark=dark
        )

    colours = action_colours(clusters.sequences.actions)
    figure = chart(found.cached((plot, cluster, dark), draw), f"cluster-{cluster + 1}-{plot}")
    examples = html.Ul([_chain(steps, colours) for steps in typical], className="typical")
    return html.Section([head, figure, html.H3("Typical sessions"), examples], className="card cluster")


def _chain(steps: list[str | None], colours: dict[str, str]) -> html.Li:
    runs = [(action, len(list(repeats))) for action, repeats in groupby(steps)]
    chips = [
        html.Span(
            (action or "?") + f" ×{times}" * (times > 1),
            style={"borderColor": colours.get(action or "", NEUTRAL)},
        )
        for action, times in runs[:MOST_RUNS]
    ]
    rest = sum(times for _, times in runs[MOST_RUNS:])
    return html.Li([*chips, f"and {rest:,} more" if rest else None])
