"""From a control of the page to the stored choices."""

import json
from typing import Any

from dash import callback

from learnmap.dashboard.analyses import (
    keep_settings,
)
from learnmap.dashboard.components.controls import Settables
from learnmap.dashboard.pages.compare.choices import current_choices
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.compare import COMPARE, CompareSettings

ATTRIBUTE = "attribute:"  # tells an attribute from the two kinds of periods in one list
control = Settables("compare")


def changed(choices: CompareSettings, name: str, value: Any) -> CompareSettings | None:
    """None while the control is half filled in."""
    if name == "phases":
        return choices.for_other_groups(by=value or None)
    if name in ("unit", "within", "periods"):  # these can be cleared
        return choices.changed(**{name: value or None})
    if value in (None, "") or (name.endswith("_range") and (len(value) != 2 or None in value)):
        return None
    if name == "by":
        by = {"by": value.removeprefix(ATTRIBUTE)} if value.startswith(ATTRIBUTE) else {"periods": value}
        return choices.for_other_groups(**by)
    if name in ("cut", "dragged_cut", "share"):
        name, value = "split", f"{value}{'%' * (name == 'share')}"
    elif name == "trend":
        name = "split"
    elif name == "pair":
        value = json.loads(value)
    return CompareSettings.model_validate(choices.model_dump() | {name: value})


@callback(control.input, SCOPE, prevent_initial_call=True)
def choose(_: list[Any], data: ScopeData) -> None:
    for name, value in control.edits().items():
        scope = Scope.of(data)
        if choices := changed(current_choices(scope), name, value):
            keep_settings(scope, COMPARE, choices)
            redraw()
            return
