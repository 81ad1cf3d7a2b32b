"""Controls that several tabs share."""

import dash_mantine_components as dmc

from learnmap.dashboard.components.controls import dropdown, options
from learnmap.dashboard.components.parts import aria
from learnmap.dashboard.pages.states.choices import choice
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.states import ChosenStates
from learnmap.pipelines.inference.timelines.row_order import SIMILARITY, sort_options

VIEWS = {"clock": "By clock", "step": "By step", "session": "By session"}


def select(name: str, value: str, label: str, titles: dict[str, str], *, width: int = 190) -> dmc.Select:
    return dropdown(
        titles,
        **choice(name, value),
        **aria(label),
        leftSection=label,
        leftSectionWidth=7 * len(label) + 18,
        leftSectionPointerEvents="none",
        size="xs",
        w=width,
        className="state-select",
    )


def number_control(current: ChosenStates) -> dmc.Select:
    selection = current.selection
    proposed = current.proposed if selection.fits[1:] else None
    counts = {
        str(count := len(fit.model.all_states)): f"{count}{' (proposed)' * (fit is proposed)}"
        for fit in selection.fits
    }
    return select("shown", str(len(current.names)), "States", counts, width=170)


def sorts(scope: Scope) -> dict[str, str]:
    return scope.cached("sort options", lambda: sort_options(scope.sessions))


def usable_sort(scope: Scope, sort: str) -> str:
    """A filter or another gradebook can take the chosen attribute away."""
    return sort if sort in sorts(scope) else SIMILARITY


def usable_view(scope: Scope, view: str) -> str:
    return "step" if view == "clock" and scope.whole.clock == "steps" else view


def view_control(scope: Scope, name: str, view: str) -> dmc.SegmentedControl:
    data = options({one: title for one, title in VIEWS.items() if usable_view(scope, one) == one})
    return dmc.SegmentedControl(**choice(name, usable_view(scope, view)), data=data, size="xs")
