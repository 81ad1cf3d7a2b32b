"""Changing a project's recipe from the page."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dash import ALL, Input, callback, ctx

from learnmap.dashboard.components.controls import Settables
from learnmap.dashboard.components.map_names import carry_views
from learnmap.dashboard.components.parts import tell
from learnmap.dashboard.pages.data.earlier_recipes import as_first_spelt
from learnmap.dashboard.projects.owned import Project, store
from learnmap.dashboard.projects.turns import my_turn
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
    """Keeps the change only if the log can still be read; the page says why not."""
    with my_turn(scope.project.id):
        scope = scope.unfiltered  # read again, since another window may have had its turn meanwhile
        outdated = {name for changed in settings for name in DEPENDENT.get(changed, ())}
        kept = {name: value for name, value in to_plain(scope.project.recipe).items() if name not in outdated}
        plain = {name: value for name, value in (kept | settings).items() if value not in (None, "")}
        try:
            _use(scope, from_plain(Recipe, plain))
        except LearnmapError as error:
            tell(error.on_screen, title="Nothing was changed")
    redraw()


def _use(scope: Scope, recipe: Recipe) -> None:
    project = scope.project
    problem, was_readable = problem_of(replace(project, recipe=recipe)), not problem_of(project)
    if was_readable and problem and not isinstance(problem, AmbiguityError):
        raise problem
    if was_readable and not problem and not project.read_only:
        recipe = as_first_spelt(scope, recipe)
        log = log_of(replace(project, recipe=recipe))
        if log.report.columns["action"] == scope.whole.report.columns["action"]:
            carry_views(scope, log.actions, _renamed(project.recipe.coding, recipe.coding))
    store().update(project.id, recipe=recipe)


def _renamed(before: Coding, after: Coding) -> dict[str, str]:
    """Returns the new name of each action that is called differently after a change of coding."""
    old, new = ({one.old: one.new for one in coding.rename} for coding in (before, after))
    pairs = [(old.get(name, name), new.get(name, name)) for name in old | new]
    return {was: now for was, now in pairs if was != now}


def change_coding(scope: Scope, edit: Callable[[Coding], Coding]) -> None:
    with my_turn(scope.project.id):
        coding = scope.unfiltered.project.recipe.coding
        if (edited := edit(coding)) != coding:
            change(scope, coding=edited)


def problem_of(project: Project) -> LearnmapError | None:
    try:
        log_of(project).sessions_or_days()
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
