"""People's own codes: their agreement, and taking them in and out."""

import base64
from collections.abc import Iterable
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, State, callback, dcc

from learnmap.dashboard.components.parts import card, hint, icon, lead, link_button, notice
from learnmap.dashboard.components.table import grid_id, table
from learnmap.dashboard.components.whole_table import csv_download
from learnmap.dashboard.pages.activity.labelled import labels_of
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.activity.human_codes import (
    HumanCode,
    coder_agreement,
    codes_table,
    merged,
    parse_codes,
    stretches,
)
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.logs.wording import counted


class KeptCodes(Choices):
    stored_as = "human codes"
    codes: tuple[HumanCode, ...] = ()


codes_button = csv_download("codes", lambda scope: codes_table(scope.chosen(KeptCodes).codes), "Export codes")


def add_codes(scope: Scope, codes: Iterable[HumanCode]) -> None:
    scope.choose(KeptCodes(codes=merged(scope.chosen(KeptCodes).codes, codes)))


def render(scope: Scope) -> Any:
    labels, codes = labels_of(scope), scope.chosen(KeptCodes).codes
    load = dcc.Upload(
        dmc.Button(
            "Import codes", leftSection=icon("upload"), variant="default", size="xs" if codes else "sm"
        ),
        id="load-codes",
        className="own-upload",
    )
    if not codes:
        return notice(
            "Nobody has coded this log yet",
            "Select a stretch of a learner's diagram and say which state you see in it. This tab then shows "
            "how far coders agree with each other and with the rules.",
            link_button("Open the diagram", scope.link("/activity/diagram")),
            load,
        )
    listed = _listed(labels, codes)
    outside = int((listed["Events"] == 0).sum())
    coders = counted(len({code.coder for code in codes}), "coder")
    alphas = coder_agreement(labels, codes).set_axis(["Between", "Events", "Alpha"], axis="columns")
    return [
        lead(f"{counted(len(codes), 'code')} by {coders}.", load, codes_button()),
        card(
            table(alphas, "coder-agreement"),
            title="Agreement",
            about="Krippendorff's alpha, over the events that two or more have coded: 1 is full agreement "
            "and 0 is chance. Above 0.8 is usually called reliable. It is blank until those events show two "
            "different states.",
        ),
        card(
            table(
                listed,
                "code-list",
                column_options={"Number": {"maxWidth": 120}},
                grid_options={"rowSelection": {"mode": "multiRow"}},
            ),
            hint(f"Kept, but outside this log or its filters: {counted(outside, 'code')}.")
            if outside
            else None,
            title="Codes",
            about="Where a coder's codes overlap, the later one counts.",
            actions=dmc.Button("Remove the ticked codes", id="remove-codes", variant="default", size="xs"),
        ),
    ]


def _listed(labels: Labels, codes: tuple[HumanCode, ...]) -> pd.DataFrame:
    rows = [
        (number, code.coder, code.learner, code.state, events.stop - events.start)
        for number, (code, events) in enumerate(zip(codes, stretches(labels.sessions, codes), strict=True), 1)
    ]
    return pd.DataFrame(rows[::-1], columns=["Number", "Coder", "Learner", "State", "Events"])


@callback(Input("load-codes", "contents"), SCOPE, prevent_initial_call=True)
def load_codes(contents: str | None, data: ScopeData) -> None:
    if contents:
        add_codes(Scope.of(data), parse_codes(base64.b64decode(contents.partition(",")[2])))
        redraw()


@callback(
    Input("remove-codes", "n_clicks"),
    State(grid_id("code-list"), "selectedRows"),
    SCOPE,
    prevent_initial_call=True,
)
def remove_codes(clicks: int | None, ticked: list[dict[str, Any]] | None, data: ScopeData) -> None:
    if not (clicks and ticked):
        return
    scope = Scope.of(data)
    # With more than its number, in case the list has changed in another window.
    gone = {(cells["c0"], cells["c1"], cells["c2"], cells["c3"]) for cells in ticked}
    codes = enumerate(scope.chosen(KeptCodes).codes, 1)
    kept = tuple(code for number, code in codes if (number, code.coder, code.learner, code.state) not in gone)
    scope.choose(KeptCodes(codes=kept))
    redraw()
