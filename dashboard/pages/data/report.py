"""The import report: what was kept, what was left out and who was taken for staff."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, Output, callback, ctx, html, no_update

from learnmap.dashboard.components.parts import card, columns, hint, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.data.editing import change, change_coding
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.logs import wording
from learnmap.pipelines.logs.importing.staff import CANNOT_TELL
from learnmap.pipelines.logs.report import ImportReport
from learnmap.pipelines.logs.sources.catalogue import SOURCES
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import is_private

MOST_ROWS = 500


def render(scope: Scope) -> list[Any]:
    sessions = scope.sessions
    report, recipe = sessions.report, scope.project.recipe
    reasons: list[Any] = [
        html.Button(
            [html.Span(f"{count:,}"), html.Span(reason), html.Span("Show")],
            id={"type": "reason", "reason": reason},
            className="reason",
        )
        for reason, count in report.dropped.items()
    ]
    facts = [
        *wording.about_time(sessions),
        *([wording.about_match(report.match)] if report.match else []),
        *report.notes,
    ]
    return [
        lead(f"{wording.what_was_read(sessions)} {wording.what_was_kept(sessions)}"),
        columns(
            card(
                *reasons or [hint("Nothing. Every row became part of the map.")],
                _switch(
                    "keep_automatic", "Keep the rows that the platform wrote by itself", recipe.keep_automatic
                )
                if SOURCES[report.source].automatic
                else None,
                title="Rows left out",
            ),
            card(
                html.Ul([html.Li(fact) for fact in facts], className="facts"),
                dmc.Anchor("Change the columns, dates or order", href=scope.link("/data/columns"), size="sm"),
                _switch("merge_titles", "Items that share a title are one action", checked=True)
                if recipe.coding.merge_titles
                else None,
                title="How it was read",
            ),
        ),
        html.Div(id="left-out-rows", className="details"),
        _staff(scope),
    ]


def _switch(name: str, label: str, checked: bool) -> dmc.Switch:
    return dmc.Switch(id={"type": "reading-switch", "name": name}, label=label, checked=checked, mt="xs")


def _likely_staff(report: ImportReport) -> dmc.CheckboxGroup:
    boxes = [
        dmc.Checkbox(
            value=one.person,
            label=one.person,
            description=f"{counted(one.events, 'event')}; {one.evidence}",
            mt="xs",
        )
        for one in report.likely_staff
    ]
    return dmc.CheckboxGroup(
        boxes, id="likely-staff", value=[], label="Tick those who are staff" if boxes else None
    )


def _staff(scope: Scope) -> html.Section:
    log = scope.whole
    staff = [member.person for member in log.report.staff]
    evidence = pd.DataFrame(
        [(one.person, one.events, one.evidence) for one in log.report.staff],
        columns=["Person", "Events", "Evidence"],
    )
    return card(
        table(evidence, "staff") if staff else None,
        _likely_staff(log.report),
        dmc.MultiSelect(
            id="staff",
            label="Add or remove people",
            data=list(dict.fromkeys([*staff, *log.learners.index])),
            value=staff,
            searchable=True,
            limit=200,
            maw=560,
        ),
        dmc.Switch(id="keep-staff", label="Keep their events in the maps", checked=log.recipe.keep_staff),
        _switch("staff_by", "Only editing the course shows that someone is staff", checked=True)
        if log.recipe.staff_by == "editing"
        else None,
        title="People taken for staff",
        about=_how_staff_are_known(log.report),
    )


def _how_staff_are_known(report: ImportReport) -> str:
    if report.likely_staff:
        return "This log does not show who teaches. These stand out, and are learners until you tick them."
    if CANNOT_TELL in report.notes:
        return "This log does not show who teaches, and nobody stands out. Add anyone who is staff."
    known = "Staff are known by a role that the log states, or by what they do, such as editing or grading."
    return known if report.staff else f"{known} Nobody here is."


@callback(
    Output("left-out-rows", "children"),
    Input({"type": "reason", "reason": ALL}, "n_clicks"),
    SCOPE,
    prevent_initial_call=True,
)
def show_rows(clicks: list[int | None], scope: ScopeData) -> Any:
    if not any(clicks) or not ctx.triggered_id:
        return no_update
    reason = ctx.triggered_id["reason"]
    report = Scope.of(scope).unfiltered.sessions.report

    def rows(most: int | None = None) -> pd.DataFrame:
        cells = report.table.iloc[report.left_out[reason][:most]].dropna(axis="columns", how="all")
        return cells[[name for name in cells if not is_private(name)]]

    listed = table(rows(MOST_ROWS), "rows-left-out", total=report.dropped[reason], whole=rows)
    return card(listed, title=f"Left out: {reason}")


@callback(Input({"type": "reading-switch", "name": ALL}, "checked"), SCOPE, prevent_initial_call=True)
def switch_reading(_: list[bool], data: ScopeData) -> None:
    scope = Scope.of(data)
    recipe = scope.project.recipe
    on = {one["id"]["name"]: one["value"] for one in ctx.inputs_list[0]}
    if on.get("keep_automatic", recipe.keep_automatic) != recipe.keep_automatic:
        change(scope, keep_automatic=on["keep_automatic"])
    elif on.get("staff_by") is False and recipe.staff_by == "editing":
        change(scope, staff_by=None)
    elif on.get("merge_titles") is False:
        change_coding(scope, lambda coding: replace(coding, merge_titles=False))


@callback(
    Input("staff", "value"),
    Input("likely-staff", "value"),
    Input("keep-staff", "checked"),
    SCOPE,
    prevent_initial_call=True,
)
def overrule_staff(chosen: list[str], ticked: list[str], keep: bool, data: ScopeData) -> None:
    scope = Scope.of(data)
    recipe, current = scope.project.recipe, {member.person for member in scope.whole.report.staff}
    added, removed = {*chosen, *ticked} - current, current - set(chosen)
    if added or removed or keep != recipe.keep_staff:
        change(
            scope,
            keep_staff=keep,
            staff=sorted(({*recipe.staff} | added - {*recipe.not_staff}) - removed),
            not_staff=sorted(({*recipe.not_staff} | removed - {*recipe.staff}) - added),
        )
