"""From a recipe's plan back to the pages' choices: the reverse of `current_plan`.

Names and the maps' views belong to fitted models, which a new project does not have yet.
"""

from learnmap.dashboard.components.chart import FigureChoices
from learnmap.dashboard.components.rule_editor import EditedRules
from learnmap.dashboard.pages.activity.hidden_model import HiddenChoices
from learnmap.dashboard.pages.activity.labelled import EDITOR
from learnmap.dashboard.pages.clusters.current import ClusterChoices, Mixture
from learnmap.dashboard.pages.compare.choices import CompareChoices
from learnmap.dashboard.pages.data.robot import ChosenMapping
from learnmap.dashboard.pages.export.current import part_of
from learnmap.dashboard.pages.map.flowchart import FlowchartChoices, Mining
from learnmap.dashboard.pages.map.intended import Intended, IntendedChoices
from learnmap.dashboard.pages.patterns.found import PatternChoices
from learnmap.dashboard.pages.states.choices import StateChoices, StateSearch
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.plan import Plan


def restore(scope: Scope, plan: Plan) -> None:
    scope.choose(part_of(ClusterChoices, plan.clusters, mixture=part_of(Mixture, plan.clusters), names={}))
    scope.choose(part_of(StateChoices, plan.states, search=part_of(StateSearch, plan.states), names={}))
    scope.choose(part_of(FigureChoices, plan.figures))
    if plan.compare:
        scope.choose(part_of(CompareChoices, plan.compare))
    if plan.patterns:
        scope.choose(PatternChoices(settings=plan.patterns.settings))
    if plan.intended:
        scope.choose(IntendedChoices(intended=part_of(Intended, plan.intended)))
    if plan.flowchart:
        scope.choose(FlowchartChoices(mining=part_of(Mining, plan.flowchart)))
    if activity := plan.activity:
        scope.choose(ChosenMapping(actions=activity.mapping))
        scope.choose(HiddenChoices(count=activity.hidden.count if activity.hidden else None))
        scope.choose(EditedRules(used={EDITOR.name: activity.rules} if activity.rules else {}))
