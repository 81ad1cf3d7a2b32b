"""Each pattern with its typical windows, to be named or merged."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, ctx, dcc, html

from learnmap.dashboard.components.controls import download_menu
from learnmap.dashboard.components.parts import aria, card, columns, hint, lead
from learnmap.dashboard.components.undo import undoable
from learnmap.dashboard.pages.patterns.found import (
    NAMES,
    PatternChoices,
    fingerprint,
    keep_names,
    names_in,
    patterns_of,
)
from learnmap.dashboard.pages.patterns.mapping import map_button
from learnmap.dashboard.pages.patterns.strips import strip
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.pattern_plots import pattern_colours
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.patterns.describing import LONGEST_NAME
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.reports.tables import csv_bytes


def render(scope: Scope, patterns: Patterns) -> list[Any]:
    edited = fingerprint(patterns) in scope.chosen(PatternChoices).names
    reset = dmc.Button("Start over", id="reset-names", variant="default", size="xs", disabled=not edited)
    files = [
        dmc.MenuItem("The patterns, to label another log (JSON)", id="save-patterns"),
        dmc.MenuItem("This log's labelled stretches (CSV)", id="save-stretches"),
    ]
    menu = download_menu(*files, keepMounted=True)
    colours = pattern_colours(patterns)
    return [
        lead(
            "Look at each pattern's typical windows, give it a name of your "
            "own, and merge those that mean the same.",
            reset,
            menu,
            map_button(),
        ),
        columns(
            *(
                _card(patterns, number, name, colours[name])
                for number, name in enumerate(patterns.table.index)
            )
        ),
        hint("Shares are of the stretches: windows that follow each other through the log without overlap."),
        dcc.Download(id="pattern-file"),
    ]


def _card(patterns: Patterns, number: int, name: str, colour: str) -> html.Section:
    figures = patterns.table.iloc[number]
    cluster = patterns.model.names.index(name)
    facts = f"{figures['share']:.0%} of the log, {counted(int(figures['learners']), 'learner')}"
    title = dmc.TextInput(
        id={"type": "pattern-name", "cluster": cluster},
        value=name,
        debounce=True,
        inputProps={"maxLength": LONGEST_NAME},
        **aria(f"Name of pattern {number + 1}"),
    )
    merge = dmc.Select(
        id={"type": "pattern-merge", "cluster": cluster},
        data=[other for other in patterns.table.index if other != name],
        value=None,
        placeholder="Merge into…",
        size="xs",
        w=130,
        comboboxProps={"width": 280, "position": "bottom-end", "keepMounted": False},
        **aria(f"Merge pattern {number + 1} into"),
    )
    badge = html.Span(number + 1, className="pattern-number", style={"borderColor": colour})
    return card(
        html.Div([badge, title, merge], className="pattern-head"),
        hint(facts),
        *(strip(patterns, window) for window in patterns.typical(name)),
    )


@callback(
    Input(NAMES, "value"),
    Input({"type": "pattern-merge", "cluster": ALL}, "value"),
    SCOPE,
    prevent_initial_call=True,
)
def rename(_names: list[str], _merges: list[str | None], data: ScopeData) -> None:
    """Only the controls that changed count, because the others may be older than the last merge."""
    scope, changed = Scope.of(data), ctx.triggered_prop_ids.values()
    patterns = patterns_of(scope)
    before = patterns.model.names
    after = names_in(patterns, [one for kind in ctx.inputs_list for one in kind if one["id"] in changed])
    if after != before:
        keep_names(scope, patterns, after)
        if len(set(after)) < len(set(before)):
            _offer(scope, patterns, "Merged two patterns.")
        redraw()


@callback(Input("reset-names", "n_clicks"), SCOPE, prevent_initial_call=True)
def reset_names(clicks: int | None, data: ScopeData) -> None:
    if clicks:
        patterns = patterns_of(scope := Scope.of(data))
        keep_names(scope, patterns, None)
        _offer(scope, patterns, "Removed your names and merges.")
        redraw()


def _offer(scope: Scope, before: Patterns, done: str) -> None:
    names = zip(before.model.names, patterns_of(scope).model.names, strict=True)
    offer_undo(scope, done, {"model": fingerprint(before), "names": list(names)})


@undoable("pattern names")
def offer_undo(scope: Scope, lost: dict[str, Any]) -> None:
    """A pattern that has had a name of its own typed since keeps it."""
    patterns = patterns_of(scope)
    if fingerprint(patterns) != lost["model"]:
        raise LearnmapError("The patterns were trained again since. Go back to the earlier settings first.")
    names = patterns.model.names
    restored = (
        before if before != after and (now == after or names.count(now) > 1) else now
        for now, (before, after) in zip(names, lost["names"], strict=True)
    )
    keep_names(scope, patterns, tuple(restored))


@callback(
    Output("pattern-file", "data"),
    Input("save-patterns", "n_clicks"),
    Input("save-stretches", "n_clicks"),
    SCOPE,
    prevent_initial_call=True,
)
def download(model_clicks: int | None, table_clicks: int | None, data: ScopeData) -> Any:
    if not (model_clicks or table_clicks):
        return None
    patterns = patterns_of(Scope.of(data))
    if ctx.triggered_id == "save-patterns":
        return dcc.send_bytes(patterns.model.masked().to_json().encode(), "patterns.json")
    return dcc.send_bytes(csv_bytes(patterns.stretches.table), "stretches.csv")
