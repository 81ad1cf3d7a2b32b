"""People's own codes: their agreement, and taking them in and out."""

import base64
from collections.abc import Iterable
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import Input, State, callback, dcc

from learnmap.dashboard.components.parts import card, hint, icon, lead, link_button, notice, tell
from learnmap.dashboard.components.table import grid_id, table
from learnmap.dashboard.components.undo import undoable
from learnmap.dashboard.components.whole_table import csv_download
from learnmap.dashboard.pages.activity.labelled import labels_of
from learnmap.dashboard.projects.turns import my_turn
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw
from learnmap.pipelines.activity.board import clock_of
from learnmap.pipelines.activity.human_codes import (
    HumanCode,
    coder_agreement,
    codes_table,
    merged,
    parse_codes,
    stretches,
)
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.sentences import moment_text
from learnmap.pipelines.checking import checked
from learnmap.pipelines.logs.report import Clock
from learnmap.pipelines.logs.wording import counted


class KeptCodes(Choices):
    stored_as = "human codes"
    codes: tuple[HumanCode, ...] = ()


codes_button = csv_download("codes", lambda scope: codes_table(scope.chosen(KeptCodes).codes), "Export codes")


def add_codes(scope: Scope, codes: Iterable[HumanCode]) -> None:
    with my_turn(scope.project.id):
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
            about="From and To are the events' numbers in the diagram. "
            "Where a coder's codes overlap, the later one counts.",
            actions=dmc.Button("Remove the ticked codes", id="remove-codes", variant="default", size="xs"),
        ),
    ]


def _listed(labels: Labels, codes: tuple[HumanCode, ...]) -> pd.DataFrame:
    """Returns the codes, the latest first. From and To count a learner's events, as the diagram does."""
    sessions = labels.sessions
    clock, owners = clock_of(sessions), sessions.event_learner
    rows = []
    for number, (code, events) in enumerate(zip(codes, stretches(sessions, codes), strict=True), 1):
        count, ends = events.stop - events.start, ["", ""]
        if count:
            before = int(np.searchsorted(owners, owners[events.start])) - 1
            ends = [
                f"{event - before:,}" + _when(clock[event], sessions.log.clock, date=opening)
                for event, opening in ((events.start, True), (events.stop - 1, False))
            ]
        rows.append((number, code.coder, code.learner, code.state, *ends, count))
    return pd.DataFrame(rows[::-1], columns=["Number", "Coder", "Learner", "State", "From", "To", "Events"])


def _when(moment: float, clock: Clock, *, date: bool) -> str:
    return "" if clock == "steps" else f" ({moment_text(moment, clock, date=date)})"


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
    chosen = {cells["c0"]: [cells[f"c{column}"] for column in range(1, 6)] for cells in ticked}
    with my_turn(scope.project.id):
        codes = scope.chosen(KeptCodes).codes
        rows = _listed(labels_of(scope), codes).to_numpy().tolist()
        gone = {number - 1: codes[number - 1] for number, *cells, _ in rows if chosen.get(number) == cells}
        scope.choose(KeptCodes(codes=tuple(code for place, code in enumerate(codes) if place not in gone)))
    if len(gone) < len(chosen):
        tell("The list had changed in another window. Tick them again.", title="Some codes were not removed")
    if gone:
        lost = [[place, gone[place].model_dump(mode="json")] for place in sorted(gone)]
        offer_undo(scope, f"Removed {counted(len(gone), 'code')}.", lost)
    redraw()


@undoable("codes")
def offer_undo(scope: Scope, lost: list[tuple[int, dict[str, Any]]]) -> None:
    """Each code returns to its old place, because of two that overlap the later one counts."""
    codes = list(scope.chosen(KeptCodes).codes)
    for place, plain in lost:
        codes.insert(place, checked(HumanCode, plain, "code"))
    scope.choose(KeptCodes(codes=merged(codes)))
