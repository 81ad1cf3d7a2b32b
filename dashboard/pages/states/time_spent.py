"""Time in each state: by group, over the course, and along a session."""

from typing import Any

import pandas as pd

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, columns, folded, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.states.choices import StateChoices
from learnmap.dashboard.pages.states.controls import number_control, select
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.states import ChosenStates
from learnmap.pipelines.figures.timelines.sequence_plots import distribution_plot
from learnmap.pipelines.inference.timelines.row_order import grouping_attributes


def render(scope: Scope, current: ChosenStates) -> list[Any]:
    from learnmap.pipelines.figures.charts.state_charts import time_by_group_plot, time_by_period_plot

    decoded, chosen, dark = current.decoded, scope.chosen(StateChoices).group_by, scope.dark
    attributes = grouping_attributes(scope.sessions)
    attribute = chosen if chosen in attributes else next(iter(attributes), None)
    measure = (
        "This log has no times, so each event counts as one unit of time."
        if decoded.unit == "events"
        else "An action lasts until the next one in its session."
    )
    by_group = card(
        chart(time_by_group_plot(decoded, attribute, dark=dark), "time-by-group"),
        _numbers("As a table", decoded.shares_by_group(attribute), "time-by-group"),
        title="By group",
        about="Every learner counts the same. Differences here are not tested, and may be chance."
        if attribute
        else "Add a gradebook on the Data page to set groups side by side.",
        actions=attribute and select("group_by", attribute, "By", {one: one for one in attributes}),
    )
    by_period = card(
        chart(time_by_period_plot(decoded, dark=dark), "time-over-the-course"),
        _numbers(f"As a table, in {decoded.unit}", decoded.time_by_period, "time-over-the-course"),
        title="Over the course",
        about="Shares of all the time that the class spent in each period.",
    )
    by_step = distribution_plot(decoded.tracks, decoded.sequences.offsets, height=170, dark=dark)
    return [
        lead(f"How learners’ time is shared among the states. {measure}", number_control(current)),
        columns(by_group, by_period),
        card(
            chart(by_step, "states-by-step"),
            title="Along a session",
            about="The mix at each step, among the sessions that get that far.",
        ),
        card(
            table(_flat(decoded.time_by_learner), "time-by-learner", digits=1),
            title=f"Each learner’s {decoded.unit}",
        ),
    ]


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.reset_index(allow_duplicates=True)


def _numbers(title: str, frame: pd.DataFrame, name: str) -> Any:
    return folded(title, table(_flat(frame), name))
