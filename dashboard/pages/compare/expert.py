"""The expert settings of a comparison: the design of the study, and the weighting."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html

from learnmap.dashboard.components.controls import dropdown, options
from learnmap.dashboard.components.parts import card, folded, row
from learnmap.dashboard.pages.compare.choices import attributes
from learnmap.dashboard.pages.compare.editing import control
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.compare import CompareSettings
from learnmap.pipelines.inference.comparison.design import ACTIVITY, LEARNER
from learnmap.pipelines.inference.comparison.phases import event_column, phase_columns
from learnmap.pipelines.inference.comparison.splits import NO_SPLIT, is_cut_by_default

PERIODS = {"day": "Before and after a day", "ranges": "Two ranges of days"}
WEIGHTS = {"events": "Busy learners count for more", "learners": "Every learner counts the same"}
WIDTH = 250


def phases(scope: Scope) -> list[str]:
    return scope.cached("columns of phases", lambda: phase_columns(scope.sessions))


def expert_settings(scope: Scope, choices: CompareSettings) -> html.Section:
    """Only what suits the log and the chosen groups is offered."""
    known, phase = attributes(scope), choices.by and event_column(scope.sessions.log, choices.by)
    chosen = [name for name in choices.used_attributes if name not in (LEARNER, ACTIVITY)]
    others = {name: name for name in [*known, *chosen] if name != choices.by}
    parts = [_select("weight", choices.weight, "Weighting", WEIGHTS)]
    if others:
        found = choices.found_unit(known)
        usual = f"Automatic: {found or 'each learner'}"
        parts.append(
            _select("unit", choices.unit, "What counts once", others | {LEARNER: "Each learner"}, usual)
        )
    if choices.by and not phase:
        parts += _between_learners(scope, choices, known, others)
    if offered := {name: name for name in [*phases(scope), *filter(None, [phase])]}:
        parts.append(_select("phases", phase or None, "Tasks of the same learners", offered, "Not compared"))
    is_used = choices.within or choices.adjust or choices.unit not in (None, LEARNER) or phase
    is_used = is_used or choices.split == NO_SPLIT or (choices.by and choices.periods)
    return card(folded("Expert settings", row(*parts), open=bool(is_used) or choices.weight != "events"))


def _between_learners(
    scope: Scope, choices: CompareSettings, known: pd.DataFrame, others: dict[str, str]
) -> list[Any]:
    parts: list[Any] = []
    if others:
        parts.append(_select("within", choices.within, "Compare within", others, "The whole class"))
    parts.append(
        dmc.MultiSelect(
            **control("adjust", list(choices.adjust)),
            data=options({ACTIVITY: "Amount of activity"} | others),
            label="Beyond",
            placeholder="" if choices.adjust else "Nothing is held constant",
            className="compare-adjust",
            w=WIDTH,
        )
    )
    if choices.by in known and is_cut_by_default(known[choices.by]):
        how = {"median": "Cut into groups", NO_SPLIT: "As a trend, with no cut"}
        parts.append(_select("trend", NO_SPLIT if choices.split == NO_SPLIT else "median", "The number", how))
    if scope.whole.clock == "calendar":
        parts.append(_select("periods", choices.periods, "Who changed more", PERIODS, "Not asked"))
    return parts


def _select(name: str, shown: str | None, label: str, offered: dict[str, str], empty: str = "") -> dmc.Select:
    """With words for being `empty`, it can be cleared."""
    return dropdown(
        offered,
        **control(name, shown),
        label=label,
        placeholder=empty,
        clearable=bool(empty),
        className=f"compare-{name}",
        w=WIDTH,
    )
