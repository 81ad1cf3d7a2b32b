"""Which column is which, with the questions that a file leaves open."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, callback, get_relative_path, html

from learnmap.dashboard import address
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import aria, card, folded, lead, link_button, notice, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.data.editing import answer, problem_of, setting
from learnmap.dashboard.pages.data.learners import removal_button
from learnmap.dashboard.projects.owned import DEMO, store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, go_to
from learnmap.pipelines.errors import AmbiguityError, LearnmapError
from learnmap.pipelines.logs.importing.combining import combined_table
from learnmap.pipelines.logs.importing.recognition import recognise
from learnmap.pipelines.logs.sources.catalogue import SOURCES
from learnmap.pipelines.text.names import is_private

PREVIEW_ROWS = 50
ROLES = {"learner": "Who acted", "action": "What they did", "time": "When", "session": "Session (optional)"}
DATE_ORDERS = {
    "day-first": "Day first (31/12/21)",
    "month-first": "Month first (12/31/21)",
    "year-first": "Year first (21/12/31)",
}
ROW_ORDERS = {"oldest-first": "Oldest at the top", "newest-first": "Newest at the top"}


def unreadable(scope: Scope, problem: LearnmapError) -> list[Any]:
    """What every page shows until the log can be read."""
    mend = link_button(
        "Choose the columns", get_relative_path("/data/columns") + address.query_of(scope.project.id)
    )
    return [_problem(scope, problem, mend), _preview(scope, {})]


def render(scope: Scope) -> list[Any]:
    recipe = scope.project.recipe
    problem = problem_of(scope.project)
    report = None if problem else scope.whole.report
    found = report.columns if report else {role: getattr(recipe, role) for role in ROLES}
    names = {
        name: name
        for name in (report.table.columns if report else _column_names(scope))
        if not is_private(name)
    }
    year = recipe.year or ""
    return [
        _problem(scope, problem)
        if problem
        else lead("These columns were used. Choose others, or clear one to have it found again."),
        card(
            row(*(_select(role, label, names, found.get(role)) for role, label in ROLES.items())),
            row(
                _select("date_order", "Dates", DATE_ORDERS, recipe.date_order),
                _select(
                    "row_order",
                    "Order of the rows",
                    ROW_ORDERS,
                    report.row_order if report else recipe.row_order,
                ),
            ),
            folded(
                "More",
                row(
                    _select(
                        "source",
                        "Kind of log",
                        {name: one.title for name, one in SOURCES.items()},
                        report.source if report else recipe.source,
                    ),
                    dmc.NumberInput(
                        **setting("year", year),
                        label="Last year, if dates have none",
                        debounce=True,
                        hideControls=True,
                        w=230,
                    ),
                ),
            ),
        ),
        _preview(scope, found),
    ]


def _problem(scope: Scope, problem: LearnmapError, *actions: Any) -> html.Section:
    project = scope.project
    ways_out = [dmc.Button("Do not open it", id="drop-draft", variant="default")] * project.draft
    if project.learners and not problem_of(replace(project, learners=(), recipe=project.recipe.of_log_alone)):
        ways_out = [removal_button(one.name, f"Remove {one.name}") for one in project.learners]
        actions = ()
    if not isinstance(problem, AmbiguityError):
        title = "This file cannot be read yet"
        return notice(title, problem.on_screen, *actions, *ways_out, symbol="alert-triangle")
    choices = [
        dmc.Button(text, id=answer(problem.setting, value), variant="light", className="answer")
        for value, text in problem.choices.items()
    ]
    return notice("One question about this file", problem.question, *choices, *ways_out)


def _select(name: str, label: str, options: dict[str, str], shown: str | None) -> dmc.Select:
    return dropdown(
        options,
        **setting(name, shown),
        label=label,
        placeholder="None" if name == "session" else "As the file shows",
        clearable=True,
        clearButtonProps=aria(f"Find “{label}” again"),
        className=f"setting-{name}",
        w=230,
    )


def _column_names(scope: Scope) -> list[str]:
    tables, recipe = scope.project.log.tables.tables, scope.project.recipe
    try:
        source, parts, _ = recognise(tables, recipe)
        return list(combined_table(source, parts, recipe)[0].columns)
    except LearnmapError:
        return list(max(tables, key=lambda one: one.cells.size).cells.columns)


def _preview(scope: Scope, roles: dict[str, Any]) -> html.Section:
    """The columns in use come first, under their roles."""
    if problem_of(scope.project):
        cells = max(scope.project.log.tables.tables, key=lambda one: one.cells.size).cells
    else:
        cells = scope.whole.report.table
    used = {name: f"{ROLES[role]}: {name}" for role, name in roles.items() if role in ROLES and name in cells}
    shown = cells[[*used, *(name for name in cells if name not in used and not is_private(name))]]
    marked = {title: {"cellClass": "in-use", "headerClass": "in-use"} for title in used.values()}
    first = shown.iloc[:PREVIEW_ROWS, :80].rename(columns=used)
    return card(
        table(first, "preview", total=len(cells), whole=lambda: shown, column_options=marked),
        title="The first rows",
    )


@callback(Input("drop-draft", "n_clicks"), SCOPE, prevent_initial_call=True)
def drop_draft(clicks: int | None, scope: ScopeData) -> None:
    if clicks and (project := Scope.of(scope).project).draft:
        store().delete(project.id)
        go_to(get_relative_path("/projects") + address.query_of(DEMO))
