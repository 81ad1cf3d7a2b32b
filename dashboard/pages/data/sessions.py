"""Where sessions are cut, and how long they may be."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, callback

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import card, lead, row, wide
from learnmap.dashboard.pages.data.editing import change, setting
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.figures.charts.pause_histogram import pause_histogram
from learnmap.pipelines.logs.sequences import parse_gap, pauses
from learnmap.pipelines.logs.wording import counted

USUAL_GAPS = (
    "1min",
    "5min",
    "10min",
    "15min",
    "20min",
    "30min",
    "45min",
    "60min",
    "120min",
    "1440min",
    "none",
)


def render(scope: Scope) -> list[Any]:
    log, lengths = scope.whole, scope.sessions.lengths
    recipe = log.recipe
    limits = [
        dmc.NumberInput(
            **setting(name, value),
            label=label,
            placeholder="No limit",
            min=1,
            allowDecimal=False,
            debounce=700,
            w=230,
        )
        for name, label, value in (
            ("min_length", "Leave out sessions shorter than", recipe.min_length),
            ("max_length", "Cut sessions after (events)", recipe.max_length or ""),
        )
    ]
    sentence = (
        f"There are {counted(len(lengths), 'session')}. "
        f"A typical one has {counted(int(np.quantile(lengths, 0.5, method='lower')), 'event')}, "
        f"and the longest has {lengths.max():,}."
    )
    if log.clock == "steps":
        return [
            lead(f"{sentence} This log has steps but no times, so pauses cannot cut it."),
            card(row(*limits)),
        ]
    gap = parse_gap(str(recipe.gap))
    options = {
        one: "Never" if one == "none" else one.replace("min", " min")
        for one in (*USUAL_GAPS, str(recipe.gap))
    }
    figure = pause_histogram(
        pauses(log.events), None if gap is None else float(gap / np.timedelta64(1, "s")), dark=scope.dark
    )
    return [
        lead(sentence),
        card(
            wide(chart(figure, "pauses", id="pauses"), 560, "Pauses between events"),
            row(
                dropdown(
                    options,
                    **setting("gap", recipe.gap),
                    label="Start a new session after a pause of",
                    className="setting-gap",
                    w=260,
                ),
                *limits,
            ),
            title="When does a session end?",
            about=(
                "Short pauses belong to one sitting, and long ones lie between sittings. "
                "A good cut is in the dip between the two. Click a bar to cut there."
            ),
        ),
    ]


@callback(Input("pauses", "clickData"), SCOPE, prevent_initial_call=True)
def cut_at_bar(click: dict[str, Any] | None, scope: ScopeData) -> None:
    if click:
        change(Scope.of(scope), gap=click["points"][0]["customdata"])
