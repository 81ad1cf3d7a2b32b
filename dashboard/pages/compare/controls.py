"""The choice of groups, above every section."""

import json
from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html

from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import file_button, notice
from learnmap.dashboard.pages.compare.choices import attributes, current_choices
from learnmap.dashboard.pages.compare.current import current_pair, required_comparison
from learnmap.dashboard.pages.compare.cut import cut_histogram
from learnmap.dashboard.pages.compare.editing import ATTRIBUTE, control
from learnmap.dashboard.pages.compare.expert import PERIODS, expert_settings, phases
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.compare import CompareSettings
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.compared_maps import Comparison
from learnmap.pipelines.inference.comparison.differences import Pair
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.periods import session_days
from learnmap.pipelines.inference.comparison.phases import event_column, event_values
from learnmap.pipelines.inference.comparison.splits import MOST_GROUPS, NO_SPLIT, level_names

MOST_LEVELS_OFFERED = 500


def with_controls(render: Callable[[Scope], list[Any]]) -> Callable[[Scope], list[Any]]:
    """Groups that cannot be formed leave the controls in place, to choose others with."""

    def section(scope: Scope) -> list[Any]:
        choices = current_choices(scope)
        if not (choices.by or choices.periods):
            return _invitation(scope, choices) + ([expert_settings(scope, choices)] if phases(scope) else [])
        settings = expert_settings(scope, choices)
        try:
            return [_controls(scope, choices, required_comparison(scope)), *render(scope), settings]
        except LearnmapError as error:
            return [
                _controls(scope, choices),
                notice("These groups cannot be compared", error.on_screen),
                settings,
            ]

    return section


def _invitation(scope: Scope, choices: CompareSettings) -> list[Any]:
    grades = file_button("Add grades", kind="learners", variant="filled")
    text = "Drop a gradebook, or any table with a row for each learner, to compare high and low achievers."
    if not _subjects(scope, choices):
        return [notice("Nothing to compare yet", text, grades, symbol="arrows-diff")]
    return [
        _controls(scope, choices),
        notice("Choose what to compare", f"Pick from the list above. {text}", grades, symbol="arrows-diff"),
    ]


def _subjects(scope: Scope, choices: CompareSettings) -> dict[str, str]:
    names = [*attributes(scope), *([choices.by] if choices.by else [])]
    return {ATTRIBUTE + name: name for name in names} | (PERIODS if scope.whole.clock == "calendar" else {})


def _controls(scope: Scope, choices: CompareSettings, comparison: Comparison | None = None) -> Any:
    grouping, pair = (comparison.grouping, current_pair(scope)) if comparison else (None, None)
    subject = ATTRIBUTE + choices.by if choices.by else choices.periods
    parts = [_select("by", subject, "Compare by", _subjects(scope, choices), placeholder="Choose", w=210)]
    if choices.by in attributes(scope):
        parts += _split(attributes(scope)[choices.by], choices, grouping, pair)
    elif (
        choices.by and (column := event_column(scope.sessions.log, choices.by)) and choices.levels is not None
    ):
        parts.append(_levels(event_values(scope.sessions, column), choices))
    if choices.periods:
        parts += _days(scope, choices)
    if comparison and pair and len(comparison.pairs) > 1:
        pairs = {
            json.dumps(one.names): " against ".join(one.names) + " (differ)" * one.differs
            for one in comparison.pairs
        }
        parts.append(_select("pair", json.dumps(pair.names), "Pair to look at", pairs))
    return html.Section(parts, className="card compare-controls")


def _select(name: str, shown: str | None, label: str, options: dict[str, str], **props: Any) -> dmc.Select:
    return dropdown(
        options,
        **control(name, shown),
        label=label,
        className=f"compare-{name}",
        comboboxProps={"width": "max-content", "position": "bottom-start"},
        **props,
    )


def _split(
    values: pd.Series, choices: CompareSettings, grouping: Grouping | None, pair: Pair | None
) -> list[Any]:
    split, parts = str(choices.split), []
    if split == NO_SPLIT:
        return []
    if pd.api.types.is_any_real_numeric_dtype(values):
        is_share = split.endswith("%")
        is_cut = not is_share and split not in ("median", "quartiles", "levels")
        middle = grouping.cuts[len(grouping.cuts) // 2] if grouping and grouping.cuts else values.median()
        options = {
            "median": "Halves (median)",
            "quartiles": "Quarters",
            split if is_share else "25%": "Top and bottom",
            split if is_cut else str(middle): "At a value",
        }
        if split == "levels" or values.nunique() <= MOST_GROUPS:
            options["levels"] = "Each value"
        parts.append(_select("split", split, "Split", options, w=160))
        typed: dict[str, Any] = {"debounce": 700, "hideControls": True, "w": 80}
        if is_share:
            share = control("share", float(split[:-1]))
            parts.append(
                dmc.NumberInput(
                    **share, label="Each end", className="compare-share", suffix="%", min=1, max=50, **typed
                )
            )
        elif is_cut:
            parts.append(
                dmc.NumberInput(
                    **control("cut", float(split)), label="Cut at", className="compare-cut", **typed
                )
            )
        if split != "levels" and choices.within and not is_cut:  # each stratum has its own cut
            return parts
        if split != "levels":
            return [*parts, cut_histogram(values, grouping, pair)]
    return [*parts, _levels(values, choices)]


def _levels(values: pd.Series, choices: CompareSettings) -> dmc.MultiSelect:
    chosen = list(choices.levels or ())
    return dmc.MultiSelect(
        **control("levels", chosen),
        label="Groups",
        data=list(dict.fromkeys([*chosen, *level_names(values)[:MOST_LEVELS_OFFERED]])),
        maxValues=MOST_GROUPS,
        searchable=True,
        className="compare-levels",
    )


def _days(scope: Scope, choices: CompareSettings) -> list[Any]:
    begun, days = session_days(scope.sessions), choices.model_dump(mode="json")
    props = {"minDate": str(begun.min()), "maxDate": str(begun.max()), "valueFormat": "D MMM YYYY"}
    if choices.periods == "day":
        return [dmc.DatePickerInput(**control("day", days["day"]), label="The later period starts", **props)]
    return [
        dmc.DatePickerInput(
            **control(name, days[name]), label=label, type="range", allowSingleDateInRange=True, **props
        )
        for name, label in (("first_range", "This period"), ("second_range", "Against this period"))
    ]
