"""Editing the rules of the activity states."""

from typing import Any

from learnmap.dashboard.components.parts import lead
from learnmap.dashboard.pages.activity.coders import KeptCodes
from learnmap.dashboard.pages.activity.labelled import EDITOR
from learnmap.dashboard.pages.activity.prompts import ChosenPrompts
from learnmap.dashboard.projects.turns import my_turn
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.activity.interventions import read_prompts
from learnmap.pipelines.activity.renaming import renamed_states
from learnmap.pipelines.activity.rules import RuleSet


def render(scope: Scope) -> list[Any]:
    return [
        lead(
            "These rules give each event its state, from that event and the ones before it. They are "
            "learnmap's own reading of the seven states: change them to suit your class."
        ),
        EDITOR.render(scope),
    ]


@EDITOR.on_change
def follow_renamed_states(scope: Scope, before: RuleSet, after: RuleSet) -> None:
    """A state that gets another name keeps its prompts, its call and the coders' codes."""
    with my_turn(scope.project.id):
        prompts = read_prompts(scope.chosen(ChosenPrompts).prompts, before)
        if (carried := prompts.carried_over(before, after)) != prompts:
            scope.choose(ChosenPrompts(prompts=carried))
        if names := renamed_states(before, after):
            codes = scope.chosen(KeptCodes).codes
            moved = (code.model_copy(update={"state": names.get(code.state, code.state)}) for code in codes)
            scope.choose(KeptCodes(codes=tuple(moved)))
