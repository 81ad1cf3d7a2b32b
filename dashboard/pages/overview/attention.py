"""Whom to talk to, on the log's last day or on any before it."""

from datetime import date
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import callback, html

from learnmap.dashboard.analyses import analysis_of, change_settings
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import Settables
from learnmap.dashboard.components.parts import card, folded, hint, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.learners.conversations import conversation, talked_to
from learnmap.dashboard.pages.learners.listing import learner_list
from learnmap.dashboard.pages.learners.who import learner_link
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, go_to, redraw
from learnmap.pipelines.analyses.attention import ATTENTION, CAVEAT, visits_of
from learnmap.pipelines.analyses.hindsight import HINDSIGHT
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.term.week_charts import hindsight_chart
from learnmap.pipelines.inference.findings import MOST_NAMED, about_never_seen, mostly_unmatched, never_seen
from learnmap.pipelines.inference.term.attention import Attention, attention_on
from learnmap.pipelines.inference.term.visits import date_of

PATH = "/overview/attention"
MOST_IN_FULL = 40
everyone_list = learner_list("whom-to-talk-to")
settable = Settables("attention")


def render(scope: Scope) -> list[Any]:
    analysis, day = analysis_of(scope), scope.parameter("day")
    if scope.whole.clock != "calendar":
        return [hint("Only a log with dates can show who is behind their class."), _never_seen(scope)]
    visits = visits_of(analysis)
    # The day is in the address, not in the project, so that next week's export opens on next week.
    found = scope.cached(("attention", day), lambda: attention_on(visits, day)) if day else None
    found = found or analysis.require(ATTENTION)
    picker = dmc.DatePickerInput(
        label="As of",
        minDate=date_of(visits.day.min()),
        maxDate=date_of(visits.day.max()),
        valueFormat="D MMM YYYY",
        size="xs",
        w=130,
        **settable("day", found.as_of.isoformat()),
    )
    listed = found.listed.index[:MOST_IN_FULL]
    earlier = [name for name in talked_to(scope) if name not in listed and name in found.learners.index]
    more = len(found.listed) - len(listed)
    return [
        lead(" ".join(found.sentences), picker),
        _people(scope, found, listed, "The most in need first", CAVEAT),
        hint(f"The other {more:,} are at the top of the table below.") if more else None,
        _people(scope, found, earlier, "Talked to, and not on the list above", None),
        _never_seen(scope),
        _hindsight(scope),
        folded("Everyone, in order", everyone_list(_everyone(found), rows_shown=12)),
    ]


def _people(scope: Scope, found: Attention, names: Any, title: str, about: str | None) -> html.Section | None:
    reasons = found.learners["reasons"]
    rows = [
        html.Li(
            [
                dmc.Anchor(name, href=learner_link(scope, name), className="learner-name"),
                html.P(" ".join(f"{reason[0].upper()}{reason[1:]}." for reason in reasons[name])),
                conversation(scope, name, found.as_of),
            ]
        )
        for name in names
    ]
    return card(html.Ol(rows, className="to-talk-to"), title=title, about=about) if rows else None


def _everyone(found: Attention) -> pd.DataFrame:
    rows = found.learners.reset_index()
    rows["listed"] = rows["listed"].map({True: "Yes", False: "No"})
    rows["last seen"] = rows["last seen"].dt.strftime("%Y-%m-%d")
    rows["reasons"] = rows.pop("reasons").str.join("; ")
    return rows.rename(columns=str.capitalize)


def _never_seen(scope: Scope) -> html.Section | None:
    if scope.project.read_only or not (
        sentence := scope.cached("never seen", lambda: about_never_seen(scope.whole))
    ):
        return None
    names = [] if mostly_unmatched(scope.whole) else never_seen(scope.whole)
    everyone = table(pd.DataFrame({"In the gradebook": names}), "never-seen", rows_shown=6)
    return card(
        html.P(
            [sentence, " ", dmc.Anchor("See who was matched", href=scope.link("/data/grades"), inherit=True)]
        ),
        everyone if len(names) > MOST_NAMED else None,
        title="In the gradebook, but not found in the log",
    )


def _hindsight(scope: Scope) -> html.Section | None:
    analysis = analysis_of(scope)
    try:
        found = analysis.require(HINDSIGHT)
    except LearnmapError as error:
        below = analysis.settings(HINDSIGHT).below
        return (
            None if below is None else card(hint(error.on_screen), title=HINDSIGHT.title, actions=_cut(below))
        )
    return card(
        html.P(" ".join(found.sentences)),
        chart(hindsight_chart(found, dark=scope.dark), "hindsight"),
        title=HINDSIGHT.title,
        about="The list never uses grades. This checks it against them afterwards, with 95% intervals.",
        actions=_cut(found.below),
    )


def _cut(below: float) -> dmc.NumberInput:
    return dmc.NumberInput(label="Low is under", debounce=True, size="xs", w=110, **settable("below", below))


@callback(settable.input, SCOPE, prevent_initial_call=True)
def change(_: list[Any], data: ScopeData) -> None:
    scope, edits = Scope.of(data), settable.edits()
    if day := edits.get("day"):
        go_to(scope.link(PATH, day=date.fromisoformat(day[:10]).isoformat()))
    if "below" in edits and change_settings(
        scope, HINDSIGHT, below=None if edits["below"] == "" else edits["below"]
    ):
        redraw()
