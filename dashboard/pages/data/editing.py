"""Changing a project's recipe from the page."""

from dataclasses import replace
from typing import Any

from dash import ALL, Input, callback, ctx

from learnmap.dashboard.components.controls import Settables
from learnmap.dashboard.components.parts import tell
from learnmap.dashboard.projects.owned import Project, store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, log_of, redraw
from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs.recipe import Coding, Recipe
from learnmap.pipelines.logs.recipe_files import from_plain, to_plain

# Choices that name things which another answer to the first takes away.
DEPENDENT = {
    "source": ("learner", "action", "time", "session", "staff", "not_staff"),
    "learner": ("staff", "not_staff", "learners_key"),
    "time": ("date_order", "year"),
}
setting = Settables("setting")  # for the fields of the recipe


def answer(name: str, value: str) -> dict[str, str]:
    """The id of a button that sets a field of the recipe."""
    return {"type": "answer", "name": name, "value": value}


def change(scope: Scope, **settings: Any) -> None:
    """Keep the change only if the log can still be read; the page says why not."""
    project = scope.project
    outdated = {name for changed in settings for name in DEPENDENT.get(changed, ())}
    plain = {
        name: value for name, value in to_plain(project.recipe).items() if name not in outdated
    } | settings
    try:
        recipe = from_plain(Recipe, {name: value for name, value in plain.items() if value not in (None, "")})
        problem = problem_of(replace(project, recipe=recipe))
        if problem and not isinstance(problem, AmbiguityError) and not problem_of(project):
            raise problem
        store().update(project.id, recipe=recipe)
    except LearnmapError as error:
        tell(error.on_screen, title="Nothing was changed")
    redraw()


def change_coding(scope: Scope, **fields: Any) -> None:
    coding: Coding = replace(scope.project.recipe.coding, **fields)
    if coding != scope.project.recipe.coding:
        change(scope, coding=coding)


def problem_of(project: Project) -> LearnmapError | None:
    try:
        log_of(project).sessions()
    except LearnmapError as error:
        return error
    return None


@callback(setting.input, SCOPE, prevent_initial_call=True)
def change_setting(_: list[Any], scope: ScopeData) -> None:
    if changed := setting.edits():
        change(Scope.of(scope), **changed)


@callback(Input({"type": "answer", "name": ALL, "value": ALL}, "n_clicks"), SCOPE, prevent_initial_call=True)
def take_answer(clicks: list[int | None], scope: ScopeData) -> None:
    if any(clicks) and ctx.triggered_id:
        change(Scope.of(scope), **{ctx.triggered_id["name"]: ctx.triggered_id["value"]})
