"""What a covariate changes on the map, and the map at any of its values."""

from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, html

from learnmap.dashboard.analyses import analysis_of, required, settings_of
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.map_panel import map_downloads, map_kind, map_widget
from learnmap.dashboard.components.on_request import CHOSEN_FOR_YOU, SETTING, requested
from learnmap.dashboard.components.parts import hint, row
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.covariates import COVARIATES, MOST_MAPS, formula_for
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.scene import Scene

if TYPE_CHECKING:
    from learnmap.pipelines.models.varying.result import CovariateFit

EFFECT_MAP, VALUE_MAP = "effect", "at-value"
ABOUT = "Covariates on the initial and transition probabilities, with intervals by learner."
STOPS = 21


def covariates_card(scope: Scope) -> html.Section:
    chosen, attributes = settings_of(scope, COVARIATES), list(map(formula_for, analysis_of(scope).attributes))
    week = ["week"] * (scope.whole.clock == "calendar")
    nothing = {CHOSEN_FOR_YOU: "Nothing"}
    moves = {
        name: name.replace("`", "")
        for name in filter(None, ["step", *week, *attributes, chosen.transitions_by])
    }
    starts = {name: name.replace("`", "") for name in filter(None, [*week, *attributes, chosen.initial_by])}
    states = {CHOSEN_FOR_YOU: "None: the actions"} | {str(count): str(count) for count in range(2, 10)}

    def control(name: str, label: str, offered: Any, usual: str = CHOSEN_FOR_YOU) -> dmc.Select:
        return dropdown(
            offered, **SETTING(f"covariates:{name}", str(getattr(chosen, name) or usual)), label=label, w=200
        )

    controls = row(
        control("transitions_by", "Transitions depend on", nothing | moves)
        if chosen.initial_by
        else control("transitions_by", "Transitions depend on", moves, "step"),
        control("initial_by", "Starts depend on", nothing | starts),
        control("states", "Hidden states", states),
    )
    return requested(scope, COVARIATES, ABOUT, _pictures, controls)


def _stops(fit: "CovariateFit") -> list[tuple[str, str | float]]:
    """Return the slider's values, which are those of the first covariate."""
    name = next(iter(fit.contrasts.values())).covariate
    if levels := fit.covariates[name].levels:
        return [(name, level) for level in levels]
    part = fit.data.transitions if name in fit.data.transitions.profiles else fit.data.initial
    values = part.profiles[name].to_numpy(float)[part.profile]
    quantiles = np.unique(np.quantile(values, np.linspace(0, 0.99, STOPS), method="nearest"))
    return [(name, float(f"{value:.4g}")) for value in quantiles]


def _one_of(options: list[Any], part: str) -> Any:
    if not (part.isdecimal() and int(part) < len(options)):
        raise LearnmapError("The model has changed. Reload the page.")
    return options[int(part)]


@map_kind(EFFECT_MAP, file=lambda scope, part: f"effect-{int(part) + 1}")
def effect_map(scope: Scope, part: str) -> Scene:
    from learnmap.pipelines.figures.maps.covariate_maps import effect_scene

    fit = required(scope, COVARIATES)
    return effect_scene(fit, _one_of(list(fit.contrasts), part))


@map_kind(VALUE_MAP)
def value_map(scope: Scope, part: str) -> Scene:
    from learnmap.pipelines.figures.maps.covariate_maps import scene_at

    fit = required(scope, COVARIATES)
    return scene_at(fit, dict([_one_of(_stops(fit), part)]))


def _pictures(scope: Scope, fit: "CovariateFit") -> html.Div:
    parts = [
        one
        for at, name in enumerate(list(fit.contrasts)[:MOST_MAPS])
        for one in _titled(scope, name, EFFECT_MAP, at)
    ]
    last = len(_stops(fit)) - 1
    slider = dmc.Slider(
        id="covariate-value", value=0, min=0, max=last, label=None, thumbLabel="The covariate's value"
    )
    return html.Div(
        [
            *parts,
            hint("Slide through the covariate's values."),
            slider,
            html.Div(_at_value(scope, 0), id="covariate-map"),
        ],
        className="stack",
    )


def _titled(scope: Scope, title: str, kind: str, place: int) -> list[Any]:
    head = html.Div([html.H3(title), map_downloads(scope, kind, str(place))], className="card-head")
    return [head, map_widget(scope, kind, str(place), linked=True)]


def _at_value(scope: Scope, place: int) -> list[Any]:
    name, value = _one_of(_stops(required(scope, COVARIATES)), str(place))
    return _titled(
        scope, f"The map at {name} {value if isinstance(value, str) else f'{value:g}'}", VALUE_MAP, place
    )


@callback(
    Output("covariate-map", "children"), Input("covariate-value", "value"), SCOPE, prevent_initial_call=True
)
def show_value(place: int, data: ScopeData) -> list[Any]:
    return _at_value(Scope.of(data), place)
