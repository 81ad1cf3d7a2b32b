"""The evidence on whose activity has fallen off."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html

from learnmap.dashboard.analyses import required
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, hint, lead, link_button, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.learners.listing import learner_list
from learnmap.dashboard.pages.learners.who import learner_link
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.fading import FADING
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.activity_plot import fading_plot
from learnmap.pipelines.inference.fading import Fading
from learnmap.pipelines.inference.findings import (
    MOST_NAMED,
    about_fading,
    about_never_seen,
    about_rare_visitors,
    mostly_unmatched,
    never_seen,
    rare_visitors,
)

MOST_LINKS = 16
TITLES = {
    "learner": "Learner",
    "fallen off": "Fallen off",
    "earlier": "Sessions before",
    "recent": "Sessions since",
    "expected": "Expected since",
    "last seen": "Last seen",
}
TEST = (
    "p is the chance of so few sessions through ups and downs alone, and q allows for looking at everyone. "
    "A learner has fallen off when q is 0.05 or less and they had at most half the sessions expected."
)
linked_table = learner_list("fallen-off")


def class_fading(scope: Scope) -> Fading:
    return required(scope, FADING)


def about_absent(scope: Scope) -> str:
    return (
        "" if scope.project.read_only else scope.cached("never seen", lambda: about_never_seen(scope.whole))
    )


def render(scope: Scope) -> list[Any]:
    absent = _absent(scope)
    try:
        sentence, links, *evidence = _fading(scope)
    except LearnmapError as error:
        if absent is None:
            raise
        return [absent, hint(error.on_screen)]
    return [sentence, links, absent, *evidence]


def _absent(scope: Scope) -> html.Section | None:
    if not (sentence := about_absent(scope)):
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


def _fading(scope: Scope) -> list[Any]:
    found = class_fading(scope)
    rows = found.table.round({"expected": 0}).reset_index()
    rows["last seen"] = rows["last seen"].dt.strftime("%Y-%m-%d")
    rows["fallen off"] = rows["fallen off"].map({True: "Yes", False: "No"})
    named = found.learners.index.union(rare_visitors(scope.sessions)[0].index, sort=False)
    links = [link_button(name, learner_link(scope, name)) for name in named[:MOST_LINKS]]
    return [
        lead(f"{about_fading(found)} {about_rare_visitors(scope.sessions)}"),
        row(*links),
        card(
            chart(fading_plot(found, dark=scope.dark), "fallen-off"),
            about="A dot for each learner. On the line, they kept pace with the class. "
            "The log shows only what happens online, so ask before concluding anything.",
        ),
        card(
            linked_table(rows[list(TITLES)].rename(columns=TITLES), rows_shown=12),
            folded(
                "How this was tested",
                html.P(TEST),
                table(rows[["learner", "p", "q"]].rename(columns=TITLES), "fallen-off-tests"),
            ),
            title="Learners, the surest fall first",
            about="Click one to see how they work.",
        ),
    ]
