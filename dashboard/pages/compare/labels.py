"""The groups' maps of tactics, states or patterns, which the Difference tab shows in place of actions."""

from typing import Any

from dash import callback, html

from learnmap.dashboard.analyses import analysis_of, change_settings, settings_of
from learnmap.dashboard.components.analysis_section import with_result
from learnmap.dashboard.components.controls import Settables, dropdown
from learnmap.dashboard.components.map_panel import map_downloads, map_kind, map_widget
from learnmap.dashboard.components.on_request import ask_for, is_asked_for
from learnmap.dashboard.components.parts import aria, card, columns, lead
from learnmap.dashboard.pages.compare.tables import numbers
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.activity import ACTIVITY
from learnmap.pipelines.analyses.labels import LABELS, TITLES, LabelMaps
from learnmap.pipelines.analyses.patterns import PATTERNS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.comparison.sentences import without_p

LABEL_MAP, ACTIONS = "labels", "actions"
SETTING = Settables("map-of")


def choice(scope: Scope) -> Any:
    """Return the list of what can be mapped."""
    analysis = analysis_of(scope)
    shown = settings_of(scope, LABELS).of if is_asked_for(scope, LABELS) else ACTIONS
    lacking = {
        "weeks": scope.whole.clock != "calendar",
        "activity": analysis.result(ACTIVITY) is None,
        "patterns": analysis.result(PATTERNS) is None,
    }
    kinds = {ACTIONS: "Actions"} | TITLES
    offered = {
        kind: f"Map of {title.lower()}"
        for kind, title in kinds.items()
        if kind == shown or not lacking.get(kind)
    }
    return dropdown(
        offered, **SETTING("of", shown), size="xs", w=190, className="map-of", **aria("What is mapped")
    )


def render(scope: Scope) -> list[Any]:
    about = "These are found first, and the groups are then compared."
    shown = with_result(LABELS, _compared, about)(scope)
    return shown if analysis_of(scope).result(LABELS) else [lead("", choice(scope)), *shown]


def _compared(scope: Scope, found: LabelMaps) -> list[Any]:
    analysis, of = analysis_of(scope), settings_of(scope, LABELS).of
    about, verdict, *findings = LABELS.sentences(found, analysis)
    pair, (everyone, difference, *groups) = LABELS.pair(found, analysis), analysis.maps_of(LABELS).items()

    def widget(name: str, scene: Scene, title: str | None = None) -> Any:
        part = f"{of}:{name}"
        downloads = map_downloads(scope, LABEL_MAP, part)
        return card(map_widget(scope, LABEL_MAP, part), title=title or scene.title, actions=downloads)

    return [
        lead([html.Strong(without_p(verdict)), " ", about], choice(scope)),
        html.Div(widget(*difference), className="compare-map"),
        card(
            html.Ul([html.Li(without_p(sentence)) for sentence in findings], className="facts"),
            pair and numbers(pair, pair.edges, "Transition", "label-differences", verdict),
            title="What was found",
        ),
        html.Div(columns(*(widget(*one) for one in groups)), className="group-maps"),
        widget(*everyone, "Everyone"),
    ]


@map_kind(LABEL_MAP, file=lambda scope, part: part.replace(":labels", ""))
def label_map(scope: Scope, part: str) -> Scene:
    analysis, (of, _, name) = analysis_of(scope), part.partition(":")
    if of != analysis.settings(LABELS).of or name not in analysis.maps_of(LABELS):
        raise LearnmapError("The map has changed. Reload the page.")
    return analysis.maps_of(LABELS)[name]


@callback(SETTING.input, SCOPE, prevent_initial_call=True)
def choose(_: list[Any], data: ScopeData) -> None:
    if of := SETTING.edits().get("of"):
        scope = Scope.of(data)
        ask_for(scope, LABELS, wanted=of != ACTIONS)
        if of != ACTIONS:
            change_settings(scope, LABELS, of=of)
        redraw()
