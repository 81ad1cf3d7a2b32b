"""Coding rules: a test on any column that gives an event its action."""

from dataclasses import replace
from typing import Any, get_args

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback, ctx, html

from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import aria, card, icon, row
from learnmap.dashboard.pages.data.editing import change_coding
from learnmap.dashboard.projects.opened import digest
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import Coding, Rule, RuleTest
from learnmap.pipelines.text.names import first_column, is_private


def rules_card(scope: Scope) -> html.Section:
    report = scope.whole.report
    names = [name for name in report.table if not is_private(name)]
    rules = [
        html.Li(
            [
                html.Span(f"When {rule.column} {rule.test} “{rule.text}”, call it “{rule.action}”."),
                dmc.ActionIcon(
                    icon("x"),
                    id={"type": "remove-rule", "rule": digest(rule)},
                    variant="subtle",
                    color="gray",
                    **aria("Remove this rule"),
                ),
            ]
        )
        for rule in dict.fromkeys(scope.project.recipe.coding.rules)
    ]
    usual = report.levels.get("resource") or first_column(names, report.columns["action"])
    return card(
        html.Ol(rules, className="rules") if rules else None,
        row(
            dropdown(names, id="rule-column", label="When", value=usual, w=190),
            dropdown(list(get_args(RuleTest)), id="rule-test", value="contains", w=130, **aria("Test")),
            dmc.TextInput(id="rule-text", placeholder="video", w=190, **aria("Text to look for")),
            dmc.TextInput(id="rule-action", label="call it", placeholder="Lecture video", w=190),
            dmc.Button("Add the rule", id="add-rule", leftSection=icon("plus"), variant="light"),
        ),
        title="Rules",
        about=(
            "A rule gives its own action to the events that it matches, "
            "in any letter case. The first that matches counts."
        ),
    )


@callback(
    Input("add-rule", "n_clicks"),
    *(State(f"rule-{part}", "value") for part in ("column", "test", "text", "action")),
    SCOPE,
    prevent_initial_call=True,
)
def add_rule(
    clicks: int | None, column: str, test: RuleTest, text: str | None, action: str | None, data: ScopeData
) -> None:
    if not clicks:
        return
    if not text or not action:
        raise LearnmapError("A rule needs the text to look for and the name of its action.")
    rule = Rule(column, test, text, action)
    change_coding(
        Scope.of(data), lambda coding: replace(coding, rules=(*dict.fromkeys([*coding.rules, rule]),))
    )


@callback(Input({"type": "remove-rule", "rule": ALL}, "n_clicks"), SCOPE, prevent_initial_call=True)
def remove_rule(clicks: list[Any], data: ScopeData) -> None:
    """The rule is known by its content, so that a click which arrives twice removes no other."""

    def without(coding: Coding) -> Coding:
        return replace(coding, rules=tuple(rule for rule in coding.rules if digest(rule) != clicked["rule"]))

    if any(clicks) and (clicked := ctx.triggered_id):
        change_coding(Scope.of(data), without)
