"""The filters that every page shares. They live in the address, so a link keeps them."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, Output, State, callback, ctx, html, no_update

from learnmap.dashboard import address
from learnmap.dashboard.components.day_field import day_field, day_in
from learnmap.dashboard.components.parts import aria, hint, icon
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, go_to
from learnmap.pipelines.logs.recipe import Filters
from learnmap.pipelines.logs.recipe_files import from_plain
from learnmap.pipelines.logs.times.typed import written_day
from learnmap.pipelines.logs.values import natural_order
from learnmap.pipelines.logs.wording import counted

MOST_CATEGORIES = 200
MOST_ATTRIBUTES = 60


def filter_drawer() -> dmc.Drawer:
    return dmc.Drawer(
        id="filter-drawer",
        title="Show only",
        position="right",
        size=340,
        overlayProps={"backgroundOpacity": 0.05},
        closeButtonProps=aria("Close the filters"),
    )


def active_filters(scope: Scope) -> list[Any]:
    """One chip for each filter in force, which removes it."""
    filters = scope.filters
    chips: list[tuple[str, Filters]] = []
    if filters.start or filters.end:
        text = " ".join(
            f"{word} {written_day(day)}"
            for word, day in (("from", filters.start), ("to", filters.end))
            if day
        )
        chips.append((text[0].upper() + text[1:], replace(filters, start=None, end=None)))
    if names := filters.learners:
        chips.append(
            (names[0] if len(names) == 1 else counted(len(names), "learner"), replace(filters, learners=()))
        )
    for one in filters.attributes:
        bounds = [
            f"{word} {bound:g}" for word, bound in (("from", one.low), ("to", one.high)) if bound is not None
        ]
        rest = tuple(other for other in filters.attributes if other is not one)
        chips.append(
            (f"{one.column}: {' or '.join(one.values)}{' '.join(bounds)}", replace(filters, attributes=rest))
        )
    return [
        dmc.Anchor(
            [text, icon("x")],
            href=address.refiltered(scope.query, without),
            className="chip",
            **aria(f"Remove the filter {text}"),
        )
        for text, without in chips
    ]


def _control_id(field: str, column: str = "") -> dict[str, str]:
    return {"type": "filter", "field": field, "column": column}


def _controls(scope: Scope) -> list[Any]:
    log, filters = scope.whole, scope.filters
    controls = []
    if log.first is not None and log.last is not None:
        dates = [
            day_field(_control_id(field), label, getattr(filters, field), log, day.date())
            for field, label, day in (("start", "From", log.first), ("end", "To", log.last))
        ]
        controls.append(dmc.Group(dates, grow=True, align="start"))
    controls.append(_choice(_control_id("learners"), "Learners", list(log.learners.index), filters.learners))
    chosen = {one.column: one for one in filters.attributes}
    for name, values in log.learners.iloc[:, :MOST_ATTRIBUTES].items():
        one = chosen.get(name)
        if pd.api.types.is_numeric_dtype(values):
            bounds = [
                dmc.NumberInput(
                    id=_control_id(field, name),
                    value=getattr(one, field) if one and getattr(one, field) is not None else "",
                    placeholder=f"{word} {end:g}",
                    debounce=500,
                    hideControls=True,
                    **aria(f"{name} {word}"),
                )
                for field, word, end in (("low", "from", values.min()), ("high", "to", values.max()))
            ]
            controls.append(dmc.InputWrapper(dmc.Group(bounds, grow=True), label=name))
        elif values.nunique() <= MOST_CATEGORIES:
            controls.append(
                _choice(
                    _control_id("values", name),
                    name,
                    natural_order(values.dropna().unique()),
                    one.values if one else (),
                )
            )
    if log.learners.columns.empty:
        controls.append(hint("Drop a gradebook on the page to filter by grade or by group."))
    return controls


def _choice(
    control: dict[str, str], label: str, options: list[str], chosen: tuple[str, ...]
) -> dmc.MultiSelect:
    return dmc.MultiSelect(
        id=control,
        label=label,
        data=options,
        value=list(chosen),
        searchable=True,
        clearable=True,
        limit=200,
        placeholder="All",
    )


@callback(
    Output("filter-drawer", "children"),
    Output("filter-drawer", "opened"),
    Input("open-filters", "n_clicks"),
    SCOPE,
    prevent_initial_call=True,
)
def open_filters(clicks: int | None, scope: ScopeData) -> Any:
    return (html.Div(_controls(Scope.of(scope)), className="stack"), True) if clicks else no_update


@callback(
    Input({"type": "filter", "field": ALL, "column": ALL}, "value"),
    State("filter-drawer", "opened"),
    SCOPE,
    prevent_initial_call=True,
)
def apply_filters(_: list[Any], opened: bool, data: ScopeData) -> None:
    if not opened or not ctx.inputs_list[0]:
        return
    scope = Scope.of(data)
    plain: dict[str, Any] = {}
    attributes: dict[str, dict[str, Any]] = {}
    for control in ctx.inputs_list[0]:
        field, column, value = control["id"]["field"], control["id"]["column"], control.get("value")
        if field in ("start", "end"):
            value = day_in(control["id"], value, scope.whole, getattr(scope.filters, field))
        if value not in (None, "", []):
            (attributes.setdefault(column, {"column": column}) if column else plain)[field] = value
    filters = from_plain(Filters, plain | {"attributes": list(attributes.values())})
    if filters != scope.filters:
        go_to(address.refiltered(scope.query, filters))
