"""The files that the page offers, and how each is made. Writers are imported when they are first needed."""

import secrets
from collections.abc import Callable

from learnmap.dashboard.pages.export.current import current_analysis, current_plan, current_recipe
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.plan import recipe_script, recipe_toml
from learnmap.pipelines.reports.tables import csv_bytes

DEMO_CALLS = {"demo": "lm.demo_course()", "camp": "lm.demo_camp()", "essay": "lm.demo_essay()"}


class Pseudonyms(Choices):
    """Kept, so that a learner has one pseudonym in all of a project's files."""

    stored_as = "pseudonyms"
    secret: str = ""


def shown_analysis(scope: Scope, names: bool) -> Analysis:
    from learnmap.pipelines.reports.masking import anonymous

    if names:
        return current_analysis(scope)
    if not scope.chosen(Pseudonyms).secret:
        scope.choose(Pseudonyms(secret=secrets.token_hex()))
    return anonymous(current_analysis(scope), scope.chosen(Pseudonyms).secret)


def recipe_text(scope: Scope) -> str:
    return recipe_toml(current_recipe(scope), current_plan(scope))


def script_text(scope: Scope) -> str:
    project = scope.project
    demo = DEMO_CALLS.get(project.id)
    learners = None if demo else [one.name for one in project.learners] or None
    first, *others = project.log.sources or ("log.csv",)
    log = demo or repr([first, *others] if others else first)
    return recipe_script(current_recipe(scope), current_plan(scope), log=log, learners=learners)


def _methods_text(analysis: Analysis) -> bytes:
    from learnmap.pipelines.reports.methods import methods

    paragraphs, references = methods(analysis)
    return ("\n\n".join([*paragraphs, "References", *references]) + "\n").encode()


def file_content(scope: Scope, name: str, *, names: bool) -> bytes:
    if name in ("recipe.toml", "analysis.py"):
        return (recipe_text if name == "recipe.toml" else script_text)(scope).encode()

    from learnmap.pipelines.reports import files, graphs, page, result_tables

    writers: dict[str, Callable[[Analysis], bytes]] = {
        "report.html": lambda analysis: page.report_html(analysis).encode(),
        "methods.txt": _methods_text,
        "tables.xlsx": files.workbook,
        "tables.zip": lambda analysis: files.zipped(files.csv_files(analysis)),
        "tables.tex": files.latex_file,
        "sequences.csv": lambda analysis: csv_bytes(result_tables.wide_table(analysis).frame),
        "map.graphml": lambda analysis: graphs.graphml(analysis.map),
        "maps.zip": lambda analysis: files.zipped(files.map_files(analysis)),
    }
    return writers[name](shown_analysis(scope, names))
