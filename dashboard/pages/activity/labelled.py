"""The project's events as the nine robot actions, with their states. Every tab starts here."""

from collections.abc import Callable, Hashable
from typing import Any

import dash_mantine_components as dmc
from dash import get_relative_path, html

from learnmap.dashboard import address
from learnmap.dashboard.analyses import (
    analysis_of,
    required,
)
from learnmap.dashboard.components.parts import hint, icon, link_button, notice
from learnmap.dashboard.components.rule_editor import EditedRules, RuleEditor
from learnmap.dashboard.pages.data.robot import ChosenMapping, mapping_of, proposal_card, proposal_of
from learnmap.dashboard.projects.owned import CAMP
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.sentences import cautions
from learnmap.pipelines.analyses.activity import ACTIVITY, ActivitySettings
from learnmap.pipelines.figures.charts.activity_charts import state_colours
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.text.names import quoted


def mapping_key(scope: Scope) -> tuple[tuple[str, str], ...]:
    return tuple(sorted(scope.chosen(ChosenMapping).actions.items()))


def sessions_of(scope: Scope) -> Sequences:
    return ACTIVITY.sessions(activity_settings(scope), analysis_of(scope))


EDITOR = RuleEditor("robot", sessions=sessions_of)


def labels_key(scope: Scope) -> Hashable:
    """What the states depend on, beyond the scope's sessions."""
    return mapping_key(scope), EDITOR.text(scope)


def activity_settings(scope: Scope) -> ActivitySettings:
    rules = scope.chosen(EditedRules).used.get(EDITOR.name) or None
    return ActivitySettings(rules=rules, mapping=scope.chosen(ChosenMapping).actions)


def labels_of(scope: Scope) -> Labels:
    return required(scope, ACTIVITY)


def for_robot_logs(render: Callable[[Scope], Any]) -> Callable[[Scope], Any]:
    def guarded(scope: Scope) -> Any:
        if any(mapping_of(scope).values()):
            return render(scope)
        if proposal_of(scope):
            return proposal_card(scope)
        camp = get_relative_path("/activity") + address.query_of(CAMP)
        return notice(
            "This page is for robot and programming logs",
            "It shows when each learner is planning, building, testing, repairing, stuck or drifting, and "
            "who needs the teacher. It reads nine actions: adding and removing sensors; adding, updating and "
            "removing blocks of code; dialogue; starting and ending a video; and running the code. "
            "This log does not have them by name.",
            link_button("See the robotics camp demo", camp),
            link_button("Map this log's actions", scope.link("/data/robot")),
            symbol="robot",
        )

    return guarded


def more_to_map(scope: Scope) -> list[html.P]:
    if not (proposed := proposal_of(scope)):
        return []
    link = dmc.Anchor("See the proposed mapping", href=scope.link("/data/robot"), size="sm")
    return [hint([f"By their names, more actions could count: {quoted(proposed)}. ", link])]


def caution_notes(labels: Labels) -> list[html.P]:
    return [
        html.P([icon("alert-triangle"), note], className="rule-problem")
        if note in labels.notes
        else html.P(note, className="hint")
        for note in cautions(labels)
    ]


def state_name(state: str, states: tuple[str, ...]) -> html.Span:
    swatch = html.Span(className="state-swatch", style={"background": state_colours(states)[state]})
    return html.Span([swatch, state], className="state-name")
