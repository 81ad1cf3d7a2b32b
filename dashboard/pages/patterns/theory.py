"""The patterns beside processes defined by rules, and the editor of those rules."""

from typing import Any

from dash import html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, hint, lead, notice, wide
from learnmap.dashboard.components.rule_editor import RuleEditor
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.patterns.found import patterns_of
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.patterns import fingerprint
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.pattern_plots import agreement_heat_map
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.theory import LIBRARY, line_up
from learnmap.pipelines.text.names import quoted

EDITOR = RuleEditor(LIBRARY, sessions=lambda scope: patterns_of(scope).trace.sequences)
OWN = (
    "The processes come from rules about self-regulated learning in reading-and-writing tasks. "
    "The rules that learnmap starts from are its own, not a validated coding scheme."
)


def render(scope: Scope, patterns: Patterns) -> list[Any]:
    key = ("pattern theory", fingerprint(patterns), patterns.model.names, EDITOR.text(scope))
    try:
        agreement = scope.cached(key, lambda: line_up(patterns.stretches, EDITOR.rules(scope)))
    except LearnmapError as error:
        return [notice("The rules do not fit this log", error.on_screen), EDITOR.render(scope)]
    if not agreement.applies:
        text = f"{agreement.sentence} Its actions are {quoted(scope.whole.actions)}."
        return [notice("The rules do not fit this log", text), hint(OWN), EDITOR.render(scope)]
    heat_map = chart(agreement_heat_map(agreement, dark=scope.dark), "patterns-and-processes")
    return [
        lead(agreement.sentence),
        card(
            wide(heat_map, 600, "Patterns and processes"),
            *map(hint, agreement.notes),
            folded(
                "Numbers of actions", table(agreement.table.reset_index(allow_duplicates=True), "cross-table")
            ),
            about=f"Each row shares one pattern's actions out over the processes. {OWN}",
        ),
        html.H2("The rules"),
        EDITOR.render(scope),
    ]
