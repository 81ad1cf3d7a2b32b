"""The flowchart that the inductive miner finds."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, ctx, dcc, html, no_update

from learnmap.dashboard.analyses import (
    change_settings,
    job_of,
)
from learnmap.dashboard.components.chart import drawing_download
from learnmap.dashboard.components.controls import download_menu, dropdown
from learnmap.dashboard.components.parts import card, folded, hint, lead, row
from learnmap.dashboard.jobs import job_panel
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.flowchart import FLOWCHART, FlowchartSettings
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.flowchart import flowchart_picture
from learnmap.pipelines.mining.settings import ACTIONS, MOST_ACTIONS
from learnmap.pipelines.reports.process_files import FORMATS, process_file

PICTURES = {kind: f"{kind.upper()} picture" for kind in ("svg", "pdf", "png")}
SMALLEST_SCALE = 0.7  # a wider picture scrolls
COUNTS = (3, 4, 5, 6, ACTIONS, 10, 12, 16, 20, 30, MOST_ACTIONS)
COVERAGES = (0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1.0)
NOISES = {0.0: "None", 0.1: "Very rare ones", 0.2: "Rare ones", 0.4: "Uncommon ones"}


def render(scope: Scope) -> list[Any]:
    job = job_of(scope, FLOWCHART)
    if (found := job.result()) is None:
        job.start(asked=False)
        text = "A flowchart shows which actions come in order, which are alternatives and which are repeated."
        return [job_panel(job, "Find a flowchart", text, button="Find"), card(_settings(job.settings))]
    items = [
        dmc.MenuItem(title, id={"type": "save-flowchart", "as": kind})
        for kind, title in (PICTURES | FORMATS).items()
    ]
    picture = scope.cached((job.key, scope.dark), lambda: flowchart_picture(found, dark=scope.dark))
    smallest = {"minWidth": round(SMALLEST_SCALE * picture.width)}
    image = html.Img(src=picture.address, alt=f"Flowchart: {found.tree}", style=smallest)
    first, *others = found.sentences
    return [
        lead(first, download_menu(*items)),
        card(
            html.Div(image, className="flowchart", tabIndex=0),
            hint(" ".join(others)),
            _settings(job.settings),
        ),
        dcc.Download(id="flowchart-file"),
    ]


def _settings(mining: FlowchartSettings) -> html.Details:
    def select(name: str, label: str, options: dict[Any, str]) -> dmc.Select:
        value = getattr(mining, name)
        data = dict(sorted(({value: str(value)} | options).items()))
        return dropdown(data, id=f"mine-{name}", label=label, value=str(value))

    return folded(
        "More or less detail",
        row(
            select("actions", "Actions", {count: f"The {count} most frequent" for count in COUNTS}),
            select(
                "coverage", "Sessions", {one: f"The {one:.0%} most usual" for one in COVERAGES} | {1.0: "All"}
            ),
            select("noise", "Steps left out as noise", NOISES),
        ),
        hint("Found by pm4py's inductive miner. Fewer sessions give a stricter flowchart, which fewer fit."),
        open=mining != FlowchartSettings(),
    )


@callback(
    *(Input(f"mine-{name}", "value") for name in ("actions", "coverage", "noise")),
    SCOPE,
    prevent_initial_call=True,
)
def change(actions: Any, coverage: Any, noise: Any, data: ScopeData) -> None:
    scope = Scope.of(data)
    if change_settings(scope, FLOWCHART, actions=actions, coverage=coverage, noise=noise):
        job_of(scope, FLOWCHART).start()
        redraw()


@callback(
    Output("flowchart-file", "data"),
    Input({"type": "save-flowchart", "as": ALL}, "n_clicks"),
    SCOPE,
    prevent_initial_call=True,
)
def save_flowchart(clicks: list[int | None], data: ScopeData) -> Any:
    if not any(clicks) or not ctx.triggered_id:
        return no_update
    scope, kind = Scope.of(data), ctx.triggered_id["as"]
    if (found := job_of(scope, FLOWCHART).result()) is None:
        raise LearnmapError("This flowchart is out of date. Reload the page.")
    content = process_file(found, "svg" if kind in PICTURES else kind, scope.sessions.log)
    if kind in PICTURES:
        return drawing_download(scope, content.decode(), "flowchart", kind)
    return dcc.send_bytes(content, f"flowchart.{kind}")
