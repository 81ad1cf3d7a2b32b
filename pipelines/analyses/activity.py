"""The activity states that rules give to the events of a robot or programming log."""

from collections.abc import Iterator

import pandas as pd
from pydantic import Field

from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.robot import activity, robot_sessions
from learnmap.pipelines.activity.rules import RuleSet, parse_rules, read_rules
from learnmap.pipelines.activity.sentences import about_states
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    Chart,
    ResultTable,
    Words,
    flat,
)
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.figures.charts.activity_charts import rules_track
from learnmap.pipelines.figures.timelines.learner_rows import timeline_plot
from learnmap.pipelines.inference.timelines.learner_tables import event_table
from learnmap.pipelines.inference.timelines.row_order import sorted_rows
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted


class ActivitySettings(Settings):
    rules: str | None = None  # their TOML; None is the shipped set for robot logs
    mapping: dict[str, str] = Field(default_factory=dict)

    @property
    def rule_set(self) -> RuleSet:
        return parse_rules(self.rules) if self.rules else read_rules("robot")


class Activity(Definition[ActivitySettings, Labels]):
    name = "activity"
    title = "Activity states"
    settings = ActivitySettings
    always = False
    result_type = Labels

    def run(self, settings: ActivitySettings, analysis: Analysis) -> Labels:
        return activity(analysis.sessions.log, rules=settings.rule_set, mapping=settings.mapping)

    def sessions(self, settings: ActivitySettings, analysis: Analysis) -> Sequences:
        """Return the sessions in the nine robot actions."""
        key = ("robot sessions", *sorted(settings.mapping.items()))
        return analysis.cached(key, lambda: robot_sessions(analysis.sessions.log, settings.mapping))

    def tables(self, labels: Labels, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat(
            "activity-shares", "Each activity state's share of events", labels.shares.to_frame(), "state"
        )

    def learner_tables(self, labels: Labels, analysis: Analysis) -> Iterator[ResultTable]:
        from learnmap.pipelines.analyses.activity_hidden import ACTIVITY_HIDDEN

        events = event_table(labels.sessions).assign(
            State=pd.Categorical.from_codes(labels.codes, labels.states)
        )
        if hidden := analysis.result(ACTIVITY_HIDDEN):
            events["Hidden state"] = pd.Categorical.from_codes(hidden.codes, hidden.states)
        yield ResultTable("activity-states", "Each event's activity state", events)

    def section(self, labels: Labels, analysis: Analysis) -> Iterator[Block]:
        yield Words(about_states(labels), role="lead")
        yield Words(
            "Rules read these from the log alone. They are a reason to look, not a judgement.", role="hint"
        )
        if labels.sameness:
            yield Words(labels.sameness, role="hint")
        track = rules_track(labels)
        rows = sorted_rows(labels.sessions, track.codes, per="learner")
        yield Chart(timeline_plot(labels.sessions, [track], rows, by="step"), "One row for each learner")
        yield analysis.tables_of(self)["activity-shares"]

    def methods(self, labels: Labels) -> Iterator[str]:
        shipped = {
            "robot": "learnmap’s set for robot logs",
            "robot-1": "the first edition of learnmap’s set for robot logs",
            "srl": "learnmap’s set for self-regulated learning",
        }
        whose = next((text for name, text in shipped.items() if read_rules(name) == labels.rules), None)
        yield (
            f"Events were given activity states by {counted(len(labels.rules.rules), 'rule')} "
            f"({whose or 'the analyst’s own'}), with pace limits of {' and '.join(labels.rules.pace)}."
        )


ACTIVITY = Activity()
