"""A card for an analysis that few need. It runs, and joins the report, once the user has asked for it."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, callback, ctx, html

from learnmap.dashboard.analyses import analysis_of, change_settings
from learnmap.dashboard.components.analysis_section import with_result
from learnmap.dashboard.components.controls import Settables
from learnmap.dashboard.components.parts import card, folded, hint
from learnmap.dashboard.components.table import table
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.core.definition import AnyDefinition, Definition, Result, definition

SETTING = Settables("requested")  # a control's name is the analysis's, a colon, and the setting's
CHOSEN_FOR_YOU = "auto"  # as a control's value, it stands for None


class AskedFor(Choices):
    stored_as = "asked"
    names: tuple[str, ...] = ()


def is_asked_for(scope: Scope, one: AnyDefinition) -> bool:
    return one.name in scope.chosen(AskedFor).names


def ask_for(scope: Scope, one: AnyDefinition, *, wanted: bool = True) -> None:
    others = [name for name in scope.chosen(AskedFor).names if name != one.name]
    scope.choose(AskedFor(names=(*others, one.name) if wanted else tuple(others)))


def requested(
    scope: Scope,
    one: Definition[Any, Result],
    about: str,
    picture: Callable[[Scope, Result], Any] | None = None,
    *controls: Any,
) -> html.Section:
    """Return the card: a button at first, and then the `controls`, sentences, `picture` and tables."""
    is_asked = is_asked_for(scope, one)
    button = dmc.Button(
        "Hide" if is_asked else "Show",
        id={"type": "request", "name": one.name, "wanted": not is_asked},
        variant="default",
        size="xs",
        **{"aria-label": f"{'Hide' if is_asked else 'Show'}: {one.title}"},
    )

    def render(scope: Scope, result: Result) -> list[Any]:
        analysis = analysis_of(scope)
        tables = [
            folded(each.caption, table(_titled(each.frame), each.name, digits=4))
            for each in analysis.tables_of(one).values()
        ]
        return [
            html.P(" ".join(one.sentences(result, analysis))),
            picture and picture(scope, result),
            *tables,
        ]

    parts = [*controls, *with_result(one, render, about)(scope), hint(about)] if is_asked else [hint(about)]
    return card(*parts, title=one.title, actions=button, id=f"requested-{one.name}")


def _titled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.rename(columns=lambda name: name if len(name) == 1 else name.replace("_", " ").capitalize())


@callback(
    Input({"type": "request", "name": ALL, "wanted": ALL}, "n_clicks"), SCOPE, prevent_initial_call=True
)
def ask(_: list[int | None], data: ScopeData) -> None:
    if clicked := [button["id"] for button in ctx.inputs_list[0] if button.get("value")]:
        for button in clicked:
            ask_for(Scope.of(data), definition(button["name"]), wanted=button["wanted"])
        redraw()


@callback(SETTING.input, SCOPE, prevent_initial_call=True)
def choose(_: list[Any], data: ScopeData) -> None:
    for place, value in SETTING.edits().items():
        name, setting = place.split(":")
        if change_settings(Scope.of(data), definition(name), **{setting: from_control(value)}):
            redraw()


def from_control(value: str) -> Any:
    """Mantine's values are text."""
    return (
        int(value)
        if value.isdigit()
        else {CHOSEN_FOR_YOU: None, "True": True, "False": False}.get(value, value)
    )
