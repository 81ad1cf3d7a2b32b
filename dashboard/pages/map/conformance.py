"""Conformance: who follows the intended path, and where the class departs from it."""

from typing import TYPE_CHECKING, Any

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, columns, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.jobs import job_panel
from learnmap.dashboard.pages.map.conformance_editor import conformance_job, editor
from learnmap.dashboard.scope import Scope

if TYPE_CHECKING:
    from learnmap.pipelines.mining.conformance import Conformance

INVITATION = "List the actions in the order that you intended, to see who follows it and where others depart."


def render(scope: Scope) -> list[Any]:
    if (job := conformance_job(scope)) is None:
        return [lead(INVITATION), editor(scope)]
    if (result := job.result()) is None:
        job.start(asked=False)
        panel = job_panel(job, "Check the class", "Each session is compared with the path.", button="Check")
        return [lead(INVITATION), editor(scope), panel]
    parts = _findings(result, dark=scope.dark) if result.checked.any() else []
    return [lead(" ".join(result.sentences)), editor(scope), *parts]


def _findings(result: "Conformance", *, dark: bool) -> list[Any]:
    from learnmap.pipelines.figures.charts.conformance_chart import steps_chart
    from learnmap.pipelines.mining.conformance import departure_words

    units, found = f"{result.per.capitalize()}s", result.departures
    words = [
        departure_words(*one) for one in zip(found["kind"], found["action"], found["after"], strict=True)
    ]
    departures = found.assign(words=words).rename(columns={"words": "Departure", "sequences": units})
    departures = departures[["Departure", units]].assign(Learners=found["learners"])
    learners = result.learners.reset_index().drop(columns="share").rename(columns=str.capitalize)
    return [
        card(
            chart(steps_chart(result, dark=dark), "intended-steps"),
            title="What became of each step",
            about=f"Shares of the {result.checked.sum():,} {units.lower()} checked. "
            "Out of turn: done too early, too late or once too often.",
        ),
        columns(
            card(
                table(departures, "departures", column_options={"Departure": {"minWidth": 260}}),
                title="Where the class departs",
                about="The fewest changes that would make each one follow the path, the commonest first.",
            ),
            card(
                table(learners, "following", digits=2),
                title="Who follows it",
                about="The furthest from it first. Fitness is 1 with no departure, and 0 if nothing fits.",
            ),
        ),
    ]
