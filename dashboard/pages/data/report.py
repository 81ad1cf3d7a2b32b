"""The import report: what was kept, what was left out and who was taken for staff."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, Output, callback, ctx, html, no_update

from learnmap.dashboard.components.parts import card, columns, hint, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.data.editing import change
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.logs import wording
from learnmap.pipelines.text.names import is_private

MOST_ROWS = 500


def render(scope: Scope) -> list[Any]:
    sessions = scope.sessions
    report = sessions.report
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
            card(*reasons or [hint("Nothing. Every row became part of the map.")], title="Rows left out"),
            card(
                html.Ul([html.Li(fact) for fact in facts], className="facts"),
                dmc.Anchor("Change the columns, dates or order", href=scope.link("/data/columns"), size="sm"),
                title="How it was read",
            ),
        ),
        html.Div(id="left-out-rows", className="details"),
        _staff(scope),
    ]


def _staff(scope: Scope) -> html.Section:
    log = scope.whole
    staff = [member.person for member in log.report.staff]
    evidence = pd.DataFrame(
        [(one.person, one.events, one.evidence) for one in log.report.staff],
        columns=["Person", "Events", "Evidence"],
    )
    return card(
        table(evidence, "staff") if staff else None,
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
        title="People taken for staff",
        about=(
            "A log does not say who teaches, so staff are known by what they do, such as editing or grading."
        )
        + ("" if staff else " Nobody here did."),
    )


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


@callback(Input("staff", "value"), Input("keep-staff", "checked"), SCOPE, prevent_initial_call=True)
def overrule_staff(chosen: list[str], keep: bool, data: ScopeData) -> None:
    scope = Scope.of(data)
    recipe, current = scope.project.recipe, {member.person for member in scope.whole.report.staff}
    added, removed = set(chosen) - current, current - set(chosen)
    if added or removed or keep != recipe.keep_staff:
        change(
            scope,
            keep_staff=keep,
            staff=sorted(({*recipe.staff} | added - {*recipe.not_staff}) - removed),
            not_staff=sorted(({*recipe.not_staff} | removed - {*recipe.staff}) - added),
        )
