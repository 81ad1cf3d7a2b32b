"""Going back to earlier settings finds the earlier fits, however the settings are spelt this time.

Results are stored by the recipe. A level that was found in the file and the same level chosen by hand read
the log alike, so the project keeps the spelling that came first.
"""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from learnmap.dashboard.projects.opened import Project, digest
from learnmap.dashboard.scope import Choices, Scope, log_of
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.recipe_files import from_plain, to_plain

MOST_REMEMBERED = 30


class EarlierRecipes(Choices):
    stored_as = "earlier recipes"
    recipes: dict[str, dict[str, Any]] = Field(default_factory=dict)  # by `_meaning`, the latest last


def as_first_spelt(scope: Scope, recipe: Recipe) -> Recipe:
    """Returns an earlier recipe that means the same as this one, or else this one. Both must be readable."""
    project, known = scope.project, dict(scope.chosen(EarlierRecipes).recipes)
    known.pop(leaving := _meaning(project), None)
    known = dict(list(known.items())[-MOST_REMEMBERED:]) | {leaving: to_plain(project.recipe)}
    scope.choose(EarlierRecipes(recipes=known))
    earlier = known.get(_meaning(replace(project, recipe=recipe)))
    return recipe if earlier is None else from_plain(Recipe, earlier)


def _meaning(project: Project) -> str:
    """Returns a digest of the settings with what was found in the file filled in, and of the rows kept."""
    log = log_of(project)
    report, coding = log.report, log.recipe.coding
    filled = replace(
        log.recipe,
        source=report.source,
        row_order=report.row_order,
        staff=tuple(sorted(member.person for member in report.staff)),
        not_staff=(),
        coding=replace(
            coding,
            level=None,
            rename=tuple(sorted(coding.rename, key=lambda one: one.old)),
            drop=tuple(sorted(coding.drop)),
        ),
        learner=None,
        action=None,
        time=None,
        session=None,
    )
    rows = hashlib.blake2b(np.ascontiguousarray(log.events["row"], "<i8").data).hexdigest()
    return digest(project.log.id, to_plain(filled), report.columns, rows)
