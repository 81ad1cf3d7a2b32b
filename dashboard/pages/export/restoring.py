"""From a recipe's plan back to the project's settings: the reverse of `current_plan`."""

from learnmap.dashboard.analyses import keep_settings
from learnmap.dashboard.components.chart import FigureChoices
from learnmap.dashboard.components.on_request import ask_for
from learnmap.dashboard.components.rule_editor import EditedRules
from learnmap.dashboard.pages.activity.labelled import EDITOR
from learnmap.dashboard.pages.data.robot import ChosenMapping
from learnmap.dashboard.pages.export.current import ShownChoices
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.activity import ActivitySettings
from learnmap.pipelines.analyses.core.definition import definition
from learnmap.pipelines.analyses.core.plan import Plan


def restore(scope: Scope, plan: Plan) -> None:
    for name, settings in plan.tables.items():
        if isinstance(settings, ActivitySettings):
            scope.choose(ChosenMapping(actions=settings.mapping))
            scope.choose(EditedRules(used={EDITOR.name: settings.rules} if settings.rules else {}))
        else:
            keep_settings(scope, definition(name), settings.changed(skip=False))
        if definition(name).on_request:
            ask_for(scope, definition(name), wanted=not settings.skip)
    scope.choose(FigureChoices(**dict(plan.figures)))
    scope.choose(ShownChoices(shown=plan.shown))
    for kind, view in plan.maps.items():
        store().choose(scope.project.id, "views", f"recipe {kind}", view)
