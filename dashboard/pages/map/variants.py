"""The ways in which whole sessions go, and the log as XES."""

import gzip
from typing import IO, Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, Output, callback, ctx, dcc, html, no_update

from learnmap.dashboard.analyses import settings_of
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import download_menu, dropdown
from learnmap.dashboard.components.on_request import CHOSEN_FOR_YOU, SETTING, requested
from learnmap.dashboard.components.parts import card, folded, lead, row
from learnmap.dashboard.components.path_list import path_list
from learnmap.dashboard.components.table import MOST_ROWS, table
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.matching import MATCHING
from learnmap.pipelines.figures.palette import action_colours
from learnmap.pipelines.figures.timelines.sections import sectioned_plot
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.mining.variants import about_variants, variants

LISTED = 15
ABOUT_MATCHING = "Ward or PAM clustering on optimal-matching distances, with silhouettes."
XES = {"pseudonyms": "With pseudonyms", "names": "With the learners' names"}


class VariantChoices(Choices):
    stored_as = "variants"

    collapse_repeats: bool = False


def render(scope: Scope) -> list[Any]:
    collapse = scope.chosen(VariantChoices).collapse_repeats
    found = scope.cached(("variants", collapse), lambda: variants(scope.sessions, collapse_repeats=collapse))
    items = [dmc.MenuItem(title, id={"type": "save-xes", "with": kind}) for kind, title in XES.items()]
    numbers = table(
        _titled(found.head(MOST_ROWS)), "variants", total=len(found), whole=lambda: _titled(found)
    )
    return [
        lead(
            about_variants(found),
            download_menu(dmc.MenuLabel("For ProM, Disco or pm4py"), *items, text="Log as XES"),
        ),
        card(
            dmc.Switch(id="collapse-variants", label="Count a run of one action once", checked=collapse),
            _listing(found.head(LISTED), action_colours(scope.sessions.actions)),
            folded("All the numbers", numbers),
        ),
        requested(scope, MATCHING, ABOUT_MATCHING, _clustered, _matching_controls(scope)),
        dcc.Download(id="xes-file"),
    ]


def _clustered(scope: Scope, found: Clusters) -> Any:
    return chart(
        sectioned_plot(found.sequences, found.codes, found.names, dark=scope.dark), "matched-sessions"
    )


def _matching_controls(scope: Scope) -> Any:
    settings = settings_of(scope, MATCHING)
    count = str(settings.count or CHOSEN_FOR_YOU)
    counts = {CHOSEN_FOR_YOU: "By silhouette"} | {
        str(one): str(one) for one in (*range(2, 13), settings.count or 2)
    }
    return row(
        dropdown(
            {"ward": "Ward", "pam": "PAM"},
            **SETTING("matching:method", settings.method),
            label="Method",
            w=110,
        ),
        dropdown(counts, **SETTING("matching:count", count), label="Clusters", w=150),
    )


def _label(action: str | None) -> str:
    return action or "(missing)"


def _titled(found: pd.DataFrame) -> pd.DataFrame:
    steps = [" → ".join(map(_label, one)) for one in found["variant"]]
    return found.assign(variant=steps).rename(columns=str.capitalize)


def _listing(found: pd.DataFrame, colours: dict[str, str]) -> html.Ol:
    amounts = [
        f"{counted(sessions, 'session')} · {counted(learners, 'learner')}"
        for sessions, learners in zip(found["sessions"], found["learners"], strict=True)
    ]
    paths = [list(map(_label, one)) for one in found["variant"]]
    return path_list(paths, found["share"].tolist(), amounts, colours)


@callback(Input("collapse-variants", "checked"), SCOPE, prevent_initial_call=True)
def collapse_repeats(checked: bool, data: ScopeData) -> None:
    if Scope.of(data).change(VariantChoices, collapse_repeats=checked):
        redraw()


@callback(
    Output("xes-file", "data"),
    Input({"type": "save-xes", "with": ALL}, "n_clicks"),
    SCOPE,
    prevent_initial_call=True,
)
def save_xes(clicks: list[int | None], data: ScopeData) -> Any:
    from learnmap.pipelines.reports.xes import xes_pieces

    if not any(clicks):
        return no_update
    names = ctx.triggered_id == {"type": "save-xes", "with": "names"}

    def write(file: IO[bytes]) -> None:
        with gzip.open(file, "wb", compresslevel=3) as packed:
            packed.writelines(xes_pieces(Scope.of(data).sessions, names=names))

    return dcc.send_bytes(write, "log-with-names.xes.gz" if names else "log.xes.gz")
