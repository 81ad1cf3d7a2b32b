"""Analyses whose numbers depend on the order of the learners, run for a read-only link.

A link lists learners in a secret order, since the alphabet would give their names away. Random draws
and ties follow the order, so these analyses run on the same masked log in the owner's order.
"""

from dataclasses import replace
from typing import Any

from learnmap.dashboard.jobs.catalogue_tasks import with_needs
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.projects.sharing import SharedProject
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.definition import AnyDefinition
from learnmap.pipelines.analyses.core.plan import Plan
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.logs.sequences import Sequences

BY_RANK = ("hindsight",)  # they draw nothing, but learners of equal rank keep their order


def depends_on_order(one: AnyDefinition) -> bool:
    """What needs a stored model is left out, because that model was applied in the link's order."""
    parts = with_needs(one)
    if any(part.is_job and not part.is_quick_when_small for part in parts):
        return False
    return any("seed" in part.settings.model_fields or part.name in BY_RANK for part in parts)


def run_in_owners_order(one: AnyDefinition, question: Settings, viewed: Analysis, scope: Scope) -> Any:
    def sessions() -> Sequences:
        log = SharedProject.open(store().library, scope.project.id).mask.log
        return replace(log, recipe=scope.whole.recipe).filter(scope.filters).sessions_or_days()

    own, *needs = with_needs(one)
    analysis = Analysis(
        sessions=scope.cached("the owner's order", sessions),
        plan=Plan({part.name: viewed.settings(part) for part in (own, *needs)}),
        attempts={need.name: viewed.found(need) for need in needs if depends_on_order(need)},
    )
    return one.run(question, analysis)
